package search

import (
	"fmt"
	"testing"

	"sagasim/sim/simtest"
)

func TestPreparedSagasMeetAtRowsWhicheverColumnsTheyUse(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (id TEXT PRIMARY KEY, name TEXT, n INTEGER); INSERT INTO t VALUES ('o1', 'x', 0), ('o2', 'y', 0)"
service.b.schema = "CREATE TABLE t (id TEXT PRIMARY KEY, name TEXT, n INTEGER); INSERT INTO t VALUES ('o1', 'x', 0), ('o2', 'y', 0)"
saga.there.step = [{ name = "a1", service = "a", do = "%[1]s" }, { name = "b2", service = "b", do = "%[2]s" }]
saga.back.step = [{ name = "b1", service = "b", do = "%[1]s" }, { name = "a2", service = "a", do = "%[2]s" }]`
	const keys = `design = { protocol = "2pc", isolation = %q }
start = [{ saga = "there" }, { saga = "back", at = "1s" }]
explore = { faults = 0 }`
	const write, lock = "UPDATE t SET n = 1 WHERE id = :saga", "SELECT name FROM t WHERE name = 'x' FOR UPDATE"
	for _, c := range []struct {
		level, first, second string
		want                 map[string]int
	}{
		{"serializable", write, "SELECT count(name) FROM t", map[string]int{"deadlock": 0}},
		{"serializable", write, "SELECT name FROM t WHERE id = :saga", map[string]int{}},
		{"read-committed", lock, lock, map[string]int{"deadlock": 0}},
		{"read-committed", write, write, map[string]int{}},
	} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, c.first, c.second), fmt.Sprintf(keys, c.level)), c.want)
	}
}

// The crash loses the reply, and leaves the request at the head of the queue. The undo times out behind it.
func TestASagaWaitsBehindItsOwnDeadMessage(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (saga TEXT, n INTEGER)"
service.b.schema = "CREATE TABLE t (saga TEXT)"
saga.go.step = [
  { name = "one", service = "a", do = "INSERT INTO t VALUES (:saga, 1)", undo = "INSERT INTO t VALUES (:saga, -1)" },
  { name = "two", service = "b", do = "INSERT INTO t VALUES (:saga)", undo = "INSERT INTO t VALUES (:saga)" },
]
[[invariant]]
name = "it"
never = """SELECT id FROM sim.sagas WHERE outcome = 'parked' AND id NOT IN (SELECT saga FROM b.t)
           AND (SELECT sum(n) FROM a.t WHERE saga = id) = 1"""`
	const keys = `design = { ordering = "service", publish = "send-after", retries = 0, recovery_retries = 0 }
start = { count = 2 }
explore = { faults = 1, kinds = ["crash"] }`
	r := check(t, parseModel(t, text, keys), Options{alwaysComposes: true})
	if got := fewest(r); got["invariant:it"] != 1 {
		t.Errorf("got %v", got)
	}
}

// The crash has one saga run twice. Until its request comes again, that stays at the head of the queue, and the other saga times out.
func TestOneFaultJamsASharedQueueForEverySaga(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (id TEXT)"
saga.left.step = [{ name = "l", service = "a", do = "INSERT INTO t VALUES (:saga)", undo = "" }]
saga.right.step = [{ name = "r", service = "a" }]
invariant = [{ name = "both", never = "SELECT 1 FROM sim.sagas WHERE id = 'o2' AND outcome = 'aborted' AND (SELECT count(*) FROM a.t) = 2" }]`
	const keys = `start = [{ saga = "left" }, { saga = "right" }]
explore = { faults = 2, kinds = ["crash"] }
design = { retries = 0, dedup = "mark-after", ordering = %q }`
	for ordering, faults := range map[string]int{"service": 1, "saga": 2} {
		wantFewest(t, parseModel(t, text, fmt.Sprintf(keys, ordering)), map[string]int{"duplicate-effect@l": 1, "invariant:both": faults})
	}
}

// A commit wakes a request as its own reply leaves for a coordinator that is down. No move can put that reply aside first.
func TestACounterexampleLetsAWokenRequestGoFirst(t *testing.T) {
	const keys = `start.count = 2
explore = { faults = 1, kinds = ["outage"] }
design = { retries = 0, isolation = "repeatable-read", publish = "send-first" }`
	sc, text := simtest.NewFingerprint(68, 2, 2).Scenario(t, keys)
	if r := check(t, sc, Options{alwaysComposes: true}); fewest(r)["invariant:r7"] != 1 {
		t.Errorf("got %v\n%s", fewest(r), text)
	}
}
