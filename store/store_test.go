package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, name, schema string) *DB {
	t.Helper()
	s := must(new(Budget).Define(name, 1, schema))
	db := must(s.Open())
	t.Cleanup(s.Close)
	t.Cleanup(db.Close)
	return db
}

func try(db *DB, s *State, sql string) (*Result, error) {
	tx, err := db.Schema.Compile(Script{Body: sql})
	if err != nil {
		return nil, err
	}
	return db.Run(s, tx, Args{})
}

func dump(db *DB, s *State) string {
	var text strings.Builder
	for _, t := range db.Schema.Tables {
		for _, row := range must(db.Rows(s, t)) {
			fmt.Fprintln(&text, t.Name, row.Values())
		}
	}
	return text.String()
}

func TestSQLNeverLeavesItsDatabase(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.db")
	db := open(t, "s", "CREATE TABLE t (x)")
	for _, sql := range []string{
		"ATTACH '" + path + "' AS o", "VACUUM INTO '" + path + "'", "/* c */ vacuum", "PRAGMA journal_mode=OFF", "SELECT * FROM pragma_database_list",
		"SELECT load_extension('x')", "BEGIN", "COMMIT", "SAVEPOINT s0", "ROLLBACK", "CREATE TEMP TABLE u (x)", "CREATE TABLE temp.u (x)",
		"CREATE VIRTUAL TABLE u USING fts4(x)", "SELECT sagasim_change(0, 0)", "EXPLAIN SELECT 1", "ANALYZE", "SELECT 1\x00; DELETE FROM t",
		"UPDATE sqlite_master SET sql = ''",
	} {
		if s, err := new(Budget).Define("s", 1, "CREATE TABLE t (x); "+sql); err == nil {
			s.Close()
			t.Errorf("a schema may run %q", sql)
		}
		if _, err := try(db, db.Root(), "SELECT 1; "+sql); err == nil {
			t.Errorf("a step may run %q", sql)
		}
	}
	if _, err := try(db, db.Root(), "DROP TABLE t"); err == nil {
		t.Error("a step may drop a table")
	}
	if _, err := try(db, db.Root(), "INSERT INTO t SELECT value FROM json_each('[\"ATTACH\"]') -- PRAGMA; VACUUM"); err != nil {
		t.Errorf("words in text and comments: %v", err)
	}
	if files := must(os.ReadDir(dir)); len(files) > 0 {
		t.Errorf("wrote %v", files)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	db := open(t, "s", "CREATE TABLE t (x); INSERT INTO t VALUES (1)")
	const endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
	db.conn.limitWork(MaxWork / 50)
	for sql, want := range map[string]string{
		endless + "SELECT count(*) FROM c":                                "million steps",
		endless + "INSERT INTO t SELECT n FROM c":                         "million steps",
		endless + "SELECT max(length(hex(zeroblob(1e6 + n % 2)))) FROM c": "million steps",
		"INSERT INTO t VALUES (zeroblob(2e9))":                            "10 MB",
		"SELECT randomblob(1e12)":                                         "10 MB",
	} {
		var e *Error
		if _, err := try(db, db.Root(), sql); !errors.As(err, &e) || !e.Limit || !strings.Contains(e.Message, want) {
			t.Errorf("%s: %v", sql, err)
		}
	}
	if got := dump(db, db.Root()); got != "t [1 1]\n" {
		t.Errorf("afterwards the table holds %q", got)
	}
}

func TestEveryChangeIsSeen(t *testing.T) {
	const touch = "CREATE TRIGGER touch AFTER UPDATE ON t BEGIN UPDATE t SET n = n + 100 WHERE k = new.k; END;"
	const table = "CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER)"
	for _, tc := range []struct{ schema, sql, want string }{
		{table + " WITHOUT ROWID;", "UPDATE t SET n = 2", "changed n from 1 to 2 in s.t (k = 'a')"},
		{table + ";", "DELETE FROM t", "deleted (k = 'a', n = 1) from s.t"},
		{table + ";", "UPDATE t SET k = 'b'", "deleted (k = 'a', n = 1) from s.t; added (k = 'b', n = 1) to s.t"},
		{table + ";", "REPLACE INTO t VALUES ('a', 2)", "deleted (k = 'a', n = 1) from s.t; added (k = 'a', n = 2) to s.t"},
		{table + ";" + touch, "REPLACE INTO t VALUES ('a', 2)", "deleted (k = 'a', n = 1) from s.t; added (k = 'a', n = 2) to s.t"},
		{table + ";" + touch, "UPDATE t SET n = 2", "changed n from 1 to 2 in s.t (k = 'a'); changed n from 2 to 102 in s.t (k = 'a')"},
	} {
		db := open(t, "s", tc.schema+"INSERT INTO t VALUES ('a', 1)")
		var told []string
		for _, c := range must(try(db, db.Root(), tc.sql)).Changes {
			told = append(told, c.String())
		}
		if got := strings.Join(told, "; "); got != tc.want {
			t.Errorf("%s %s: %s", tc.schema, tc.sql, got)
		}
	}
}

func TestOnlyAConstraintRefuses(t *testing.T) {
	db := open(t, "s", `CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE c (p REFERENCES p DEFERRABLE INITIALLY DEFERRED); INSERT INTO p VALUES (1)`)
	before := must(try(db, db.Root(), "INSERT INTO p VALUES (2)")).Next
	rows := dump(db, before)
	for sql, refused := range map[string]bool{
		"INSERT INTO c VALUES (9)":                                       true,
		"INSERT INTO c VALUES (9); INSERT INTO p VALUES (9)":             false,
		"INSERT INTO c VALUES (1); INSERT OR ROLLBACK INTO p VALUES (2)": true,
		"DELETE FROM c; SELECT changes()":                                false,
		"INSERT OR FAIL INTO p VALUES (7), (1)":                          true,
	} {
		if res := must(try(db, before, sql)); res.Refused() != refused || dump(db, before) != rows {
			t.Errorf("%s: refusal %q, and then\n%s", sql, res.Refusal, dump(db, before))
		}
	}
	for _, sql := range []string{"INSERT INTO p VALUES ('x')", "SELECT json('{')", `SELECT "misspelt" FROM p`, "SELECT changes()"} {
		if _, err := try(db, before, sql); err == nil {
			t.Errorf("%s is no mistake", sql)
		}
	}
}

func TestClockAndDiceRepeat(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	db := open(t, "s", "")
	tx := must(db.Schema.Compile(Script{Body: "SELECT datetime('now', 'localtime') AS at, random() AS dice"}))
	run := func(seed uint64) *Result { return must(db.Run(db.Root(), tx, Args{Now: 90_000, Seed: seed})) }
	if at := run(1).Output(0).String(); at != "1970-01-01 00:01:30" || !tx.Clock() || !tx.Random() {
		t.Errorf("the time is %s", at)
	}
	if first := run(1).Output(1); run(1).Output(1) != first || run(2).Output(1) == first {
		t.Error("the dice do not follow the seed")
	}
}

// A state can be reached from any other, however deep, and has the same name whenever it has the same rows.
func TestAStateIsItsRows(t *testing.T) {
	const schema = "CREATE TABLE t (k INTEGER UNIQUE, n INTEGER CHECK (n < 3))"
	db, r := open(t, "s", schema), rand.New(rand.NewPCG(1, 2))
	db.Branch()
	var txs []*Tx
	for _, sql := range []string{"INSERT INTO t VALUES (:k, 0)", "UPDATE t SET n = n + 1 WHERE k = :k", "DELETE FROM t WHERE k = :k", "REPLACE INTO t VALUES (:k, 1)"} {
		txs = append(txs, must(db.Schema.Compile(Script{Body: sql})))
	}
	states, rows, names := []*State{db.Root()}, map[Hash]string{{}: ""}, map[string]Hash{"": {}}
	for range 3000 {
		from := states[len(states)-1]
		if r.IntN(150) == 0 {
			from = states[r.IntN(len(states))]
		}
		next := must(db.Run(from, txs[r.IntN(len(txs))], Args{Values: Row(Int(r.Int64N(4)))})).Next
		text := dump(db, next)
		if known, ok := rows[next.Hash]; ok && known != text {
			t.Fatalf("one name for\n%s and\n%s", known, text)
		}
		if name, ok := names[text]; ok && name != next.Hash {
			t.Fatalf("two names for\n%s", text)
		}
		states, rows[next.Hash], names[text] = append(states, next), text, next.Hash
	}
	if !slices.ContainsFunc(states, func(s *State) bool { return s.depth > 2*deepest }) {
		t.Fatal("no state is deep")
	}
	for _, i := range r.Perm(len(states))[:200] {
		if got := dump(db, states[i]); got != rows[states[i].Hash] {
			t.Fatalf("coming back gives\n%s", got)
		}
	}
}

func TestAMistakeHasItsPlaceAndTheNamesThatExist(t *testing.T) {
	db := open(t, "s", "CREATE TABLE items (sku, stock)")
	const sql = "SELECT 1;\nUPDATE items SET stock = stok - 1"
	var e *Error
	if _, err := try(db, db.Root(), sql); !errors.As(err, &e) || !strings.HasPrefix(sql[e.Offset:], "stok") || e.Unknown != "stok" || !slices.Contains(e.Known, "stock") {
		t.Errorf("%+v", err)
	}
}

func TestOnlyOurOwnFilesAreRecognised(t *testing.T) {
	ours, theirs := filepath.Join(t.TempDir(), "a.db"), filepath.Join(t.TempDir(), "b.db")
	if err := errors.Join(open(t, "s", "CREATE TABLE t (x)").Save(ours, nil), os.WriteFile(theirs, make([]byte, 200), 0o600)); err != nil {
		t.Fatal(err)
	}
	if !Saved(ours) || Saved(theirs) {
		t.Errorf("ours %v, theirs %v", Saved(ours), Saved(theirs))
	}
}
