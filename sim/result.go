package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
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

// Failure is an expectation that does not hold.
type Failure struct {
	Pos                    scenarios.Pos
	What, Expected, Actual string
}

// Run plays a scenario's timed run. The error is scenarios.Mistakes, unless the machine fails.
func Run(sc *scenarios.Scenario, options Options) (*Result, error) {
	p, err := plan.Compile(sc)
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
		if got := w.Outcome(w.plan.Run(want.Saga)); got != want.Outcome {
			r.unmet = append(r.unmet, Failure{want.Pos, "outcome of " + want.Saga, string(want.Outcome), string(got)})
		}
	}
	return r, w.checkRows(r)
}

func (w *World) checkRows(r *Result) error {
	const shown = 20
	for i, want := range w.plan.Scenario.Expect.SQL {
		got, err := w.ask(w.plan.Expected[i], max(shown, len(want.Rows))+1, false)
		if err != nil {
			return scenarios.Mistakes{plan.Blame("expect.sql", err, want.Query)}
		}
		expected := make([][]store.Value, len(want.Rows))
		for j, row := range want.Rows {
			for _, v := range row {
				expected[j] = append(expected[j], plan.Value(v))
			}
		}
		if !slices.EqualFunc(expected, got, func(a, b []store.Value) bool { return slices.EqualFunc(a, b, sameValue) }) {
			query := strings.Join(strings.Fields(want.Query.Text), " ")
			r.unmet = append(r.unmet, Failure{want.Query.Pos, query, showRows(expected, len(expected)), showRows(got, max(shown, len(expected)))})
		}
	}
	return nil
}

// sameValue compares numbers by value, and lets a sum of decimals be off by its rounding.
func sameValue(a, b store.Value) bool {
	const rounding = 1e-14
	number := func(v store.Value) float64 {
		switch v.Kind() {
		case store.Integer:
			return float64(v.Int())
		case store.Real:
			return v.Float()
		}
		return math.NaN()
	}
	x, y := number(a), number(b)
	return a == b || (a.Kind() == store.Real || b.Kind() == store.Real) && math.Abs(x-y) <= rounding*math.Abs(x)
}

func showRows(rows [][]store.Value, limit int) string {
	if len(rows) == 0 {
		return "no rows"
	}
	var shown []string
	for _, row := range rows[:min(limit, len(rows))] {
		var values []string
		for _, v := range row {
			values = append(values, v.Literal())
		}
		if len(rows) == 1 && len(row) == 1 {
			return values[0]
		}
		shown = append(shown, "["+strings.Join(values, ", ")+"]")
	}
	if len(rows) > limit {
		shown = append(shown, "...")
	}
	return "[" + strings.Join(shown, ", ") + "]"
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

// covers says whether an entry of expect.findings or expect.allow stands for a finding.
func covers(entry string, f *trace.Finding) bool { return entry == f.Kind || entry == f.Key.String() }

// Unexpected lists the findings that the scenario neither expects nor allows.
func (r *Result) Unexpected() []*trace.Finding {
	expect := &r.Plan.Scenario.Expect
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f *trace.Finding) bool {
		return slices.ContainsFunc(slices.Concat(expect.Findings, expect.Allow), func(entry string) bool { return covers(entry, f) })
	})
}

// Failures lists the expectations that do not hold.
func (r *Result) Failures() []Failure {
	if r.Stopped {
		return nil
	}
	sc := r.Plan.Scenario
	failures := slices.Clone(r.unmet)
	// A finding that has not turned up may yet lie in the part that was not checked.
	missing := r.Incomplete == "" && (r.Search == nil || !r.Search.Sharded) && slices.ContainsFunc(sc.Expect.Findings, func(entry string) bool {
		return !slices.ContainsFunc(r.Findings, func(f *trace.Finding) bool { return covers(entry, f) })
	})
	if missing || len(r.Unexpected()) > 0 {
		var found []string
		for _, f := range r.Findings {
			found = append(found, f.Key.String())
		}
		failures = append(failures, Failure{sc.Expect.Pos, "findings", list(sc.Expect.Findings), list(found)})
	}
	for _, f := range r.Unstruck {
		failures = append(failures, Failure{f.Pos, "fault " + f.String(), "it strikes", "it never struck"})
	}
	return failures
}

// Passed says that the check is complete, and that every expectation holds.
func (r *Result) Passed() bool { return r.Incomplete == "" && len(r.Failures()) == 0 }

func list(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

// Check compiles a scenario without running it, and gives its warnings. The error is scenarios.Mistakes.
func Check(sc *scenarios.Scenario) (warnings scenarios.Mistakes, err error) {
	p, err := plan.Compile(sc)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	_, err = parseScript(sc.Moves)
	return p.Warnings, err
}

// Trace is the run's events, if they were kept.
func (r *Result) Trace() *trace.Trace { return &trace.Trace{Plan: r.Plan, Events: r.Events} }
