package search

import (
	"fmt"
	"strings"
	"testing"
)

// diamond has two branches in one service, which meet in a step of another. Each returns a variable of the name that it is given.
const diamond = `
service.a.schema = "CREATE TABLE t (who TEXT, n INTEGER)"
service.b.schema = "CREATE TABLE t (who TEXT, n INTEGER)"
saga.go.step = [
  { name = "first", service = "a" },
  { name = "left", service = "a", do = "INSERT INTO t VALUES ('left', 1) RETURNING n", undo = "UPDATE t SET n = :n WHERE who = 'left'" },
  { name = "right", service = "a", after = "first", do = "INSERT INTO t VALUES ('right', 2) RETURNING n AS %s", undo = "UPDATE t SET n = -:%[1]s WHERE who = 'right'" },
  { name = "meet", service = "b", after = ["left", "right"], pivot = true, do = "INSERT INTO t VALUES ('meet', :n)" },
  { name = "last", service = "b", do = "INSERT INTO t VALUES ('last', 0)" },
]
invariant = [{ name = "it", never = "%[2]s" }]
`

const (
	leftFirst  = "(SELECT who FROM a.t LIMIT 1) = 'left'"
	rightFirst = "(SELECT who FROM a.t LIMIT 1) = 'right'"
)

// faultsToBreak searches a model under choreography. It gives -1 if the invariant holds.
func faultsToBreak(t *testing.T, model, keys string) int {
	t.Helper()
	r := check(t, parseModel(t, model, "design.protocol = \"choreography\"\n"+keys), Options{})
	if !r.Search.Complete {
		t.Fatal(r.Incomplete)
	}
	if faults, found := fewest(r)["invariant:it"]; found {
		return faults
	}
	return -1
}

func TestTheEventOfTheEarlierBranchCanBeTheLastToJoin(t *testing.T) {
	never := "SELECT 1 FROM b.t WHERE n = 2 AND " + rightFirst
	for variable, want := range map[string]int{"n": 0, "other": -1} {
		if got := faultsToBreak(t, fmt.Sprintf(diamond, variable, never), "explore = { faults = 0 }"); got != want {
			t.Errorf("right returns %s: got %d faults, want %d", variable, got, want)
		}
	}
}

// The crash has an event sent twice at once, and a third time when its request comes again.
func TestACopyOfTheEarlierBranchsEventCanComeAfterTheJoin(t *testing.T) {
	const keys = `design.service.b.dedup = %q
faults = [{ kind = "crash", at = "left", point = "after-publish", for = "0ms" }]
explore = { faults = 0 }`
	never := "SELECT count(*) FROM b.t WHERE who = 'meet' HAVING count(*) = 3 AND " + leftFirst
	for dedup, want := range map[string]int{"none": 0, "inbox": -1} {
		if got := faultsToBreak(t, fmt.Sprintf(diamond, "other", never), fmt.Sprintf(keys, dedup)); got != want {
			t.Errorf("dedup = %s: got %d faults, want %d", dedup, got, want)
		}
	}
}

// One delay holds the last step up only if both copies of left's event come before right's, which was sent first.
func TestAJoinCanAbsorbTheScenariosOwnCopy(t *testing.T) {
	const lapse = `handler = [{ name = "lapse", service = "b", on = "go.started", delay = "1s", do = "INSERT INTO t VALUES ('lapse', 0)" }]`
	const keys = `faults = [{ kind = "crash", at = "left", point = "after-publish", for = "0ms" }]
explore = { faults = 1, kinds = [%q] }`
	never := "SELECT 1 FROM b.t WHERE who = 'lapse' AND rowid = 2 AND " + rightFirst
	for kind, want := range map[string]int{"delay": 1, "duplicate": -1} {
		if got := faultsToBreak(t, fmt.Sprintf(diamond, "other", never)+lapse, fmt.Sprintf(keys, kind)); got != want {
			t.Errorf("%s: got %d faults, want %d", kind, got, want)
		}
	}
}

// The first copy's attempts run out and end the fault, so that the last attempt of the second commits. Only left sends twice.
func TestACopyThatComesAfterTheJoinOutlivesAnErrorOfEveryAttempt(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (who TEXT)"
service.b.schema = "CREATE TABLE t (who TEXT)"
service.c.schema = "CREATE TABLE t (who TEXT)"
saga.go.step = [
  { name = "first", service = "c" },
  { name = "left", service = "a", do = "INSERT INTO t VALUES ('left')", undo = "" },
  { name = "right", service = "c", after = "first", do = "INSERT INTO t VALUES ('right')", undo = "" },
  { name = "meet", service = "b", after = ["left", "right"], do = "INSERT INTO t VALUES ('meet')", undo = "" },
]
handler = [
  { name = "saw", service = "c", on = "left.done", do = "INSERT INTO t VALUES ('saw')" },
  { name = "early", service = "b", on = "go.started", delay = "600ms", do = "INSERT INTO t VALUES ('early')" },
  { name = "late", service = "b", on = "go.started", delay = "2s", do = "INSERT INTO t VALUES ('late')" },
  { name = "later", service = "b", on = "go.started", delay = "3s", do = "INSERT INTO t VALUES ('later')" },
]
invariant = [{ name = "it", never = "SELECT 1 WHERE (SELECT group_concat(who) FROM b.t) = 'early,meet,late,later' AND (SELECT who FROM c.t LIMIT 1) = 'saw'" }]`
	const keys = "design.exhausted = %q\ndesign.service.c.publish = \"send-after\"\nexplore = { faults = 2, kinds = [\"crash\", \"error\"] }"
	for exhausted, want := range map[string]int{"park": 2, "abort": -1} {
		if got := faultsToBreak(t, text, fmt.Sprintf(keys, exhausted)); got != want {
			t.Errorf("exhausted = %s: got %d faults, want %d", exhausted, got, want)
		}
	}
}

// With no barrier, an undo has only the variables that the cancel has found in the join.
func TestACancelCanFindOnlyTheLaterEventInAJoin(t *testing.T) {
	const stop = "saga.go.signal.stop = { cancels = true }\n"
	const keys = "design.barrier = %t\nsignals = [{ name = \"stop\", at = \"1h\" }]\nexplore = { faults = 0 }"
	model := fmt.Sprintf(diamond, "other", "SELECT 1 FROM a.t x, a.t y WHERE x.n IS NULL AND y.n = -2 AND "+leftFirst) + stop
	for barrier, want := range map[bool]int{false: 0, true: -1} {
		if got := faultsToBreak(t, model, fmt.Sprintf(keys, barrier)); got != want {
			t.Errorf("barrier = %t: got %d faults, want %d", barrier, got, want)
		}
	}
}

func TestAChainThatJoinsAllItsEarlierStepsStaysSmall(t *testing.T) {
	model, after := `service.a.schema = "CREATE TABLE t (who TEXT)"`, []string(nil)
	for i := range 6 {
		model += fmt.Sprintf("\n[[saga.go.step]]\nname = \"t%d\"\nservice = \"a\"\nafter = [%s]\n", i, strings.Join(after, ", "))
		model += fmt.Sprintf("do = \"INSERT INTO t VALUES ('t%d')\"\nundo = \"DELETE FROM t WHERE who = 't%[1]d'\"", i)
		after = append(after, fmt.Sprintf(`"t%d"`, i))
	}
	sc := parseModel(t, model, "design.protocol = \"choreography\"\nexplore = { faults = 1 }")
	if r := check(t, sc, Options{MaxStates: 2000}); !r.Passed() {
		t.Error(r.Incomplete, r.Failures())
	}
}
