package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
)

// moveKind tells a saga's own moves from those that stand for what other sagas can do to it.
type moveKind uint8

const (
	ownMove moveKind = iota
	// stay is no move: the saga has taken a silent transition often enough.
	stay
	// rouse is another's commit, which has a waiting request tried again.
	rouse
	// pass is another's message, which meets one of the scenario's own faults and so leaves one fewer.
	pass
	// holdUp is another's message, which is late at the head of a queue that is jammed already.
	holdUp
	// drift is another's timer, up to which time passes.
	drift
	// jam, crash and outage are faults that strike another's message. The first is a holdUp, and the others take a node down.
	jam
	crash
	outage
)

func (k moveKind) foreignFault() bool { return k == jam || k == crash || k == outage }

// move is one way for a saga to go on.
type move struct {
	kind moveKind
	// branch and entry are those of an own move. Resumes says that the entry has been roused.
	branch  reduce.Branch
	entry   kernel.Likeness
	resumes bool
	// expired says that the mark which its request would meet has been forgotten.
	expired bool
	// turnedAway says that it is a start which finds another saga parked. That may have taken no fault.
	turnedAway bool
	// node is the one that it reaches, and place that of its waiting request, its fault or its entry.
	node  plan.NodeID
	place int32
}

// movesOf appends those of a node, whose world is loaded, and notes whether it is idle or waits.
func (a *automaton) movesOf(moves []move, n *node) []move {
	if n.retired {
		n.idle = true
		return moves
	}
	left := a.budget - int(n.faults)
	var timersAt []plan.NodeID
	startsAt := plan.Nowhere
	branches, over := a.worker.Branches(nil, left)
	n.idle = over
	for _, b := range branches {
		e := &a.worker.Agenda()[b.Entry]
		at, starts := a.worker.Receiver(e)
		m := move{branch: b, entry: e.Likeness(), resumes: e.Resumed, node: at}
		if starts {
			startsAt = at
		}
		if a.worker.KeptByNode(e) {
			timersAt = append(timersAt, e.Node)
		}
		moves = append(moves, m)
		if a.worker.MayTurnAway(e) {
			moves = append(moves, move{branch: b, entry: m.entry, node: at, turnedAway: true})
		}
		if a.solo.Expiry(e) != nil {
			m.expired = true
			moves = append(moves, m)
		}
		if m.resumes {
			return moves
		}
		switch queued := a.plan.SharesQueues() && e.Ordered && e.InFlight() && e.Session == 0; {
		case queued && n.jammed.has(at):
			moves = append(moves, move{kind: holdUp, entry: m.entry, place: b.Entry})
		case queued && left > 0:
			moves = append(moves, move{kind: jam, entry: m.entry, node: at, place: b.Entry})
		}
	}
	for _, at := range a.plan.Nodes {
		for _, i := range a.solo.Waiters(at.ID) {
			moves = append(moves, move{kind: rouse, node: at.ID, place: int32(i)})
		}
		if slices.ContainsFunc(a.solo.Awaited(at.ID), func(w *plan.Work) bool { return !a.worker.Private(w) }) {
			n.waitsAt = append(n.waitsAt, at.ID)
		}
	}
	scripted := a.plan.Scenario.Faults
	for _, i := range a.meets {
		if scripted[i].Saga == "" {
			moves = append(moves, move{kind: pass, place: int32(i)})
		}
	}
	// A lone call's timer goes with its answer, so how long that answer took cannot show.
	if a.lastingTimers || (left > 0 || len(scripted) > 0) && a.solo.Timers() > 1 {
		moves = append(moves, move{kind: drift})
	}
	if left > 0 {
		moves = append(moves, a.foreignFaults(timersAt, startsAt)...)
	}
	return moves
}

// foreignFaults lists those that can do more than a fault at the saga's own next message: make a node lose what it keeps in memory,
// hold a timer or an outbox up, turn its start away, or take the broker down between two of its turns.
func (a *automaton) foreignFaults(timersAt []plan.NodeID, startsAt plan.NodeID) (moves []move) {
	p := a.plan
	for _, at := range p.Nodes {
		keeps := !a.worker.Stateless(at.ID) && a.solo.Keeps(at.ID)
		if keeps && p.Allows(scenarios.Crash) {
			moves = append(moves, move{kind: crash, node: at.ID})
		}
		holdsUp := slices.Contains(timersAt, at.ID) && (a.lastingTimers || a.solo.TimersBeside(at.ID)) || a.solo.Unsent(at.ID)
		if a.outages && (keeps || holdsUp || at.ID == startsAt || at.ID == p.Broker && a.betweenTurns) {
			moves = append(moves, move{kind: outage, node: at.ID})
		}
	}
	return moves
}

// play makes a move from a node with each of the faults that it can bring, and shows each world that it leads to.
func (a *automaton) play(common *sim.Common, from *node, m move, each func(reduce.Step)) {
	if m.kind != ownMove {
		if possible := a.playOne(common, from, m, reduce.Step{}); possible {
			each(reduce.Step{})
		}
		return
	}
	load := func() { a.load(common, from, m) }
	a.worker.Try(m.branch, a.budget-int(from.faults), load, each)
}

// playOne makes a move from a node, with the faults of a step.
func (a *automaton) playOne(common *sim.Common, from *node, m move, step reduce.Step) (possible bool) {
	a.load(common, from, m)
	possible = true
	switch m.kind {
	case ownMove:
		a.worker.Apply(step.Move())
	case rouse:
		a.solo.Rouse(m.node, int(m.place))
		return true
	case pass:
		possible = a.solo.Pass(int(m.place))
	case holdUp, jam:
		a.solo.HoldUp(int(m.place))
	case drift:
		possible = a.solo.Drift()
	case crash, outage:
		possible = a.solo.Stop(m.node, m.kind == outage)
	}
	a.worker.Settle(a.budget-int(from.faults)-a.priceOf(m, step).total(), func(forced sim.Move) { a.worker.Apply(forced) })
	return possible
}

// load readies the world for a move from a node.
func (a *automaton) load(common *sim.Common, from *node, m move) {
	a.solo.Load(common, from.world)
	if m.turnedAway {
		a.solo.TurnAway()
	}
	if m.expired {
		a.solo.Expire(a.solo.Expiry(&a.worker.Agenda()[m.branch.Entry]))
	}
}

// priceOf counts the faults of a move.
func (a *automaton) priceOf(m move, step reduce.Step) (c cost) {
	if m.kind.foreignFault() {
		c.shared++
	}
	faults := step.Move().Faults
	for _, f := range faults[:step.Faults()] {
		// Any crash of a node whose transactions stay open may come before this one's commit.
		breaksOff := a.plan.BreaksOff(a.plan.Nodes[m.node])
		if a.plan.SharesQueues() || f.Kind == scenarios.Outage || f.Kind == scenarios.Crash && (breaksOff || !a.worker.Stateless(m.node)) {
			c.shared++
		} else {
			c.own++
		}
		// An outage that breaks off no turn may have begun at any saga's message.
		if (f.Kind != scenarios.Outage || f.Point != "") && (!breaksOff || f.Point != scenarios.BeforeCommit) {
			c.aimed++
		}
	}
	return c
}
