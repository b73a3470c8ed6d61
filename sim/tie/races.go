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
	// sql and known are made on demand.
	sql   *serial.Commutation
	known map[[2]*plan.Work]bool
}

// between goes by the two alone, as what follows from either is a sequel of its own.
func (r *races) between(a, b plan.Sequel) bool {
	switch {
	case a.Expires || b.Expires:
		return a.Expires != b.Expires && a.Work == b.Work
	case a.Work == nil || b.Work == nil:
		return steers(a) && steers(b)
	case r.known == nil:
		r.sql, r.known = serial.NewCommutation(func(*store.Table) bool { return true }), map[[2]*plan.Work]bool{}
	}
	pair := [2]*plan.Work{a.Work, b.Work}
	if _, known := r.known[pair]; !known {
		r.known[pair] = r.meet(a.Work, b.Work)
	}
	return r.known[pair]
}

// steers says that a sequel can decide how its saga goes on.
func steers(s plan.Sequel) bool {
	return s.Work == nil || s.Work.Action.Handler != nil && s.Work.Action.Handler.End != ""
}

func (r *races) meet(a, b *plan.Work) bool {
	if r.plan.FindInvariant(func(inv *plan.Invariant) bool { return inv.Always }) != nil {
		return true
	}
	n := a.Action.Node
	return n == b.Action.Node && (r.plan.Waits(n) || n.Prepares || a.Action.SharesBarrier(b.Action) || !r.sql.Commute(a, b))
}

func readsClock(s plan.Sequel) bool {
	return s.Work != nil && !s.Expires && slices.ContainsFunc(s.Work.Action.AllSQL(), (*plan.SQL).Clock)
}
