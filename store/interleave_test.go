package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func openConcurrent(t testing.TB, schema string) *DB {
	t.Helper()
	s := must(new(Budget).DefineConcurrent("s", 1, schema))
	db := must(s.Open())
	t.Cleanup(s.Close)
	t.Cleanup(db.Close)
	return db
}

// stage plays transactions against each other, a statement at a time.
type stage struct {
	// dbs take turns, since any may go on with a transaction.
	dbs        []*DB
	turn       int
	state      *State
	repeatable bool
	log        []Change
	exclusive  []RowID
	players    map[string]*player
}

type player struct {
	open *Open
	// seen and seenExclusive are the lengths of the logs at its snapshot.
	seen, seenExclusive int
	sealing             bool
}

func newStage(t *testing.T, schema string, repeatable bool) *stage {
	first := openConcurrent(t, schema)
	second := must(first.Schema.Open())
	t.Cleanup(second.Close)
	first.Remember()
	second.Branch()
	return &stage{dbs: []*DB{first, second}, state: first.Root(), repeatable: repeatable, players: map[string]*player{}}
}

// play does what a line says, and tells what came of it. With "..." a transaction that waits tries again.
func (g *stage) play(who, sql string) string {
	g.turn++
	db := g.dbs[g.turn%len(g.dbs)]
	p := g.players[who]
	if p == nil {
		p = &player{seen: len(g.log), seenExclusive: len(g.exclusive)}
		g.players[who] = p
	}
	if !g.repeatable && sql != "..." {
		p.seen, p.seenExclusive = len(g.log), len(g.exclusive)
	}
	switch sql {
	case "ROLLBACK":
		delete(g.players, who)
		return ""
	case "COMMIT":
		p.sealing = true
	case "...":
	default:
		p.open = p.open.Then(must(db.Schema.Compile(Script{Body: sql, KeepRows: true})), Args{})
	}
	around := Around{Repeatable: g.repeatable, Unseen: g.log[p.seen:], Exclusive: g.exclusive[p.seenExclusive:]}
	for _, other := range g.players {
		if other != p {
			around.Others = append(around.Others, other.open)
		}
	}
	move := db.Step
	if p.sealing {
		move = db.Seal
	}
	return g.settle(db, who, must(move(g.state, p.open, around)), around)
}

func (g *stage) settle(db *DB, who string, progress Progress, around Around) string {
	p := g.players[who]
	switch p.open = progress.Open; {
	case progress.Refusal != "":
		delete(g.players, who)
		return "refused"
	case progress.Failure != "":
		delete(g.players, who)
		return "fails"
	case p.open.Waits() && slices.ContainsFunc(around.Others, p.open.WaitsFor):
		return "waits"
	case p.sealing:
		for _, res := range must(db.Apply(g.state, p.open)) {
			g.state, g.log = res.Next, append(g.log, res.Changes...)
		}
		g.exclusive = append(g.exclusive, p.open.Exclusive()...)
		delete(g.players, who)
		return ""
	}
	var rows []string
	for _, row := range p.open.Result().Rows(0) {
		rows = append(rows, fmt.Sprint(row.Values()))
	}
	return strings.Join(rows, "")
}

// interleave plays lines such as `a SELECT 1 => [1]` at both levels. Where the two differ, a bar follows what read committed gives.
// A transaction that has failed skips its other lines.
func interleave(t *testing.T, schema, script string) {
	t.Helper()
	for level, name := range []string{"read committed", "repeatable read"} {
		g, failed := newStage(t, schema, level == 1), map[string]bool{}
		for line := range strings.Lines(strings.TrimSpace(script)) {
			action, wanted, _ := strings.Cut(line, "=>")
			who, sql, _ := strings.Cut(strings.TrimSpace(action), " ")
			if failed[who] {
				continue
			}
			both := strings.Split(wanted, "|")
			got := g.play(who, sql)
			if want := strings.TrimSpace(both[level%len(both)]); got != want {
				t.Errorf("%s: %s: got %q, want %q", name, strings.TrimSpace(action), got, want)
				break
			}
			failed[who] = got == "fails" || got == "refused"
		}
	}
}
