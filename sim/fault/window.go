package fault

import (
	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// defineWindows defines the timers that begin and end an outage or a partition. Their Key is the fault's index.
func (in *Injector) defineWindows() {
	in.beginWindow = in.kernel.Define(kernel.TimerType{
		Fire: in.open,
		Cancelled: func(*kernel.Entry) bool {
			return in.registry.UnderWay() == 0 && in.registry.Launched() == in.plan.Sagas
		},
	})
	in.endWindow = in.kernel.Define(kernel.TimerType{Fire: in.close})
}

// ends gives the node of an outage twice, or the two nodes of a partition. One that this design lacks is plan.Nowhere.
func (in *Injector) ends(f *scenarios.Fault) (node, peer plan.NodeID) {
	if f.Kind == scenarios.Partition {
		return in.plan.Node(f.Between[0]), in.plan.Node(f.Between[1])
	}
	return in.plan.Node(f.Node), in.plan.Node(f.Node)
}

func (in *Injector) scheduleWindows() {
	for i, f := range in.plan.Scenario.Faults {
		if !f.Window() {
			continue
		}
		node, peer := in.ends(&f)
		timer := in.kernel.NewTimer(kernel.Timer{Kind: in.beginWindow, Node: node, Key: int32(i)}, trace.NoSaga, f.From)
		switch {
		case node == plan.Nowhere || peer == plan.Nowhere:
		case f.From == 0:
			in.open(&timer)
		default:
			in.kernel.Schedule(timer)
		}
	}
}

func (in *Injector) open(timer *kernel.Entry) {
	f := &in.plan.Scenario.Faults[timer.Key]
	node, peer := in.ends(f)
	until := in.kernel.After(f.For)
	in.counters[timer.Key].active = true
	if f.Kind == scenarios.Partition {
		in.kernel.Emit(trace.Event{Kind: trace.Cut, Saga: trace.NoSaga, Node: node, Peer: peer, Fault: f.Kind, Until: until})
	} else {
		in.NoteOverlap()
		in.Nodes.Stop(node, &Hit{Kind: f.Kind, For: f.For})
	}
	if until != scenarios.Forever {
		in.kernel.Schedule(in.kernel.NewTimer(kernel.Timer{Kind: in.endWindow, Node: node, Key: timer.Key}, trace.NoSaga, until))
	}
}

func (in *Injector) close(timer *kernel.Entry) {
	f := &in.plan.Scenario.Faults[timer.Key]
	node, peer := in.ends(f)
	in.counters[timer.Key].active = false
	if f.Kind == scenarios.Partition {
		in.kernel.Emit(trace.Event{Kind: trace.Healed, Saga: trace.NoSaga, Node: node, Peer: peer})
	} else {
		in.Nodes.Restart(node)
	}
}

// NoteOverlap notes that the outages which are on have struck, if a saga is under way. One transaction needs no node but for handlers.
func (in *Injector) NoteOverlap() {
	needsNodes := !in.plan.OneTransaction() || len(in.plan.Scenario.Model.Handlers)+len(in.plan.Jobs) > 0
	for _, i := range in.byKind[indexOf(scenarios.Outage)] {
		c := &in.counters[i]
		c.struck = c.struck || c.active && needsNodes && in.registry.UnderWay() > 0
	}
}

// partition gives the partition that cuts a message off, if one does.
func (in *Injector) partition(m *protocol.Message) (hit *Hit) {
	// All but a start and a plain call pass through the broker, which is so at one end of each of their two legs.
	is := func(end, node plan.NodeID) bool {
		return end == node || end == in.plan.Broker && m.Kind != protocol.Start && !m.Plain()
	}
	for _, i := range in.byKind[indexOf(scenarios.Partition)] {
		if !in.counters[i].active {
			continue
		}
		f := &in.plan.Scenario.Faults[i]
		a, b := in.ends(f)
		if is(a, m.From) && is(b, m.To) || f.Both && is(b, m.From) && is(a, m.To) {
			in.counters[i].struck = true
			hit = &Hit{Kind: scenarios.Partition, For: in.pauseIn(f)}
		}
	}
	return hit
}

// pauseIn is the time to the next redelivery that is worth playing during a partition. In a long one, retries pile up and each comes
// again and again, so it leaves out ever more of the deliveries that are sure to be lost.
func (in *Injector) pauseIn(f *scenarios.Fault) scenarios.Duration {
	const long = 10 * scenarios.Minute
	every, elapsed := in.plan.Design.Redeliver, in.kernel.Now()-f.From
	if elapsed < long {
		return every
	}
	return max(every, min(elapsed, f.For-elapsed)/every*every)
}
