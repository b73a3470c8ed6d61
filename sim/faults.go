package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// faultState is how far one of the scenario's faults has got.
type faultState struct {
	// seen counts its occurrences, for as long as that matters.
	seen   int32
	struck bool
	// active says that an outage or a partition is on.
	active bool
}

// strikePoint is a moment in the life of a message at which faults of one kind strike.
type strikePoint uint8

const (
	onDrop strikePoint = iota
	onDuplicate
	onDelay
	onTimeout
	onError
	onReject
	onCrash
	onOutage
	onPartition
	strikePoints
)

var strikePointOf = map[scenarios.FaultKind]strikePoint{
	scenarios.Drop: onDrop, scenarios.Duplicate: onDuplicate, scenarios.Delay: onDelay, scenarios.Timeout: onTimeout, scenarios.Error: onError,
	scenarios.Reject: onReject, scenarios.Crash: onCrash, scenarios.Outage: onOutage, scenarios.Partition: onPartition,
}

func (e *Engine) sortFaults() {
	for i, f := range e.plan.Scenario.Faults {
		e.faultsOf[strikePointOf[f.Kind]] = append(e.faultsOf[strikePointOf[f.Kind]], i)
	}
}

// unfailing says that a fault strikes every time, so that what it causes is no news.
func unfailing(f *scenarios.Fault) bool {
	return f.Times == scenarios.Endless && (!f.Random || f.Chance >= 1)
}

// strike counts an occurrence for each fault of one kind that is aimed at this message, and gives the first that strikes.
func (w *World) strike(point strikePoint, m *protocol.Message) (first *scenarios.Fault) {
	for _, i := range w.faultsOf[point] {
		f, state := &w.plan.Scenario.Faults[i], &w.faults[i]
		// Where a start is also a request, the work that it asks for can fail like any other.
		aimed := m.Plays(f.At) || f.At.Name == scenarios.AnyRole && (point == onError || point == onReject)
		if !aimed || f.Saga != "" && f.Saga != w.runs[m.Saga].live.ID.String() || f.Random && !w.draw(i, m) {
			continue
		}
		n := int(state.seen) - f.Skip
		if n < 0 || n < f.Times && f.Times != scenarios.Endless {
			state.seen++
		}
		if n >= f.Times {
			continue
		}
		if !unfailing(f) || n < 0 {
			w.rouse()
		}
		if state.struck = state.struck || n >= 0; n >= 0 && first == nil {
			first = f
		}
	}
	return first
}

// roleOf gives a message's place among its saga's roles, and a key for it that is the same under every design.
func roleOf(m *protocol.Message) (index int, key uint64) {
	switch {
	case m.Work != nil:
		return 1 + 2*m.Work.Index, m.Work.Key
	case m.Cause != nil:
		return 2 + 2*m.Cause.Index, ^m.Cause.Key
	}
	return 0, 0
}

func (s *saga) key() uint64 { return store.HashOf(s.ID).A }

// draw throws the dice of fault i for this occurrence.
func (w *World) draw(i int, m *protocol.Message) bool {
	s, f := w.edit(m.Saga), &w.plan.Scenario.Faults[i]
	if f.Chance >= 1 {
		return true
	}
	roles := 1 + 2*len(s.Kind.Works)
	if s.draws == nil {
		s.draws = make([]uint16, roles*len(w.faults))
	}
	role, key := roleOf(m)
	count := &s.draws[i*roles+role]
	hit := float64(w.plan.Roll(uint64(i), s.key(), key, uint64(*count))>>11)/(1<<53) < f.Chance
	if hit && w.options.Strikes {
		w.history.strikes = append(w.history.strikes, Strike{Fault: i, Message: m, Skip: int(*count)})
	}
	*count++
	return hit
}

// Strike is one hit by a fault that has a chance.
type Strike struct {
	// Fault is its index in the scenario, and Skip how many occurrences of this role it had spared or hit in this saga.
	Fault, Skip int
	Message     *protocol.Message
}

// lateness is the timeout fault that strikes the answer to a request, if one does.
func (w *World) lateness(h *handling) *scenarios.Fault {
	if h.it == nil || h.it.msg.Work == nil {
		return nil
	}
	return w.strike(onTimeout, h.it.msg)
}

