package cli

import (
	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/report"
)

// How many events of a run are kept for the excerpt of a failure, and told by --trace.
const excerptEvents, traceEvents = 250_000, 1_000_000

// traceSagas is the most sagas that --trace takes without --until. The story would end long before such a run does.
const traceSagas = 1_000_000

// narrate gives a verdict the story of its timed run.
func (r *runner) narrate(v *report.Verdict) (err error) {
	if r.trace {
		v.Story = report.WholeStory(func(yield func(*trace.Trace) bool) {
			v.CutAfter, err = r.replay(v.Scenario, traceEvents, yield)
		}, v.Result.Findings)
		return err
	}
	var kept trace.Trace
	v.CutAfter, err = r.replay(v.Scenario, excerptEvents, func(t *trace.Trace) bool {
		kept.Plan, kept.Events = t.Plan, append(kept.Events, t.Events...)
		return true
	})
	if err == nil {
		v.Story = report.Excerpt(&kept, v.Result)
	}
	return err
}

// replay plays a scenario again, and lends out the events of each move. If it stops past the limit, it says after how many.
func (r *runner) replay(sc *scenarios.Scenario, limit int, yield func(*trace.Trace) bool) (cutAfter int, err error) {
	options := r.options
	options.Trace = true
	err = moment.InWorld(sc, options, func(w *sim.World) error {
		for events, more := 0, true; more && cutAfter == 0; w.ForgetEvents() {
			more = w.Step()
			t := w.Trace()
			if events += len(t.Events); more && events > limit {
				cutAfter = events
			}
			more = yield(t) && more
		}
		return w.Err()
	})
	return cutAfter, err
}
