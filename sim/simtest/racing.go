package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// racing writes the model of NewRacing.
type racing struct {
	*Generator
	// marks has, for each table of each service, the names that works write there.
	marks map[string][]string
	// returned says that the first step returns a variable.
	returned bool
}

// NewRacing makes a model whose steps and handlers leave their names in rows: the saga's own, or one that all sagas share.
// It has an invariant for each two names in a row, so its findings say which orders a search has reached.
// Some steps take locks, return a variable or store the time, and some handlers have a delay.
func NewRacing(seed uint64) *Generator {
	g := racing{Generator: &Generator{rand: rand.New(rand.NewPCG(seed, 2)), phases: []string{"", "", ".undo"}, hasSteps: true}}
	g.services, g.marks, g.returned = 2+g.rand.IntN(3), map[string][]string{}, g.oneIn(3)
	for i := range g.services {
		fmt.Fprintf(&g.model, `[service.s%d]
schema = """
CREATE TABLE board (id INTEGER PRIMARY KEY, last TEXT, prev TEXT, busy INTEGER, touched INTEGER);
CREATE TABLE own (saga TEXT PRIMARY KEY, last TEXT, prev TEXT, touched INTEGER);
INSERT INTO board VALUES (1, '', '', 0, 0);
"""
`, i)
	}
	g.model.WriteString("[saga.buy]\ninput = { v = 'given' }\n")
	steps := 2 + g.rand.IntN(2)
	g.pivot = g.rand.IntN(2 * steps)
	for i := range steps {
		g.step(i)
	}
	events := []string{"buy.completed", "buy.aborted", "buy.started"}
	for _, step := range g.steps {
		events = append(events, step+".done", step+".done", step+".undone")
	}
	for i := range g.rand.IntN(3) {
		events = append(events, g.handler(i, events))
	}
	g.model.WriteString("[[saga.look.step]]\nname = \"peek\"\nservice = \"s0\"\ndo = \"SELECT last FROM board WHERE id = 1\"\n")
	g.invariants()
	return g.Generator
}

// mark gives SQL that leaves a name in a service.
func (g *racing) mark(service, name string) string {
	table, value, stamp := g.pick("own", "own", "board"), "'"+name+"'", g.pick("0", "0", "0", "0", ":now")
	if g.returned && g.oneIn(3) {
		value, name = ":v", g.pick("", "t0", "t1")
	}
	g.marks[service+"."+table] = append(g.marks[service+"."+table], name)
	if table == "board" {
		return fmt.Sprintf("UPDATE board SET prev = last, last = %s, touched = %s WHERE id = 1", value, stamp)
	}
	return fmt.Sprintf("INSERT OR IGNORE INTO own VALUES (:saga, '', '', %s); UPDATE own SET prev = last, last = %s WHERE saga = :saga", stamp, value)
}

func (g *racing) service() string { return fmt.Sprint("s", g.rand.IntN(g.services)) }

func (g *racing) step(i int) {
	name, service := fmt.Sprint("t", i), g.service()
	var after []string
	for j, earlier := range g.steps {
		if i == g.pivot || j == g.pivot || g.oneIn(2) {
			after = append(after, `"`+earlier+`"`)
		}
	}
	g.steps = append(g.steps, name)
	fmt.Fprintf(&g.model, "[[saga.buy.step]]\nname = %q\nservice = %q\nafter = [%s]\npivot = %t\n", name, service, strings.Join(after, ", "), i == g.pivot)
	do, undo := g.mark(service, name), g.mark(service, "un"+name)
	if g.returned && (i == 0 || g.oneIn(3)) {
		do += fmt.Sprintf("; SELECT %s AS v", g.pick("'"+name+"'", "(SELECT prev FROM board WHERE id = 1)"))
	}
	if g.oneIn(5) {
		do, undo = do+"; UPDATE board SET busy = 1", undo+"; UPDATE board SET busy = 0"
		g.model.WriteString("wait = \"SELECT NOT busy FROM board WHERE id = 1\"\nconfirm = \"UPDATE board SET busy = 0\"\n")
	}
	fmt.Fprintf(&g.model, "do = %q\nundo = %q\n", do, undo)
}

// handler writes one that waits for some of the events, and gives the one that it emits.
func (g *racing) handler(i int, events []string) string {
	name, service := fmt.Sprint("h", i), g.service()
	fmt.Fprintf(&g.model, "[[handler]]\nname = %q\nservice = %q\non = %q\nemit = \"%[1]s-ran\"\ndo = %[4]q\n", name, service, g.pick(events...), g.mark(service, name))
	if g.oneIn(4) {
		fmt.Fprintf(&g.model, "delay = %q\n", g.pick("500ms", "1200ms", "1h"))
	}
	return name + "-ran"
}

func (g *racing) invariants() {
	written := 0
	write := func(when, never string) {
		written++
		fmt.Fprintf(&g.model, "[[invariant]]\nname = \"i%d\"\nwhen = %q\nnever = %q\n", written, when, never)
	}
	for i := range g.services {
		for _, table := range []string{fmt.Sprintf("s%d.board", i), fmt.Sprintf("s%d.own", i)} {
			for _, prev := range g.marks[table] {
				for _, last := range g.marks[table] {
					if written < 40 {
						write("end", fmt.Sprintf("SELECT 1 FROM %s WHERE prev = '%s' AND last = '%s'", table, prev, last))
					}
				}
			}
		}
	}
	if g.oneIn(4) {
		write("always", "SELECT 1 FROM s1.own a WHERE NOT EXISTS (SELECT 1 FROM s0.own b WHERE b.saga = a.saga)")
	}
	if g.oneIn(8) {
		write("always", "SELECT 1 FROM s0.board, sim.sagas WHERE outcome = 'completed' AND last = 't0'")
	}
}
