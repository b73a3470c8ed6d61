package search

import (
	"fmt"
	"testing"
)

// twoBranches has a slow step beside a quick one, and a step after the slow one alone.
const twoBranches = `
service.a.schema = "CREATE TABLE t (state TEXT)"
service.b.schema = "CREATE TABLE t (state TEXT)"
service.c.schema = "CREATE TABLE t (state TEXT)"
saga.go.step = [
  { name = "quick", service = "a", do = "INSERT INTO t VALUES ('done')", undo = "UPDATE t SET state = 'undone'" },
  { name = "slow", service = "b", after = [], do = "INSERT INTO t VALUES ('done')", undo = "UPDATE t SET state = 'undone'" },
  { name = "next", service = "c", do = "INSERT INTO t VALUES ('done')", undo = "UPDATE t SET state = 'undone'" },
]
invariant = [{ name = "it", never = "%s" }]`

// With a delay of the quick step alone, the next would have run.
func TestAnOutageCanEndWhenOnlySomeCallsHaveRunOut(t *testing.T) {
	const never = "SELECT 1 FROM a.t x, b.t y WHERE x.state = 'done' AND y.state = 'undone' AND NOT EXISTS (SELECT 1 FROM c.t)"
	for kinds, want := range map[string]int{`"outage", "delay", "drop", "crash"`: 1, `"delay", "drop", "crash"`: 2} {
		sc := parseModel(t, fmt.Sprintf(twoBranches, never), "design = { undo_unknown = false, step.quick.retries = 1 }\nexplore = { faults = 2, kinds = ["+kinds+"] }")
		if got := fewest(check(t, sc, Options{}))["invariant:it"]; got != want {
			t.Errorf("%s: got %d faults, want %d", kinds, got, want)
		}
	}
}
