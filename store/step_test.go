package store

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const ledger = `
CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT UNIQUE, n INTEGER CHECK (n < 6), twice AS (2 * n));
CREATE TABLE entries (id INTEGER, account INTEGER REFERENCES accounts ON DELETE CASCADE ON UPDATE CASCADE, PRIMARY KEY (id));
CREATE TABLE tags (tag TEXT PRIMARY KEY, account INTEGER REFERENCES accounts DEFERRABLE INITIALLY DEFERRED) WITHOUT ROWID;
CREATE TABLE audit (what);
CREATE VIEW rich AS SELECT * FROM accounts WHERE n > 1;
INSERT INTO accounts (name, n) VALUES ('a', 1), ('b', 2);`

const audited = `CREATE TRIGGER audits AFTER UPDATE ON accounts BEGIN INSERT INTO audit VALUES (new.n); END;`

var ledgerStatements = []string{
	"INSERT INTO accounts (name, n) VALUES ('n' || #, #)", "INSERT OR IGNORE INTO accounts (name, n) VALUES ('n' || #, #)",
	"REPLACE INTO accounts (name, n) VALUES ('n' || #, #)", "INSERT OR ROLLBACK INTO accounts (id, n) VALUES (#, #)",
	"INSERT INTO accounts (name, n) SELECT 'n' || #, count(*) FROM rich WHERE 1 ON CONFLICT (name) DO UPDATE SET n = n + 1 RETURNING id",
	"UPDATE accounts SET n = n + 1 WHERE id <= #", "UPDATE accounts SET n = #", "UPDATE accounts SET id = id + 20 WHERE id = #",
	"UPDATE OR FAIL accounts SET name = 'n' || # WHERE n > #", "DELETE FROM accounts WHERE n = # RETURNING name",
	"INSERT INTO entries (account) SELECT id FROM accounts ORDER BY n LIMIT 1 FOR SHARE", "INSERT INTO entries (account) VALUES (#)",
	"DELETE FROM entries WHERE id IN (SELECT id FROM entries ORDER BY id DESC LIMIT # FOR UPDATE SKIP LOCKED)",
	"INSERT INTO tags VALUES ('t' || #, #)", "DELETE FROM tags", "INSERT INTO audit VALUES (random())", "DELETE FROM audit WHERE rowid > #",
	"DELETE FROM audit WHERE rowid <= #; SELECT 1; INSERT INTO audit VALUES (changes())", "INSERT INTO audit VALUES (last_insert_rowid())",
	"SELECT n AS x FROM accounts WHERE id > # FOR UPDATE; INSERT INTO audit VALUES (:x)", "SELECT * FROM rich", "SELECT random()",
}

func drawBody(dice *rand.Rand) string {
	var body string
	for range 1 + dice.IntN(4) {
		body += ledgerStatements[dice.IntN(len(ledgerStatements))] + ";"
	}
	for strings.Contains(body, "#") {
		body = strings.Replace(body, "#", Int(dice.Int64N(5)).String(), 1)
	}
	return body
}

// stepThrough runs a transaction that nobody interferes with.
func stepThrough(db *DB, s *State, tx *Tx, args Args) *Result {
	p := Progress{Open: (*Open)(nil).Then(tx, args)}
	for !p.Open.Done() && p.Refusal == "" {
		p = must(db.Step(s, p.Open, Around{}))
	}
	if p.Refusal == "" {
		p = must(db.Seal(s, p.Open, Around{}))
	}
	if p.Refusal != "" {
		return &Result{Next: s, Refusal: p.Refusal}
	}
	return must(db.Apply(s, p.Open))[0]
}

func TestStepsAloneDoWhatRunDoes(t *testing.T) {
	for seed := range uint64(48) {
		dice := rand.New(rand.NewPCG(seed, 0))
		whole := openConcurrent(t, ledger+[]string{"", audited}[seed%2])
		stepped, replayed := must(whole.Schema.Open()), must(whole.Schema.Open())
		[]func(){func() {}, stepped.Recall, stepped.Remember}[seed%3]()
		a, b := whole.Root(), stepped.Root()
		for range 25 {
			body := drawBody(dice)
			tx, args := must(whole.Schema.Compile(Script{Body: body, KeepRows: true})), Args{Seed: dice.Uint64()}
			want, got := must(whole.Run(a, tx, args)), stepThrough(stepped, b, tx, args)
			if want.Refused() != got.Refused() || want.Next.Hash != got.Next.Hash || want.Altered != got.Altered || !sameReplies(want, got) {
				t.Fatalf("seed %d: %s:\n got %+v\nwant %+v", seed, body, got, want)
			}
			if got.Next != b {
				way, taken := got.Next.Way()
				must(0, replayed.Keep(must(replayed.Run(replayed.Root(), way, taken)).Next))
			}
			a, b = want.Next, got.Next
			must(0, whole.Keep(a))
			must(0, stepped.Keep(b))
			if dump(whole, a) != dump(stepped, b) || dump(whole, a) != dump(replayed, replayed.Root()) {
				t.Fatalf("seed %d: %s leaves other rows", seed, body)
			}
		}
		stepped.Close()
		replayed.Close()
	}
}

func sameReplies(a, b *Result) bool {
	return len(a.Changes) == len(b.Changes) && slices.EqualFunc(a.Replies, b.Replies, func(x, y Reply) bool {
		same := slices.Equal(x.Changes, y.Changes)
		x.Changes, y.Changes = nil, nil
		return same && reflect.DeepEqual(x, y)
	})
}

func BenchmarkStepAgainstRun(b *testing.B) {
	const plain = "CREATE TABLE accounts (id INTEGER PRIMARY KEY, n); INSERT INTO accounts VALUES (1, 0), (2, 0);"
	const body = `SELECT n FROM accounts WHERE id = 1 FOR UPDATE; UPDATE accounts SET n = :n + 1 WHERE id = 1; INSERT INTO entries (account) VALUES (1)`
	run := func(db *DB, s *State, tx *Tx, args Args) *Result { return must(db.Run(s, tx, args)) }
	for _, schema := range [][2]string{
		{"plain", plain + "CREATE TABLE entries (id INTEGER PRIMARY KEY, account)"},
		{"linked", plain + "CREATE TABLE entries (id INTEGER PRIMARY KEY, account REFERENCES accounts)"},
	} {
		for i, way := range []func(*DB, *State, *Tx, Args) *Result{run, stepThrough} {
			b.Run(schema[0]+[]string{"/Run", "/Step"}[i], func(b *testing.B) {
				db := openConcurrent(b, schema[1])
				tx := must(db.Schema.Compile(Script{Body: body}))
				for b.Loop() {
					must(0, db.Keep(way(db, db.Root(), tx, Args{}).Next))
				}
			})
		}
	}
}
