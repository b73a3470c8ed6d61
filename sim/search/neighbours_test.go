package search

import (
	"fmt"
	"testing"
)

// twoHandlers has the requests of two handlers reach one service at once. Its invariant holds only after the order of the timed run.
const twoHandlers = `
service.s.schema = """%s"""
saga.go.step = [{ name = "begin", service = "s", pivot = true, do = "SELECT 1" }]
handler = [
  { name = "first", service = "s", on = "begin.done", do = "%s", refused = "no" },
  { name = "second", service = "s", on = "begin.done", do = "%s", refused = "no" },
  { name = "hear", service = "s", on = "no", do = "SELECT 1" },
]
invariant = [{ name = "order", never = "SELECT 1 WHERE NOT coalesce((%s), 0)" }]`

func TestRequestsToOneServiceAreTriedInBothOrdersIfThatCanShow(t *testing.T) {
	const row = "; INSERT INTO t (id, a, b) VALUES (1, 0, 0)"
	const plain = "CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, b INTEGER)"
	const setA, setB, aIsSet = "UPDATE t SET a = 1", "UPDATE t SET b = 1", "SELECT max(a) = 1 FROM s.t"
	for name, c := range map[string]struct{ schema, first, second, holds string }{
		"one column":     {plain + row, "UPDATE t SET a = 2", setA, aIsSet},
		"an addition":    {plain + row, "UPDATE t SET a = 0", "UPDATE t SET a = a + 1", aIsSet},
		"a read":         {plain + row, setB, "UPDATE t SET a = b", aIsSet},
		"a condition":    {plain + row, setB, "UPDATE t SET a = 1 WHERE b", aIsSet},
		"a new row":      {plain, "INSERT INTO t VALUES (1, 0, 0)", setA, aIsSet},
		"a deleted row":  {plain + row + "; CREATE TABLE n (rows INTEGER)", "DELETE FROM t", "INSERT INTO n SELECT count(*) FROM t", "SELECT max(rows) = 0 FROM s.n"},
		"a new key":      {plain + row, "UPDATE t SET id = 2", "UPDATE t SET a = 1 WHERE rowid = 2", aIsSet},
		"a check":        {"CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, b INTEGER, CHECK (a + b < 2))" + row, setA, setB, aIsSet},
		"a unique index": {plain + row + ", (2, 1, 1); CREATE UNIQUE INDEX u ON t (a, b)", setA + " WHERE id = 1", setB + " WHERE id = 1", "SELECT a FROM s.t WHERE id = 1"},
		"a generated column": {
			"CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, b INTEGER, twice INTEGER AS (2 * b))" + row, setB, "UPDATE t SET a = twice / 2", aIsSet,
		},
		"a trigger": {plain + row + "; CREATE TRIGGER g AFTER UPDATE OF b ON t BEGIN UPDATE t SET a = 2; END", setB, setA, aIsSet},
		"a view":    {plain + row + "; CREATE VIEW v AS SELECT b FROM t; CREATE TABLE n (b INTEGER)", setB, "INSERT INTO n SELECT b FROM v", "SELECT max(b) FROM s.n"},
		"a foreign key": {
			plain + "; CREATE TABLE child (parent INTEGER REFERENCES t)", "INSERT INTO t VALUES (1, 0, 0)", "INSERT INTO child VALUES (1)", "SELECT count(*) FROM s.child",
		},
		"a counter": {
			"CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE TABLE n (counters INTEGER)",
			"INSERT INTO t DEFAULT VALUES", "INSERT INTO n SELECT count(*) FROM sqlite_sequence", "SELECT max(counters) FROM s.n",
		},
		"numbered rows": {plain, "INSERT INTO t (a) VALUES (1)", "INSERT INTO t (a) VALUES (2)", "SELECT a = 1 FROM s.t WHERE id = 1"},
		"ordered rows":  {"CREATE TABLE t (a INTEGER)", "INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)", "SELECT a = 1 FROM s.t LIMIT 1"},
		"an index that orders rows": {
			plain + row + ", (2, 0, 1); CREATE INDEX i ON t (b); CREATE TABLE n (id INTEGER)",
			"UPDATE t SET b = 2 WHERE id = 1", "INSERT INTO n SELECT id FROM t INDEXED BY i LIMIT 1", "SELECT max(id) = 2 FROM s.n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sc := parseModel(t, fmt.Sprintf(twoHandlers, c.schema, c.first, c.second, c.holds), "explore = { faults = 0 }")
			wantFewest(t, sc, map[string]int{"invariant:order": 0})
			if sc.Explore = nil; !check(t, sc, Options{}).Passed() {
				t.Error("the timed run has it too, so the search has shown nothing")
			}
		})
	}
}

func TestRequestsToOneServiceAreTriedInOneOrderIfNothingCanTell(t *testing.T) {
	schema := "CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER CHECK (a < 2), b INTEGER); CREATE TABLE log (what TEXT); INSERT INTO t VALUES (1, 0, 0)"
	states := func(first, second string) int {
		sc := parseModel(t, fmt.Sprintf(twoHandlers, schema, first, second, "SELECT 1"), "explore = { faults = 0 }")
		return check(t, sc, Options{}).Search.States
	}
	both := states("UPDATE t SET b = 1", "UPDATE t SET b = 2")
	for first, second := range map[string]string{
		"UPDATE t SET a = 1":           "UPDATE t SET b = 1 WHERE id = 1 AND b = 0",
		"UPDATE t SET b = 1":           "INSERT INTO log VALUES ('b')",
		"INSERT INTO log VALUES ('a')": "INSERT INTO log VALUES ('b')",
	} {
		if got := states(first, second); got >= both-1 {
			t.Errorf("%s and %s take %d states, and two that clash %d", first, second, got, both)
		}
	}
	schema += "; CREATE TABLE counted (id INTEGER PRIMARY KEY AUTOINCREMENT)"
	if got := states("UPDATE t SET b = 1", "INSERT INTO counted DEFAULT VALUES"); got >= both-1 {
		t.Errorf("a counter that nobody reads takes %d states, and two that clash %d", got, both)
	}
}

// The job sees the mark of one step and not that of the next only if it runs between them.
func TestAJobCanRunBetweenAnyTwoCommitsOfItsService(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (first INTEGER, second INTEGER, seen INTEGER); INSERT INTO t VALUES (0, 0, 0)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [
  { name = "first", service = "a", pivot = true, do = "UPDATE t SET first = 1%s" },
  { name = "aside", service = "b", do = "INSERT INTO t VALUES (1)" },
  { name = "second", service = "a", do = "UPDATE t SET second = 1" },
]
job = [{ name = "look", service = "a", every = "1h", do = "UPDATE t SET seen = 1 WHERE first AND NOT second AND NOT seen" }]
invariant = [{ name = "unseen", never = "SELECT 1 FROM a.t WHERE seen" }]`
	for more, want := range map[string]map[string]int{"": {"invariant:unseen": 0}, ", second = 1": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, more), "explore = { faults = 0 }"), want)
	}
}
