package scenarios

// Model is the business: what the services store, and what the sagas do to it.
// Every list is in file order.
type Model struct {
	// Ref is how a scenario in another file names this model: a built-in name, or the path of its file.
	Ref        string
	Services   []Service
	Sagas      []Saga
	Handlers   []Handler
	Invariants []Invariant
}

// SQL is a piece of the user's SQL. Pos is the line on which its text begins.
type SQL struct {
	Text string
	// Set tells `undo = ""` from no undo at all.
	Set bool
	Pos Pos
}

// Service owns one database.
type Service struct {
	Name   string
	Schema SQL
	Pos    Pos
}

// Saga is a business transaction. Without steps it runs on handlers alone.
type Saga struct {
	Name  string
	Input []Input
	Steps []Step
	Pos   Pos
}

// Step is one local transaction of a saga.
type Step struct {
	Name, Service                          string
	Do, Undo, Confirm, Require, Wait, When SQL
	// After names steps above this one. The default, the step above, is filled in.
	After []string
	Pivot bool
	Pos   Pos
}

// Handler is a local transaction that events set off.
type Handler struct {
	Name, Service     string
	Do, Require, Wait SQL
	On, Emit, Refused []string
	Delay             Duration
	// End is Completed, Aborted or empty.
	End    Outcome
	Undoes string
	Pos    Pos
}

// Invariant is a query over all services that must return no row.
type Invariant struct {
	Name   string
	Never  SQL
	Always bool
	Pos    Pos
}
