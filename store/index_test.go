package store

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// counting gives n from 1 to a limit, in a table c.
func counting(limit int) string {
	return fmt.Sprintf("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT %d)", limit)
}

func bookings(rows int) string {
	return `CREATE TABLE b (trip, status, n); CREATE TABLE pay (trip TEXT, n);
		CREATE TABLE seat (flight, trip, PRIMARY KEY (flight, trip)); CREATE TABLE hold (k, trip, PRIMARY KEY (k DESC)) WITHOUT ROWID;` +
		counting(rows) + `INSERT INTO b SELECT 't' || (n * 7 % (` + fmt.Sprint(rows) + ` / 3)), iif(n % 2, 'on', 'off'), n * 5 % 11 FROM c;
		INSERT INTO pay SELECT trip, n FROM b; INSERT OR IGNORE INTO seat SELECT n, trip FROM b; INSERT INTO hold SELECT rowid, trip FROM b;`
}

func TestAStepThatLooksRowsUpStopsScanning(t *testing.T) {
	for _, c := range []struct{ schema, sql string }{
		{"", "UPDATE b SET n = n + 1 WHERE status = 'on' AND trip = :t"},
		{"", "SELECT total(n) FROM b WHERE :t = trip AND status = 'on'; SELECT count(*) FROM b WHERE status = 'gone'"},
		{"", "UPDATE b SET trip = NULL WHERE trip = :t"},
		{"", "SELECT max(rowid) FROM b WHERE trip = :t"},
		{"", "SELECT flight FROM seat WHERE trip = :t; DELETE FROM seat WHERE trip = :t"},
		{"", "DELETE FROM hold WHERE trip = :t RETURNING k"},
		{"", "SELECT count(*) FROM b JOIN hold USING (trip) WHERE b.trip = :t"},
		{"", "SELECT NOT EXISTS (SELECT 1 FROM pay WHERE trip = :t)"},
		{"CREATE VIEW v AS SELECT trip AS id, n FROM b", "SELECT n FROM v WHERE id = :t"},
		{"CREATE TABLE log (trip); CREATE TRIGGER g AFTER INSERT ON log BEGIN UPDATE b SET n = 0 WHERE trip = new.trip; END", "INSERT INTO log VALUES (:t)"},
		{"CREATE TABLE trip (id PRIMARY KEY); CREATE TABLE leg (trip REFERENCES trip ON DELETE CASCADE);" +
			"INSERT INTO trip SELECT DISTINCT trip FROM b; INSERT INTO leg SELECT trip FROM b", "DELETE FROM trip WHERE id = :t"},
	} {
		db := open(t, "s", bookings(6000)+c.schema)
		tx := must(db.Schema.Compile(Script{Body: c.sql}))
		var halfway int64
		for i := range 400 {
			if err := db.Keep(must(db.Run(db.Root(), tx, Args{Values: RowOf(String(fmt.Sprint("t", i, strings.Repeat("x", i%2))))})).Next); err != nil {
				t.Fatal(err)
			}
			if i == 200 {
				halfway = db.conn.slowWork
			}
		}
		if halfway == 0 || db.conn.slowWork > halfway {
			t.Errorf("%s: %d steps in slow statements halfway, and %d at the end", c.sql, halfway, db.conn.slowWork)
		}
	}
}

// Each of these would meet its rows in another order through some plain index.
var orderShows = []string{
	"SELECT trip, n FROM b WHERE trip = :t", "SELECT n FROM b WHERE trip IN ('t9', :t)", "SELECT n FROM b WHERE trip = 't9' OR trip = :t",
	"SELECT n FROM b WHERE trip > :t", "SELECT trip FROM b", "SELECT n, max(trip) FROM b WHERE status = 'on'", "SELECT DISTINCT trip FROM b WHERE trip NOT NULL",
	"SELECT n FROM b ORDER BY trip DESC", "SELECT trip, n FROM b WHERE trip = :t ORDER BY trip DESC", "SELECT trip FROM b WHERE n = 3 AND status = 'on'",
	"UPDATE b SET status = 'off' WHERE trip = :t AND status = 'on' RETURNING n", "UPDATE b SET n = n + 1 WHERE trip = :t AND n > 2",
	"DELETE FROM b WHERE rowid IN (SELECT rowid FROM b WHERE n < 4 LIMIT 1)", "INSERT INTO b SELECT upper(trip), 'on', n FROM pay WHERE trip = upper(:t)",
	"SELECT b.n, pay.n FROM b JOIN pay USING (trip) WHERE b.n = 2", "SELECT b.n, pay.n FROM pay, b WHERE b.trip = :t AND pay.n = b.n",
	"SELECT flight FROM seat WHERE trip = :t", "SELECT flight, rowid FROM seat NOT INDEXED WHERE trip = :t", "SELECT k FROM hold WHERE trip = :t",
	"DELETE FROM seat WHERE trip = :t", "SELECT group_concat(n) FROM pay WHERE trip = :t", "SELECT n FROM b WHERE random() % 2 AND trip = :t",
	"SELECT (SELECT n FROM pay WHERE trip = b.trip) FROM b WHERE n = 1", "SELECT n FROM b WHERE trip IN (SELECT trip FROM seat WHERE flight = 2)",
	"SELECT count(*) FROM sqlite_schema", "SELECT n FROM b WHERE trip = :t ORDER BY rowid DESC", "SELECT trip FROM b WHERE n = 1 UNION SELECT trip FROM pay WHERE n = 2",
}

