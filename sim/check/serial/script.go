package serial

import (
	"cmp"
	"slices"

	"sagasim/store"
)

// script is what a replay is to run.
type script struct {
	// commits are all those of the sagas on trial, in some order.
	commits []*Commit
	// unasked are steps among them that their sagas do not get to.
	unasked []*Commit
	// retried are refusals that it asks for again, though the trial grants them.
	retried []*Commit
	// outdone are commits that change nothing here, each with its verdict.
	outdone []detour
	// held, if it is not nil, may put another value in the place of each answer.
	held func(*answer) store.Value
	// real says that the order is that of the run.
	real bool
}

// inOrder is the script in which the sagas come one after another.
func (t *trial) inOrder(order []*Saga) (serial script) {
	for _, s := range order {
		commits := s.Commits
		if t.plan.Atomic() {
			commits = asTried(commits)
		}
		serial.commits = append(serial.commits, commits...)
	}
	return serial
}

// asTried puts a saga's steps in file order, at the place of the first. Those that were prepared have committed later, and in any order.
func asTried(commits []*Commit) []*Commit {
	first := slices.IndexFunc(commits, (*Commit).isStep)
	if first < 0 {
		return commits
	}
	place := func(c *Commit) int {
		if c.isStep() {
			return c.Work.Action.Index
		}
		return len(c.Work.Action.Definition.Steps)
	}
	sorted := slices.Clone(commits)
	slices.SortStableFunc(sorted[first:], func(a, b *Commit) int { return cmp.Compare(place(a), place(b)) })
	return sorted
}

// like says that two scripts for one serial order are the same.
func (s *script) like(o script) bool {
	return slices.Equal(s.commits, o.commits) && slices.Equal(s.unasked, o.unasked) && slices.Equal(s.retried, o.retried)
}
