package txn

import "sagasim/sim/plan"

// TimeShowsError stops a search whose clock is frozen, at a commit that the real time might have let change some data.
// The checks go by whether a commit changes any.
type TimeShowsError struct{ SQL *plan.SQL }

func (e *TimeShowsError) Error() string { return "a stored time may show in " + e.SQL.What }

// guardFrozen takes a commit that has altered nothing.
func (d *Databases) guardFrozen(t *Txn) {
	restamps := t.Work.SQL.Clock() && len(t.Result.Changes) > 0
	// Such an undo is judged by whether the rows are still as its do left them, with their stamps.
	stamps := func(q *plan.SQL, n *plan.Node) bool { return n == t.Work.Action.Node && q.Clock() }
	if restamps || t.Work.Compensates() != nil && d.plan.FindSQL(stamps) != nil {
		d.kernel.Fail(&TimeShowsError{t.Work.SQL})
	}
}
