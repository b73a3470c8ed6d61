package sim

import (
	"cmp"
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/script"
	"sagasim/sim/tables"
	"sagasim/sim/trace"
)

// Result is what came of a scenario.
type Result struct {
	Plan *plan.Plan
	// Digest is the hash of the whole trace, unless the options spared that.
	Digest string
	// End is when the last thing happened.
	End      scenarios.Duration
	Findings []*trace.Finding
	// Search is nil unless a search followed the timed run. Findings are then those of all its runs.
	Search *Search
	// Events and Draws are there if the options asked for them.
	Events []trace.Event
	Draws  []fault.Draw
	// Unstruck are the faults without a chance that never struck, and PassedOver the moves that were not possible.
	Unstruck   []scenarios.Fault
	PassedOver []scenarios.Move
	// Incomplete says why there is no verdict, if there is none.
	Incomplete string
	// Stopped says that the run was stopped early, so that nothing could be expected of it yet.
	Stopped bool
	tables.Counts
	// Committed lists the works whose SQL has committed.
	Committed []*plan.Work
	// Broken is how long each invariant was false, if that was watched.
	Broken []scenarios.Duration

	records []saga.Record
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
	// MaxDelay is the longest that it let anything be late or down.
	MaxDelay scenarios.Duration
	// Covered is the most faults with which it has tried every run, or -1. Obstacles are what made it larger than it could have been.
	Covered   int
	Obstacles []Obstacle
	// Counterexamples has an entry for each finding of the search.
	Counterexamples []Counterexample
}

// Obstacle is a piece of a scenario that has switched one of a search's reductions off.
type Obstacle struct {
	Reduction string
	plan.Source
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
	if err := w.Err(); err != nil {
		return nil, err
	}
	digest, findings := w.recorder.Digest, w.checks.Findings
	r := &Result{
		Plan: w.plan, Digest: fmt.Sprintf("%016x%016x", digest.A, digest.B), End: w.kernel.Now(), Findings: findings.List,
		Events: w.recorder.Events, Draws: w.faults.Draws, PassedOver: w.playback.passedOver, Incomplete: findings.Incomplete,
		Stopped: !w.Over(), Counts: w.tables.Counts, Committed: w.Committed(), records: w.registry.Records(),
	}
	r.DropHarmlessTwins()
	if r.Stopped {
		r.Incomplete = cmp.Or(r.Incomplete, fmt.Sprintf("stopped at %s, before its end", r.End))
		return r, nil
	}
	r.Broken, r.Unstruck = w.checks.Invariants.FalseFor(), w.faults.Unstruck()
	for _, want := range w.plan.Scenario.Expect.Outcomes {
		if got := w.Outcome(w.plan.Saga(want.Saga)); got != want.Outcome {
			r.unmet = append(r.unmet, Failure{want.Pos, "outcome of " + want.Saga, string(want.Outcome), string(got)})
		}
	}
	if w.options.Advise {
		r.advise(w.options.Interrupt)
	}
	return r, w.checkRows(r)
}

// Saga is what came of the i-th saga, of Plan.Sagas.
func (r *Result) Saga(i int) SagaResult {
	record := &r.records[i]
	s := SagaResult{ID: r.Plan.ID(int32(i)), Outcome: r.Outcome(i), Waited: record.Waited, Messages: int(record.Messages)}
	if record.Outcome(true) != "" && record.Ended != scenarios.Forever {
		s.Ended, s.Latency = true, record.Ended-record.Started
	}
	return s
}

// Outcome is that of the i-th saga.
func (r *Result) Outcome(i int) scenarios.Outcome {
	return cmp.Or(r.records[i].Outcome(!r.Stopped), scenarios.NotStarted)
}

// Check compiles a scenario without running it, and gives its warnings. The error is scenarios.Mistakes.
func Check(sc *scenarios.Scenario) (warnings scenarios.Mistakes, err error) {
	p, err := Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	_, err = script.Parse(sc)
	return p.Warnings, err
}

// Trace is the run's events, if they were kept.
func (r *Result) Trace() *trace.Trace { return &trace.Trace{Plan: r.Plan, Events: r.Events} }
