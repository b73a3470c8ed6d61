package store

import (
	"errors"
	"strings"
	"sync"
	"testing"
)

func TestLockingClausesCompileEverywhere(t *testing.T) {
	for _, db := range []*DB{open(t, "s", workshop), openConcurrent(t, workshop)} {
		for _, sql := range []string{
			"SELECT n FROM items FOR UPDATE", "select n from items for no key update nowait;", "SELECT n FROM items LOCK IN SHARE MODE",
			"SELECT n FROM main.items i LEFT JOIN jobs ON id = n FOR SHARE OF i SKIP LOCKED", "SELECT 1 FOR KEY SHARE",
			"SELECT n FROM items, jobs AS j FOR SHARE OF items FOR UPDATE OF j", "SELECT n FROM items FOR UPDATE LIMIT 1, 1",
			"WITH a AS (SELECT 1 AS one), b AS (SELECT n FROM items, a WHERE n > one FOR UPDATE) SELECT sum(n) FROM b",
			"SELECT max(n, 1), (SELECT count(*) FROM jobs) FROM items WHERE n IS NOT DISTINCT FROM 1 FOR UPDATE",
			"SELECT text FROM notes WHERE text IN (SELECT sku FROM items FOR SHARE) ORDER BY 1 FOR UPDATE",
			"INSERT INTO items SELECT sku, n FROM items WHERE 1 FOR UPDATE ON CONFLICT DO UPDATE SET n = 2 RETURNING n",
		} {
			tx, err := db.Schema.Compile(Script{Guard: Expression("SELECT n FROM items WHERE sku = 'a' FOR UPDATE"), Body: sql})
			if err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
			if !tx.Locks() || tx.Statements[1].Text() != strings.TrimSuffix(sql, ";") {
				t.Errorf("%s: has the text %q", sql, tx.Statements[1].Text())
			}
			want := must(db.Run(db.Root(), tx, Args{}))
			if db.Schema.concurrent != nil && !sameReplies(want, stepThrough(db, db.Root(), tx, Args{})) {
				t.Errorf("%s: steps give other replies", sql)
			}
		}
		tx := must(db.Schema.Compile(Script{Guard: Expression("1 <\n 2"), Body: "SELECT 'FOR UPDATE' -- FOR UPDATE"}))
		if tx.Locks() || tx.Statements[0].Text() != "1 < 2" {
			t.Errorf("text and comments lock, or the guard reads %q", tx.Statements[0].Text())
		}
	}
}

func TestWhatCannotBeLockedSaysWhatToWrite(t *testing.T) {
	db := openConcurrent(t, workshop)
	for sql, want := range map[string]string{
		"SELECT sum(n) FROM items ^FOR UPDATE":                                  "through sum()",
		"SELECT DISTINCT n FROM items ^FOR UPDATE":                              "through DISTINCT",
		"SELECT n FROM items GROUP BY n ^FOR UPDATE":                            "through GROUP BY",
		"SELECT 1 UNION SELECT n FROM items ^FOR UPDATE":                        "through UNION",
		"SELECT rank() OVER () FROM items ^FOR UPDATE":                          "window function",
		"SELECT n FROM total ^FOR UPDATE":                                       "the view total",
		"SELECT n FROM (SELECT n FROM items) ^FOR UPDATE":                       "into the subquery",
		"SELECT n FROM items LEFT JOIN jobs ON id = n ^FOR UPDATE":              "outer join",
		"SELECT n FROM items i ^FOR UPDATE OF items":                            "alias",
		"SELECT 1; DELETE FROM items ^FOR UPDATE":                               "only a SELECT",
		"SELECT n FROM items; ^FOR UPDATE":                                      "syntax error",
		"SELECT (^SELECT p FROM jobs WHERE id = items.n FOR UPDATE) FROM items": "cannot use items.n",
		"SELECT n FROM items FOR UPDATE SKIP LOCKED; SELECT ^none FROM items":   "no such column",
	} {
		var e *Error
		_, err := db.Schema.Compile(Script{Body: strings.Replace(sql, "^", "", 1)})
		if !errors.As(err, &e) || !strings.Contains(e.Message, want) || e.Offset != strings.Index(sql, "^") {
			t.Errorf("%s: %#v", sql, err)
		}
	}
}

