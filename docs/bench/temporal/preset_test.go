package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"
)

// binary is sagasim, built from this checkout.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sagasim")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "sagasim")
	if out, err := exec.Command("go", "build", "-C", "../../..", "-o", binary, ".").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	m.Run()
}

var stepNames = []string{"reserve", "charge", "create"}

// The kinds of fault, by sagasim's names.
const (
	fails   = "error"
	late    = "timeout"
	refuses = "reject"
)

// faults has the fault of each attempt at a step or an undo. Later attempts succeed.
type faults map[string][]string

// A trial is one checkout, given to both sides.
type trial struct {
	faults faults
	// attempts is the steps' MaximumAttempts, where 0 leaves the default.
	attempts int32
}

// A call is one attempt, with the time since the attempt before it ended.
type call struct {
	name  string
	pause time.Duration
}

type run struct {
	calls   []call
	outcome string
}

func (r run) equal(other run) bool {
	return r.outcome == other.outcome && slices.Equal(r.calls, other.calls)
}

func (r run) String() string {
	var text strings.Builder
	for _, c := range r.calls {
		if c.pause > 0 {
			fmt.Fprintf(&text, "(%v) ", c.pause)
		}
		text.WriteString(c.name + " ")
	}
	return text.String() + "-> " + r.outcome
}

// assumedCheckout is the workflow that the preset assumes.
func assumedCheckout(ctx workflow.Context, attempts int32) error {
	policy := func(attempts int32) workflow.Context {
		return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			StartToCloseTimeout: 10 * time.Second,
			// The server's default cap is 100 first pauses, but the test environment's is one.
			RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 100 * time.Second, MaximumAttempts: attempts},
		})
	}
	for i, step := range stepNames {
		err := workflow.ExecuteActivity(policy(attempts), step).Get(ctx, nil)
		if err == nil {
			continue
		}
		mayHaveRun := stepNames[:i+1]
		if refusal, ok := errors.AsType[*temporal.ApplicationError](err); ok && refusal.NonRetryable() {
			mayHaveRun = stepNames[:i]
		}
		for _, done := range slices.Backward(mayHaveRun) {
			err = errors.Join(err, workflow.ExecuteActivity(policy(0), done+".undo").Get(ctx, nil))
		}
		return err
	}
	return nil
}

func (tr trial) onTemporal(t *testing.T) run {
	t.Helper()
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)

	r, last := run{outcome: "completed"}, env.Now()
	attempt := func(ctx context.Context) error {
		info := activity.GetInfo(ctx)
		name, now := info.ActivityType.Name, env.Now()
		r.calls, last = append(r.calls, call{name, now.Sub(last)}), now
		if int(info.Attempt) > len(tr.faults[name]) {
			return nil
		}
		switch tr.faults[name][info.Attempt-1] {
		case refuses:
			return errRefused
		case late:
			// The environment times an attempt by the wall clock and then never retries it, so this reports what the server would.
			return temporal.NewTimeoutError(enums.TIMEOUT_TYPE_START_TO_CLOSE, nil)
		default:
			return errors.New("the transaction failed")
		}
	}
	for _, step := range stepNames {
		env.RegisterActivityWithOptions(attempt, activity.RegisterOptions{Name: step})
		env.RegisterActivityWithOptions(attempt, activity.RegisterOptions{Name: step + ".undo"})
	}
	env.ExecuteWorkflow(assumedCheckout, tr.attempts)
	if err := env.GetWorkflowError(); err != nil {
		if _, ok := errors.AsType[*temporal.PanicError](err); ok {
			t.Fatal(err)
		}
		r.outcome = "aborted"
	}
	return r
}

func (tr trial) scenario(name string) string {
	design := `preset = "temporal", latency = "0ms"`
	if tr.attempts > 0 {
		design += fmt.Sprintf(", retries = %d", tr.attempts-1)
	}
	var tables []string
	for at, kinds := range tr.faults {
		for i, kind := range kinds {
			skip := i
			// An attempt that meets an error is no occurrence for a refusal.
			if kind == refuses {
				skip = len(slices.DeleteFunc(slices.Clone(kinds[:i]), func(k string) bool { return k == fails }))
			}
			tables = append(tables, fmt.Sprintf("{ kind = %q, at = %q, skip = %d }", kind, at, skip))
		}
	}
	return fmt.Sprintf("[[scenario]]\nname = %q\ndesign = { %s }\nfaults = [%s]\n", name, design, strings.Join(tables, ", "))
}

var asks = regexp.MustCompile(`^asks (?:again )?for (\S+)`)

