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

// Each finding takes one outage, which no single fault of another kind stands for.
func TestAnOutageDoesWhatNoOtherFaultCan(t *testing.T) {
	const table = `.schema = "CREATE TABLE t (state TEXT)"` + "\n"
	const services = "service.a" + table + "service.b" + table + "service.c" + table + "service.d" + table
	const work = `do = "INSERT INTO t VALUES ('done')", undo = "UPDATE t SET state = 'undone'"`
	const charge = `saga.go.step = [{ name = "charge", service = "a", do = "INSERT INTO t VALUES (1)", undo = "INSERT INTO t VALUES (-1)" }]`
	const pair = `{ name = "left", service = "b", after = [], ` + work + ` }, { name = "right", service = "c", after = [], ` + work + ` }]`
	const bothStand = "SELECT 1 FROM b.t x, c.t y, sim.sagas WHERE outcome = 'aborted' AND x.state = 'done' AND y.state = 'done'"
	for name, c := range map[string]struct{ model, never, keys string }{
		"it stops a job too": {`
saga.go.step = [
  { name = "hold", service = "a", do = "INSERT INTO t VALUES (:now)", undo = "" },
  { name = "sell", service = "a", do = "INSERT INTO t SELECT 'stale' FROM t WHERE :now - state > 2500", undo = "" },
]
job = [{ name = "expire", service = "a", every = "1s", do = "DELETE FROM t WHERE state != 'stale' AND :now - state >= 1000" }]`,
			"SELECT 1 FROM a.t, sim.sagas WHERE state = 'stale' AND outcome = 'completed'", "",
		},
		"it ends amid an undo's retries": {
			charge, "SELECT 1 FROM sim.sagas WHERE outcome = 'aborted' AND (SELECT total(state) FROM a.t) < 0", `design = { dedup = "message-id", recovery_retries = 2 }`,
		},
		"it begins with a crash and ends after one timeout": {
			charge, "SELECT 1 FROM sim.sagas WHERE outcome = 'completed' AND (SELECT count(*) FROM a.t) > 1", `design = { dedup = "mark-after", delivery = "at-most-once" }`,
		},
		"a refusal lets it end two endless calls": {
			`saga.go.step = [{ name = "no", service = "a", require = "SELECT 0" }, ` + pair, bothStand, `design = { retries = "forever", undo_unknown = false }`,
		},
		"one call runs out and ends an endless one": {
			"saga.go.step = [" + pair, bothStand, `design = { step.right.retries = "forever", step.right.timeout = "10s", undo_unknown = false }`,
		},
		"it ends two endless prepares": {
			charge, "SELECT 1 WHERE (SELECT count(*) FROM sim.sagas WHERE outcome = 'aborted') = 2", "start.count = 2\n" + `design = { protocol = "2pc", retries = "forever" }`,
		},
		"it lets a deadline end two endless calls": {
			charge, "SELECT 1 WHERE (SELECT count(*) FROM sim.sagas WHERE outcome = 'aborted') = 2", "start.count = 2\n" + `design = { deadline = "1m", retries = "forever" }`,
		},
		"it outlasts a fault of the scenario's own": {`
saga.go.step = [{ name = "open", service = "a", pivot = true }]
handler = [
  { name = "one", service = "b", on = "go.completed", do = "INSERT INTO t VALUES ('one')" },
  { name = "two", service = "b", on = "go.completed", do = "INSERT INTO t VALUES ('two')" },
  { name = "three", service = "b", on = "go.completed", do = "INSERT INTO t SELECT 'first' WHERE NOT EXISTS (SELECT 1 FROM t WHERE state != 'first')" },
  { name = "four", service = "b", on = "go.completed", do = "INSERT INTO t SELECT 'first' WHERE NOT EXISTS (SELECT 1 FROM t WHERE state != 'first')" },
]`,
			"SELECT 1 WHERE (SELECT count(*) FROM b.t WHERE state = 'first') = 2", `faults = [{ kind = "delay", at = "three", by = "1m", times = "always" }, { kind = "delay", at = "four", by = "1m", times = "always" }]`,
		},
		"a late answer brings its row": {`
saga.go.step = [
  { name = "quick", service = "a", ` + work + ` },
  { name = "slow", service = "b", after = [], for_each = "SELECT 1 AS n", do = "SELECT count(*) FROM t" },
  { name = "next", service = "c", do = "SELECT 1 AS one" },
]
handler = [
  { name = "note", service = "c", on = "next.done", do = "INSERT INTO t VALUES ('next')" },
  { name = "tell", service = "d", on = "go.aborted", do = "INSERT INTO t VALUES (:n)" },
]`,
			"SELECT 1 FROM d.t WHERE state IS NOT NULL AND NOT EXISTS (SELECT 1 FROM c.t) AND NOT EXISTS (SELECT 1 FROM a.t)",
			`design = { step.quick.retries = 1, step.slow.timeout = "1500ms" }`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			model := services + c.model + fmt.Sprintf("\ninvariant = [{ name = \"it\", never = %q }]", c.never)
			for kinds, want := range map[string]int{`"delay", "drop", "crash", "outage"`: 1, `"delay", "drop", "crash"`: 0} {
				r := check(t, parseModel(t, model, c.keys+"\nexplore = { faults = 1, kinds = ["+kinds+"] }"), Options{})
				if got := fewest(r)["invariant:it"]; got != want {
					t.Errorf("%s: got %d faults, want %d", kinds, got, want)
				}
			}
		})
	}
}
