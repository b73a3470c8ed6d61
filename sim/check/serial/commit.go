// Package serial judges sagas that overlap by one standard: they should end as they could have ended one after another.
// It asks SQLite: it takes their commits back, and runs them again, as they interleaved and in each serial order.
// It keeps nothing of a run.
package serial

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Commit is a transaction that has committed, a refusal from which its saga goes on, or a step that was passed over. It never changes.
type Commit struct {
	Saga int32
	Work *plan.Work
	Args store.Args
	// Result is nil unless SQL has run.
	Result *store.Result
	// Skipped says that it was passed over. Rejected says that a fault has refused it, or that its signal has not come in time.
	Skipped, Rejected bool
	// standsIn says that the run did not have it, and a replay does.
	standsIn bool `hash:"-"`
	// waited has the arguments of its `wait`, in a race.
	waited store.Args `hash:"-"`
	// Vars are those that it passed on, which follow from the results so far.
	Vars *plan.Vars `hash:"-"`
	// Seq is its place among the commits of a run. Only the order of those that conflict matters.
	Seq int `hash:"-"`
	// Footprint follows from its work, arguments and result. It is empty unless the work is contended.
	Footprint Footprint `hash:"-"`
	// Moment is for the stories.
	trace.Moment `hash:"-"`
}

// Saga is what one saga has committed.
type Saga struct {
	*plan.Saga
	// Outcome is empty while it is under way.
	Outcome scenarios.Outcome `hash:"-"`
	Commits []*Commit
	// Polls are commits of jobs that have changed what it had read.
	Polls []*Commit
	// Summons has a listener for each event that a job has published for it. A saga that can have any retires only as the run ends.
	Summons []plan.Listener `hash:"-"`
}

// WithPoll gives the saga with one more of those, or nil if the commit does not bear on it, or follows one of that job which does.
func (s *Saga) WithPoll(c *Commit) *Saga {
	last := s.last()
	known := slices.ContainsFunc(s.Polls, func(o *Commit) bool { return o.Work == c.Work && o.Seq > last.Seq })
	if s.Retired() || known || !slices.ContainsFunc(s.Commits, func(own *Commit) bool { return c.Footprint.disturbs(&own.Footprint) }) {
		return nil
	}
	return &Saga{Saga: s.Saga, Commits: s.Commits, Polls: append(slices.Clip(s.Polls), c)}
}

// Retired says that nothing more can happen to the saga.
func (s *Saga) Retired() bool { return s.Outcome != "" }

// Ordinary says that a saga writes, and has ended. A reader harms no data, and a saga that never ended has a finding already.
func (s *Saga) Ordinary() bool {
	return !onlyReads(s.Definition) && (s.Outcome == scenarios.Completed || s.Outcome == scenarios.Aborted)
}

func onlyReads(def *plan.Definition) bool {
	return def.Reader && !slices.ContainsFunc(def.Works, (*plan.Work).Writes)
}

// Precedes says that one of the saga's commits conflicts with a later one of another saga.
func (s *Saga) Precedes(o *Saga) bool {
	_, later := s.firstConflict(o)
	return later != nil
}

// Crosses says that each of two sagas has come first somewhere, without which their order explains them.
func (s *Saga) Crosses(o *Saga) bool { return s.Precedes(o) && o.Precedes(s) }

// Crossing is the same for two pairs of sagas whose works first conflict in the same places.
func (s *Saga) Crossing(o *Saga) (h store.Hash) {
	for _, pair := range [...][2]*Saga{{s, o}, {o, s}} {
		earlier, later := pair[0].firstConflict(pair[1])
		h = h.Mix(earlier.Work.ID()).Mix(later.Work.ID())
	}
	return h
}

// firstConflict finds the first commit of another saga that conflicts with an earlier one of this.
func (s *Saga) firstConflict(o *Saga) (earlier, later *Commit) {
	for _, later := range o.Commits {
		if earlier := s.before(later); earlier != nil {
			return earlier, later
		}
	}
	return nil, nil
}

// before finds the last of the saga's commits that conflicts with a later one.
func (s *Saga) before(later *Commit) *Commit {
	for _, c := range slices.Backward(s.Commits) {
		if c.Seq < later.Seq && c.Footprint.Conflicts(&later.Footprint) {
			return c
		}
	}
	return nil
}

func (s *Saga) last() *Commit { return s.Commits[len(s.Commits)-1] }

// Has says that the saga has a commit of a work.
func (s *Saga) Has(w *plan.Work) bool {
	return slices.ContainsFunc(s.Commits, func(c *Commit) bool { return c.Work == w })
}

// isStep says that it is a step's do.
func (c *Commit) isStep() bool { return c.Work.Action.Step() && c.Work == c.Work.Action.Do }

// verdict is how it went in the run.
func (c *Commit) verdict() verdict {
	switch {
	case c.standsIn:
		return unasked
	case c.Skipped:
		return skipped
	case c.Rejected || c.Result != nil && c.Result.Refused():
		return refused
	}
	return succeeded
}

// Bears says that a commit can take a replay another way: it can conflict with others, or has not simply succeeded.
func (c *Commit) Bears() bool { return !c.Footprint.Empty() || c.verdict() != succeeded }

// output is one that it had in the run, or empty.
func (c *Commit) output(i int) store.Value {
	if c.Result == nil || c.Result.Refused() {
		return ""
	}
	return c.Result.Output(i)
}

func (c *Commit) service() plan.NodeID { return c.Work.Action.Node.ID }

func (c *Commit) changes() []store.Change {
	if c.Result == nil {
		return nil
	}
	return c.Result.Changes
}

// Hash goes on with all of a commit that a replay can tell from another's. What a sum was before an addition is no part of that.
func (c *Commit) Hash(h store.Hash, n *plan.Namer) store.Hash {
	h = n.Row(h.Mix(uint64(c.Work.Index)).Mix(uint64(c.Args.Now)^c.Args.Seed), c.Args.Values)
	if v := c.verdict(); v != succeeded {
		return h.Mix(uint64(v))
	}
	for i := 0; c.Result != nil && i < len(c.Result.Replies); i++ {
		h = n.Row(h, c.Result.Replies[i].First)
	}
	var rows store.Hash
	for _, w := range c.Footprint.writes {
		row, changed := store.Hash{}.Mix(uint64(w.Table.Index)), w.Columns().Without(w.adds)
		for column := 0; w.Old != "" && column < len(w.Table.Columns); column++ {
			if changed.Has(column) {
				row = n.Row(row.Mix(uint64(column)), store.Row(w.Old.Cell(column)))
			}
		}
		rows = rows.Plus(row)
	}
	return h.Then(rows)
}

// wait is the guard that the commit has passed, or nil.
func (c *Commit) wait() *plan.SQL {
	if a := c.Work.Action; c.Work == a.Do {
		return a.Wait
	}
	return nil
}
