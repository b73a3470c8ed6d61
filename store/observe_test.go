package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestObserveTellsTheRowsThatAreRead(t *testing.T) {
	db := open(t, "s", `CREATE TABLE a (id INTEGER PRIMARY KEY, n); CREATE TABLE b (id INTEGER PRIMARY KEY, a) WITHOUT ROWID;
		CREATE VIEW v AS SELECT n FROM a; INSERT INTO a VALUES (1, 10), (2, 20); INSERT INTO b VALUES (7, 1), (8, 1), (9, 2)`)
	for sql, want := range map[string]string{
		"SELECT count(*) FROM a WHERE n > 10 GROUP BY id":                                     "a[2 20]",
		"SELECT 1 FROM a x JOIN b ON b.a = x.id WHERE x.n = 10 ORDER BY 1":                    "a[1 10] b[7 1] b[8 1]",
		"SELECT n FROM v WHERE n IS NOT DISTINCT FROM 20":                                     "v[20]",
		"WITH a AS (SELECT * FROM b WHERE id = 9) SELECT * FROM a":                            "b[9 2]",
		"UPDATE OR IGNORE a SET n = 0 FROM b WHERE b.a = a.id AND b.id = 9 RETURNING n":       "a[2 20] b[9 2]",
		"UPDATE a SET n = (SELECT count(*) FROM b WHERE a = 2);":                              "a[1 10] a[2 20] b[9 2]",
		"DELETE FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.id = a.id + 7)":              "all:b[7 1] all:b[8 1] all:b[9 2]",
		"INSERT INTO a SELECT id, 0 FROM b WHERE id = 7 ON CONFLICT DO NOTHING":               "b[7 1]",
		"UPDATE a SET n = 5 WHERE id = 1; SELECT 5 AS five; SELECT id FROM a WHERE n = :five": "a[1 10] a[1 5]",
		"UPDATE a SET n = random() WHERE random() != 0":                                       "all:a[1 10] all:a[2 20]",
	} {
		tx := must(db.Schema.Compile(Script{Body: sql}))
		var read []string
		var changes []Change
		for _, o := range must(db.Observe(db.Root(), tx, Args{Seed: 3})) {
			changes = append(changes, o.Changes...)
			for _, s := range o.Read {
				for _, row := range s.Rows {
					read = append(read, fmt.Sprint(map[bool]string{true: "all:"}[s.Whole], s.Table.Name, row.Cells().Values()))
				}
			}
		}
		if got := strings.Join(read, " "); got != want {
			t.Errorf("%s reads %s, want %s", sql, got, want)
		}
		if res := must(db.Run(db.Root(), tx, Args{Seed: 3})); !slices.Equal(res.Changes, changes) {
			t.Errorf("%s changes %v, but was seen to change %v", sql, res.Changes, changes)
		}
	}
}

func TestAnOuterJoinSaysWhetherItHasReadMoreRowsThanItShows(t *testing.T) {
	for rows, more := range map[int]bool{MaxObserved: false, MaxObserved + 1: true} {
		db := open(t, "s", fmt.Sprintf(`CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (id INTEGER PRIMARY KEY);
			WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO a SELECT i FROM n;
			INSERT INTO b SELECT id FROM a WHERE id > 0`, rows))
		tx := must(db.Schema.Compile(Script{Body: "SELECT count(*) FROM a LEFT JOIN b ON b.id = a.id"}))
		partners := must(db.Observe(db.Root(), tx, Args{}))[0].Read[1]
		if len(partners.Rows) != MaxObserved || partners.More != more {
			t.Errorf("of %d rows it shows %d, and More is %v", rows, len(partners.Rows), partners.More)
		}
	}
}