func TestAddedIndexesChangeNoResult(t *testing.T) {
	indexed := 0
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 0))
		schema := strings.Replace(bookings(90), "trip TEXT", "trip TEXT COLLATE NOCASE", int(seed%2))
		plain, tuned := open(t, "s", schema), open(t, "s", schema)
		var sqls []string
		for round := range 12 {
			// Some are compiled only after the indexes have been chosen.
			if round < 3 || round == 8 {
				sqls = append(sqls, orderShows[rng.IntN(len(orderShows))])
			}
			sql, args := sqls[len(sqls)-1-round%min(3, len(sqls))], Args{Values: RowOf(String(fmt.Sprint("t", rng.IntN(30)))), Seed: seed}
			var told [2]string
			for i, db := range []*DB{plain, tuned} {
				plain.conn.slowWork = 0
				res := must(db.Run(db.Root(), must(db.Schema.Compile(Script{Body: sql})), args))
				told[i] = fmt.Sprint(res.Replies[0].All, res.Changes, res.Next.Hash)
				if err := db.Keep(res.Next); err != nil {
					t.Fatal(err)
				}
			}
			if told[0] != told[1] {
				t.Fatalf("seed %d: %s differs among %q with %v", seed, sql, sqls, tuned.tuning.indexes)
			}
			if round%4 != 2 {
				continue
			}
			if _, err := tuned.tune(tuned.Root()); err != nil {
				t.Fatal(err)
			}
		}
		indexed += min(1, len(tuned.tuning.indexes))
	}
	if indexed < 50 {
		t.Errorf("only %d databases got an index", indexed)
	}
}

func TestOneStatementIsNotRefusedForWantOfAnIndex(t *testing.T) {
	db := open(t, "s", bookings(9000))
	res, err := try(db, db.Root(), "SELECT count(*) FROM b WHERE (SELECT count(*) FROM hold WHERE trip = b.trip) = 3")
	if err != nil || res.Replies[0].First.At(0).Int() != 9000 {
		t.Fatal(res, err)
	}
	path := filepath.Join(t.TempDir(), "s.db")
	if err := db.Save(path, nil); err != nil {
		t.Fatal(err)
	}
	file, _ := connect(path, false)
	defer file.close()
	if added, err := file.query("SELECT name FROM sqlite_schema WHERE "+isAddedIndex, "", trusted, 1); err != nil || len(added) > 0 {
		t.Errorf("the saved file has %v (%v)", added, err)
	}
}

// Without an index each would take several hundred million steps, which is past the limit.
func TestAQueryIsNotRefusedForWantOfAnIndex(t *testing.T) {
	ask := mirrorOf(t, open(t, "s", bookings(12000)+"CREATE VIEW v AS SELECT (SELECT count(*) FROM hold WHERE trip = b.trip) AS holds FROM b"))
	for sql, want := range map[string]string{
		"SELECT count(*) FROM s.b a WHERE (SELECT count(*) FROM s.b WHERE status = a.status AND trip = a.trip) = 3":                          "[[12000]]",
		"SELECT count(*) FROM s.b WHERE NOT EXISTS (SELECT 1 FROM s.hold h WHERE h.trip = b.trip || 'x')":                                    "[[12000]]",
		"SELECT count(*) FROM s.b WHERE (SELECT count(*) FROM s.hold h WHERE h.trip IN (b.trip, 'none')) = 3":                                "[[12000]]",
		"SELECT count(*) FROM s.b a WHERE (SELECT count(*) FROM s.b JOIN s.hold USING (trip) WHERE b.trip = a.trip AND b.status != 'x') = 9": "[[12000]]",
		"SELECT min(holds) FROM s.v": "[[3]]",
	} {
		if got, err := ask(sql); got != want {
			t.Errorf("%s: %s, %v", sql, got, err)
		}
	}
}

func TestASlowQueryKeepsTheOrderOfItsRows(t *testing.T) {
	db := open(t, "s", bookings(3000))
	ask := mirrorOf(t, db)
	rows := must(db.Rows(db.Root(), db.Schema.Table("b")))
	var want []string
	for _, row := range rows {
		first := slices.IndexFunc(rows, func(r Row) bool { return r.Cell(0) == row.Cell(0) })
		if row.Cell(2).Int() > 5 && len(want) < 10 {
			want = append(want, fmt.Sprint([]Value{row.Cell(0), rows[first].Cell(2)}))
		}
	}
	got := must(ask("SELECT trip, (SELECT n FROM s.b WHERE trip = a.trip) FROM s.b a WHERE n > 5"))
	if got != fmt.Sprint(want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := must(ask("SELECT trip FROM s.b WHERE trip > 't' LIMIT 2")); got != "[[t7] [t14]]" {
		t.Errorf("the next query gives %s", got)
	}
}
