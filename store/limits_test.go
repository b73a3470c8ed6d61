package store

import (
	"fmt"
	"strings"
	"testing"
)

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSlowStatementsShareABudget(t *testing.T) {
	// This search is charged nine tenths of what one statement may take, and ends at once.
	const slow = "SELECT instr(zeroblob(36000), zeroblob(20000));"
	s := must(new(Budget).Define("s", 1, strings.Repeat(slow, 5)))
	defer s.Close()
	_, err := new(Budget).Define("s", 1, strings.Repeat(slow, 7))
	fails(t, err, "together needs more than the limit of 500 million")

	var budget Budget
	a, b := open(t, "a", ""), open(t, "b", "")
	a.Charge(&budget)
	b.Charge(&budget)
	must(try(a, a.Root(), strings.Repeat(slow, 5)))
	for range 50 { // Cheap ones pay a slow one back.
		must(try(b, b.Root(), "SELECT 1"))
	}
	must(try(a, a.Root(), slow))
	if budget.Err() != nil {
		t.Fatal(budget.Err())
	}
	must(try(a, a.Root(), slow))
	_, err = try(b, b.Root(), "SELECT 1")
	fails(t, err, "together needs more")
}

func TestDataGrowsOnlySoFar(t *testing.T) {
	db := open(t, "s", "CREATE TABLE t (x)")
	budget := Budget{stored: MaxData - 1000}
	db.Charge(&budget)
	keep := func(sql string) error {
		if err := db.Keep(must(try(db, db.Root(), sql)).Next); err != nil {
			t.Fatal(err)
		}
		return budget.Err()
	}
	for range 20 {
		if err := keep("INSERT INTO t VALUES (zeroblob(400))"); err != nil {
			t.Fatal(err)
		}
	}
	fails(t, keep("INSERT INTO t VALUES (zeroblob(2000))"), "limit of 256 MB")
}

func TestOneCallCannotRunForMinutes(t *testing.T) {
	db := open(t, "s", "CREATE TABLE t (x CHECK (x LIKE 'a%')); CREATE INDEX i ON t (trim(x, 'a'))")
	for call, want := range map[string]string{
		"instr(%s, %s)": "2", "replace(%s, %s, '-')": "a-", "like(%s, %s)": "0", "like(%s, %s, '!')": "0", "glob(%s, %s)": "0",
		"trim(%s, %s)": "a", "ltrim(%s, %s)": "ab", "rtrim(%s, %s)": "a", "length(unhex(%s, %s))": "1",
	} {
		db.Charge(new(Budget))
		_, err := try(db, db.Root(), "SELECT "+fmt.Sprintf(call, "hex(zeroblob(4e6))", "hex(zeroblob(2e4)) || 'x'"))
		fails(t, err, "million steps")
		if got := must(try(db, db.Root(), "SELECT "+fmt.Sprintf(call, "'ab'", "'b'"))).Replies[0].First.At(0).String(); got != want {
			t.Errorf("%s = %s, want %s", call, got, want)
		}
	}
	if must(try(db, db.Root(), "INSERT INTO t VALUES ('Ab')")).Refused() || !must(try(db, db.Root(), "INSERT INTO t VALUES ('b')")).Refused() {
		t.Error("LIKE does not hold in a CHECK")
	}
	_, err := try(db, db.Root(), "SELECT 'a' LIKE 'a' ESCAPE 'xy'")
	fails(t, err, "single character")
}

func TestWordsThatOnlyLookRefused(t *testing.T) {
	open(t, "s", `CREATE TABLE t (begin, "commit", end, pragma_x, "a`+"\u00a0"+`b");
		CREATE TRIGGER g AFTER UPDATE OF begin ON t WHEN new.begin BEGIN SELECT CASE WHEN 1 THEN RAISE(ROLLBACK, 'no; COMMIT') END;
			UPDATE t SET pragma_x = CASE WHEN 1 THEN begin END; END;
		INSERT OR ROLLBACK INTO t (begin) VALUES ('a`+"\u00a0"+`b')`)
	_, err := new(Budget).Define("s", 1, "CREATE TABLE t (n\u00a0INTEGER)")
	fails(t, err, "no-break space (U+00A0)")
}
