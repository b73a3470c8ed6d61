package store

import "testing"

func queryOf(t *testing.T, schema, sql string) *Query {
	t.Helper()
	m := must(NewMirror([]*Schema{open(t, "a", schema).Schema}))
	defer m.Close()
	return must(m.Compile(sql))
}

func TestAQueryHasTheTraitsOfItsViews(t *testing.T) {
	const schema = "CREATE TABLE t (n INTEGER); CREATE VIEW v AS SELECT n, random() AS r, date('now') AS d FROM t; CREATE VIEW w AS SELECT * FROM v"
	for sql, want := range map[string][2]bool{
		"SELECT * FROM a.w":                    {true, false},
		"SELECT 1 WHERE (1, 2, 3) IN v":        {true, false},
		"SELECT * FROM a.t WHERE random() > n": {false, false},
		"SELECT * FROM a.t":                    {false, true},
	} {
		if q := queryOf(t, schema, sql); [2]bool{q.Clock(), q.Orderless()} != want {
			t.Errorf("%s: clock %t, orderless %t", sql, q.Clock(), q.Orderless())
		}
	}
}

func TestEqualValuesThatDifferShowTheOrderOfRows(t *testing.T) {
	const schema = "CREATE TABLE t (n INTEGER, r REAL, s TEXT, loose, b BLOB)"
	s := open(t, "a", schema).Schema
	for sql, want := range map[string]bool{
		"SELECT min(n), max(t.r), max(s) FROM t":                           true,
		"SELECT count(DISTINCT loose), sum(loose) FROM t":                  true,
		"SELECT EXISTS (SELECT s FROM t GROUP BY s, n HAVING n > 1)":       true,
		"SELECT EXISTS (SELECT loose FROM t UNION SELECT b FROM t)":        true,
		"SELECT 1 IN (SELECT DISTINCT n FROM t)":                           true,
		"SELECT 1 IN (SELECT loose FROM t UNION ALL SELECT b FROM t)":      true,
		"SELECT EXISTS (SELECT b, sum(n) AS m FROM t GROUP BY b HAVING m)": true,

		"SELECT EXISTS (SELECT b / 2 AS m FROM t GROUP BY b HAVING m)":           false,
		"SELECT sum(b / 2) FROM (SELECT b FROM t GROUP BY b)":                    false,
		"SELECT min(loose) FROM t":                                               false,
		"SELECT max(b) FROM t":                                                   false,
		"SELECT max(coalesce(r, n)) FROM t":                                      false,
		"SELECT min(s COLLATE NOCASE) FROM t":                                    false,
		"SELECT sum(DISTINCT loose) FROM t":                                      false,
		"SELECT max(n) FROM (SELECT loose n FROM t)":                             false,
		"SELECT EXISTS (SELECT 1 FROM t GROUP BY loose HAVING loose / 2)":        false,
		"SELECT sum(loose / 2) FROM (SELECT DISTINCT loose FROM t)":              false,
		"SELECT sum(loose / 2) FROM (SELECT loose FROM t UNION SELECT n FROM t)": false,
	} {
		if tx, q := must(s.Compile(Script{Body: sql})), queryOf(t, schema, sql); tx.Orderless(s) != want || q.Orderless() != want {
			t.Errorf("%s: as a transaction %t, as a query %t", sql, tx.Orderless(s), q.Orderless())
		}
	}
	const collated = "CREATE TABLE t (s TEXT COLLATE NOCASE)"
	if !s.Orderless() || open(t, "a", collated).Schema.Orderless() || queryOf(t, collated, "SELECT min(s) FROM t").Orderless() {
		t.Error("only a schema with a collation shows the order")
	}
}

func TestAValueFromAnyOneRowShowsTheOrderOfRows(t *testing.T) {
	const schema = "CREATE TABLE t (id TEXT PRIMARY KEY, n INTEGER, s TEXT); CREATE TABLE u (id TEXT, n INTEGER, end INTEGER)"
	s := open(t, "a", schema).Schema
	for sql, want := range map[string]bool{
		"SELECT 1 IN (SELECT t.n FROM t, u GROUP BY t.n)":                               true,
		"SELECT EXISTS (SELECT sum(n) AS m FROM (SELECT * FROM t) GROUP BY s HAVING m)": true,
		"SELECT 1 IN (SELECT s FROM t, u GROUP BY t.s)":                                 true,
		"SELECT 1 IN (SELECT n FROM t GROUP BY n ORDER BY s)":                           true,
		"SELECT 1 IN (SELECT sum(n) AS m FROM t GROUP BY s HAVING m > 1)":               true,
		"SELECT 1 IN (SELECT (SELECT count(*) FROM u WHERE end = t.n) FROM t)":          true,
		"SELECT EXISTS (SELECT id, (SELECT sum(end) FROM u) FROM t)":                    true,

		"SELECT EXISTS (SELECT sum(n) AS m FROM (SELECT n m, n, s FROM t) GROUP BY s HAVING m)": false,
		"SELECT 1 IN (SELECT u.n FROM t, u GROUP BY t.n)":                                       false,
		"SELECT 1 IN (SELECT n FROM t LEFT JOIN u USING (n) GROUP BY u.n)":                      false,
		"SELECT 1 IN (SELECT n FROM t GROUP BY s ORDER BY n)":                                   false,
		"SELECT 1 IN (SELECT sum(n) AS n FROM t GROUP BY s HAVING n > 1)":                       false,
		"SELECT EXISTS (SELECT 1 FROM t, u GROUP BY t.n HAVING u.n > 1)":                        false,
		"SELECT 1 IN (SELECT n + (SELECT count(n)) FROM t)":                                     false,
		"SELECT (SELECT end + count(*) FROM u)":                                                 false,
		"SELECT (SELECT n FROM t WHERE n > 0 ORDER BY s AND id = 'a')":                          false,
		"SELECT sum(n) FROM (SELECT ALL *, count(*) FROM t)":                                    false,
		`SELECT count(*) FROM t WHERE "rowid" = n`:                                              false,
		`SELECT 'x,y' IN (SELECT "group_concat"(s) FROM t)`:                                     false,
		"SELECT count(*) FROM t WHERE random() > n":                                             false,
	} {
		if tx, q := must(s.Compile(Script{Body: sql})), queryOf(t, schema, sql); tx.Orderless(s) != want || q.Orderless() != want {
			t.Errorf("%s: as a transaction %t, as a query %t", sql, tx.Orderless(s), q.Orderless())
		}
	}
}

