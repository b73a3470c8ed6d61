// Package plan compiles a scenario: its SQL is checked, its names are resolved and its design is applied to each step.
// A plan never changes, so any number of worlds and goroutines can share one.
package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// Plan is a scenario that is ready to run.
type Plan struct {
	Scenario *scenarios.Scenario
	Design   *scenarios.Design
	// Traits are those of the design's protocol.
	*Traits
	// Nodes has the services first, in file order, and then the coordinator if it stands alone, the broker and the client.
	Nodes    []*Node
	Services int
	// Coordinator is Nowhere where services drive the sagas.
	Coordinator, Broker, Client NodeID
	Definitions                 []*Definition
	// Groups are the scenario's starts, and Sagas how many sagas they begin in all.
	Groups []Group
	Sagas  int
	// Vars names the variables of all sagas.
	Vars []string
	// Sim is the schema of the sim tables.
	Sim        *store.Schema
	Invariants []*Invariant
	// Expected has a query for each of the scenario's Expect.SQL.
	Expected []*store.Query
	// Clock says that some SQL which can run depends on the time.
	Clock bool
	// TimeReader is the first that does more with the time than store it where nothing looks, or nil.
	TimeReader *Source
	// Random says that some SQL which can run throws dice.
	Random bool
	// Warnings are what `check` points out, though it can run.
	Warnings scenarios.Mistakes

	// pure is a database with no tables, for `when`.
	pure *store.Schema
	// used marks the variables that some SQL takes.
	used []bool
	// seeded says that a schema or setup may throw dice.
	seeded bool
}

// NodeID is an index into Plan.Nodes.
type NodeID int16

// Nowhere is no node.
const Nowhere NodeID = -1

// Node is something that sends or receives.
type Node struct {
	ID   NodeID
	Name string
	// Schema is nil unless it is a service.
	Schema *store.Schema
	scenarios.ServiceDesign
}

// Definition is a saga as the model writes it. A scenario may start any number of sagas from it.
type Definition struct {
	Name  string
	Index int
	// Actions has the Steps, and then the handlers that this saga's events can reach.
	Actions, Steps []*Action
	// Works has those of all its actions, by their Index.
	Works []*Work
	// Pivot is nil without one, and under a protocol in which it does nothing.
	Pivot *Action
	// First gets the start. It is nil where the coordinator does.
	First *Action
	// Finish joins the branches of a choreography that has several.
	Finish                      *Action
	Started, Completed, Aborted []Listener
	// Reader says that its steps only select.
	Reader bool
	// InPlay says that the scenario starts one.
	InPlay bool
	Inputs []string
}

// Action is a step or a handler.
type Action struct {
	Name       string
	Definition *Definition
	Index      int
	Node       *Node
	// Handler is nil for a step.
	Handler *scenarios.Handler
	// Do, Undo and Confirm are never nil, though their SQL may be.
	Do, Undo, Confirm *Work
	// Precommit and Status are nil but for the steps of a protocol that pre-commits.
	Precommit, Status *Work
	Wait, When        *SQL
	// After are the steps that it follows directly, and Next those that follow it.
	After, Next []*Action
	// Follows has a bit for each step that must succeed first, directly or not.
	Follows uint64
	// Joins names the messages that must all have arrived, where there are several.
	Joins []string
	// Undoes is the handler that this one compensates, and UndoneBy the first work that compensates this.
	Undoes   *Action
	UndoneBy *Work
	// MayStay says that the step has `undo = ""`.
	MayStay bool
	scenarios.StepDesign
}

// Work is one transaction of an action.
type Work struct {
	Action *Action
	Phase  scenarios.Phase
	// Index is its place in Definition.Works.
	Index int
	// Role is its name in faults, moves and stories: charge, charge.undo.
	Role string
	// Key stands for it in random draws, and is the same under every design.
	Key uint64
	SQL *SQL
	// Recovery says that it cannot be given up for an abort. MustSucceed says that a refusal then counts as an error.
	Recovery, MustSucceed bool
	// Retries is the further attempts that it gets.
	Retries int
	// Done hear of its commit, and Refused of its refusal.
	Done, Refused []Listener
}

// DualWrites says that the node sends apart from its commit, with nothing to keep a message in between.
func (n *Node) DualWrites() bool {
	return n.Publish == scenarios.SendAfter || n.Publish == scenarios.SendFirst
}

// Absorbs says that a second copy of a request can never do anything there.
func (n *Node) Absorbs() bool { return n.Dedup == scenarios.Inbox && n.DedupTTL == scenarios.Forever }

