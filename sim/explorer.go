package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/check/serial"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/script"
	"sagasim/sim/service"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// MaxExploredSagas is the most sagas whose whole history the checks keep in a snapshot.
const MaxExploredSagas = check.FewSagas

// Abstraction says which worlds a search takes for the same, and what it may remember. It must be sound for the plan.
type Abstraction struct {
	// Remember answers a repeated transaction or invariant from memory.
	Remember bool
	// DeadMessages takes one message that can change nothing for another.
	DeadMessages bool
	// RowOrder takes the same rows in another order for the same data.
	RowOrder bool
	// Symmetry takes sagas that differ only in their ids for each other.
	Symmetry bool
	// FrozenClock gives SQL that only stores the time always the same one. A txn.TimeShowsError stops a run where that could show.
	FrozenClock bool
	// FarTimers knows a timer that is far off by its place among the others, and not by the second.
	FarTimers bool
	// DeadTimers leaves out the timers that can change nothing: that of a mark which no request can meet, and a copy that will only meet one.
	DeadTimers bool
	// WholeTransactions runs those of a service at one go where their statements could interleave to no other effect.
	WholeTransactions bool
	// Pauses does so even where one fault can lose several. The search must then try Move.Pauses there, which gives it some runs that are not real.
	Pauses bool
	// ForgottenRows has the dos whose rows, as they left them, are no part of a state. A check.ExcusedUndoError stops a run where that could show.
	ForgottenRows plan.WorkSet
	// Unrefused has the works that no service must try again because their SQL is refused. A service.RefusedError stops a run in which one must.
	Unrefused plan.WorkSet
	// Watched is a service whose requests are what the search is for, or nil. None of them is dead, and findings are no part of a state.
	Watched *plan.Node
	// Numbered tells two requests to it apart by their ids.
	Numbered bool
}

// Explorer is a world for a search: it records no events, and can go back to any state that it has saved.
type Explorer struct {
	*World
	hasher *state.Hasher
	// blank is the state before any run.
	blank Snapshot
	// runsOn marks the nodes whose transactions interleave only because one fault could lose several.
	runsOn []bool
	// solo is nil unless the world has the traffic of one saga at a time.
	solo *Solo
}

// NewExplorer makes a world at the start of an untimed run. Close it when done.
func NewExplorer(p *plan.Plan, a Abstraction) (*Explorer, error) {
	// Sample changes the plan under all the parts at once, so they get a copy of their own.
	own := *p
	w, err := assemble(&own, Options{}, nil)
	if err != nil {
		return nil, err
	}
	x := &Explorer{World: w, hasher: state.NewHasher(p, a.Symmetry)}
	if w.watched = a.Watched; a.Numbered {
		x.hasher.Numbered = a.Watched
	}
	w.kernel.Frozen = a.FrozenClock
	w.ties.prepare()
	if a.FarTimers {
		w.kernel.RanksFar, w.kernel.Leads = true, w.ties.Leads()
	}
	w.services.Unrefused = a.Unrefused
	w.databases.KeepStates(a.Remember)
	if a.WholeTransactions {
		for id, against := range serial.Divisible(p) {
			exposed := against == nil && !a.Pauses && p.Exposure(p.Nodes[id]) != nil
			w.databases.Whole = append(w.databases.Whole, against == nil && !exposed)
			x.runsOn = append(x.runsOn, exposed)
		}
	}
	if a.Watched == nil {
		w.checks.ForgetRows(x.hasher, a.ForgottenRows)
	}
	if a.Remember {
		w.checks.Invariants.Remember()
	}
	if a.DeadMessages {
		w.kernel.Inert, w.kernel.Idempotent = w.Inert, w.idempotent
		x.hasher.Foresees = true
	}
	if a.DeadTimers {
		w.kernel.Forestalled = w.forestalled
	}
	if a.RowOrder || a.Symmetry {
		w.databases.NameRows(p.NewNamer(a.Symmetry), p.Ordered(!a.RowOrder))
	}
	x.Save(&x.blank)
	x.Begin()
	return x, nil
}

