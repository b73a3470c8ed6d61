package store

import (
	"fmt"
	"strings"
	"testing"
)

func TestAScopeIsPinnedOnlyByWhatEachOfItsRowsMustHave(t *testing.T) {
	const schema = "CREATE TABLE t (id TEXT PRIMARY KEY, kind, n); CREATE TABLE u (id, n); CREATE TABLE two (id PRIMARY KEY, code UNIQUE)"
	for sql, want := range map[string]string{
		"SELECT n FROM t WHERE id = :a AND kind = 'x'":                        "t.id t.kind",
		"SELECT n FROM t WHERE id = :a OR kind = 'x'":                         "",
		"SELECT n FROM t WHERE id = :a || 'x'":                                "",
		"SELECT n FROM t WHERE n BETWEEN 1 AND id = :a":                       "",
		"SELECT 1 FROM t x JOIN u ON u.id = x.id WHERE x.id = :a":             "t.id",
		"SELECT o.n FROM t JOIN t o ON o.kind = t.kind WHERE t.id = :a":       "",
		"SELECT (SELECT max(n) FROM t) FROM t WHERE id = :a":                  "",
		"SELECT n FROM t UNION SELECT n FROM u WHERE id = :a":                 "u.id",
		"SELECT NOT EXISTS (SELECT 1 FROM t WHERE id = :a)":                   "t.id",
		"UPDATE t SET n = (SELECT n FROM u WHERE id = :a)":                    "u.id",
		"INSERT INTO t VALUES (:a, 'x', :a + 1)":                              "t.id t.kind",
		"INSERT OR IGNORE INTO t VALUES (:a, 'x', 1)":                         "t.id",
		"INSERT OR IGNORE INTO two VALUES (:a, :b)":                           "",
		"INSERT INTO t VALUES (:a, 1, 1), (:b, 2, 2)":                         "",
		"DELETE FROM t WHERE kind IN (SELECT kind FROM t WHERE id = :a) OR 0": "",
	} {
		s := open(t, "s", schema).Schema
		var pinned []string
		for i, a := range must(s.Compile(Script{Body: sql})).Statements[0].Access {
			for _, pin := range a.Pins {
				pinned = append(pinned, s.Tables[i].Name+"."+s.Tables[i].Columns[pin.Column])
			}
		}
		if got := strings.Join(pinned, " "); got != want {
			t.Errorf("%s pins %q", sql, got)
		}
	}
}

func TestAKeyThatWouldBeNullIsAMistake(t *testing.T) {
	const filled = "CREATE TABLE t (id TEXT PRIMARY KEY, n); CREATE TRIGGER g AFTER INSERT ON t BEGIN UPDATE t SET id = 'x' WHERE id IS NULL; END"
	for _, tc := range []struct {
		schema, sql string
		refused     bool
	}{
		{"CREATE TABLE t (id bigserial PRIMARY KEY, n)", "INSERT INTO t (n) VALUES (1)", true},
		{"CREATE TABLE t (id INT PRIMARY KEY, n)", "INSERT INTO t SELECT nullif(1, 1), 1", true},
		{"CREATE TABLE t (id serial PRIMARY KEY, n); INSERT INTO t (n) VALUES (1)", "SELECT 1", true},
		{"CREATE TABLE t (id INTEGER PRIMARY KEY, n)", "INSERT INTO t (n) VALUES (1)", false},
		{"CREATE TABLE t (id TEXT PRIMARY KEY DEFAULT 'x', n)", "INSERT INTO t (n) VALUES (1)", false},
		{filled, "INSERT INTO t (n) VALUES (1)", false},
	} {
		s, err := new(Budget).Define("s", 0, tc.schema)
		if err == nil {
			db := must(s.Open())
			_, err = try(db, db.Root(), tc.sql)
			db.Close()
			s.Close()
		}
		if strings.Contains(fmt.Sprint(err), "`id INTEGER PRIMARY KEY`") != tc.refused || err != nil && !tc.refused {
			t.Errorf("%s; %s: got %v", tc.schema, tc.sql, err)
		}
	}
}
