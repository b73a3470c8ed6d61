package store

import (
	"fmt"
	"slices"
	"testing"
)

func mirrorOf(t *testing.T, dbs ...*DB) func(sql string) (string, error) {
	t.Helper()
	var schemas []*Schema
	for _, db := range dbs {
		schemas = append(schemas, db.Schema)
	}
	m := must(NewMirror(schemas))
	t.Cleanup(m.Close)
	return func(sql string) (string, error) {
		q, err := m.Compile(sql)
		if err != nil {
			return "", err
		}
		rows, err := m.Run(q, 0, 10, func(table *Table) Source {
			db := dbs[slices.Index(schemas, table.Schema)]
			return Source{DB: db, State: db.Root(), Often: true}
		})
		return fmt.Sprint(rows), err
	}
}

func TestAQueryNamesTablesAsSQLiteWould(t *testing.T) {
	ask := mirrorOf(t,
		open(t, "east", "CREATE TABLE account (id TEXT COLLATE NOCASE, n INTEGER); INSERT INTO account VALUES ('e', 1); CREATE VIEW rich AS SELECT n * 10 AS n FROM account"),
		open(t, "order", "CREATE TABLE account (id, n); INSERT INTO account VALUES ('w', 2); CREATE TABLE east (account); INSERT INTO east VALUES (7)"))
	for sql, want := range map[string]string{
		`SELECT account.n FROM east.account WHERE id = 'E' AND n = '1'`:                  "[[1]]",
		`SELECT east.account.n, "order".account.n FROM east.account, [order].ACCOUNT`:    "[[1 2]]",
		`SELECT a.n FROM (east.account a JOIN "order".account b ON a.n < b.n) -- east.x`: "[[1]]",
		`SELECT n, 'east.account' FROM rich`:                                             "[[10 east.account]]",
		`SELECT east.account FROM "order".east`:                                          "[[7]]",
		`SELECT 7 IN "order".east`:                                                       "[[1]]",
		`WITH rich AS (SELECT 5 AS n) SELECT n FROM rich`:                                "[[5]]",
	} {
		if got, err := ask(sql); err != nil || got != want {
			t.Errorf("%s: %s, %v", sql, got, err)
		}
	}
	for _, sql := range []string{"SELECT n FROM account", "DELETE FROM east.account", "SELECT 1; SELECT 2", "SELECT :x", "", "PRAGMA page_size"} {
		if got, err := ask(sql); err == nil {
			t.Errorf("%q gives %s", sql, got)
		}
	}
}

func TestAMirrorFollowsWhatIsKept(t *testing.T) {
	db := open(t, "s", "CREATE TABLE a (n); CREATE TABLE b (k TEXT PRIMARY KEY, n) WITHOUT ROWID")
	ask := mirrorOf(t, db)
	for _, step := range [][2]string{
		{"INSERT INTO a VALUES (1), (1); INSERT INTO b VALUES ('x', 10)", "[[12]]"},
		{"UPDATE a SET n = 2 WHERE rowid = 1; UPDATE b SET n = 20", "[[23]]"},
		{"DELETE FROM a WHERE n = 1; UPDATE b SET k = 'y'", "[[22]]"},
	} {
		if err := db.Keep(must(try(db, db.Root(), step[0])).Next); err != nil {
			t.Fatal(err)
		}
		must(try(db, db.Root(), "DELETE FROM a"))
		if got := must(ask("SELECT (SELECT sum(n) FROM s.a) + (SELECT sum(n) FROM s.b)")); got != step[1] {
			t.Errorf("after %s: %s", step[0], got)
		}
	}
}

// Whatever the text, reading it ends in an answer or an error.
func FuzzSQL(f *testing.F) {
	for _, sql := range []string{
		"SELECT max(n), k FROM t GROUP BY k HAVING n > (SELECT 1)", "INSERT INTO t (k) VALUES (:now) ON CONFLICT DO UPDATE SET n = excluded.k RETURNING *",
		"UPDATE t SET n = strftime('%s'), k = :saga WHERE k = 'a' AND n", "SELECT * FROM s.t NATURAL JOIN v, (t) x /*", `SELECT "s"."t".n FROM [s].t; '`, "((",
		"WITH x(k) AS (SELECT k FROM t) SELECT t.*, sum(n) FROM t LEFT JOIN x USING (k), json_each(n) j WHERE k NOT IN (SELECT k FROM t) GROUP BY 1 LIMIT 1",
	} {
		f.Add(sql)
	}
	s := must(new(Budget).Define("s", 1, "CREATE TABLE t (k TEXT PRIMARY KEY, n); CREATE VIEW v AS SELECT n FROM t"))
	defer s.Close()
	db := must(s.Open())
	defer db.Close()
	m := must(NewMirror([]*Schema{s}))
	defer m.Close()
	names := Names{Has: func(string) bool { return false }, Numeric: func(string) bool { return false }}
	f.Fuzz(func(t *testing.T, sql string) {
		end := 0
		for token := range scan(sql) {
			if token.offset < end || sql[token.offset:token.end()] != token.text || token.text == "" {
				t.Fatalf("token %+v", token)
			}
			end = token.end()
		}
		if tx, err := s.Compile(Script{Body: sql, Fixed: []string{"now", "saga"}}); err == nil {
			tx.Orderless(s)
			names.Follow(tx, s)
			tx.Anonymous(&names, s)
			tx.TimeColumns(s, "now")
		}
		if q, err := m.Compile(sql); err == nil {
			q.Orderless()
			w := m.Monitor(q)
			_, _, _ = w.Any(0, func(*Table) Source { return Source{DB: db, State: db.Root(), Often: true} })
			w.Close()
		}
	})
}
