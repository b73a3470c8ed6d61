package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/ui/report"
)

// How many events of a run are kept for the excerpt of a failure, and for --trace.
const excerptEvents, traceEvents = 250_000, 1_000_000

// runner is the `run` command and its own flags.
type runner struct {
	*app
	trace   bool
	db      string
	options sim.Options
}

func (a *app) runCommand() *cobra.Command {
	r := &runner{app: a}
	cmd := &cobra.Command{
		Use:   "run [FILE...]",
		Short: "Run scenarios and check what they expect",
		Example: `  sagasim run -s retry-charges-twice --trace
  sagasim run shop.toml --format json
  sagasim run -s happy-path --until 150ms --db out`,
		RunE: func(_ *cobra.Command, files []string) error { return r.run(files) },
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
			return errors.New("it must be later than 0ms")
		}
		return err
	})
	a.formatFlag(cmd, "text or json")
	return cmd
}

func (r *runner) run(files []string) error {
	entries, err := r.load(files)
	if err != nil {
		return err
	}
	format, err := pickFormat(r.format, map[string]report.Format{
		"text": report.NewText(os.Stdout, r.style(os.Stdout), scenariosOf(entries), r.trace || len(entries) == 1),
		"json": report.NewJSON(os.Stdout),
	})
	if err != nil {
		return err
	}
	if r.db != "" {
		if err := os.MkdirAll(r.db, 0o777); err != nil {
			return fmt.Errorf("--db: %w", err)
		}
	}
	var tally report.Tally
	for v := range inOrder(entries, r.judge) {
		tally[v.Status()]++
		if err := format.Add(v); err != nil {
			return err
		}
	}
	r.status = tally.Status()
	return format.Close(tally)
}

// verdict checks one scenario.
func verdict(sc *scenarios.Scenario, options sim.Options) (*sim.Result, error) {
	if sc.Explore != nil {
		return nil, scenarios.Mistakes{{Pos: sc.Pos, Cause: "`explore` is not supported yet; without it, the timed run is checked"}}
	}
	return sim.Run(sc, options)
}

// judge gets a verdict with nothing recorded, and plays the run again for a story or the databases only if they are wanted.
func (r *runner) judge(e entry) *report.Verdict {
	v := &report.Verdict{Scenario: e.Scenario, Err: e.err, Replay: r.replay(e)}
	if v.Err == nil {
		v.Result, v.Err = verdict(e.Scenario, r.options)
	}
	if v.Err == nil && (r.trace || v.Status() == report.Failed) {
		v.Err = r.narrate(v)
	}
	if v.Err == nil && r.db != "" {
		folder := filepath.Join(r.db, e.folder)
		if v.Err = saveDatabases(e.Scenario, r.options, folder); v.Err == nil {
			v.Saved = folder
		}
	}
	return v
}

func (r *runner) narrate(v *report.Verdict) error {
	options, limit := r.options, excerptEvents
	if options.Trace = true; r.trace {
		limit = traceEvents
	}
	return inWorld(v.Scenario, options, func(w *sim.World) error {
		for v.CutAfter == 0 && w.Step() {
			if n := len(w.Trace().Events); n > limit {
				v.CutAfter = n
			}
		}
		if r.trace {
			v.Story = report.Story(w.Trace(), v.Result.Findings)
		} else {
			v.Story = report.Excerpt(w.Trace(), v.Result)
		}
		return w.Err()
	})
}

// inWorld lends a world at the start of its scenario.
func inWorld(sc *scenarios.Scenario, options sim.Options, use func(*sim.World) error) error {
	p, err := plan.Compile(sc)
	if err != nil {
		return err
	}
	defer p.Close()
	w, err := sim.New(p, options)
	if err != nil {
		return err
	}
	defer w.Close()
	return use(w)
}
