package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// run is what stays of a saga for the whole of a run. It is small, as there may be millions.
type run struct {
	// live is nil before the saga is launched, and once nothing more can happen to it.
	live *saga
	// told is the variables that it was last told.
	told                   *plan.Vars
	started, ended, waited scenarios.Duration
	messages               int32
	// outcome is an index into outcomes.
	outcome  uint8
	hasEnded bool
}

var outcomes = [...]scenarios.Outcome{
	"", scenarios.Running, scenarios.Parked, scenarios.Aborted, scenarios.Completed, scenarios.Stuck, scenarios.NotStarted,
}

// saga is everything that any node holds for one saga. Each node touches only its own share.
type saga struct {
	check.Saga
	log   protocol.Log
	works []workState
	// timers has the seq of each step's timer at the coordinator and then of the deadline, or 0.
	timers []uint64
	line   line
	// draws counts, for each fault with a chance and each role, the dice thrown so far.
	draws []uint16
	input *plan.Vars
	// pending counts its messages and timers, wherever they are, and waiting those of them that wait in a service.
	pending, waiting, parked int32
	waitingSince             scenarios.Duration
	// arrived says that its start has reached its receiver, and started that this has committed.
	arrived, started bool
	// trouble is the last thing that went wrong, for the story of a saga that is stuck.
	trouble *trouble
	owner   uint64
	sum     sagaHash
}

// workState is what a service holds for one work of one saga.
type workState struct {
	marks *mark
	join  *join
	// kept is the variables of a do, which the barrier keeps for its undo.
	kept *plan.Vars
	// ticket is the request, while a service has it parked.
	ticket *protocol.Message
	// timersSet has a bit for each event of a delayed handler that has been sent. Only the horizon asks.
	timersSet uint64
	// lastID is that of the last message that asked for it.
	lastID int32
	curse  curse
	// barred says that its undo has come, and answered that it has had an answer of yes or no.
	barred, answered, parked bool
}

// edit gives a saga that this world may change.
func (w *World) edit(run int32) *saga {
	s := w.runs[run].live
	if s.owner != w.owner {
		s = w.copySaga(s)
		w.runs[run].live = s
	}
	s.sum.valid = false
	return s
}

func (w *World) scheduleStarts() {
	for _, g := range w.plan.Groups {
		for run := g.Base; run < g.Base+int32(g.Count) && (w.free || run == g.Base); run++ {
			it := w.newItem(clientTimer, g.At, run)
			if w.free {
				it.at, it.flags = scenarios.Forever, held|alone
			}
			w.agenda.push(it)
			if w.free && w.plan.Clock && w.plan.StartsAt(run) > 0 {
				w.agenda.push(item{kind: dueTimer, at: scenarios.Forever, run: run, flags: held})
			}
		}
	}
}

// launch is the client's call that begins a saga. It gives the start, which is not yet on the agenda.
func (w *World) launch(timer *item) item {
	p, index := w.plan, timer.run
	g := p.Group(index)
	if next := index + 1; !timer.is(alone) && next < g.Base+int32(g.Count) {
		// It keeps its seq, so that starts which are due together go in file order.
		w.agenda.push(item{kind: clientTimer, at: p.StartsAt(next), seq: timer.seq, run: next})
	}
	kind := g.Definition
	s := &saga{owner: w.owner, input: p.Input(index), works: make([]workState, len(kind.Works)), timers: make([]uint64, len(kind.Steps)+1)}
	s.Saga = check.Saga{Run: index, ID: store.String(p.ID(index)), Kind: kind, Effects: make([]check.Effect, len(kind.Works))}
	w.runs[index] = run{live: s, told: s.input, started: w.now}
	w.live, w.unlaunched = w.live+1, w.unlaunched-1
	w.setOutcome(s, scenarios.Running)
	w.overlap()

	m := &protocol.Message{Kind: protocol.Start, Saga: index, From: p.Client, To: p.Coordinator, Vars: s.input}
	if first := kind.First; first != nil {
		m.To, m.Work = first.Node.ID, first.Do
		if i := slices.IndexFunc(kind.Started, func(l plan.Listener) bool { return l.Handler == first }); i >= 0 {
			m.Slot = kind.Started[i].Slot
		}
	}
	it := w.envelope(m)
	w.dispatch(&it)
	return it
}

