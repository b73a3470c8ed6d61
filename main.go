// Sagasim is a saga simulator and chaos tester for the terminal.
package main

import (
	_ "embed"
	"os"

	"sagasim/ui/cli"
)

//go:embed scenarios.toml
var suite []byte

func main() { os.Exit(cli.Main(suite)) }
