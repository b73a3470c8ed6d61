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