func TestOnlyARowidKeyGetsACounter(t *testing.T) {
	for definition, counted := range map[string]bool{
		"(id INTEGER PRIMARY KEY)": true, "(id integer NOT NULL PRIMARY KEY ASC ON CONFLICT IGNORE, n)": true,
		`(n, "id" INTEGER, CONSTRAINT c PRIMARY KEY (id DESC))`: true, "(id INTEGER PRIMARY KEY AUTOINCREMENT) STRICT": true,
		"(id INT PRIMARY KEY)": false, "(id INTEGER PRIMARY KEY DESC)": false, "(id INTEGER PRIMARY KEY) WITHOUT ROWID": false,
		"(id INTEGER, n, PRIMARY KEY (id, n))": false, "(id INTEGER(8) PRIMARY KEY)": false, "AS SELECT (1) AS id": false,
	} {
		if db := openConcurrent(t, "CREATE TABLE t "+definition); db.Schema.hasSequences != counted {
			t.Errorf("%s: has a counter: %v", definition, !counted)
		}
	}
	const wrong = "CREATE TABLE t (id INTEGER PRIMARY KEY); SELECT none FROM t"
	var e *Error
	if _, err := new(Budget).DefineConcurrent("s", 1, wrong); !errors.As(err, &e) || e.Offset != strings.Index(wrong, "none") {
		t.Errorf("a mistake is at %#v", err)
	}
}

func stepOn(db *DB, o *Open, sql string, others ...*Open) *Open {
	tx := must(db.Schema.Compile(Script{Body: sql}))
	return must(db.Step(db.Root(), o.Then(tx, Args{}), Around{Others: others})).Open
}

func TestRollingBackKeepsTheLocks(t *testing.T) {
	db := openConcurrent(t, workshop)
	first := stepOn(db, nil, "UPDATE items SET n = 2 WHERE sku = 'a'")
	back := stepOn(db, first, "UPDATE items SET n = 2 WHERE sku = 'b'").RolledBackTo(first)
	waiter := stepOn(db, nil, "DELETE FROM items WHERE sku = 'b'", back)
	if !waiter.WaitsFor(back) || waiter.WaitsFor(first) || waiter.WaitsFor(nil) || waiter.Wanted() != "s.items (sku = 'b')" {
		t.Errorf("waits for %q", waiter.Wanted())
	}
	results := must(db.Apply(db.Root(), stepOn(db, back, "INSERT INTO notes SELECT n FROM total")))
	for _, res := range results {
		must(0, db.Keep(res.Next))
	}
	if rows := dump(db, db.Root()); len(results) != 2 || !strings.Contains(rows, "notes [1 7]") {
		t.Errorf("%d results leave %s", len(results), rows)
	}
}

func TestAHashHidesWhatItsCallerHides(t *testing.T) {
	db := openConcurrent(t, workshop)
	tx := must(db.Schema.Compile(Script{Body: "INSERT INTO items VALUES (:saga, 1) RETURNING sku"}))
	step := func(saga string) *Open {
		return must(db.Step(db.Root(), (*Open)(nil).Then(tx, Args{Values: RowOf(String(saga))}), Around{})).Open
	}
	plain := func(h Hash, row Row) Hash { return h.Then(HashOf(row)) }
	hiding := func(h Hash, row Row) Hash { return plain(h, Row(strings.ReplaceAll(string(row), "o2", "o1"))) }
	a, b := step("o1"), step("o2")
	if a.Hash(Hash{}, plain) == b.Hash(Hash{}, plain) || a.Hash(Hash{}, hiding) != b.Hash(Hash{}, hiding) {
		t.Error("a value goes into the hash by another way")
	}
	if a.RolledBackTo(nil).Hash(Hash{}, plain) == b.RolledBackTo(nil).Hash(Hash{}, plain) {
		t.Error("locks do not count")
	}
}

func TestGoroutinesShareAnOpenTransaction(t *testing.T) {
	db := openConcurrent(t, workshop)
	holder := stepOn(db, nil, "UPDATE items SET n = 2 WHERE sku = 'b'")
	waiter := stepOn(db, stepOn(db, nil, "INSERT INTO jobs (p) VALUES ('w')"), "UPDATE items SET n = n + 1", holder)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			own := must(db.Schema.Open())
			defer own.Close()
			o := must(own.Step(own.Root(), waiter, Around{})).Open
			if rows := dump(own, must(own.Apply(own.Root(), o))[1].Next); !strings.Contains(rows, "items [2 b 6]") {
				t.Errorf("leaves %s", rows)
			}
		})
	}
	group.Wait()
}
