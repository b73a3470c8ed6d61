package lesson

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
)

func course(t *testing.T) []*scenarios.File {
	t.Helper()
	files, err := scenarios.Course()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// attempt makes edits that are joined by " + ": a countermeasure's name, KIND:AT for a fault, or KEY=VALUE.
func attempt(t *testing.T, task *scenarios.Task, edits string) Attempt {
	t.Helper()
	a := Attempt{Scenario: task.Scenario}
	for edit := range strings.SplitSeq(edits, " + ") {
		var err error
		switch i := slices.IndexFunc(task.Countermeasures, func(c scenarios.Countermeasure) bool { return c.Name == edit }); {
		case i >= 0:
			a.Scenario = task.Under(i, a.Scenario)
		case strings.Contains(edit, ":"):
			a.Scenario, err = a.Scenario.WithFault(edit)
			a.Faults++
		default:
			key, value, _ := strings.Cut(edit, "=")
			a.Scenario, err = a.Scenario.With(scenarios.Setting{Key: key, Value: value})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return a
}

// answers has, for each lesson and task, the right ones, and the wrong ones with a word of their verdict.
var answers = map[string]struct {
	right []string
	wrong map[string]string
}{
	"1.1": {[]string{"reject:charge", "reject:reserve"}, map[string]string{"error:charge": "ends completed", "reject:charge + error:reserve": "allows 1"}},
	"2.1": {[]string{"reject:charge", "error:create,times=always"}, map[string]string{"reject:reserve": "no findings"}},
	"3.1": {[]string{"delay:credit,by=2s"}, map[string]string{"duplicate:credit": "no findings"}},
	"4.1": {[]string{"protocol=orchestration", "protocol=choreography"}, map[string]string{"protocol=monolith": "does not allow protocol=monolith", "retries=10": "does not allow"}},
	"4.2": {[]string{"drop:charge"}, map[string]string{"delay:charge,by=2s": "no findings"}},
	"5.1": {[]string{"duplicate:charge"}, map[string]string{"duplicate:reserve": "duplicate-effect at reserve", "retries=3 + timeout:charge": "does not allow retries=3"}},
	"5.2": {[]string{"dedup=inbox"}, map[string]string{
		"timeout=never": "found another", "dedup=message-id": "very run", "dedup=mark-after": "found another", "dedup=mark-first": "found another",
		"service.payment.dedup=inbox": "found another", "service.payment.barrier=false": "does not allow",
	}},
	"6.1": {[]string{"barrier=true"}, map[string]string{"undo_unknown=false": "very run", "retries=3": "found another", "ordering=saga": "found another"}},
	"7.1": {[]string{"crash:start,point=before-commit"}, map[string]string{"crash:start,point=after-commit": "asks for"}},
	"7.2": {[]string{"publish=outbox", "publish=cdc", "publish=event-store"}, map[string]string{"publish=send-first": "found another"}},
	"8.1": {[]string{"recovery_retries=forever", "give_up=ticket + reconcile=10m", "give_up=degrade + reconcile=1m"}, map[string]string{
		"give_up=stop": "very run", "give_up=stop + reconcile=1m": "very run", "exhausted=park": "does not allow", "preset=temporal": "does not allow preset",
		"give_up=ticket": "very run", "recovery_retries=10": "found another", "reconcile=1m": "very run",
	}},
	"9.1":  {[]string{"delay:write,by=2s", "delay:look.reply,by=1s"}, map[string]string{"duplicate:write": "no findings"}},
	"9.2":  {[]string{"delay:credit,by=2s"}, map[string]string{"reject:credit": "no findings"}},
	"9.3":  {[]string{"Read once"}, map[string]string{"Check before the second read": "very run", "Refuse deposits": "no deposit ever completes", "protocol=2pc": "does not allow"}},
	"10.1": {[]string{"Commutative update", "Reread", "Semantic lock"}, map[string]string{"Check for enough money": "very run"}},
	"10.2": {[]string{"Semantic lock", "Reorder round the pivot"}, map[string]string{"Reread": "very run", "Never give the book back": "very run"}},
	"11.1": {[]string{"Lock at the read", "One statement"}, map[string]string{"Check the balance first": "very run", "Lock before the write": "very run", "isolation=serializable": "does not allow"}},
	"11.2": {[]string{"isolation=repeatable-read", "isolation=serializable"}, map[string]string{"ordering=saga": "very run", "dedup=message-id": "very run"}},
	"12.1": {[]string{"Lock all that you count", "Write a shared row"}, map[string]string{"Lock your own row": "very run", "Count again as you write": "very run"}},
	"12.2": {[]string{"isolation=serializable"}, map[string]string{"isolation=read-committed": "very run"}},
	"13.1": {[]string{"delay:mark-paid,by=20m"}, map[string]string{"delay:mark-paid,by=2s": "no findings", "duplicate:mark-paid": "no findings"}},
	"13.2": {[]string{"Refund the late payment"}, map[string]string{"Hold for an hour": "found another", "Accept the late notice": "very run"}},
	"14.1": {[]string{"dedup=inbox"}, map[string]string{"retries=0": "found another", "timeout=1m": "very run", "preset=dtm": "does not allow"}},
	"14.2": {[]string{"reject:charge", "reject:reserve"}, map[string]string{"delay:charge,by=1s": "no findings"}},
	"14.3": {[]string{"dedup=inbox + barrier=true"}, map[string]string{"dedup=inbox": "very run", "barrier=true": "found another"}},
}

func TestEachTaskPassesRightAnswersAlone(t *testing.T) {
	for i, file := range course(t) {
		for j, task := range file.Lesson.Tasks {
			name := fmt.Sprintf("%d.%d", i+1, j+1)
			t.Run(name, func(t *testing.T) {
				grade := func(a Attempt) Verdict {
					v, err := Grade(t.Context(), task, a, search.Options{})
					if err != nil {
						t.Fatal(err)
					}
					return v
				}
				if len(answers[name].right) == 0 || len(answers[name].wrong) == 0 || grade(Attempt{Scenario: task.Scenario}).Passed {
					t.Error("the task has no answers to try, or needs none")
				}
				for _, edits := range answers[name].right {
					if v := grade(attempt(t, task, edits)); !v.Passed {
						t.Errorf("%s fails: %s %v", edits, v.Why, v.Findings)
					}
				}
				for edits, why := range answers[name].wrong {
					v := grade(attempt(t, task, edits))
					if v.Passed || !strings.Contains(v.Why, why) {
						t.Errorf("%s should fail with %q: %s %v", edits, why, v.Why, v.Findings)
					}
					if v.Counterexample == nil {
						continue
					}
					if r, err := sim.Run(v.Counterexample, sim.Options{}); err != nil || !strings.Contains(fmt.Sprint(r.Findings), v.Findings[0].String()) {
						t.Errorf("%s: the counterexample does not show %s: %v", edits, v.Findings[0], err)
					}
				}
			})
		}
	}
}

func TestExpectationsHoldEachPrediction(t *testing.T) {
	for _, file := range course(t) {
		if expect := file.Lesson.Play.Expect; len(expect.SQL) == 0 || len(expect.Outcomes) == 0 {
			t.Errorf("%s expects no rows or no outcome", file.Path)
		}
		for _, sc := range file.Scenarios {
			if r, err := sim.Run(sc, sim.Options{}); err != nil || !r.Passed() {
				t.Errorf("%s, %s: %v %v", file.Path, sc.Name, err, r.Failures())
			}
		}
	}
}

func TestARightAnswerThatWasNotSearchedToTheEndDoesNotPass(t *testing.T) {
	task := course(t)[4].Lesson.Tasks[1]
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for ctx, options := range map[context.Context]search.Options{t.Context(): {MaxStates: 1}, stopped: {}} {
		if v, err := Grade(ctx, task, attempt(t, task, "dedup=inbox"), options); err != nil || v.Passed || !strings.Contains(v.Why, "no verdict") {
			t.Errorf("got %+v, %v", v, err)
		}
	}
}

func TestAPresetChangesNoLockedKey(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, design := range map[string]string{"fair.toml": "dedup = 'inbox'", "cheat.toml": "dedup = 'inbox', retries = 0"} {
		if err := os.WriteFile(name, []byte("design = {"+design+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	task := course(t)[4].Lesson.Tasks[1]
	task.Open = []scenarios.Setting{{Key: "preset"}, {Key: "dedup"}}
	for edits, why := range map[string]string{"preset=fair.toml": "nothing went wrong", "preset=cheat.toml": "does not allow retries=0"} {
		if v, err := Grade(t.Context(), task, attempt(t, task, edits), search.Options{}); err != nil || !strings.Contains(v.Why, why) {
			t.Errorf("%s: got %+v, %v", edits, v, err)
		}
	}
}
