package store

import (
	"math/rand/v2"
	"testing"
)

// A database that branches commits nothing, and so has no batch.
func TestWhatIsKeptOutlastsAnyRollback(t *testing.T) {
	const schema = `CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT, n CHECK (n >= 0)); CREATE TABLE hot (n); INSERT INTO hot VALUES (0);
		CREATE TABLE b (a REFERENCES a DEFERRABLE INITIALLY DEFERRED)`
	kept := []string{
		"INSERT INTO a (n) VALUES (abs(random() % 9))", "UPDATE hot SET n = n + 1", "UPDATE hot SET n = n - 1", "UPDATE hot SET n = n",
		"INSERT INTO b SELECT seq + 1 FROM sqlite_sequence; INSERT INTO a (n) VALUES (1)",
	}
	refused := []string{"UPDATE hot SET n = 7; INSERT INTO a (n) VALUES (-1)", "INSERT OR ROLLBACK INTO a (n) VALUES (1), (-1)", "INSERT INTO b VALUES (-1)"}
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		db := open(t, "s", schema)
		plain := must(db.Schema.Open())
		t.Cleanup(plain.Close)
		plain.Branch()
		if seed%2 == 0 {
			db.Recall()
		}
		compiled, want := map[string]*Tx{}, plain.Root()
		run := func(db *DB, s *State, sql string, dice int) *State {
			if compiled[sql] == nil {
				compiled[sql] = must(db.Schema.Compile(Script{Body: sql}))
			}
			return must(db.Run(s, compiled[sql], Args{Seed: uint64(dice % 3)})).Next
		}
		for i := range 400 {
			sql := kept[rng.IntN(len(kept))]
			switch rng.IntN(60) {
			case 0:
				run(db, db.Root(), refused[rng.IntN(len(refused))], i)
			case 1:
				run(db, run(db, db.Root(), sql, i), refused[rng.IntN(len(refused))], i)
			case 2:
				run(db, run(db, db.Root(), sql, i), sql, i)
			case 3:
				twin := must(db.Copy())
				if got := dump(twin, twin.Root()); got != dump(plain, want) {
					t.Fatalf("seed %d: after %d commits a copy has\n%s", seed, i, got)
				}
				twin.Close()
			}
			want = run(plain, want, sql, i)
			if err := db.Keep(run(db, db.Root(), sql, i)); err != nil {
				t.Fatal(err)
			}
		}
		if got := dump(db, db.Root()); got != dump(plain, want) || db.Root().Hash != want.Hash {
			t.Fatalf("seed %d: got\n%swant\n%s", seed, got, dump(plain, want))
		}
	}
}
