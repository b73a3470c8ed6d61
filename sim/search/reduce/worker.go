package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
)

// Worker is one goroutine's world, with the reductions by which it chooses moves.
type Worker struct {
	*sim.Explorer
	reductions Set
	// stateless marks the nodes whose prompt crash loses nothing but the message in hand.
	stateless []bool
	// choices are the indexes of the faults that the search places, and outages says that some take nodes down.
	choices []uint8
	outages bool
	// calms says that outages cease to matter once no call is left that could run out of attempts.
	calms        bool
	independence *independence
	// possible and pending are room for the entries of one state.
	possible []int
	pending  []*kernel.Entry
}

// NewWorker makes one. The reductions must be sound for the plan. Close it when done.
func NewWorker(p *plan.Plan, sound Set) (*Worker, error) {
	x, err := sim.NewExplorer(p, sound.Abstraction)
	if err != nil {
		return nil, err
	}
	w := &Worker{Explorer: x, reductions: sound, outages: PlacesOutages(p)}
	w.calms = sound.Outages && standsIn(p) && !fault.OutlastsCalls(p)
	for _, n := range p.Nodes {
		w.stateless = append(w.stateless, stateless(p, n.ID))
	}
	for i, c := range fault.Choices {
		if p.Allows(c.Kind) && (c.Kind != scenarios.Outage || w.outages) {
			w.choices = append(w.choices, uint8(i))
		}
	}
	if sound.PartialOrder {
		w.independence = newIndependence(p, sound.RowOrder)
	}
	return w, nil
}

// Stateless says that a node's prompt crash loses nothing but the message in hand.
func (w *Worker) Stateless(id plan.NodeID) bool { return w.stateless[id] }

func stateless(p *plan.Plan, id plan.NodeID) bool {
	keepsRequests := slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool {
		// An endless retry that is forgotten comes again, just as after a crash in its own turn.
		runsOut := !a.Do.Endless() || !a.Undo.Endless()
		retries := (a.Handler != nil || p.Driver == plan.ByServices) && (runsOut || p.Design.Delivery == scenarios.AtMostOnce || a.Node.Dedup == scenarios.MarkFirst)
		return a.Node.ID == id && (retries || a.Wait != nil || p.Precommits || p.Prepares && p.Sagas > 1)
	})
	return !keepsRequests && (id != p.Coordinator || p.Design.SagaLog)
}

// Branch is an entry that a search must try, with the faults that it must try there.
type Branch struct {
	Entry            int32
	outages, another bool
}

// Branches appends what the search must try next, with so many faults left to place. With nothing, the run is over.
func (w *Worker) Branches(into []Branch, left int) []Branch {
	possible := w.candidates()
	outages := left > 0 && w.outages && (!w.calms || !w.Calm())
	// An outage commutes with nothing, so it must be tried after every order of the other moves.
	var ample []int
	if !outages || left == 1 {
		ample = w.ample(possible, left > 0)
	}
	for _, i := range possible {
		if chosen := ample == nil || slices.Contains(ample, i); chosen || outages {
			into = append(into, Branch{int32(i), outages, chosen})
		}
	}
	return into
}

// candidates lists the possible entries that are worth a move. The list is good until the next call.
func (w *Worker) candidates() []int {
	w.possible = w.Moves(w.possible[:0])
	if w.reductions.Outages && w.AnyDown() {
		return w.duringOutage(w.possible)
	}
	return w.possible
}

// Try makes a branch's move, and then the same with each further fault that could have struck it.
// Load puts the world back before each, and each is shown the world that it has led to.
func (w *Worker) Try(b Branch, left int, load func(), each func(Step)) {
	w.try(b, Step{entry: b.Entry}, left, load, each)
}

func (w *Worker) try(b Branch, step Step, left int, load func(), each func(Step)) {
	load()
	move := step.Move()
	move.Offers = left > 0
	offer, _ := w.Apply(move)
	w.Settle(left, func(m sim.Move) { w.Apply(m) })
	each(step)
	if left == 0 {
		return
	}
	for _, i := range w.choices {
		c := fault.Choices[i]
		wanted := b.another
		if c.Kind == scenarios.Outage {
			wanted = b.outages
		}
		if wanted && offer.Has(c) && step.precedes(c) {
			w.try(b, step.with(i), left-1, load, each)
		}
	}
}

// Settle makes the moves on which the search need not branch, so that the worlds between them are never hashed or kept.
func (w *Worker) Settle(left int, apply func(sim.Move)) {
	for w.Err() == nil {
		entry, forced := w.stalling()
		if !forced {
			entry, forced = w.deadMessage(left > 0)
		}
		// A saga that is searched alone takes one step at a time, since others may see each.
		if !forced && left == 0 && !w.Alone() {
			entry, forced = w.soleMove()
		}
		if !forced {
			return
		}
		apply(sim.Move{Entry: entry})
	}
}

// deadMessage finds a message that can change nothing, even by a fault that is left to block a queue or crash a node.
func (w *Worker) deadMessage(faultsLeft bool) (entry int, found bool) {
	if !w.reductions.DeadMessages || faultsLeft && !w.stateless[w.Plan().Coordinator] {
		return 0, false
	}
	agenda := w.Agenda()
	for i := range agenda {
		if e := &agenda[i]; !e.Ordered && w.Dead(e) && (!faultsLeft || w.stateless[e.Message.To]) {
			return i, w.FaultsOver()
		}
	}
	return 0, false
}

// soleMove finds a move that the others lose nothing by coming after, once no fault is left.
func (w *Worker) soleMove() (entry int, found bool) {
	if ample := w.ample(w.candidates(), false); len(ample) == 1 {
		return ample[0], true
	}
	return 0, false
}
