package reduce

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
)

// Worker is one goroutine's world, with the reductions by which it chooses moves.
type Worker struct {
	*sim.Explorer
	reductions Set
	// memories has that of each node.
	memories []memory
	// exposed marks the nodes whose transactions run at one go, though one fault could lose several.
	exposed []bool
	// choices are the indexes of the faults that the search places, and outages says that some take nodes down.
	choices []uint8
	outages bool
	// calms says that outages cease to matter once no call is left that could run out of attempts.
	calms bool
	// onlyCallsRunOut says that even before that, nothing else runs out, piles up or is lost in one.
	onlyCallsRunOut bool
	// delayStandsIn says that no outage need end in the midst of finite retries.
	delayStandsIn bool
	// degrades says that parked work can keep new sagas out, and sweeps that it can be tried again.
	degrades, sweeps bool
	independence     *independence
	neighbours       *neighbours
	// joinFaults is what faultsBesideJoins gives.
	joinFaults int
	// shiftable says that partial order holds, and that a move does the same at any time and count:
	// no SQL goes by the clock or by chance, and the scenario has no faults of its own.
	shiftable bool
	// detaches adds that nothing goes by how much time has passed, but the timers.
	detaches bool
	// The rest is room for the entries of one state, in which a fault may or may not be left.
	faultsLeft                      bool
	works                           []*plan.Work
	possible, flying, group, fewest []int
	pending                         []*kernel.Entry
}

// NewWorker makes one. The reductions must be sound for the plan. Close it when done.
func NewWorker(p *plan.Plan, sound Set) (*Worker, error) {
	x, err := sim.NewExplorer(p, sound.Abstraction)
	if err != nil {
		return nil, err
	}
	return newWorker(x, sound, make([]bool, p.Services)), nil
}

// newWorker takes the services of which each saga has its own copy.
func newWorker(x *sim.Explorer, sound Set, private []bool) *Worker {
	p := x.Plan()
	w := &Worker{Explorer: x, reductions: sound, outages: PlacesOutages(p), delayStandsIn: delayStandsIn(p, x.Alone())}
	w.degrades = slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return a.GiveUp == scenarios.Degrade })
	w.sweeps = protocol.Sweeps(p)
	spares := sound.Outages && standsIn(p)
	w.calms, w.onlyCallsRunOut = spares && !fault.OutlastsCalm(p), spares && !fault.OutlastsCalls(p)
	stepMatters := fault.StepMatters(p)
	for i, c := range fault.Choices {
		if p.Allows(c.Kind) && (c.Kind != scenarios.Outage || w.outages) && (c.Step == 0 || stepMatters) {
			w.choices = append(w.choices, uint8(i))
		}
	}
	if sound.DeadMessages {
		x.Neglect(w.negligible)
	}
	if sound.PartialOrder {
		w.independence, w.neighbours = newIndependence(p, sound.Abstraction, private), newNeighbours(x, sound.Abstraction)
		w.joinFaults = w.faultsBesideJoins()
		w.shiftable = (!p.Clock || sound.FrozenClock) && !p.Random && len(p.Scenario.Faults) == 0
		w.detaches = w.shiftable && !x.Alone() && sound.DeadTimers && p.Design.MaxDelay == scenarios.Forever
	}
	for _, n := range p.Nodes {
		w.exposed = append(w.exposed, !x.Interleaves(n) && p.OwnExposure(n) != nil)
		w.memories = append(w.memories, w.memoryOf(n))
	}
	return w
}

// Private says that neither another saga nor an invariant can tell when a work runs.
func (w *Worker) Private(work *plan.Work) bool {
	return w.independence != nil && w.independence.private(work)
}

// MayTurnAway says that an entry is a start which another saga's parked work could keep out.
func (w *Worker) MayTurnAway(e *kernel.Entry) bool { return w.degrades && w.Starts(e) }

// candidates lists the possible entries that are worth a move. The list is good until the next call.
func (w *Worker) candidates() []int {
	w.possible = w.Moves(w.possible[:0])
	if w.reductions.Outages && w.AnyDown() {
		return w.duringOutage(w.possible)
	}
	return w.possible
}

// Settle makes the moves on which the search need not branch, so that the worlds between them are never hashed or kept.
func (w *Worker) Settle(left int, apply func(sim.Move)) {
	for w.Err() == nil {
		entry, forced := w.forced(left)
		if forced {
			apply(sim.Move{Entry: entry})
		} else if !w.reductions.DeadTimers || !w.ForgetDeadMarks() {
			return
		}
	}
}

// mayStrike says that a fault is still to come: one of those that are left, or a crash that is settled already.
func (w *Worker) mayStrike(left int) bool { return left > 0 || w.CrashPending() }

func (w *Worker) forced(left int) (entry int, found bool) {
	faultsLeft := w.mayStrike(left)
	down := w.outages && w.AnyDown()
	if down {
		entry, found = w.stallingMessage()
	} else if !faultsLeft {
		entry, found = w.RunsOn()
	}
	if !found {
		entry, found = w.deadMessage(left, faultsLeft)
	}
	// A request that has stopped waiting goes first, or the run could not be replayed.
	if found && !slices.ContainsFunc(w.Agenda(), func(e kernel.Entry) bool { return e.Resumed }) {
		return entry, true
	}
	commutes := !faultsLeft && w.independence != nil
	if !down && !commutes {
		return 0, false
	}
	possible := w.candidates()
	if down && w.reductions.Outages {
		if entry, found = w.outageMove(possible); found {
			return entry, true
		}
	}
	if commutes {
		if w.onlyExpiries(possible) {
			return possible[0], true
		}
		if entry, found = w.idleRequest(possible, 0); found {
			return entry, true
		}
		if ample := w.ample(possible, 0); len(ample) == 1 && !w.StandsAlone(&w.Agenda()[ample[0]]) {
			return ample[0], true
		}
	}
	return 0, false
}

// onlyExpiries says that nothing can happen before some marks are forgotten, so that their order cannot show.
// To a saga that is searched alone, another's moves can.
func (w *Worker) onlyExpiries(possible []int) bool {
	return len(possible) > 0 && !w.Alone() && !slices.ContainsFunc(possible, func(i int) bool { return !w.Expires(&w.Agenda()[i]) })
}