// Neglect leaves the messages that wait for a node out of the hash, if they are among those that the search delivers at once to no effect.
func (x *Explorer) Neglect(negligible func(e *kernel.Entry, spent bool) bool) {
	x.kernel.Negligible = negligible
}

// Begin starts the untimed run again.
func (x *Explorer) Begin() {
	x.Load(&x.blank)
	x.boot(true, true)
	x.ties.offer()
}

// Sample plays the run of a plan that differs from the explorer's own in no more than its seed, its faults and its moves,
// which must not be timed. It says whether all of those were possible.
func (x *Explorer) Sample(p *plan.Plan, interrupt func() error) (possible bool) {
	*x.plan, x.options.Interrupt = *p, interrupt
	lines, err := script.Parse(p.Scenario)
	if err != nil {
		x.kernel.Fail(err)
	}
	x.playback.lines, x.playback.passedOver = lines, nil
	// A budget is for one run, or the verdict would depend on how the runs are shared out.
	x.databases.Budget = store.Budget{}
	x.checks.Findings.Incomplete = ""
	x.tables.Reseed()
	x.Load(&x.blank)
	x.boot(len(lines) > 0, len(lines) > 0)
	x.Finish()
	return len(x.playback.passedOver) == 0
}

// Moves appends the entries that can happen next. With none, the run is over but for Finish.
func (x *Explorer) Moves(entries []int) []int { return x.kernel.Moves(entries) }

// Agenda gives the entries that moves refer to, to read.
func (x *Explorer) Agenda() []kernel.Entry { return x.kernel.Agenda() }

// Newest is the Seq of the entry that was made last.
func (x *Explorer) Newest() uint64 { return x.kernel.Newest() }

// Sleep notes that the search will not let an entry happen before an outage does.
func (x *Explorer) Sleep(entry int) { x.Agenda()[entry].Asleep = true }

// WakeAll takes that note away.
func (x *Explorer) WakeAll() {
	agenda := x.Agenda()
	for i := range agenda {
		agenda[i].Asleep = false
	}
}

// Outlook says whether the coordinator waits for a command or its reply, or may come to.
func (x *Explorer) Outlook(m *protocol.Message) protocol.Standing { return x.coordinator.Outlook(m) }

// Log is what the coordinator remembers of a saga, to read.
func (x *Explorer) Log(saga int32) *protocol.Log { return x.coordinator.Log(saga) }

// CallOf gives the step whose call an entry bears on, or nil.
func (x *Explorer) CallOf(e *kernel.Entry) *plan.Action { return x.coordinator.CallOf(e) }

// Imminent appends the entries that could happen before any more time passes, even while a message is in flight. They are to read.
func (x *Explorer) Imminent(entries []*kernel.Entry) []*kernel.Entry {
	agenda := x.Agenda()
	for i := range agenda {
		if e := &agenda[i]; e.Message != nil && !e.Timed || e.Message == nil && (e.Exempt || e.Kind == x.client.signals.timer) {
			entries = append(entries, e)
		}
	}
	for w := range x.services.AllWaiters {
		entries = append(entries, &w.Entry)
	}
	if !x.AnyDown() {
		return entries
	}
	for id := range plan.NodeID(len(x.plan.Nodes)) {
		stalled := x.kernel.Stalled(id)
		for j := range stalled {
			entries = append(entries, &stalled[j])
		}
		entries = slices.AppendSeq(entries, x.nodes.Unsent(id))
	}
	return entries
}

// LeavesJoinShort says that a request is for a join which would still lack another event.
func (x *Explorer) LeavesJoinShort(m *protocol.Message) bool { return x.services.LeavesJoinShort(m) }

// Interleaves says that a node's transactions run a statement at a time.
func (x *Explorer) Interleaves(n *plan.Node) bool { return x.databases.Interleaves(n) }

// Judges says that sagas can cross in such a way that they are replayed together as they retire.
func (x *Explorer) Judges() bool { return x.checks.Judges() }