func (w *World) timeoutBy(f *scenarios.Fault, work *plan.Work) scenarios.Duration {
	switch timeout := work.Action.Timeout; {
	case f.By >= 0:
		return f.By
	case timeout == scenarios.Forever:
		return scenarios.Second * 3 / 2
	default:
		return timeout * 3 / 2
	}
}

// inject is the error or refusal that strikes a request which is about to run, if one does.
func (w *World) inject(m *protocol.Message, tries int32) scenarios.FaultKind {
	work := m.Work
	a := work.Action
	if a == a.Definition.Finish {
		return ""
	}
	w.offer |= offerError
	if !work.MustSucceed && (a.Handler == nil || len(a.Handler.Refused) > 0) {
		w.offer |= offerReject
	}
	switch {
	case w.cursedToFail(m, tries), w.strike(onError, m) != nil, w.chosen(scenarios.Error):
		return scenarios.Error
	case w.strike(onReject, m) != nil, w.chosen(scenarios.Reject):
		return scenarios.Reject
	}
	return ""
}

func (w *World) scheduleFaults() {
	for i, f := range w.plan.Scenario.Faults {
		if f.Kind != scenarios.Outage && f.Kind != scenarios.Partition {
			continue
		}
		timer := w.newItem(beginTimer, f.From, trace.NoSaga)
		timer.index, timer.node = int32(i), w.plan.Node(f.Node)
		if f.Kind == scenarios.Partition {
			timer.node = w.plan.Node(f.Between[0])
		}
		switch {
		case timer.node == plan.Nowhere || f.Kind == scenarios.Partition && w.plan.Node(f.Between[1]) == plan.Nowhere:
		case f.From == 0:
			w.window(&timer)
		default:
			w.agenda.push(timer)
		}
	}
}

// window begins or ends an outage or a partition.
func (w *World) window(timer *item) {
	f, begins := &w.plan.Scenario.Faults[timer.index], timer.kind == beginTimer
	w.faults[timer.index].active = begins
	until := w.later(f.For)
	switch {
	case f.Kind == scenarios.Partition && begins:
		w.emit(trace.Event{Kind: trace.Cut, Saga: trace.NoSaga, Node: timer.node, Peer: w.plan.Node(f.Between[1]), Fault: f.Kind, Until: until})
	case f.Kind == scenarios.Partition:
		w.emit(trace.Event{Kind: trace.Healed, Saga: trace.NoSaga, Node: timer.node, Peer: w.plan.Node(f.Between[1])})
	case begins:
		w.overlap()
		w.down(timer.node, f.Kind, "", until)
	default:
		w.up(timer.node)
	}
	if begins && until != scenarios.Forever {
		end := w.newItem(endTimer, until, trace.NoSaga)
		end.index, end.node = timer.index, timer.node
		w.agenda.push(end)
	}
}

// overlap notes that an outage has struck if a saga is under way during it. Nothing of a monolith runs on another node.
func (w *World) overlap() {
	for _, i := range w.faultsOf[onOutage] {
		reaches := !w.plan.OneTransaction() || len(w.plan.Scenario.Model.Handlers) > 0
		w.faults[i].struck = w.faults[i].struck || w.faults[i].active && w.live > 0 && reaches
	}
}

// pauseIn is the time to the next redelivery that is worth playing during a partition. In a long one, retries pile up and each comes
// again and again, so it leaves out ever more of the deliveries that are sure to be lost.
func (w *World) pauseIn(f *scenarios.Fault) scenarios.Duration {
	const long = 10 * scenarios.Minute
	every, elapsed := w.design.Redeliver, w.now-f.From
	if elapsed < long {
		return every
	}
	return max(every, min(elapsed, f.For-elapsed)/every*every)
}

// partitioned gives a partition that cuts a message off, or nil.
func (w *World) partitioned(m *protocol.Message) (cut *scenarios.Fault) {
	for _, i := range w.faultsOf[onPartition] {
		if !w.faults[i].active {
			continue
		}
		f := &w.plan.Scenario.Faults[i]
		a, b := w.plan.Node(f.Between[0]), w.plan.Node(f.Between[1])
		// All but a start pass through the broker, which is so at one end of each of their two legs.
		is := func(end, node plan.NodeID) bool {
			return end == node || end == w.plan.Broker && m.Kind != protocol.Start
		}
		if is(a, m.From) && is(b, m.To) || f.Both && is(b, m.From) && is(a, m.To) {
			w.faults[i].struck, cut = true, f
		}
	}
	return cut
}
