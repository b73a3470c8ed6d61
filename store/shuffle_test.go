package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// shuffled makes databases that have the same rows, each stored in another order.
func shuffled(t *testing.T, dice *rand.Rand, s *Schema, inserts []string) []*DB {
	t.Helper()
	dbs := make([]*DB, 4)
	for i := range dbs {
		// The reverse swaps every pair of rows, which a few shuffles may not.
		if i%2 == 1 {
			slices.Reverse(inserts)
		} else {
			dice.Shuffle(len(inserts), func(a, b int) { inserts[a], inserts[b] = inserts[b], inserts[a] })
		}
		db := must(s.Open())
		t.Cleanup(db.Close)
		res := must(try(db, db.Root(), strings.Join(inserts, ";")))
		if err := db.Keep(res.Next); err != nil || res.Refused() {
			t.Fatal(err, res.Refusal)
		}
		dbs[i] = db
	}
	return dbs
}

func drawRows(dice *rand.Rand) (inserts []string) {
	for i, key := range "abcde" {
		inserts = append(inserts,
			sqlGrammar.expand(dice, fmt.Sprintf("INSERT INTO t VALUES ('%c', <cells>, nullif(%d, 4))", key, i)),
			sqlGrammar.expand(dice, "INSERT INTO u VALUES <row>"))
	}
	return inserts
}

// exactly spells a row so that 1 is not 1.0.
func exactly(row Row) string {
	var text strings.Builder
	for _, v := range row.Values() {
		text.WriteString(" " + v.Literal())
		if v.Kind() == Real {
			text.WriteString("r")
		}
	}
	return text.String()
}

