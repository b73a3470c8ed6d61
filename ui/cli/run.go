package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/ui/report"
)

// runner is the `run` command and its own flags.
type runner struct {
	*app
	searcher
	trace   bool
	db      string
	options sim.Options
}

func (a *app) runCommand() *cobra.Command {
	r := &runner{app: a}
	cmd := &cobra.Command{
		Use:   "run [FILE|DIR...]",
		Short: "Run scenarios and check what they expect",
		Example: `  sagasim run -s retry-charges-twice --trace
  sagasim run sagas/ --format junit > sagasim.xml
  sagasim run -s happy-path --until 150ms --db out`,
		RunE: func(cmd *cobra.Command, files []string) error { return r.run(cmd.Context(), files) },
	}
	cmd.Flags().BoolVar(&r.trace, "trace", false, "tell each run's whole story")
	cmd.Flags().Func("db", "leave each scenario's SQLite databases under `DIR`", func(dir string) error {
		if r.db = dir; dir == "" {
			return errors.New("it must name a folder")
		}
		return nil
	})
	cmd.Flags().Func("until", "stop at this virtual `TIME`, such as 150ms, with no verdict", func(text string) (err error) {
		if r.options.Until, err = scenarios.ParseDuration(text); err == nil && r.options.Until == 0 {
			return errors.New("it must be later than 0ms, when nothing has happened yet; try 1ms")
		}
		return err
	})
	r.limitFlags(cmd)
	a.formatFlag(cmd, verdictFormats...)
	return cmd
}

func (r *runner) run(ctx context.Context, files []string) error {
	entries, err := r.load(files)
	if err != nil {
		return r.refuse(err)
	}
	format, err := r.newFormat(entries)
	if err != nil {
		return err
	}
	_, showsDigest := format.(*report.JSON)
	r.options.NoDigest = !showsDigest
	if r.db != "" {
		if err := os.MkdirAll(r.db, 0o777); err != nil {
			return fmt.Errorf("--db: %w", err)
		}
	}
	words := []string{"--trace"}
	if r.options.Until > 0 {
		words = []string{"--until", r.options.Until.String(), "--trace"}
	}
	tally, err := r.judgeAll(ctx, entries, format, func(e entry, v *report.Verdict) {
		v.Replay, v.Save = r.command("run", e, words...), r.saveCommand(e)
	})
	if err != nil {
		return err
	}
	return format.Close(tally)
}
