// Sagasim is a saga simulator and chaos tester for the terminal.
package main

import (
	_ "embed"
	"os"
	"runtime/debug"

	"sagasim/ui/cli"
)

//go:embed scenarios.toml
var suite []byte

func main() {
	// Runs and searches make much short-lived garbage over little that lasts, so collecting less often is a fifth faster.
	debug.SetGCPercent(250)
	os.Exit(cli.Main(suite))
}
