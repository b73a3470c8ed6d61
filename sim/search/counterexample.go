package search

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/script"
	"sagasim/sim/search/reduce"
	"sagasim/sim/trace"
)

// prove turns the path to a finding into a scenario with moves, as few as will do.
func (s *survey) prove(seen sighting, budget int, reductions reduce.Set) (sim.Counterexample, error) {
	moves, err := s.lines(seen.path, budget, reductions)
	if err != nil {
		return sim.Counterexample{}, err
	}
	// One world plays every shorter script, as to open its databases takes longer than a run.
	x, err := sim.NewExplorer(s.plan, sim.Abstraction{Remember: true})
	if err != nil {
		return sim.Counterexample{}, err
	}
	defer x.Close()
	sc := s.blank(seen.key)
	shows := func(moves []scenarios.Move) bool {
		sc.Moves = moves
		possible := x.Sample(s.plan.WithStarts(sc), nil)
		keys, _ := x.TakeFindings()
		hidden := seen.key.Harmless && slices.Contains(keys, seen.key.Harmful())
		return possible && x.Err() == nil && slices.Contains(keys, seen.key) && !hidden
	}
	// The timed run takes over after the last line, so most of the tail can go, and so can any line that it would have done anyway.
	last := len(moves) - 1
	for last >= 0 && !isFault(moves[last]) {
		last--
	}
	for n := last + 1; n < len(moves); n++ {
		if shows(moves[:n]) {
			moves = moves[:n]
		}
	}
	for i := len(moves) - 1; i >= 0; i-- {
		if fewer := slices.Concat(moves[:i], moves[i+1:]); !isFault(moves[i]) && shows(fewer) {
			moves = fewer
		}
	}
	sc.Moves = moves
	return s.replay(sc, seen.key, seen.faults)
}

func isFault(m scenarios.Move) bool { return script.Faults(m) > 0 }

// lines walks a path again, and names each move on the way.
func (s *survey) lines(end *path, budget int, reductions reduce.Set) ([]scenarios.Move, error) {
	w, err := reduce.NewWorker(s.plan, reductions)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	var steps []*path
	for p := end; p != nil; p = p.before {
		steps = append(steps, p)
	}
	transcript := w.Transcribe()
	for _, step := range slices.Backward(steps) {
		transcript.Apply(step.Move())
		budget -= step.Faults()
		w.Settle(budget, transcript.Apply)
	}
	if w.Err() != nil {
		return nil, w.Err()
	}
	var moves []scenarios.Move
	for _, line := range transcript.Lines() {
		moves = append(moves, scenarios.Move{Line: line, Pos: s.plan.Scenario.Pos})
	}
	return moves, nil
}

// blank is the searched scenario as the start of a counterexample: it expects no findings, and does not search.
func (s *survey) blank(key trace.Key) *scenarios.Scenario {
	sc := *s.plan.Scenario
	sc.Name += "-" + strings.NewReplacer(":", "-", "@", "-at-").Replace(key.String())
	sc.Base, sc.Explore, sc.Moves, sc.Expect = sc.Name, nil, nil, sc.Expect.Standards()
	sc.Faults = slices.Clone(sc.Faults)
	for i := range sc.Faults {
		sc.Faults[i] = sc.Faults[i].Optional()
	}
	return &sc
}

func find(r *sim.Result, key trace.Key) *trace.Finding {
	if i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Key == key }); i >= 0 {
		return r.Findings[i]
	}
	return nil
}

// shows runs a scenario, and gives the result if that has the finding and made all of its moves.
func (s *survey) shows(sc *scenarios.Scenario, key trace.Key, options sim.Options) *sim.Result {
	r, err := playVariant(s.plan, sc, options)
	if err != nil || find(r, key) == nil || len(r.PassedOver) > 0 {
		return nil
	}
	return r
}

// playVariant runs a variant of a plan's scenario, and compiles it only if it has to.
func playVariant(of *plan.Plan, sc *scenarios.Scenario, options sim.Options) (*sim.Result, error) {
	if p := of.Vary(sc); p != nil {
		return sim.Play(p, options)
	}
	return sim.Run(sc, options)
}

// tracedSagas is the most sagas in a counterexample whose trace is kept.
const tracedSagas = 1000

// traced is how a counterexample is played. Nobody reads those of a search that only wants enough.
func (s *survey) traced(sc *scenarios.Scenario) sim.Options {
	if s.options.enough != nil {
		return sim.Options{}
	}
	return sim.Options{Trace: sc.Sagas() <= tracedSagas, Advise: true}
}

// replay runs a counterexample as its users will.
func (s *survey) replay(sc *scenarios.Scenario, key trace.Key, faults int) (sim.Counterexample, error) {
	return s.example(sc, s.shows(sc, key, s.traced(sc)), key, faults)
}

// example takes the run of a counterexample. One that did not show its finding would be a fault of the search.
func (s *survey) example(sc *scenarios.Scenario, r *sim.Result, key trace.Key, faults int) (sim.Counterexample, error) {
	if r == nil || find(r, key) == nil {
		return sim.Counterexample{}, fmt.Errorf("internal error: the search found %s in %s, but its counterexample does not replay", key, s.plan.Scenario.Name)
	}
	found := find(r, key)
	sc.About = found.Detail
	return sim.Counterexample{Finding: found, Faults: faults, Scenario: sc, Replay: r}, nil
}
