// Package lesson grades the tasks of a lesson. It knows no solutions: the engine runs what the learner has made.
package lesson

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/sim/trace"
)

// Attempt is an edit of a task's scenario, and how many faults the learner has added to it.
type Attempt struct {
	Scenario *scenarios.Scenario
	Faults   int
}

// Verdict is the grade of an attempt.
type Verdict struct {
	Passed bool
	// Why is the reason, for the learner.
	Why string
	// Findings are those that a break has reached, or the one that defeats a fix.
	Findings []*trace.Finding
	// Counterexample is the run that defeats a fix, if one does.
	Counterexample *scenarios.Scenario
}

// Grade judges an attempt. One that could not be checked to the end does not pass.
func Grade(ctx context.Context, task *scenarios.Task, a Attempt, options search.Options) (Verdict, error) {
	if s, found := task.Breach(a.Scenario); found {
		return failed("This task does not allow %s. Put it back to %s.", s, task.Scenario.Design.Get(s.Key)), nil
	}
	if task.Kind == scenarios.Fix {
		return gradeFix(ctx, task, task.Under(task.Chosen(a.Scenario), a.Scenario), options)
	}
	r, err := search.Check(ctx, a.Scenario, sim.Options{}, options)
	if err != nil {
		return Verdict{}, err
	}
	return Broken(task, r, a.Faults), nil
}

func failed(format string, args ...any) Verdict { return Verdict{Why: fmt.Sprintf(format, args...)} }

// Broken judges a run, in which the learner has used so many faults, by the goal of a task to break something.
func Broken(task *scenarios.Task, r *sim.Result, used int) Verdict {
	if used > task.Faults {
		return failed("You have used %s, and the task allows %d.", faults(used), task.Faults)
	}
	var reached []*trace.Finding
	var goals []string
	for _, want := range task.Findings {
		i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Is(want) })
		if i < 0 {
			return failed("The task asks for %s, and your run ends with %s.", spoken(want), found(r))
		}
		reached, goals = append(reached, r.Findings[i]), append(goals, spoken(want))
	}
	for _, want := range task.Outcomes {
		if got := r.Outcome(int(r.Plan.Saga(want.Saga))); got != want.Outcome || r.Stopped {
			return failed("The task asks that %s end %s, and in your run it ends %s.", want.Saga, want.Outcome, got)
		}
		goals = append(goals, want.Saga+" "+string(want.Outcome))
	}
	return Verdict{Passed: true, Findings: reached, Why: fmt.Sprintf("With %s, your run ends with %s.", faults(used), strings.Join(goals, " and "))}
}

// gradeFix plays the story's own run, and then searches without its faults, which may leave no saga a way to complete.
func gradeFix(ctx context.Context, task *scenarios.Task, sc *scenarios.Scenario, options search.Options) (Verdict, error) {
	story, err := search.Check(ctx, sc, sim.Options{}, options)
	if err != nil {
		return Verdict{}, err
	}
	if left := story.Unexpected(); len(left) > 0 {
		return Verdict{Why: "This very run still goes wrong.", Findings: left[:1], Counterexample: sc}, nil
	}
	open := *sc
	open.Faults, open.Moves, open.Explore = nil, nil, &scenarios.Explore{Faults: task.Faults, Kinds: task.Kinds}
	r, err := search.Check(ctx, &open, sim.Options{}, options)
	if err != nil {
		return Verdict{}, err
	}
	if left := r.Unexpected(); len(left) > 0 {
		return defeated(r, left), nil
	}
	for _, checked := range []*sim.Result{story, r} {
		if checked.Incomplete != "" {
			return failed("There is no verdict: %s.", checked.Incomplete), nil
		}
	}
	for _, start := range sc.Starts {
		if task.MustComplete && !slices.Contains(r.Search.Reached[start.Saga], scenarios.Completed) {
			return failed("Nothing goes wrong, but no %s ever completes. Doing no business is no cure.", start.Saga), nil
		}
	}
	why := fmt.Sprintf("The search tried every order of messages, with up to %s in every place, and nothing went wrong.", faults(task.Faults))
	return Verdict{Passed: true, Why: why}, nil
}

// defeated picks the counterexample with the fewest faults. Of equals, an invariant comes last: it tells the effect, and the others the cause.
func defeated(r *sim.Result, left []*trace.Finding) Verdict {
	var examples []sim.Counterexample
	if r.Search != nil {
		examples = slices.DeleteFunc(slices.Clone(r.Search.Counterexamples), func(c sim.Counterexample) bool {
			return !slices.ContainsFunc(left, func(f *trace.Finding) bool { return f.Key == c.Finding.Key })
		})
	}
	if len(examples) == 0 {
		timed := *r.Plan.Scenario
		timed.Explore = nil
		examples = []sim.Counterexample{{Finding: left[0], Scenario: &timed}}
	}
	rank := func(c sim.Counterexample) int {
		if strings.HasPrefix(c.Finding.Kind, scenarios.InvariantPrefix) {
			return 2*c.Faults + 1
		}
		return 2 * c.Faults
	}
	c := slices.MinFunc(examples, func(a, b sim.Counterexample) int { return rank(a) - rank(b) })
	why := fmt.Sprintf("This run is cured, but the search found another that goes wrong, with %s.", faults(c.Faults))
	return Verdict{Why: why, Findings: []*trace.Finding{c.Finding}, Counterexample: c.Scenario}
}

func faults(n int) string {
	if n == 1 {
		return "1 fault"
	}
	return fmt.Sprintf("%d faults", n)
}

func spoken(finding string) string { return "the finding " + strings.Replace(finding, "@", " at ", 1) }

func found(r *sim.Result) string {
	var kinds []string
	for _, f := range r.Findings {
		kinds = append(kinds, strings.Replace(f.String(), "@", " at ", 1))
	}
	if kinds == nil {
		return "no findings"
	}
	return strings.Join(kinds, ", ")
}

// Check compiles what only a lesson runs, which is its countermeasures. The error is scenarios.Mistakes.
func Check(l *scenarios.Lesson) error {
	for _, task := range l.Tasks {
		for _, c := range task.Countermeasures {
			p, err := sim.Compile(c.Scenario)
			if err != nil {
				return err
			}
			p.Close()
		}
	}
	return nil
}