// admit takes the arrival of a start, and says whether the saga may begin.
func (w *World) admit(s *saga, it *item) bool {
	if !s.started && !it.is(local) && w.degraded[s.Kind.Index] > 0 {
		w.emit(it.event(trace.TurnedAway, it.msg.To))
		w.acknowledge(it)
		return false
	}
	if !s.arrived && w.plan.Driver == plan.ByServices && len(s.Kind.Steps) > 0 {
		w.setDeadline(s)
	}
	s.arrived = true
	return true
}

// begin is the commit by which a saga has started.
func (w *World) begin(s *saga, node plan.NodeID) {
	if !s.started {
		s.started = true
		w.progress()
		w.emit(trace.Event{Kind: trace.Started, Saga: s.Run, Node: node})
	}
}

// end gives a saga an outcome, as a node commits.
func (w *World) end(s *saga, outcome scenarios.Outcome, node plan.NodeID, final bool) {
	if outcome == "" {
		return
	}
	if r := &w.runs[s.Run]; !r.hasEnded {
		r.ended, r.hasEnded = w.now, true
	}
	w.checker.Ended(&s.Saga, outcome, w.emit(trace.Event{Kind: trace.Ended, Saga: s.Run, Node: node, Outcome: outcome}), final)
	if s.Kind.First != nil && s.Kind.First.Node.ID == node {
		w.cancelTimer(s, len(s.Kind.Steps))
	}
	w.setOutcome(s, s.outcome(scenarios.Running))
}

// outcome is the first that applies, or else otherwise.
func (s *saga) outcome(otherwise scenarios.Outcome) scenarios.Outcome {
	switch {
	case s.parked > 0:
		return scenarios.Parked
	case s.Aborted:
		return scenarios.Aborted
	case s.Completed:
		return scenarios.Completed
	}
	return otherwise
}

func (w *World) setOutcome(s *saga, outcome scenarios.Outcome) {
	if i := uint8(slices.Index(outcomes[:], outcome)); w.runs[s.Run].outcome != i {
		w.runs[s.Run].outcome, w.changed = i, true
		w.history.version++
	}
}

// Outcome is how a saga stands. It is empty before the saga is launched.
func (w *World) Outcome(run int32) scenarios.Outcome {
	outcome := outcomes[w.runs[run].outcome]
	if outcome == scenarios.Stuck && !w.over {
		return scenarios.Running
	}
	return outcome
}

// release notes that one of a saga's messages or timers is gone.
func (w *World) release(run int32) {
	s := w.edit(run)
	if s.pending--; s.pending == 0 {
		w.idle = append(w.idle, run)
	}
}

func (w *World) setTimer(s *saga, it item) {
	w.cancelTimer(s, int(it.index))
	if it.at != scenarios.Forever {
		s.timers[it.index] = it.seq
		s.pending++
		w.agenda.push(it)
	}
}

func (w *World) cancelTimer(s *saga, slot int) {
	if s.timers[slot] != 0 {
		s.timers[slot] = 0
		w.release(s.Run)
	}
}

func (w *World) setDeadline(s *saga) {
	if w.design.Deadline == scenarios.Forever {
		return
	}
	it := w.newItem(deadlineTimer, w.later(w.design.Deadline), s.Run)
	if it.index, it.node, it.flags = int32(len(s.Kind.Steps)), w.plan.Coordinator, 0; s.Kind.First != nil {
		it.node = s.Kind.First.Node.ID
	}
	w.setTimer(s, it)
}
