// Package coordinator runs the protocol's coordinator on its node: it keeps the saga log and the timers, and carries out what is decided.
package coordinator

import (
	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// State is all of the coordinator that a move can change.
type State struct {
	sagas state.Table[sagaState, *sagaState]
}

// CopyFrom makes the state a copy of another.
func (s *State) CopyFrom(from *State) { s.sagas.CopyFrom(&from.sagas) }

type sagaState struct {
	log protocol.Log
	// calls has each step's timer. Like the deadline, those are hashed on the agenda.
	calls    []saga.TimerID `hash:"-"`
	deadline saga.TimerID   `hash:"-"`
}

func (s *sagaState) CopyFrom(from *sagaState) {
	s.log.CopyFrom(&from.log)
	s.calls, s.deadline = state.Copy(s.calls, from.calls), from.deadline
}

var logTag = state.Tag("saga log")

// Hash adds the coordinator's state.
func (c *Host) Hash(h *state.Hasher) { c.sagas.HashSagas(h, hashSaga) }

func hashSaga(h *state.Hasher, index int32, s *sagaState) store.Hash {
	if s.log.Stage == protocol.Unknown && len(s.log.Signals) == 0 {
		return store.Hash{}
	}
	return s.log.Hash(logTag, h.Plan.Group(index).Definition, h.Namer)
}

// Observer is told what the coordinator is about to do.
type Observer interface {
	// GivingUp takes a saga whose timer may end, for good, a call that is still waiting in its service.
	GivingUp(saga int32)
}

// Host is the coordinator's node.
type Host struct {
	State
	// Observer must be set before the first move.
	Observer Observer

	plan                     *plan.Plan
	kernel                   *kernel.Kernel
	registry                 *saga.Registry
	faults                   *fault.Injector
	nodes                    *node.Nodes
	machine                  protocol.Coordinator
	callTimer, deadlineTimer kernel.TimerKind
}

// New makes a coordinator that knows of no saga.
func New(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry, faults *fault.Injector, nodes *node.Nodes, when protocol.Conditions) *Host {
	c := &Host{plan: p, kernel: k, registry: registry, faults: faults, nodes: nodes}
	c.machine = protocol.Coordinator{Out: protocol.NewOutput(p), Conditions: when}
	c.defineTimers()
	return c
}

// Log is what the coordinator remembers of a saga, to read.
func (c *Host) Log(saga int32) *protocol.Log { return &c.sagas.Get(saga).log }

// Standing says whether the coordinator waits for a command or its reply.
func (c *Host) Standing(m *protocol.Message) protocol.Standing { return c.Log(m.Saga).Standing(m) }

// Outlook is Standing for one who sees what is to come: a coordinator that has lost a saga for good is done with its messages.
func (c *Host) Outlook(m *protocol.Message) protocol.Standing {
	log := c.Log(m.Saga)
	if log.Stage == protocol.Unknown && !c.kernel.StartPending(m.Saga) {
		return protocol.Past
	}
	return log.Standing(m)
}

// Awaits says that somebody still cares about a message: any but a call that the coordinator is done with, or has no record of.
func (c *Host) Awaits(m *protocol.Message) bool {
	return !m.Call() || c.Standing(m) == protocol.Awaited
}

// Gone says that the coordinator is down, or does not know of a saga.
func (c *Host) Gone(saga int32) bool {
	return c.Log(saga).Stage == protocol.Unknown || c.kernel.Down(c.plan.Coordinator)
}

// Forget lets go of a saga that has retired.
func (c *Host) Forget(saga int32) { c.sagas.Delete(saga) }

// Receive handles a start, a signal or a reply.
func (c *Host) Receive(e *kernel.Entry) {
	m := e.Message
	start := m.Kind == protocol.Start
	if start {
		if admitted := c.nodes.Admit(e); !admitted {
			return
		}
	}
	turn := c.nodes.Receive(e)
	switch {
	case start && c.Log(m.Saga).Stage == protocol.Unknown:
		c.load(&turn).Start(m.Vars)
		c.commit(&turn)
	case m.Kind == protocol.Signal && c.Heeds(m):
		c.takeSignal(&turn)
	case m.Kind == protocol.Reply && c.Standing(m) == protocol.Awaited:
		c.load(&turn).Reply(m)
		c.commit(&turn)
	default:
		c.kernel.Emit(e.Event(trace.Ignored, turn.Node.ID))
		c.nodes.Send(&turn, nil)
	}
}

// Heeds says that a signal can still change what the coordinator does.
func (c *Host) Heeds(m *protocol.Message) bool {
	def := c.plan.Group(m.Saga).Definition
	return c.Log(m.Saga).Heeds(def, def.Signals[m.Slot])
}

func (c *Host) takeSignal(turn *node.Turn) {
	m := turn.Entry.Message
	signal := turn.Saga.Definition.Signals[m.Slot]
	if signal.Cancels {
		c.Observer.GivingUp(m.Saga)
	}
	if turn.Survives() {
		c.kernel.Emit(turn.Entry.Event(trace.Signalled, turn.Node.ID))
	}
	c.load(turn).Signal(signal, m.Vars)
	c.commit(turn)
}

// load readies the protocol to take one input for the saga of a turn.
func (c *Host) load(turn *node.Turn) *protocol.Coordinator {
	s := c.sagas.Edit(turn.Saga.Index)
	s.calls = state.Filled(s.calls, len(turn.Saga.Definition.Steps))
	c.machine.Saga, c.machine.Log = turn.Saga, &s.log
	if !turn.Survives() {
		c.machine.Log = new(protocol.Log)
		c.machine.CopyFrom(&s.log)
	}
	c.machine.Out.Reset()
	return &c.machine
}

// commit carries out what the protocol has decided, as far as a crash lets it.
func (c *Host) commit(turn *node.Turn) {
	out := c.machine.Out
	c.registry.Number(out.Messages)
	c.nodes.BeginCommit(turn, out.Messages)
	if turn.Survives() {
		c.record(turn, out)
	}
	c.nodes.End(turn, out.Messages)
}

func (c *Host) record(turn *node.Turn, out *protocol.Output) {
	index, id := turn.Saga.Index, turn.Node.ID
	if turn.Entry != nil && turn.Entry.Message.Kind == protocol.Start {
		c.registry.Start(index, id)
		c.setDeadline(index)
	}
	for _, note := range out.Notes {
		c.follow(index, note)
	}
	c.registry.Tell(index, c.machine.Vars)
	if out.End != "" {
		// A coordinator that forgets its saga, or has sent what it never logged, may yet send an undo.
		final := c.plan.Design.SagaLog && turn.Node.Publish != scenarios.SendFirst
		c.registry.End(index, out.End, id, final)
	}
}

// follow carries out one decision.
func (c *Host) follow(index int32, note protocol.Note) {
	s, work, id := c.sagas.Edit(index), note.Work, c.plan.Coordinator
	switch note.Kind {
	case protocol.NoDeadline:
		c.registry.CancelTimer(&s.deadline, index)
	case protocol.Asked, protocol.Reasked:
		c.tell(trace.Asked, index, note, c.setCallTimer(index, note))
	case protocol.Pausing:
		c.tell(trace.Pausing, index, note, c.setCallTimer(index, note))
	case protocol.Parked:
		c.faults.Lift(index, work)
		c.registry.Park(index, work, id)
		c.setCallTimer(index, note)
	case protocol.Hung:
		c.faults.Lift(index, work)
		c.setCallTimer(index, note)
		c.tell(trace.Hung, index, note, 0)
	case protocol.Answered:
		c.closeCall(index, work)
		c.tell(trace.Answered, index, note, 0)
	case protocol.Abandoned:
		c.closeCall(index, work)
		c.tell(trace.Abandoned, index, note, 0)
	case protocol.Skipped:
		c.closeCall(index, work)
		c.registry.Skip(c.eventOf(trace.Skipped, index, note, 0), c.machine.Vars)
	case protocol.Unused:
		c.registry.Excuse(index, work.Action.Bit())
	case protocol.Caught:
		c.registry.Catch(c.eventOf(trace.Caught, index, note, 0), c.machine.Vars)
	case protocol.Awaiting:
		c.tell(trace.Awaiting, index, note, c.setCallTimer(index, note))
	case protocol.Unawaited:
		c.closeCall(index, work)
	case protocol.Dismissed:
		c.closeCall(index, work)
		c.registry.Dismiss(index, work, id)
	}
}

func (c *Host) tell(kind trace.Kind, index int32, note protocol.Note, until scenarios.Duration) {
	if c.kernel.Wants(kind) {
		c.kernel.Emit(c.eventOf(kind, index, note, until))
	}
}

func (c *Host) eventOf(kind trace.Kind, index int32, note protocol.Note, until scenarios.Duration) trace.Event {
	return trace.Event{Kind: kind, Saga: index, Node: c.plan.Coordinator, Work: note.Work, Attempt: note.Attempt, Verdict: note.Verdict, Until: until}
}

func (c *Host) closeCall(index int32, work *plan.Work) {
	c.kernel.Progress()
	c.registry.CancelTimer(&c.sagas.Edit(index).calls[work.Action.Index], index)
	c.faults.Lift(index, work)
	c.registry.Unpark(index, work)
}

// Crash is the loss of a node's memory. Without a saga log, the coordinator there forgets every saga.
func (c *Host) Crash(id plan.NodeID) {
	if id != c.plan.Coordinator || c.plan.Design.SagaLog {
		return
	}
	for index, known := range c.sagas.All() {
		if stage := known.log.Stage; stage != protocol.Unknown && stage != protocol.Ended {
			c.kernel.Emit(trace.Event{Kind: trace.Forgotten, Saga: index, Node: id})
		}
		s := c.sagas.Edit(index)
		for i := range s.calls {
			c.registry.CancelTimer(&s.calls[i], index)
		}
		c.registry.CancelTimer(&s.deadline, index)
		c.sagas.Delete(index)
	}
}