// onSagasim runs all the trials in one process, with these flags.
func onSagasim(t *testing.T, trials []trial, flags ...string) []run {
	t.Helper()
	var text strings.Builder
	for i, tr := range trials {
		text.WriteString(tr.scenario(fmt.Sprint("trial-", i)))
	}
	path := filepath.Join(t.TempDir(), "trials.toml")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(binary, append([]string{"run", path, "--trace", "--format", "json"}, flags...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	// Status 1 is for findings, such as a charge made twice.
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatal(err)
	}
	var report struct {
		Scenarios []struct {
			Outcomes map[string]string
			Story    []struct {
				At   int64 `json:"at_ms"`
				Text string
			}
		}
	}
	if err := json.Unmarshal(out, &report); err != nil || len(report.Scenarios) != len(trials) {
		t.Fatalf("%d results for %d trials: %v", len(report.Scenarios), len(trials), err)
	}
	var runs []run
	for _, sc := range report.Scenarios {
		r, last := run{outcome: sc.Outcomes["o1"]}, int64(0)
		for _, line := range sc.Story {
			if m := asks.FindStringSubmatch(line.Text); m != nil {
				r.calls, last = append(r.calls, call{m[1], time.Duration(line.At-last) * time.Millisecond}), line.At
			} else if strings.HasPrefix(line.Text, "has had no answer") {
				last = line.At
			}
		}
		runs = append(runs, r)
	}
	return runs
}

var (
	// passing has the short series of faults that a third attempt gets past.
	passing = [][]string{nil, {fails}, {late}, {fails, late}, {late, fails}}
	atStep  = append(slices.Clone(passing), []string{refuses}, []string{fails, refuses}, []string{late, refuses})
	// Nine faults reach the longest pause. The environment allows ten attempts where the server has no limit.
	nineErrors, nineTimeouts = slices.Repeat([]string{fails}, 9), slices.Repeat([]string{late}, 9)
)

// mixes adds each series of faults at each of the steps, as far as the checkout gets.
func (tr trial) mixes(steps []string) (all []trial) {
	if len(steps) == 0 {
		return []trial{tr}
	}
	for _, kinds := range atStep {
		next := trial{faults{steps[0]: kinds}, tr.attempts}
		maps.Copy(next.faults, tr.faults)
		if slices.Contains(kinds, refuses) || tr.attempts > 0 && len(kinds) >= int(tr.attempts) {
			all = append(all, next)
		} else {
			all = append(all, next.mixes(steps[1:])...)
		}
	}
	return all
}

func TestPresetMakesTheSameCalls(t *testing.T) {
	all := slices.Concat(trial{}.mixes(stepNames), trial{attempts: 2}.mixes(stepNames))
	for _, first := range passing {
		for _, second := range passing {
			all = append(all,
				trial{faults{"create": {refuses}, "charge.undo": first, "reserve.undo": second}, 0},
				trial{faults{"create": {late}, "create.undo": first, "charge.undo": second}, 1})
		}
	}
	for _, nine := range [][]string{nineErrors, nineTimeouts} {
		all = append(all, trial{faults{"charge": nine}, 0}, trial{faults{"create": {refuses}, "charge.undo": nine}, 0})
	}
	for i, got := range onSagasim(t, all) {
		if want := all[i].onTemporal(t); !got.equal(want) {
			t.Fatalf("%v:\nTemporal %v\nsagasim  %v", all[i], want, got)
		}
	}
	t.Logf("%d trials agree", len(all))
}

func TestWrongKeyMakesOtherCalls(t *testing.T) {
	for wrong, tr := range map[string]trial{
		"retries=3":           {faults{"charge": nineErrors}, 0},
		"recovery_retries=3":  {faults{"create": {refuses}, "charge.undo": nineErrors}, 0},
		"backoff=2s":          {faults{"charge": {fails}}, 0},
		"backoff_max=30s":     {faults{"charge": nineErrors}, 0},
		"timeout=never":       {faults{"charge": {late}}, 0},
		"exhausted=park":      {faults{"charge": {fails, late}}, 2},
		"undo_unknown=false":  {faults{"charge": {fails, late}}, 2},
		"undo_refused=true":   {faults{"charge": {refuses}}, 0},
		"undo_order=parallel": {faults{"create": {refuses}, "charge.undo": {fails}}, 0},
	} {
		t.Run(wrong, func(t *testing.T) {
			want := tr.onTemporal(t)
			if got := onSagasim(t, []trial{tr})[0]; !got.equal(want) {
				t.Fatalf("the preset itself differs:\nTemporal %v\nsagasim  %v", want, got)
			}
			if got := onSagasim(t, []trial{tr}, "--set", wrong)[0]; got.equal(want) {
				t.Errorf("both still give %v", got)
			}
		})
	}
}