// Reruns says that every retry of a call runs anew there.
func (n *Node) Reruns() bool { return n.Dedup == scenarios.NoDedup || n.Dedup == scenarios.MessageID }

// Listener is a handler that waits for an event.
type Listener struct {
	Event   string
	Handler *Action
	// Slot is the event's place in the handler's `on`.
	Slot uint8
}

// Invariant is a compiled invariant.
type Invariant struct {
	scenarios.Invariant
	Query *store.Query
}

// Work is the action's work of that phase.
func (a *Action) Work(phase scenarios.Phase) *Work {
	return [...]*Work{scenarios.Do: a.Do, scenarios.Undo: a.Undo, scenarios.Confirm: a.Confirm, scenarios.Precommit: a.Precommit, scenarios.Status: a.Status}[phase]
}

// Step says that the action is one of the saga's steps.
func (a *Action) Step() bool { return a.Index < len(a.Definition.Steps) }

// Hidden says that the model does not have the action: it only joins the last steps of a saga that has several.
func (a *Action) Hidden() bool { return a == a.Definition.Finish }

// HasUndo says that a step's undo has something to do: SQL to run, or a handler to tell.
func (a *Action) HasUndo() bool { return a.Undo.SQL != nil || len(a.Undo.Done) > 0 }

// Lead is the first of the saga's steps in this step's service.
func (a *Action) Lead() *Action {
	steps := a.Definition.Steps
	return steps[slices.IndexFunc(steps, func(step *Action) bool { return step.Node == a.Node })]
}

// Peers lists the lead steps of the saga's other services.
func (a *Action) Peers() []*Action {
	return slices.DeleteFunc(slices.Clone(a.Definition.Steps), func(step *Action) bool { return step.Node == a.Node || step.Lead() != step })
}

// Bit is the step's place in a set of steps.
func (a *Action) Bit() uint64 { return 1 << a.Index }

// Compensates is the action whose effect this work takes back, or nil.
func (w *Work) Compensates() *Action {
	if w.Phase == scenarios.Undo {
		return w.Action
	}
	return w.Action.Undoes
}

// Writes says whether the work can change data.
func (w *Work) Writes() bool { return w.SQL != nil && w.SQL.Tx.Writes }

// Statements lists all that the work may run: its `wait`, and its transaction.
func (w *Work) Statements() (all []*store.Statement) {
	if wait := w.Action.Wait; wait != nil && w.Phase == scenarios.Do {
		all = append(all, wait.Tx.Statements...)
	}
	if w.SQL != nil {
		all = append(all, w.SQL.Tx.Statements...)
	}
	return all
}

// ID tells a work from every other in its plan.
func (w *Work) ID() uint64 { return uint64(w.Action.Definition.Index)<<32 | uint64(w.Index) }

// Endless says that its retries never run out.
func (w *Work) Endless() bool { return w.Retries == scenarios.Endless }

// Target is the role by which a fault aims at its request.
func (w *Work) Target() scenarios.Role { return scenarios.Role{Name: w.Action.Name, Phase: w.Phase} }

// Actions lists those of the sagas that the scenario starts.
func (p *Plan) Actions() (actions []*Action) {
	for _, def := range p.Definitions {
		if def.InPlay {
			actions = append(actions, def.Actions...)
		}
	}
	return actions
}

// Works lists those of the sagas that the scenario starts.
func (p *Plan) Works() (works []*Work) {
	for _, def := range p.Definitions {
		if def.InPlay {
			works = append(works, def.Works...)
		}
	}
	return works
}

// Allows says that a search may place a kind of fault.
func (p *Plan) Allows(kind scenarios.FaultKind) bool {
	explore := p.Scenario.Explore
	return explore == nil || len(explore.Kinds) == 0 || slices.Contains(explore.Kinds, kind)
}

// Node finds a node by the name that a fault gives it.
func (p *Plan) Node(name string) NodeID {
	if name == scenarios.OrchestratorNode && p.Coordinated() {
		return p.Coordinator
	}
	return NodeID(slices.IndexFunc(p.Nodes, func(n *Node) bool { return n.Name == name }))
}

// Schemas lists the services' schemas, and then Sim.
func (p *Plan) Schemas() []*store.Schema {
	var schemas []*store.Schema
	for _, n := range p.Nodes[:p.Services] {
		schemas = append(schemas, n.Schema)
	}
	return append(schemas, p.Sim)
}

// Pure is the schema without tables in which `when` is worked out.
func (p *Plan) Pure() *store.Schema { return p.pure }

// Close frees the plan's databases. Its traces stay readable.
func (p *Plan) Close() {
	for _, s := range append(p.Schemas(), p.pure) {
		if s != nil {
			s.Close()
		}
	}
}
