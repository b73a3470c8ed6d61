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
	// Jobs are the actions of a definition of their own, which no saga has.
	Jobs []*Action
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
	// sendsVars says that a real service may be sent variables besides.
	sendsVars bool
	// sendings has the scenario's signals by the index of their saga, and under -1 those for every saga.
	sendings map[int32][]int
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
	// External says that it is not ours, and Prepares that its steps hold their locks until the saga's decision.
	External, Prepares bool
	// Called says that a coordinator reaches it by plain calls.
	Called bool
	scenarios.ServiceDesign
}

// Definition is a saga as the model writes it. A scenario may start any number of sagas from it.
type Definition struct {
	Name  string
	Index int
	// Actions has the Steps, and then the handlers that this saga's events can reach.
	Actions, Steps []*Action
	// Works has those of all its actions, by their Index, and ByRank by their Rank.
	Works, ByRank []*Work
	// Pivot is nil without one, and under a protocol in which it does nothing.
	Pivot *Action
	// First gets the start. It is nil where the coordinator does.
	First *Action
	// Finish joins the branches of a choreography that has several.
	Finish                      *Action
	Started, Completed, Aborted []Listener
	Signals                     []*Signal
	// Watched says that a job can publish an event for it, so that something may happen to it for as long as the run lasts.
	Watched bool
	// Reader says that its steps only select.
	Reader bool
	// InPlay says that the scenario starts one.
	InPlay bool
	Inputs []string

	listeners map[string][]Listener
	// polled are the events of the jobs.
	polled []string
}

// Action is a step, one row of a step with `for_each`, a handler or a job.
type Action struct {
	Name       string
	Definition *Definition
	Index      int
	Node       *Node
	// Handler and Job are nil unless it is one.
	Handler *scenarios.Handler
	Job     *scenarios.Job
	// Each is nil without `for_each`. Row counts from 0.
	Each *Each
	Row  int
	// Await is the signal that it waits for, for up to AwaitFor. WhenFirst says that its `when` can spare it that.
	Await     *Signal
	AwaitFor  scenarios.Duration
	WhenFirst bool
	// Catch names the variable that tells of its refusal, with which the saga goes on.
	Catch string
	catch int
	// PastPivot says that it follows the point of no return.
	PastPivot bool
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
	// Undoes is what this handler compensates, and UndoneBy the first work that compensates this.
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
	// Index is its place in Definition.Works. Rank is its place if those come first that a saga most often gets to.
	Index, Rank int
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
	// Heard has the handlers that its answer may ask for.
	Heard []*Work
	// Sequels has what follows from the arrival of its request, which is the first of them, and how much later.
	Sequels []Sequel

	// slots has, for one row of a `for_each`, where its own value of a variable is kept.
	slots map[int]int
	// last says that it is a handler's, whose variables go no further. Takes then has those that its SQL takes.
	last  bool
	takes []int
}

// PlainCalls says that a coordinator reaches some service by plain calls.
func (p *Plan) PlainCalls() bool {
	return slices.ContainsFunc(p.Nodes, func(n *Node) bool { return n.Called })
}

// DualWrites says that some node sends apart from its commit.
func (p *Plan) DualWrites() bool { return slices.ContainsFunc(p.Nodes, (*Node).DualWrites) }

// Waits says that a node has an action with a `wait`, of a saga that the scenario starts.
func (p *Plan) Waits(n *Node) bool {
	return slices.ContainsFunc(p.Definitions, func(def *Definition) bool {
		return def.InPlay && slices.ContainsFunc(def.Actions, func(a *Action) bool { return a.Node == n && a.Wait != nil })
	})
}

// SharesBarrier says that two actions are the same, that one undoes the other, or that both undo a third.
func (a *Action) SharesBarrier(b *Action) bool {
	return a == b || a.Undoes == b || b.Undoes == a || a.Undoes != nil && a.Undoes == b.Undoes
}

// Silent says that the work is a handler's, and sets no other going.
func (w *Work) Silent() bool { return w.Action.Handler != nil && len(w.Heard) == 0 }

// Final says that the work, once it is parked, is never tried again.
func (w *Work) Final() bool { return w.Recovery && w.Action.GiveUp == scenarios.Stop }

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

// Repeats says that the action runs once for each event, and not once for each saga.
func (a *Action) Repeats() bool { return a.Handler != nil && a.Handler.Repeats }

// ByMessage says that its service tells one request for the action from another by the message's id.
func (a *Action) ByMessage() bool { return a.Node.Dedup == scenarios.MessageID || a.Repeats() }

// Conditional says that the step may be passed over.
func (a *Action) Conditional() bool { return a.When != nil || a.Each != nil }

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

// Beside says that another step may run while this one does.
func (a *Action) Beside(o *Action) bool {
	return o != a && o.Follows&a.Bit() == 0 && a.Follows&o.Bit() == 0
}

// Parallel says that some step may.
func (a *Action) Parallel() bool { return slices.ContainsFunc(a.Definition.Steps, a.Beside) }

// UndoneByHandler says that some handler compensates the action, which it may do whatever becomes of the saga.
func (a *Action) UndoneByHandler() bool {
	return slices.ContainsFunc(a.Definition.Actions[len(a.Definition.Steps):], func(h *Action) bool { return h.Undoes == a })
}

// Lead is the first of the saga's steps in this step's service.
func (a *Action) Lead() *Action {
	steps := a.Definition.Steps
	return steps[slices.IndexFunc(steps, func(step *Action) bool { return step.Node == a.Node })]
}

// Peers lists the lead steps of the saga's other services.
func (a *Action) Peers() []*Action {
	return slices.DeleteFunc(slices.Clone(a.Definition.Steps), func(step *Action) bool { return step.Node == a.Node || step.Lead() != step || step.Node.External })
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

// Actions lists those of the sagas that the scenario starts, and the jobs.
func (p *Plan) Actions() (actions []*Action) {
	for _, def := range p.Definitions {
		if def.InPlay {
			actions = append(actions, def.Actions...)
		}
	}
	return append(actions, p.Jobs...)
}

// Works lists those of the sagas that the scenario starts, and of the jobs.
func (p *Plan) Works() (works []*Work) {
	for _, def := range p.Definitions {
		if def.InPlay {
			works = append(works, def.Works...)
		}
	}
	for _, job := range p.Jobs {
		works = append(works, job.Do)
	}
	return works
}

// AllDefinitions lists the Definitions by their indexes, and that of the jobs if there are any.
func (p *Plan) AllDefinitions() []*Definition {
	if len(p.Jobs) == 0 {
		return p.Definitions
	}
	return append(slices.Clip(p.Definitions), p.Jobs[0].Definition)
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
