package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/ui/moment"
	"sagasim/ui/report"
)

// How many events of a run are kept for the excerpt of a failure, and for --trace.
const excerptEvents, traceEvents = 250_000, 1_000_000

// traceSagas is the most sagas that --trace takes without --until. The story would end long before such a run does.
const traceSagas = 1_000_000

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

var verdictFormats = []string{"text", "json", "junit", "github", "markdown"}

func (r *runner) newFormat(entries []entry) (report.Format, error) {
	style := r.style(os.Stdout)
	text := report.NewText(os.Stdout, style, scenariosOf(entries), r.trace || len(entries) == 1)
	return pickFormat(r.format, map[string]report.Format{
		"text":     text,
		"json":     report.NewJSON(os.Stdout),
		"junit":    report.NewJUnit(os.Stdout, style),
		"github":   report.NewGitHub(text),
		"markdown": report.NewMarkdown(os.Stdout, style),
	})
}

// refuse passes on what keeps everything from running, once it has told a format that a CI reads.
func (r *runner) refuse(err error) error {
	format, _ := r.newFormat(nil) // An unknown format has nobody to tell.
	if refuser, ok := format.(report.Refuser); ok {
		_ = refuser.Refuse(report.MistakesOf(err)) // The mistakes matter more, and still reach standard error.
	}
	return err
}

// judgeAll writes a verdict for each entry, in order, once the command has put its own touches to it.
func (r *runner) judgeAll(ctx context.Context, entries []entry, format report.Format, touch func(entry, *report.Verdict)) (tally report.Tally, err error) {
	// Only a search has something to show for being stopped.
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Explore != nil }) {
		var release func()
		ctx, release = r.interruptible(ctx)
		defer release()
	}
	next, skipped := 0, 0
	for v := range inOrder(entries, func(e entry) *report.Verdict { return r.judge(ctx, e) }) {
		e := entries[next]
		if next++; v == nil {
			skipped++
			continue
		}
		touch(e, v)
		tally[v.Status()]++
		if r.progress.aside(func() { err = format.Add(v) }); err != nil {
			return tally, err
		}
	}
	if tally[report.Incomplete] += skipped; skipped > 0 {
		r.progress.say("Interrupted before " + report.Count(skipped, "more scenario") + " began.")
	}
	r.status = tally.Status()
	return tally, nil
}

// judge gets a verdict with nothing recorded, and plays the run again for a story or the databases only if they are wanted.
// After Ctrl-C it gives nil.
func (r *runner) judge(ctx context.Context, e entry) *report.Verdict {
	if ctx.Err() != nil {
		return nil
	}
	v := &report.Verdict{Scenario: e.Scenario, Err: e.err}
	if r.trace && r.options.Until == 0 && e.Sagas() > traceSagas {
		cause := fmt.Sprintf("%d sagas are past the limit of %d for --trace; add --until to see how the run begins", e.Sagas(), traceSagas)
		v.Err = scenarios.Mistakes{{Pos: e.Pos, Cause: cause}}
	}
	if v.Err == nil {
		v.Result, v.Err = r.verdict(ctx, e.Scenario, r.options)
	}
	if v.Err == nil && (r.trace || report.TimedRunFails(v.Result)) {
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
	return moment.InWorld(v.Scenario, options, func(w *sim.World) error {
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
