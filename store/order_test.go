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
