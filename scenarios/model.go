package scenarios

import "slices"

// Model is the business: what the services store, and what the sagas do to it.
// Every list is in file order.
type Model struct {
	// Ref is how a scenario in another file names this model: a built-in name, or the path of its file.
	Ref        string
	Services   []Service
	Sagas      []Saga
	Handlers   []Handler
	Jobs       []Job
	Invariants []Invariant

	// design is the [design] of the model's file.
	design []choice
	// unpatched is the model as its file has it.
	unpatched *Model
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
	// SchemaFile is the path of the file that the schema was read from, if it has one of its own.
	SchemaFile string
	// External says that it is not ours: no rollback or prepare reaches it, and no advice changes it.
	External bool
	Pos      Pos
}

// Saga is a business transaction. Without steps it runs on handlers alone.
type Saga struct {
	Name    string
	Input   []Input
	Steps   []Step
	Signals []Signal
	Pos     Pos
}

// Signal is an event that a person or another system sends to a running saga.
type Signal struct {
	Name  string
	Input []Input
	// Cancels says that it aborts the saga, as a deadline does.
	Cancels bool
	Pos     Pos
}

// Step is one local transaction of a saga.
type Step struct {
	Name, Service                                   string
	Do, Undo, Confirm, Require, Wait, When, ForEach SQL
	// After names steps above this one. The default, the step above, is filled in.
	After []string
	Pivot bool
	// Await names the signal that it waits for, for up to AwaitFor.
	Await    string
	AwaitFor Duration
	// Catch names the variable that tells whether it was refused.
	Catch string
	Pos   Pos
	keys  places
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
	// Repeats says that it runs once for each event, and not once for each saga.
	Repeats bool
	Pos     Pos
	keys    places
}

// Job is a local transaction that runs every so often, and belongs to no saga.
type Job struct {
	Name, Service string
	Every         Duration
	Do            SQL
	// Emit are the events that each row which it returns publishes, for the saga in that row.
	Emit []string
	Pos  Pos
	keys places
}

// Invariant is a query over all services that must return no row.
type Invariant struct {
	Name   string
	Never  SQL
	Always bool
	Pos    Pos
}

// places holds the line of each key of a step or handler. A patched key is at its patch.
type places map[string]Pos

// ServiceNames lists the services.
func (m *Model) ServiceNames() []string {
	return each(m.Services, func(s Service) string { return s.Name })
}

// SagaNames lists the sagas.
func (m *Model) SagaNames() []string {
	return each(m.Sagas, func(s Saga) string { return s.Name })
}

// StepNames lists the steps and then the handlers. A name that several sagas use comes once.
func (m *Model) StepNames() []string {
	var names []string
	seen := map[string]bool{}
	for _, saga := range m.Sagas {
		for _, step := range saga.Steps {
			if !seen[step.Name] {
				names = append(names, step.Name)
			}
			seen[step.Name] = true
		}
	}
	return append(names, m.handlerNames()...)
}

func (m *Model) handlerNames() []string {
	return each(m.Handlers, func(h Handler) string { return h.Name })
}

// JobNames lists the jobs.
func (m *Model) JobNames() []string { return each(m.Jobs, func(j Job) string { return j.Name }) }

// SignalNames lists the saga's signals.
func (s Saga) SignalNames() []string {
	return each(s.Signals, func(sig Signal) string { return sig.Name })
}

func (m *Model) signalNames() []string { return slices.Concat(each(m.Sagas, Saga.SignalNames)...) }

// External says that a service is not ours.
func (m *Model) External(service string) bool {
	return slices.ContainsFunc(m.Services, func(s Service) bool { return s.Name == service && s.External })
}

func each[T, U any](items []T, convert func(T) U) []U {
	var converted []U
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// hosts lists the values that `orchestrator` can take.
func (m *Model) hosts() []string {
	hosts := append(m.ServiceNames(), Standalone)
	if _, taken := spelled(FirstService, hosts); taken {
		return hosts
	}
	return append(hosts, FirstService)
}
