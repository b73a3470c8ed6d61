package tie

import (
	"slices"

	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/store"
)

// races knows where it can matter which of two sequels comes first.
type races struct {
	plan *plan.Plan
	// sql, ownership and known are made on demand.
	sql       *serial.Commutation
	ownership *serial.Ownership
	known     map[pair]bool
}

type pair struct {
	a, b    *plan.Work
	oneSaga bool
}

// between goes by the two alone, as what follows from either is a sequel of its own.
func (r *races) between(a, b plan.Sequel, oneSaga bool) bool {
	switch {
	case a.Expires || b.Expires:
		return oneSaga && a.Expires != b.Expires && a.Work == b.Work
	case a.Work == nil || b.Work == nil:
		return steers(a) && steers(b) && oneSaga || r.watched()
	case r.byClock(a, b):
		return true
	case r.known == nil:
		r.sql, r.known = serial.NewCommutation(func(*store.Table) bool { return true }), map[pair]bool{}
		r.ownership = serial.NewOwnership(r.plan, r.plan.OrderedBySQL())
	}
	works := pair{a.Work, b.Work, oneSaga}
	if _, known := r.known[works]; !known {
		r.known[works] = r.watched() || r.meet(works)
	}
	return r.known[works]
}

// byClock says that SQL may compare the times at which two sequels have come.
func (r *races) byClock(a, b plan.Sequel) bool {
	return r.plan.ComparesTime() && readsClock(a) && readsClock(b)
}

// steers says that a sequel can decide how its saga goes on.
func steers(s plan.Sequel) bool {
	return s.Work == nil || s.Work.Action.Handler != nil && s.Work.Action.Handler.End != ""
}

// watched says that an invariant can see the order of any two commits.
func (r *races) watched() bool {
	return slices.ContainsFunc(r.plan.Invariants, func(inv *plan.Invariant) bool { return inv.Always })
}

func (r *races) meet(works pair) bool {
	a, b, n := works.a, works.b, works.a.Action.Node
	switch all := r.plan.Works(); {
	case n != b.Action.Node:
		return false
	case r.plan.Waits(n) || n.Prepares:
		return true
	case works.oneSaga:
		return a.Action.SharesBarrier(b.Action) || !r.sql.Commute(a, b)
	default:
		return !r.sql.Commute(a, b) && (!r.ownership.KeepsAll(a, all) || !r.ownership.KeepsAll(b, all))
	}
}

func readsClock(s plan.Sequel) bool {
	return s.Work != nil && !s.Expires && slices.ContainsFunc(s.Work.Action.AllSQL(), (*plan.SQL).Clock)
}
