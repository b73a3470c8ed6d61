package sim

import (
	"cmp"
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Result is what came of a scenario.
type Result struct {
	Plan *plan.Plan
	// Digest is the hash of the whole trace.
	Digest string
	// End is when the last thing happened.
	End      scenarios.Duration
	Findings []*trace.Finding
	// Search is nil unless a search followed the timed run. Findings are then those of all its runs.
	Search *Search
	// Events and Strikes are there if the options asked for them.
	Events  []trace.Event
	Strikes []Strike
	// Unstruck are the faults without a chance that never struck, and PassedOver the moves that were not possible.
	Unstruck   []scenarios.Fault
	PassedOver []scenarios.Move
	// Incomplete says why there is no verdict, if there is none.
	Incomplete string
	// Stopped says that the run was stopped early, so that nothing could be expected of it yet.
	Stopped bool
	Counts
	// Committed lists the works whose SQL has committed.
	Committed []*plan.Work
	// Broken is how long each invariant was false, if that was watched.
	Broken []scenarios.Duration

	runs []run
	// unmet are the expectations of outcomes and rows that do not hold.
	unmet []Failure
}

// Search is what a search has covered, and how to see each of its findings again.
type Search struct {
	Complete bool
	// Faults is the most faults that it was to place in a run. It is 0 for random runs.
	Faults       int
	States, Runs int
	// Random says that it sampled runs, and Sharded that it took only a share of them.
	Random, Sharded bool
	// Reached has, for each kind of saga by name, the outcomes that some run gave it.
	Reached map[string][]scenarios.Outcome
	// NeverRan is the SQL that no run committed.
	NeverRan []*plan.SQL
	// Outlasting are the handlers whose timers only a long outage could beat, as a coordinator retries a late message sooner.
	// A search of every run has no outages.
	Outlasting []*plan.Action
	// Counterexamples has an entry for each finding of the search.
	Counterexamples []Counterexample
}

// Counterexample is the simplest run that has a finding.
type Counterexample struct {
	// Finding points into the events of Replay.
	Finding *trace.Finding
	// Faults is how many it takes beyond the scenario's own.
	Faults int
	// Scenario expects no findings. Replay is its run, with the trace.
	Scenario *scenarios.Scenario
	Replay   *Result
}

// SagaResult is what came of one saga.
type SagaResult struct {
	ID      string
	Outcome scenarios.Outcome
	// Ended says that it was ended, and Latency how long after its client called.
	Ended           bool
	Latency, Waited scenarios.Duration
	Messages        int
}

// Run plays a scenario's timed run. The error is scenarios.Mistakes, unless the machine fails.
func Run(sc *scenarios.Scenario, options Options) (*Result, error) {
	p, err := Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return Play(p, options)
}

// Play is Run for a scenario that has been compiled.
func Play(p *plan.Plan, options Options) (*Result, error) {
	w, err := New(p, options)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return w.Run()
}

// Run steps the world to its end, and checks the expectations.
func (w *World) Run() (*Result, error) {
	w.Finish()
	sc := w.plan.Scenario
	r := &Result{
		Plan: w.plan, Digest: fmt.Sprintf("%016x%016x", w.digest.A, w.digest.B), End: w.now, Findings: w.findings.List,
		Events: w.events, Strikes: w.history.strikes, PassedOver: w.passedOver, Incomplete: w.findings.Incomplete,
		Stopped: !w.over, Counts: w.history.Counts, Committed: w.Committed(), runs: w.runs,
	}
	if w.err != nil {
		return nil, w.err
	}
	if r.Stopped {
		r.Incomplete = cmp.Or(r.Incomplete, fmt.Sprintf("stopped at %s, before its end", w.now))
		return r, nil
	}
	for i := range w.plan.Invariants {
		w.time(i, false)
	}
	r.Broken = w.watch.total
	for i, f := range sc.Faults {
		if !f.Random && !w.faults[i].struck {
			r.Unstruck = append(r.Unstruck, f)
		}
	}
	for _, want := range sc.Expect.Outcomes {
		if got := w.Outcome(w.plan.Saga(want.Saga)); got != want.Outcome {
			r.unmet = append(r.unmet, Failure{want.Pos, "outcome of " + want.Saga, string(want.Outcome), string(got)})
		}
	}
	return r, w.checkRows(r)
}

// Saga is what came of the i-th saga, of Plan.Runs.
func (r *Result) Saga(i int) SagaResult {
	run := &r.runs[i]
	s := SagaResult{ID: r.Plan.ID(int32(i)), Outcome: r.Outcome(i), Ended: run.hasEnded, Waited: run.waited, Messages: int(run.messages)}
	if s.Ended {
		s.Latency = run.ended - run.started
	}
	return s
}

// Outcome is that of the i-th saga.
func (r *Result) Outcome(i int) scenarios.Outcome {
	switch outcome := outcomes[r.runs[i].outcome]; {
	case outcome == "":
		return scenarios.NotStarted
	case outcome == scenarios.Stuck && r.Stopped:
		return scenarios.Running
	default:
		return outcome
	}
}

// Check compiles a scenario without running it, and gives its warnings. The error is scenarios.Mistakes.
func Check(sc *scenarios.Scenario) (warnings scenarios.Mistakes, err error) {
	p, err := Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	_, err = parseScript(sc.Moves)
	return p.Warnings, err
}

// Trace is the run's events, if they were kept.
func (r *Result) Trace() *trace.Trace { return &trace.Trace{Plan: r.Plan, Events: r.Events} }