func TestAWriteToSeveralRowsCanShowTheirOrder(t *testing.T) {
	s := open(t, "a", "CREATE TABLE t (id TEXT PRIMARY KEY, n INTEGER, code TEXT UNIQUE); CREATE TABLE w (n INTEGER); CREATE TABLE v (n INTEGER, s TEXT)").Schema
	for sql, want := range map[string]bool{
		"UPDATE t SET n = 1 WHERE n > 0 AND id = 'a' RETURNING n": true,
		`INSERT INTO "w" (n) VALUES (1)`:                          true,
		"UPDATE t SET n = 1 WHERE n > 0 RETURNING n AND id = 'a'": false,
		"UPDATE w SET n = n + (n + 1 IN w)":                       false,

		"UPDATE w SET n = n + (SELECT n FROM t WHERE id = :k AND n > 0)": true,
		"UPDATE w SET n = n + (SELECT sum(n) FROM w)":                    false,
		"UPDATE v SET n = t.n FROM t WHERE t.id = v.s":                   true,
		"UPDATE v SET n = t.n FROM t WHERE t.id = v.n":                   false,
		"UPDATE w SET n = o.n FROM t o WHERE o.id = o.id":                false,
		"UPDATE w SET n = t.n FROM t WHERE t.n = w.n":                    false,
		"UPDATE t SET n = 1 WHERE code = :k RETURNING n":                 true,
		"UPDATE t SET n = 1 WHERE code IS :k RETURNING n":                false,
	} {
		if must(s.Compile(Script{Body: sql})).Orderless(s) != want {
			t.Errorf("%s: want %t", sql, want)
		}
	}
	for action, want := range map[string]bool{"CASCADE": true, "NO ACTION": true, "RESTRICT": false, "SET NULL": false, "SET DEFAULT": false} {
		if open(t, "a", "CREATE TABLE t (id TEXT PRIMARY KEY, up REFERENCES t ON DELETE "+action+")").Schema.Orderless() != want {
			t.Errorf("%s: want %t", action, want)
		}
	}
}

func TestOnlyWritesThatCannotSeeEachOtherCommute(t *testing.T) {
	s := open(t, "a", "CREATE TABLE t (id TEXT PRIMARY KEY, n INTEGER); CREATE TABLE log (id, amount); CREATE TABLE g (x, y AS (x * 2))").Schema
	for sql, want := range map[string]bool{
		"UPDATE t SET n = n + :a * 2 - (:a > 1) WHERE id = :k":        true,
		"UPDATE t SET n = n + (SELECT amount FROM log WHERE id = :k)": true,
		"UPDATE t SET n = n - :a; INSERT INTO log VALUES (:k, :a)":    true,
		"UPDATE t SET n = n - :a; DELETE FROM log WHERE id = :k":      true,

		"UPDATE t SET n = :a":                                                   false,
		"UPDATE t SET n = n + :a > 2":                                           false,
		"UPDATE OR IGNORE t SET n = n + :a":                                     false,
		"UPDATE g SET x = x + y * :a + 1":                                       false,
		"REPLACE INTO t VALUES ('a', :a)":                                       false,
		"INSERT INTO t VALUES ('a', :a) ON CONFLICT DO NOTHING":                 false,
		"DELETE FROM log; INSERT INTO log VALUES (:k, :a)":                      false,
		"INSERT INTO log SELECT :k, count(*) FROM log":                          false,
		"UPDATE t SET n = n + :a; INSERT INTO log SELECT * FROM t":              false,
		"DELETE FROM log; UPDATE t SET n = n + :a * changes()":                  false,
		"UPDATE t SET n = n + :a * (SELECT count(*) FROM log); DELETE FROM log": false,
	} {
		if must(s.Compile(Script{Body: sql})).Commutes(s, none) != want {
			t.Errorf("%s: want %t", sql, want)
		}
	}
}

func none(*Statement) bool { return false }
