package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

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