// LeavesAftermath says that an action's commit can make its saga's needless refusal harmful.
func (x *Explorer) LeavesAftermath(a *plan.Action) bool { return x.checks.LeavesAftermath(a) }

// Starts says that an entry launches a saga, or is a client's call.
func (x *Explorer) Starts(e *kernel.Entry) bool {
	return e.Kind == x.client.single || e.Message != nil && e.Message.Kind == protocol.Start
}

// UnderWay counts the sagas that have been launched and have not retired.
func (x *Explorer) UnderWay() int { return x.registry.UnderWay() }

// Alone says that the world has the traffic of one saga at a time.
func (x *Explorer) Alone() bool { return x.solo != nil }

// StandsAlone says that the entry of a saga that is searched alone must have a move of its own, as that could go more than one way.
func (x *Explorer) StandsAlone(e *kernel.Entry) bool {
	return x.solo != nil && e.Message != nil && !e.Message.ForCoordinator() && (!x.databases.Apart(e.Message.To) || x.solo.Expiry(e) != nil)
}

// Receiver is the node that an entry reaches. Start says that the entry is a client's call.
func (x *Explorer) Receiver(e *kernel.Entry) (id plan.NodeID, start bool) {
	switch {
	case e.Message != nil:
		return e.Message.To, false
	case e.Kind == x.client.single:
		return startOf(x.plan, x.plan.NewSaga(e.Saga)).To, true
	}
	return e.Node, false
}

// Expires says that an entry forgets a mark.
func (x *Explorer) Expires(e *kernel.Entry) bool { return x.services.Expires(e) }

// Expiring gives the work of that mark.
func (x *Explorer) Expiring(e *kernel.Entry) *plan.Work { return x.services.WorkOf(e) }

// Spared says that the scenario's own faults do the same to an entry whenever it comes in this instant, and it to them.
func (x *Explorer) Spared(e *kernel.Entry) bool {
	receiver, _ := x.Receiver(e)
	return !x.faults.MayCrash(receiver) && (e.Message == nil || x.faults.Spares(e.Message))
}

// OwnFaultsLast says that the scenario has faults of its own that take time, and that they are not over or some node is down.
func (x *Explorer) OwnFaultsLast() bool {
	return slices.ContainsFunc(x.plan.Scenario.Faults, scenarios.Fault.TakesTime) && (!x.faults.Over() || x.AnyDown())
}

// Retrying says that a node keeps a request in its memory, to try again.
func (x *Explorer) Retrying(id plan.NodeID) bool {
	return slices.ContainsFunc(x.Agenda(), func(e kernel.Entry) bool { return e.InMemoryOf(id) })
}

// CrashPending says that a fault which has been chosen, or one of the scenario's own, is yet to take a node down.
func (x *Explorer) CrashPending() bool { return x.services.CrashPending() || x.faults.MayStop() }

// RunsOn finds the next statement of a transaction that the last move has left open, if only a further fault could tell that it does not follow at once.
func (x *Explorer) RunsOn() (entry int, found bool) {
	if m := x.current.Message; m == nil || x.struck || !state.At(x.runsOn, int(m.To)) {
		return 0, false
	}
	entry = x.nextStatement()
	return entry, entry >= 0 && x.Quiet()
}

// Quiet says that no fault will strike but those that further moves bring.
func (x *Explorer) Quiet() bool { return x.faults.Quiet() && !x.CrashPending() }

// TakeFindings gives what has been found since it was last called, and why a check stopped short, if one did.
func (x *Explorer) TakeFindings() (keys []trace.Key, incomplete string) {
	return x.checks.Findings.Take(), x.checks.Findings.Incomplete
}

// OnServed tells of each request that a service answers with no fault in the way, and whether its sender still awaits that.
func (x *Explorer) OnServed(tell func(served service.Served, awaited bool)) {
	x.services.OnServed = func(s service.Served) { tell(s, x.coordinator.Awaits(s.Message)) }
}

// SQLTime is the time as SQL gets it.
func (x *Explorer) SQLTime() scenarios.Duration { return x.kernel.SQLTime() }
