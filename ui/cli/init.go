package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/outfile"
	"sagasim/ui/report"
	"sagasim/ui/shell"
)

const nextSteps = `Wrote %s: a saga that enrols a student in a class. Try these, then make it yours:

  sagasim run%[2]s
  sagasim run%[2]s -s enrols --set dedup=none --fault timeout:bill
  sagasim explore%[2]s -s enrols --set barrier=false
  sagasim%[2]s
`

const nextStepsWithPreset = `Wrote %s: a saga that enrols a student in a class, on %[3]s.
Its scenarios expect what goes wrong there. Try these, then make it yours:

  sagasim presets %[4]s
  sagasim run%[2]s
  sagasim explore%[2]s -s enrols
  sagasim advise%[2]s -s enrols
  sagasim%[2]s
`

func initCommand() *cobra.Command {
	var preset string
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a small saga to start from",
		Long:  "init writes a short, commented saga to FILE, or else to " + defaultFile + ". It never replaces anything.",
		Example: `  sagasim init
  sagasim init --preset temporal`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, argument := defaultFile, ""
			if len(args) == 1 {
				path, argument = args[0], " "+shell.Quote(asArgument(args[0]))
			}
			if cmd.Flags().Changed("preset") {
				return initWithPreset(cmd.Context(), path, argument, preset)
			}
			return initPlain(path, argument)
		},
	}
	cmd.Flags().StringVar(&preset, "preset", "", "start from the framework with this `NAME`, or from a preset's file")
	completeFlag(cmd, "preset", presetNames)
	return cmd
}

func initPlain(path, argument string) error {
	if err := writeStarter(path, starter); err != nil {
		return err
	}
	_, err := fmt.Printf(nextSteps, report.Safe(path), report.Safe(argument))
	return err
}

func initWithPreset(ctx context.Context, path, argument, ref string) error {
	p, err := scenarios.LoadPreset(ref)
	switch {
	case err != nil:
		return err
	case p == nil:
		return initPlain(path, argument)
	}
	text, err := starterUnder(ctx, p, path)
	if err != nil {
		return err
	}
	if err := writeStarter(path, text); err != nil {
		return err
	}
	_, err = fmt.Printf(nextStepsWithPreset, report.Safe(path), report.Safe(argument), report.Safe(p.Title), report.Safe(shell.Quote(asArgument(p.Ref))))
	return err
}

func writeStarter(path, text string) error {
	err := outfile.Create(path, []byte(text))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, so it is left alone; name a new file: sagasim init FILE", path)
	}
	return err
}
