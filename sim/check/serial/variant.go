package serial

import (
	"slices"

	"sagasim/sim/plan"
)

// mostWays bounds the variants of variants, whose number can grow with the factorial of a saga's branches.
const mostWays = 200

// otherWays yields the replays of all the variants of a serial replay, and then of theirs in turn.
func (r *replay) otherWays(yield func(*replay) bool) {
	ways := []*replay{r}
	for i := 0; i < len(ways); i++ {
		for variant := range ways[i].variants {
			if i > 0 && len(ways) > mostWays {
				return
			}
			if slices.ContainsFunc(ways, func(known *replay) bool { return known.like(variant) }) {
				continue
			}
			if ways = append(ways, r.play(variant)); !yield(ways[len(ways)-1]) {
				return
			}
		}
	}
}

// variants yields other ways for the sagas of a serial replay to go, in the same order.
// One that is stopped sooner than in the run need not get to all its branches, and one of its works can overtake another.
// A refusal that was needless need not happen.
func (r *replay) variants(yield func(script) bool) {
	if !eachFewer(r.script, r.spared(), yield) {
		return
	}
	needless := slices.DeleteFunc(slices.Clone(r.given), func(c *Commit) bool { return c.verdict() != refused || c.Rejected })
	if len(needless) > 0 && !yield(script{commits: r.script.commits, unasked: r.unasked, retried: needless}) {
		return
	}
	for j, later := range r.script.commits {
		for i, earlier := range r.script.commits[:j] {
			if r.canOvertake(earlier, later) && !yield(r.postponed(i, j)) {
				return
			}
		}
	}
}

// spared lists the steps of a replay which need not have run, as one beside them has stopped their saga.
func (r *replay) spared() []*Commit {
	return slices.DeleteFunc(slices.Clone(r.script.commits), func(c *Commit) bool {
		return !c.isStep() || r.verdictOf(c) != succeeded || !slices.ContainsFunc(r.detours, func(d detour) bool {
			return d.Saga == c.Saga && d.isStep() && d.verdict.stops(d.Work.Action) && r.mayComeAfter(c, d.Work.Action)
		})
	})
}

// mayComeAfter says that the news of a refusal can overtake another step.
func (r *replay) mayComeAfter(c *Commit, stop *plan.Action) bool {
	step := c.Work.Action
	switch {
	case !step.Beside(stop) || r.plan.Routed || r.plan.Atomic():
		return false
	case step.Await != nil:
		return true
	case !r.plan.Coordinated():
		return step.Node.Barrier
	}
	// A coordinator asks for a step as soon as it can, and then waits for its answer.
	later := step.Follows &^ stop.Follows
	for _, o := range r.saga(c.Saga).Commits {
		if o.Work.Action.Step() && r.verdictOf(o) == skipped {
			later &^= o.Work.Action.Bit() | o.Work.Action.Unused(o.Vars)
		}
	}
	return later != 0
}

// eachFewer yields a script without each set of some steps.
func eachFewer(s script, steps []*Commit, yield func(script) bool) bool {
	for i, c := range steps {
		fewer := s
		fewer.unasked = append(slices.Clip(s.unasked), c)
		rest := slices.DeleteFunc(slices.Clone(steps[i+1:]), func(o *Commit) bool {
			return o.Saga == c.Saga && o.Work.Action.Follows&c.Work.Action.Bit() != 0
		})
		if !yield(fewer) || !eachFewer(fewer, rest, yield) {
			return false
		}
	}
	return true
}

// canOvertake says that the later of two commits of a saga could have come first, and that this may matter.
func (r *replay) canOvertake(earlier, later *Commit) bool {
	a, b := earlier.Work.Action, later.Work.Action
	if earlier.Saga != later.Saga || a.Node != b.Node || r.leads(earlier, later) || b.Handler != nil && b.Handler.Delay > 0 {
		return false
	}
	strays := func(c *Commit) bool { return r.verdictOf(c) != c.verdict() }
	return earlier.Footprint.Conflicts(&later.Footprint) || strays(earlier) || strays(later)
}

// leads says that one commit cannot come before another, by their saga's definition or by the protocol.
func (t *trial) leads(from, to *Commit) bool {
	a := from.Work.Action
	order := t.contention.orders[a.Definition.Index]
	holdsUp := func(step *plan.Action) bool {
		inTurn := t.plan.Atomic() || t.plan.Routed && step.Index > a.Index || a == a.Definition.First && a.Await == nil
		return inTurn && order[step.Do.Index][to.Work.Index]
	}
	return from.Saga == to.Saga && (order[from.Work.Index][to.Work.Index] || from.isStep() && slices.ContainsFunc(a.Definition.Steps, holdsUp))
}

// postponed is the script with its i-th commit, and all that this leads to, after the j-th.
func (r *replay) postponed(i, j int) script {
	commits := r.script.commits
	var stay, move []*Commit
	for _, c := range commits[i : j+1] {
		if r.leads(commits[i], c) {
			move = append(move, c)
		} else {
			stay = append(stay, c)
		}
	}
	return script{commits: slices.Concat(commits[:i], stay, move, commits[j+1:]), unasked: r.unasked, retried: r.retried}
}
