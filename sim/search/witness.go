package search

import (
	"cmp"
	"slices"

	"sagasim/sim"
	"sagasim/sim/kernel"
	"sagasim/sim/search/compose"
	"sagasim/sim/search/reduce"
	"sagasim/store"
)

// One sighting gets up to witnessStates, and always enough for a run that hardly strays.
const witnessStates, leastWitnessStates = 4000, 200

// witness looks for a real run that is like a sighting's. It follows that as closely as the timers let it, and then tries
// the runs that stray from it once, twice and so on.
type witness struct {
	*round
	w     *reduce.Worker
	turns []compose.Turn
	// strays are the moves that it has passed by, the earliest first.
	strays []lane
	seen   map[store.Hash]int
}

// lane is a move from a state, and the turn that it stands for or -1.
type lane struct {
	from *stop
	step reduce.Step
	turn int
	// rank is lower for a move that is more like the sighting.
	rank int
}

// stop is a state of a witness. Next has, for each saga, the first of the turns that it has yet to take.
type stop struct {
	state
	next []int
}

// confirm looks among so many states for a real run that shows a sighting's fact. The survey learns all that its runs show.
func (r *round) confirm(w *reduce.Worker, seen *compose.Sighting, states int) error {
	t := &witness{round: r, w: w, turns: seen.Turns(), seen: map[store.Hash]int{}}
	w.Begin()
	at := t.arrive(&stop{next: make([]int, r.plan.Sagas)})
	for !r.Knows(seen.Fact) && w.Err() == nil && len(t.seen) < states {
		if at != nil {
			t.branch(at)
		}
		if len(t.strays) == 0 {
			break
		}
		next := t.strays[0]
		t.strays = t.strays[1:]
		at = t.take(next)
	}
	r.spent += len(t.seen)
	return w.Err()
}

// branch puts the move that is most like the sighting first among the strays, and the others last. With no move, the run is over.
func (t *witness) branch(at *stop) {
	branches, over := t.w.Branches(nil, 0)
	if over {
		t.tell(func(h *harvest) { t.finish(t.w, &at.state, h) })
		return
	}
	var lanes []lane
	for _, b := range branches {
		plain := lane{from: at, step: reduce.Step{}.At(b.Entry)}
		plain.turn, plain.rank = t.rank(at, &t.w.Agenda()[b.Entry])
		if plain.turn >= 0 {
			if step := t.turns[plain.turn].Step; step.Faults() > 0 && at.faults+step.Faults() <= t.budget {
				lanes = append(lanes, lane{at, step.At(b.Entry), plain.turn, plain.rank})
			}
		}
		lanes = append(lanes, plain)
	}
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(a.rank, b.rank) })
	t.strays = slices.Insert(append(t.strays, lanes[1:]...), 0, lanes[0])
}

// rank finds the turn that an entry stands for, or -1. First comes the rest of a transaction that the sighting runs at one go,
// then the turns that are next for their sagas, then the messages that only hold the timers up, then the later turns.
func (t *witness) rank(at *stop, e *kernel.Entry) (turn, rank int) {
	like, n := e.Likeness(), len(t.turns)
	for i, own := range t.turns {
		if own.Entry != like || i < at.next[own.Saga] {
			continue
		}
		if slices.ContainsFunc(t.turns[at.next[own.Saga]:i], func(o compose.Turn) bool { return o.Saga == own.Saga }) {
			return i, n + 1 + i
		}
		return i, i
	}
	if e.Session != 0 {
		return -1, -1
	}
	if e.InFlight() {
		return -1, n
	}
	return -1, 2*n + 1
}

// take makes a move, and gives the state that it leads to if that is new.
func (t *witness) take(l lane) *stop {
	t.w.Load(l.from.world)
	if _, struck := t.w.Apply(l.step.Move()); !struck {
		t.w.TakeFindings()
		return nil
	}
	to := &stop{state{path: &path{l.from.path, l.step}, faults: l.from.faults + l.step.Faults()}, slices.Clone(l.from.next)}
	t.pass(to, l.turn)
	t.w.Settle(t.budget-to.faults, func(m sim.Move) {
		if turn, rank := t.rank(to, &t.w.Agenda()[m.Entry]); rank == turn {
			t.pass(to, turn)
		}
		t.w.Apply(m)
	})
	return t.arrive(to)
}

func (t *witness) pass(at *stop, turn int) {
	if turn >= 0 {
		at.next[t.turns[turn].Saga] = turn + 1
	}
}

func (t *witness) arrive(at *stop) *stop {
	t.tell(func(h *harvest) { t.collect(t.w, h, sighting{path: at.path, faults: at.faults}) })
	hash := t.w.Hash(at.faults == t.budget)
	if fewest, seen := t.seen[hash]; seen && fewest <= at.faults {
		return nil
	}
	t.seen[hash], at.world = at.faults, new(sim.Snapshot)
	t.w.Save(at.world)
	return at
}

// tell passes on what the world in hand shows.
func (t *witness) tell(look func(*harvest)) {
	var h harvest
	look(&h)
	t.learn(&h, t.witnessing())
	t.commit(t.w.Committed())
}
