package serial

import (
	"math"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// A replay follows the commits of the run until a saga strays from them: a work is refused, or passed over, or no longer is.
// From then on it leaves out what that saga no longer calls for, and adds what it calls for only now.

// detour is a commit with another verdict than in the run.
type detour struct {
	*Commit
	verdict verdict
}

func (r *replay) strays(saga int32) bool {
	return slices.ContainsFunc(r.detours, func(d detour) bool { return d.Saga == saga })
}

func (r *replay) verdictOf(c *Commit) verdict {
	if i := slices.IndexFunc(r.detours, func(d detour) bool { return d.Commit == c }); i >= 0 {
		return r.detours[i].verdict
	}
	return c.verdict()
}

// realFlow is that of a saga in the run, by those of some commits that are its own.
func (t *trial) realFlow(saga int32, commits []*Commit) *flow {
	s := t.saga(saga)
	f := newFlow(t.plan, s, func(handler *plan.Action) bool { return !s.Has(handler.Do) })
	for _, c := range commits {
		if c.Saga == saga {
			f.take(c.Work, c.verdict())
		}
	}
	return f
}

// wholeFlow is realFlow by all of a saga's commits. It is only to be read.
func (t *trial) wholeFlow(saga int32) *flow {
	if i := slices.IndexFunc(t.flows, func(f *flow) bool { return f.Index == saga }); i >= 0 {
		return t.flows[i]
	}
	whole := t.realFlow(saga, t.all)
	t.flows = append(t.flows, whole)
	return whole
}

// flow is that of a saga in this replay, so far.
func (r *replay) flow(saga int32) *flow {
	s, whole := r.saga(saga), r.wholeFlow(saga)
	f := newFlow(r.plan, s, func(handler *plan.Action) bool { return !s.Has(handler.Do) && whole.calls(handler.Do) > 0 })
	for _, c := range r.script.commits[:r.taken] {
		if c.Saga == saga {
			f.take(c.Work, r.verdictOf(c))
		}
	}
	for _, d := range r.detours {
		if d.Saga == saga && d.standsIn {
			f.take(d.Work, d.verdict)
		}
	}
	return f
}

// due says that a saga still calls for the next commit of the script.
func (r *replay) due(c *Commit) bool {
	if slices.Contains(r.unasked, c) {
		return false
	}
	if !r.strays(c.Saga) {
		return true
	}
	here, there := r.flow(c.Saga), r.realFlow(c.Saga, r.script.commits[:r.taken])
	calls := here.calls(c.Work)
	return calls > here.tried[c.Work.Index] || calls >= there.calls(c.Work)
}

// catchUp runs what a saga calls for after one of its commits, and did not in the run.
func (r *replay) catchUp(c *Commit) {
	for _, row := range r.furtherRows(c) {
		if r.flow(c.Saga).calls(row.Do) > 0 {
			r.run(r.standIn(c, row.Do, 0))
		}
	}
	if !r.strays(c.Saga) {
		return
	}
	over := !slices.ContainsFunc(r.script.commits[r.taken:], func(o *Commit) bool { return o.Saga == c.Saga })
	s, whole := r.saga(c.Saga), r.wholeFlow(c.Saga)
	works := r.candidates(s, over)
	for w := r.owed(whole, works); w != nil; w = r.owed(whole, works) {
		r.run(r.standIn(c, w, r.runs(c.Saga, w)))
	}
	if over && s.Outcome == scenarios.Completed && !r.flow(c.Saga).endsLike(whole) {
		if i := slices.IndexFunc(r.detours, func(d detour) bool { return d.Saga == c.Saga && d.verdict == refused }); i >= 0 {
			r.refused = append(r.refused, r.detours[i].Commit)
		}
	}
}

// owed finds the first of some works that a saga calls for more often than it runs, or nil. It takes that saga's whole flow in the run.
func (r *replay) owed(whole *flow, works []*plan.Work) *plan.Work {
	here := r.flow(whole.Index)
	for _, w := range works {
		// A fault that has kept a work from the run keeps it from each replay too.
		lost := max(0, whole.calls(w)-whole.tried[w.Index])
		if calls := here.calls(w); calls > lost && calls > lost+r.runs(whole.Index, w) {
			return w
		}
	}
	return nil
}

// runs counts those of a work in this replay, and those that the script has yet to offer.
func (r *replay) runs(saga int32, w *plan.Work) (n int) {
	for i, c := range r.script.commits {
		if c.Saga == saga && c.Work == w && (i >= r.taken || r.verdictOf(c) != unasked) {
			n++
		}
	}
	for _, d := range r.detours {
		if d.Saga == saga && d.Work == w && d.standsIn {
			n++
		}
	}
	return n
}

// candidates lists the works that a saga may call for: its handlers and, once its script is over, its confirms or undos and then its timers.
func (r *replay) candidates(s *Saga, over bool) []*plan.Work {
	var prompt, conclusions, timers []*plan.Work
	for _, a := range s.Definition.Actions {
		switch {
		case a.Handler != nil && a.Handler.Delay == 0:
			prompt = append(prompt, a.Do)
		case !over:
		case a.Handler != nil:
			timers = append(timers, a.Do)
		case s.Outcome == scenarios.Completed:
			conclusions = append(conclusions, a.Confirm)
		case s.Outcome == scenarios.Aborted && r.plan.Compensates:
			conclusions = slices.Insert(conclusions, 0, a.Undo)
		}
	}
	return slices.Concat(prompt, conclusions, timers)
}

// standIn gives the n-th commit of a work that only replays have. It is the same in each, so that their turns can be compared.
func (t *trial) standIn(after *Commit, w *plan.Work, n int) *Commit {
	key := standInKey{after.Saga, w, n}
	if known := t.standIns[key]; known != nil {
		return known
	}
	c := &Commit{Saga: after.Saga, Work: w, Seq: math.MaxInt, Moment: after.Moment, standsIn: true}
	if h := w.Action.Handler; h != nil {
		c.At += h.Delay
	}
	if t.standIns == nil {
		t.standIns = map[standInKey]*Commit{}
	}
	t.standIns[key] = c
	return c
}

type standInKey struct {
	saga int32
	work *plan.Work
	n    int
}