// contents is the rows of a state, without their rowids and their order.
func contents(db *DB, s *State) string {
	var rows []string
	for _, table := range db.Schema.Tables {
		for _, row := range must(db.Rows(s, table)) {
			rows = append(rows, table.Name+exactly(row.Cells()))
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "; ")
}

// outcome is all that the engine takes from a transaction. Which constraint refused it is only ever shown.
func outcome(db *DB, tx *Tx) string {
	res, err := db.Run(db.Root(), tx, Args{})
	if err != nil {
		return "error"
	}
	if res.Refused() {
		return "refused"
	}
	var text strings.Builder
	for i, name := range tx.Outputs {
		fmt.Fprintf(&text, "%s =%s, ", name, exactly(RowOf(res.Output(i))))
	}
	for i, reply := range res.Replies {
		var written Hash
		for _, c := range reply.Changes {
			written = written.Plus(c.Delta())
		}
		fmt.Fprintln(&text, exactly(reply.First), exactly(reply.Args), reply.All, reply.Matched, written)
		if st := tx.Statements[i]; st.Verb == Insert && st.FromTable {
			fmt.Fprintln(&text, res.Copied(i))
		}
	}
	if tx.Writes {
		text.WriteString(contents(db, res.Next))
	}
	return text.String()
}

// tally holds an analysis to what was seen, and keeps the test from passing on an analysis that always says no.
type tally struct{ tried, cleared, caught int }

func (c *tally) add(t *testing.T, sql string, cleared bool, outcomes []string) {
	t.Helper()
	c.tried++
	outcomes = slices.Compact(outcomes)
	switch {
	case cleared && len(outcomes) > 1:
		t.Errorf("the order shows in %s\none gives %s\nand another %s", sql, outcomes[0], outcomes[1])
	case cleared:
		c.cleared++
	case len(outcomes) > 1:
		c.caught++
	}
}

func (c *tally) check(t *testing.T, least int) {
	t.Helper()
	t.Logf("of %d, %d were cleared, and %d of the rest showed the order", c.tried, c.cleared, c.caught)
	if c.tried < least || c.cleared < c.tried/5 || c.caught < c.tried/40 {
		t.Errorf("want %d tried, a fifth of them cleared, and a fortieth to show the order", least)
	}
}

// Each seed has rows of its own.
const shuffleSeeds = 10

func TestAnOrderlessTransactionDoesTheSameOnShuffledRows(t *testing.T) {
	var seen tally
	for seed := range uint64(shuffleSeeds) {
		dice, s := rand.New(rand.NewPCG(seed, 1)), open(t, "a", shuffledTables).Schema
		dbs := shuffled(t, dice, s, drawRows(dice))
		for range 250 {
			script := Script{Guard: sqlGrammar.expand(dice, "<guard>"), Body: sqlGrammar.expand(dice, "<body>")}
			tx, err := s.Compile(script)
			if err != nil {
				continue // The grammar does not know where each name is in scope.
			}
			var outcomes []string
			for _, db := range dbs {
				outcomes = append(outcomes, outcome(db, tx))
			}
			seen.add(t, fmt.Sprintf("%s (guard %q, seed %d)", script.Body, script.Guard, seed), s.Orderless() && tx.Orderless(s), outcomes)
		}
	}
	seen.check(t, shuffleSeeds*200)
}

func TestAnOrderlessQueryFindsTheSameInShuffledRows(t *testing.T) {
	var seen tally
	for seed := range uint64(shuffleSeeds) {
		dice, s := rand.New(rand.NewPCG(seed, 2)), open(t, "a", shuffledTables).Schema
		dbs := shuffled(t, dice, s, drawRows(dice))
		var mirrors []*Mirror
		for range dbs {
			m := must(NewMirror([]*Schema{s}))
			t.Cleanup(m.Close)
			mirrors = append(mirrors, m)
		}
		for range 150 {
			sql := sqlGrammar.expand(dice, "<query>")
			q, err := mirrors[0].Compile(sql)
			if err != nil {
				continue
			}
			var outcomes []string
			for i, db := range dbs {
				rows, err := mirrors[i].Run(q, 0, 1, func(*Table) Source { return Source{DB: db, State: db.Root()} })
				outcomes = append(outcomes, fmt.Sprint(len(rows), " rows, error ", err))
			}
			seen.add(t, fmt.Sprintf("%s (seed %d)", sql, seed), q.Orderless(), outcomes)
		}
	}
	seen.check(t, shuffleSeeds*120)
}

func TestAnOrderlessSchemaActsTheSameOnShuffledRows(t *testing.T) {
	g := grammar{
		"schema": "CREATE TABLE t (id TEXT PRIMARY KEY, s TEXT <collate>, up <null> REFERENCES t <action> DEFERRABLE INITIALLY DEFERRED); " +
			"CREATE TABLE log (id INTEGER PRIMARY KEY, s); CREATE TABLE w (n INTEGER); CREATE INDEX k ON w (n); <extra>",
		"collate": " |  |  |  | COLLATE NOCASE",
		"null":    " | NOT NULL",
		"action":  " |  | ON DELETE CASCADE | ON DELETE CASCADE ON UPDATE CASCADE | ON DELETE RESTRICT | ON DELETE SET NULL",
		"extra":   " |  |  | CREATE INDEX i ON t (s) | CREATE TRIGGER g AFTER DELETE ON t BEGIN INSERT INTO log (s) VALUES (old.id); END",
	}
	var seen tally
	dice := rand.New(rand.NewPCG(0, 3))
	for range 40 {
		schema := g.expand(dice, "<schema>")
		s := open(t, "a", schema).Schema
		dbs := shuffled(t, dice, s, []string{
			"INSERT INTO t VALUES ('a', 'y', 'a')", "INSERT INTO t VALUES ('b', 'x', 'a')", "INSERT INTO t VALUES ('c', 'X', 'b')",
			"INSERT INTO w VALUES (1)", "INSERT INTO w VALUES (2)", "INSERT INTO w VALUES (3)",
		})
		for _, sql := range []string{
			"DELETE FROM t WHERE up > ''", "DELETE FROM t WHERE id || '' > 'a'", "SELECT min(s) FROM t", "UPDATE w SET n = n + 10 * (n + 1 IN w)",
		} {
			tx := must(s.Compile(Script{Body: sql}))
			var outcomes []string
			for _, db := range dbs {
				outcomes = append(outcomes, outcome(db, tx))
			}
			seen.add(t, schema+": "+sql, s.Orderless() && tx.Orderless(s), outcomes)
		}
	}
	seen.check(t, 160)
}

// inTurn runs a transaction once for each set of variables, and gives the rows that are left, unless a run is refused.
func inTurn(db *DB, tx *Tx, runs ...map[string]Value) (rows string, ok bool) {
	state := db.Root()
	for _, variables := range runs {
		var values []Value
		for _, name := range tx.Params {
			values = append(values, variables[name])
		}
		res, err := db.Run(state, tx, Args{Values: RowOf(values...)})
		if err != nil || res.Refused() {
			return "", false
		}
		state = res.Next
	}
	return contents(db, state), true
}

func TestTwoRunsThatCommuteLeaveTheSameCells(t *testing.T) {
	var seen tally
	for seed := range uint64(shuffleSeeds) {
		dice := rand.New(rand.NewPCG(seed, 4))
		db := open(t, "a", shuffledTables+strings.Join(drawRows(dice), ";"))
		for range 80 {
			sql := sqlGrammar.expand(dice, "<steps>")
			tx, err := db.Schema.Compile(Script{Body: sql})
			if err != nil {
				continue
			}
			x := map[string]Value{"a": Int(1), "k": String("a")}
			y := map[string]Value{"a": Int(2), "k": String([]string{"a", "b"}[dice.IntN(2)])}
			forth, wentForth := inTurn(db, tx, x, y)
			back, wentBack := inTurn(db, tx, y, x)
			if wentForth && wentBack {
				seen.add(t, fmt.Sprintf("%s (seed %d)", sql, seed), tx.Commutes(db.Schema, none), []string{forth, back})
			}
		}
	}
	seen.check(t, shuffleSeeds*40)
}
