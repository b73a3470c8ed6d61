package reduce

import (
	"slices"

	"sagasim/sim"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
)

// neighbours knows which of a saga's requests commute although they are for one service. That holds only once no fault is left,
// as a crash in the turn of one would strike the retries of the other.
type neighbours struct {
	sql *serial.Commutation
	// plain marks the services in which requests meet only through their SQL and the barrier.
	plain []bool
	// forgotten has the dos for which the search begins again if an idle undo is excused.
	forgotten plan.WorkSet
	// answers has, by definition and then by each of two works, what commute has found.
	answers [][][]answer
}

type answer struct{ known, commute bool }

func newNeighbours(x *sim.Explorer, abstraction sim.Abstraction) *neighbours {
	p := x.Plan()
	n := &neighbours{sql: serial.NewCommutation(p.Ordered(!abstraction.RowOrder))}
	// An undo that is not excused only adds an orphan, but that would hide a write skew.
	if !x.Judges() {
		n.forgotten = abstraction.ForgottenRows
	}
	for _, node := range p.Nodes {
		n.plain = append(n.plain, !p.Waits(node) && !node.Prepares && !x.Interleaves(node) && node != abstraction.Watched)
	}
	for _, def := range p.Definitions {
		n.answers = append(n.answers, make([][]answer, len(def.Works)))
	}
	return n
}

// commute takes two works of one saga and one service.
func (n *neighbours) commute(a, b *plan.Work) bool {
	def := a.Action.Definition
	row := &n.answers[def.Index][a.Index]
	if *row == nil {
		*row = make([]answer, len(def.Works))
	}
	found := &(*row)[b.Index]
	if !found.known {
		apart := n.plain[a.Action.Node.ID] && !a.Action.SharesBarrier(b.Action) && !n.excuses(a, b) && !n.excuses(b, a)
		*found = answer{known: true, commute: apart && n.sql.Commute(a, b)}
	}
	return found.commute
}

// excuses says that a work may change rows between a do and its undo, which then counts though it changes nothing.
// The other work is either of those.
func (n *neighbours) excuses(w, other *plan.Work) bool {
	return slices.ContainsFunc([]*plan.Action{other.Action, other.Action.Undoes}, func(a *plan.Action) bool {
		return a != nil && a.UndoneBy != nil && !n.forgotten.Has(a.Do) && n.sql.Touches(w, a.Do)
	})
}
