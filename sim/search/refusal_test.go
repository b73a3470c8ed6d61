package search

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/sim"
)

// shipsOnceOpen has a step that is refused, and so waits in its service's memory, until a handler has run.
const shipsOnceOpen = `
service.p.schema = "CREATE TABLE t (who TEXT)"
service.s.schema = "CREATE TABLE t (saga TEXT, who TEXT)"
saga.go.step = [
  { name = "first", service = "p", pivot = true },
  { name = "ship", service = "s", require = "%s", do = "INSERT INTO t VALUES (:saga, 'ship')" },
]
handler = [
  { name = "open", service = "s", on = "first.done", delay = "50ms", do = "INSERT INTO t VALUES (:saga, 'open')" },
  { name = "lapse", service = "s", on = "first.done", delay = "3s", do = "INSERT INTO t SELECT :saga, 'late' WHERE NOT EXISTS (SELECT 1 FROM t WHERE saga = :saga AND who = 'ship')" },
]
invariant = [{ name = "it", never = "SELECT 1 FROM s.t WHERE who = 'late' GROUP BY who HAVING count(*) = 2" }]`

func TestOneCrashLosesTheRetriesOfEverySaga(t *testing.T) {
	const scripted = "\nfaults = [{ kind = \"error\", at = \"ship\", saga = \"o1\" }, { kind = \"error\", at = \"ship\", saga = \"o2\" }]"
	for _, c := range []struct {
		require, faults string
		want            int
		beginsAgain     bool
	}{
		{"SELECT count(*) FROM t WHERE saga = :saga AND who = 'open'", "", 1, true},
		{"SELECT 1", scripted, 1, false},
		{"SELECT 1", "", 2, false},
	} {
		keys := "design.protocol = \"choreography\"\nstart = { count = 2 }\nexplore = { faults = 2, kinds = [\"crash\"] }" + c.faults
		r := check(t, parseModel(t, fmt.Sprintf(shipsOnceOpen, c.require), keys), Options{alwaysComposes: true})
		beganAgain := slices.ContainsFunc(r.Search.Obstacles, func(o sim.Obstacle) bool { return o.Reduction == "no refusals" })
		if got := fewest(r)["invariant:it"]; got != c.want || beganAgain != c.beginsAgain {
			t.Errorf("%s %s: got %d faults, want %d, with %v off", c.require, c.faults, got, c.want, r.Search.Obstacles)
		}
	}
}

// The other event of the join comes at a later moment, so only the first can bring a crash that holds up both steps.
func TestACrashAtAnEarlyEventLosesTheRetryOfAnotherStep(t *testing.T) {
	const text = `
service.p.schema = "CREATE TABLE t (who TEXT)"
service.s.schema = "CREATE TABLE t (who TEXT)"
service.r.schema = "CREATE TABLE t (who TEXT)"
saga.go.step = [
  { name = "first", service = "p", pivot = true },
  { name = "side", service = "s", require = "SELECT count(*) FROM t", do = "INSERT INTO t VALUES ('side')" },
  { name = "slow", service = "r", after = "first", require = "SELECT count(*) FROM t" },
  { name = "meet", service = "s", after = ["first", "slow"], do = "INSERT INTO t VALUES ('meet')" },
]
handler = [
  { name = "open_s", service = "s", on = "first.done", delay = "50ms", do = "INSERT INTO t VALUES ('open')" },
  { name = "open_r", service = "r", on = "first.done", delay = "250ms", do = "INSERT INTO t VALUES ('open')" },
  { name = "lapse", service = "s", on = "first.done", delay = "3s", do = "INSERT INTO t VALUES ('lapse')" },
]
invariant = [{ name = "it", never = "SELECT 1 FROM s.t x, s.t y WHERE x.rowid = 1 AND x.who = 'open' AND y.rowid = 2 AND y.who = 'lapse'" }]`
	for kind, want := range map[string]int{"crash": 1, "drop": -1} {
		if got := faultsToBreak(t, text, fmt.Sprintf("explore = { faults = 1, kinds = [%q] }", kind)); got != want {
			t.Errorf("%s: got %d faults, want %d", kind, got, want)
		}
	}
}
