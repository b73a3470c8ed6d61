package txn

import "sagasim/sim/plan"

// TimeShowsError stops a search whose clock is frozen, at a commit that the real time might have let change some data.
// The checks go by whether a commit changes any.
type TimeShowsError struct{ SQL *plan.SQL }

func (e *TimeShowsError) Error() string { return "a stored time may show in " + e.SQL.What }

// guardRestamp takes a commit that has altered nothing.
func (d *Databases) guardRestamp(t *Txn) {
	if d.kernel.Frozen && t.Work.SQL.Clock() && len(t.Result.Changes) > 0 {
		d.kernel.Fail(&TimeShowsError{t.Work.SQL})
	}
}

// GuardUntouched takes an undo that has found its do's rows as that left them. Their stamps might have told otherwise.
func (d *Databases) GuardUntouched(undo *Txn) {
	stamps := func(q *plan.SQL, n *plan.Node) bool { return n == undo.Work.Action.Node && q.Clock() }
	if d.kernel.Frozen && d.plan.FindSQL(stamps) != nil {
		d.kernel.Fail(&TimeShowsError{undo.Work.SQL})
	}
}
