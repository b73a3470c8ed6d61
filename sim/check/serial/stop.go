package serial

import (
	"slices"

	"sagasim/sim/plan"
)

// stop is a work that does not go through in a replay, with all that then never runs.
// The rest of its saga goes on, whether it came before that work in the run or after.
type stop struct {
	saga int32
	work *plan.Work
	cut  []*plan.Work
}

func (t *trial) stopAt(saga int32, work *plan.Work) stop {
	s := stop{saga: saga, work: work, cut: []*plan.Work{work}}
	for i := 0; i < len(s.cut); i++ {
		for _, next := range t.needing(s.cut[i]) {
			if !slices.Contains(s.cut, next) {
				s.cut = append(s.cut, next)
			}
		}
	}
	return s
}

// needing lists the works that run only if another has.
func (t *trial) needing(w *plan.Work) (works []*plan.Work) {
	for _, l := range slices.Concat(w.Done, w.Refused) {
		works = append(works, l.Handler.Do)
	}
	a := w.Action
	if !a.Step() || w != a.Do {
		return works
	}
	inTurn := t.plan.Routed || t.plan.Atomic()
	for _, step := range a.Definition.Steps {
		if step.Follows&a.Bit() != 0 || inTurn && step.Index > a.Index {
			works = append(works, step.Do)
		}
	}
	return append(works, a.Undo, a.Confirm)
}

func (c *Commit) cutBy(s stop) bool { return c.Saga == s.saga && slices.Contains(s.cut, c.Work) }

// cutShorter gives ever fewer of some commits. A coordinator may hear of a refusal before it has asked for the later steps of another branch.
func (t *trial) cutShorter(commits []*Commit, stops []stop) (fewer [][]*Commit) {
	for _, s := range stops {
		refused := s.work.Action
		if !t.plan.Coordinated() || !refused.Step() {
			continue
		}
		for _, step := range slices.Backward(refused.Definition.Steps) {
			mayComeLater := step.Beside(refused) && step.Follows&^refused.Follows != 0
			if !mayComeLater {
				continue
			}
			unasked := t.stopAt(s.saga, step.Do)
			left := slices.DeleteFunc(slices.Clone(commits), func(c *Commit) bool { return c.cutBy(unasked) })
			if len(left) < len(commits) {
				commits, fewer = left, append(fewer, left)
			}
		}
	}
	return fewer
}
