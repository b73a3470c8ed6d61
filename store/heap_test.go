package store

import "testing"

// The figures follow from SQLite's version and from what sandbox.c and heap.c charge, and from nothing of the platform.
func TestWorkIsTheSameOnEveryPlatform(t *testing.T) {
	const numbers = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
	for _, c := range []struct {
		sql   string
		steps int64
	}{
		{"SELECT length(hex(zeroblob(100001)))", 18750},
		{numbers + "SELECT length(group_concat(i)) FROM n", 93281},
		{numbers + "SELECT length(json_group_array(i)) FROM n", 94103},
		{numbers + "SELECT count(DISTINCT i % 997) FROM n", 102808},
		{numbers + "SELECT i FROM n ORDER BY -i", 131019},
		{numbers + "SELECT sum(i) OVER (ORDER BY i) FROM n", 277029},
		{numbers + "INSERT INTO t SELECT replace(i, '1', 'one') FROM n", 613251},
	} {
		db := open(t, "s", "CREATE TABLE t (x UNIQUE)")
		must(try(db, db.Root(), c.sql))
		if db.conn.slowWork != c.steps {
			t.Errorf("%s took %d steps, want %d", c.sql, db.conn.slowWork, c.steps)
		}
	}
}
