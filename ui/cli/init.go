package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sagasim/ui/report"
)

//go:embed starter.toml
var starter []byte

const nextSteps = `Wrote %s: a saga that enrols a student in a class. Try these, then make it yours:

  sagasim run%[2]s
  sagasim run%[2]s -s enrols --set dedup=none --fault timeout:bill
  sagasim explore%[2]s -s enrols --set barrier=false
  sagasim%[2]s
`

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a small saga to start from",
		Long:  "init writes a short, commented saga to FILE, or else to " + defaultFile + ". It never replaces anything.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path, argument := defaultFile, ""
			if len(args) == 1 {
				path, argument = args[0], " "+shellQuote(asArgument(args[0]))
			}
			if err := writeStarter(path); err != nil {
				return err
			}
			_, err := fmt.Printf(nextSteps, report.Safe(path), report.Safe(argument))
			return err
		},
	}
}

// writeStarter creates the file exclusively, which refuses a link too. A rename would replace whatever had just appeared there.
func writeStarter(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s already exists, so it is left alone; name a new file: sagasim init FILE", path)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %q, as there is no folder %s", path, filepath.Dir(path))
	case err != nil:
		return err
	}
	_, err = file.Write(starter)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
