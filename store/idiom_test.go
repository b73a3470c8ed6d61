package store

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// answer runs a step after a schema, and gives the first row of its last statement.
func answer(schema, step string) (string, error) {
	s, err := new(Budget).Define("s", 1, idiomSchema, schema)
	if err != nil {
		return "", err
	}
	defer s.Close()
	db := must(s.Open())
	defer db.Close()
	res, err := try(db, db.Root(), step)
	if err != nil {
		return "", err
	}
	return strings.Trim(fmt.Sprint(res.Replies[len(res.Replies)-1].First.Values()), "[]"), nil
}

// said is all that an error tells the user.
func said(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Message + "; " + e.Advice()
	}
	return ""
}

func (c idiomCase) check(t *testing.T, run func(sql string) (string, error)) {
	const above = "SELECT 1;\n-- now()\n"
	head, rest, _ := strings.Cut(above+c.sql, "«")
	idiom, tail, _ := strings.Cut(rest, "»")
	sql, says := head+idiom+tail, c.says
	if says == "" {
		says = "`" + c.fix
	}
	_, err := run(sql)
	if !strings.Contains(said(err), says) {
		t.Errorf("%s: got %q, want %q", c.sql, said(err), says)
	} else if e, _ := errors.AsType[*Error](err); strings.Count(sql[:e.Offset], "\n") != 2 {
		t.Errorf("%s: the error is on the wrong line, at %d", c.sql, e.Offset)
	}
	if got, err := run(head + c.fix + tail); err != nil || got != strings.Trim(c.want, "[]") {
		t.Errorf("%s: the fix gives %q and %v, want %q", c.sql, got, err, c.want)
	}
}

func TestAnIdiomGetsASpellingThatWorks(t *testing.T) {
	for _, c := range stepIdioms {
		c.check(t, func(sql string) (string, error) { return answer("", sql) })
	}
	for _, c := range schemaIdioms {
		c.check(t, func(sql string) (string, error) { return answer(sql, sql[strings.LastIndex(sql, ";"):]) })
	}
}

func TestAnIdiomInTheSchemaIsExplainedWhereItIsUsed(t *testing.T) {
	const insert = "INSERT INTO u (n) VALUES (1)"
	for schema, want := range map[string]string{
		"CREATE TABLE u (id serial PRIMARY KEY, n)":                                "`id INTEGER PRIMARY KEY`",
		"CREATE TABLE u (id int AUTO_INCREMENT PRIMARY KEY, n)":                    "`id INTEGER PRIMARY KEY`",
		"CREATE TABLE u (id bigserial NOT NULL, n)":                                "max(id), 0) + 1 FROM u",
		"CREATE TABLE u (id serial, n, PRIMARY KEY (n, id))":                       "u.id would be NULL",
		"CREATE TABLE u (id serial, n); INSERT INTO u SELECT nullif(1, 1), 1":      "u.id would be NULL",
		"CREATE TABLE u (id DEFAULT (uuid()), n)":                                  "randomblob(16)",
		"CREATE TABLE u (n); CREATE VIEW v AS SELECT greatest(n, 1) FROM u":        "`max(...)`",
		"CREATE TABLE u (n); CREATE TRIGGER g INSERT ON u BEGIN SELECT now(); END": "a default, trigger or view calls it",
	} {
		if _, err := answer(schema, insert); !strings.Contains(said(err), want) {
			t.Errorf("%s: got %q, want %q", schema, said(err), want)
		}
	}
}

const nearMissSchema = `CREATE TABLE least (interval INTEGER, serial INTEGER, key varchar(9), comment TEXT, ilike, array, tags text[3], public, id serial);
CREATE INDEX i ON least (serial);
CREATE TABLE filled (id serial, n);
CREATE TRIGGER g AFTER INSERT ON filled BEGIN UPDATE filled SET id = rowid; END;
ALTER TABLE t ADD CONSTRAINT positive CHECK (n > 0);`

func TestWhatOnlyLooksLikeAnIdiomIsLeftAlone(t *testing.T) {
	for _, sql := range []string{
		"INSERT INTO least (interval, id) VALUES (1, (SELECT coalesce(max(id), 0) + 1 FROM least))",
		"INSERT INTO filled (n) VALUES (1)",
		"SELECT serial + interval, 1 - interval AS k, ilike, array FROM least",
		"SELECT 'a::int', 'now()', '# x', 'C:\\' -- :a::int, CAST(a AS date)",
		"SELECT CAST(n AS INTEGER), CAST(n AS NUMERIC), CAST(1 AS boolean), CAST(n AS varchar(3)) AS date FROM t",
		"SELECT random() % 10, random() > 0, random() < 0.5, random() * 1.0 / 9e18, random() / 9e18 < 0.1",
		"SELECT CURRENT_DATE, unixepoch('now') - 1, date('now', '-1 day') || '-', 1 + '5', n [1], 2 AS[2] FROM t",
		"SELECT json_set(doc, '$.a', '{}'), jsonb_set(doc, '$.a', '{}') FROM t",
		"DELETE FROM o WHERE t IN (SELECT id FROM t JOIN least USING (id) ORDER BY 1 LIMIT 1)",
		"INSERT INTO t (id) SELECT t FROM o WHERE true ON CONFLICT DO NOTHING",
	} {
		if _, err := answer(nearMissSchema, sql); err != nil {
			t.Errorf("%s: %s", sql, said(err))
		}
		// Nor is it listed beside a real one.
		for _, u := range usagesFrom(sql, 0) {
			t.Errorf("%s: found %s", sql, u.rule.name)
		}
	}
}

func TestAnotherMistakeGetsNoAdvice(t *testing.T) {
	for _, sql := range []string{
		"SELECT intervall FROM least", "SELECT n FROM tt; SELECT now()", "SELECT nwo()", "SELEC now()",
		"INSERT INTO least (serial) VALUE (1)", "SELECT now FROM t", "UPDATE t SET n = WHERE id = 1", "COMMIT",
	} {
		_, err := answer(nearMissSchema, sql)
		if e, ok := errors.AsType[*Error](err); !ok || e.Advice() != "" || e.Idioms != nil {
			t.Errorf("%s: got %q", sql, said(err))
		}
	}
}

func TestSQLThatBreaksOffIsAnOrdinaryMistake(_ *testing.T) {
	for _, c := range slices.Concat(stepIdioms, schemaIdioms) {
		sql := strings.NewReplacer("«", "", "»", "").Replace(c.sql)
		for i := range len(sql) {
			for _, part := range []string{sql[:i], sql[i:]} {
				_ = usagesFrom(part, 0)
				_ = misread(part, 0, len(part))
			}
		}
	}
}

// A list of idioms sends the reader to that page.
func TestTheManualNamesEachIdiom(t *testing.T) {
	page := string(must(os.ReadFile("../docs/sql.md")))
	for _, r := range rules() {
		if !strings.Contains(page, "`"+r.name+"`") {
			t.Errorf("docs/sql.md leaves out %s", r.name)
		}
	}
}
