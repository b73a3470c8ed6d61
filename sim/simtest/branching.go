package simtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// branching writes the model of NewBranching.
type branching struct {
	*Generator
	// weight is what the next work adds to the tally. No two sets of works add the same.
	weight int
	// variables and events are those that the saga in hand has so far.
	variables, events []string
	// rows has the events that bring a row of a `for_each`.
	rows []string
}

// NewBranching makes two sagas, x and y, that go one way or another by what they meet in one row: by `when`, `catch`, `for_each` and `refused`.
// Each has a signal, `go`, which a scenario may send.
// Each work that runs adds to a tally in that row, so the data tells which have.
func NewBranching(seed uint64) *Generator {
	g := branching{Generator: &Generator{rand: rand.New(rand.NewPCG(seed, 5)), services: 1, pivot: -1, hasSteps: true}, weight: 1}
	fmt.Fprintf(&g.model, "service.s0.schema = 'CREATE TABLE board (id INTEGER PRIMARY KEY, n INTEGER CHECK (n >= 0), m INTEGER, tally INTEGER); "+
		"INSERT INTO board VALUES (1, %d, 0, 0)'\n", g.rand.IntN(3))
	for _, saga := range []string{"x", "y"} {
		fmt.Fprintf(&g.model, "[saga.%s]\nsignal.go = { input = { word = 0 } }\n", saga)
		g.steps, g.variables, g.events = nil, nil, []string{saga + ".completed", saga + ".aborted"}
		for i := range 2 + g.rand.IntN(2) {
			g.step(saga, fmt.Sprint(saga, i))
		}
		if g.oneIn(4) {
			fmt.Fprintf(&g.model, "[[saga.%s.step]]\nname = '%[1]s-fails'\nservice = 's0'\nafter = [%s]\nrequire = 'SELECT 0'\n", saga, g.after(true))
		}
		for i := range g.rand.IntN(3) {
			g.handler(fmt.Sprint(saga, "h", i))
		}
	}
	return g.Generator
}

func (g *branching) line(key, value string) { fmt.Fprintf(&g.model, "%s = %q\n", key, value) }

func (g *branching) tally() string {
	g.weight *= 4
	return fmt.Sprintf("UPDATE board SET tally = tally + %d", g.weight/4)
}

func (g *branching) step(saga, name string) {
	fmt.Fprintf(&g.model, "[[saga.%s.step]]\nname = %q\nservice = 's0'\n", saga, name)
	do, refusable := []string{g.tally()}, false
	undo := []string{strings.Replace(do[0], "+", "-", 1)}
	known := g.variables
	if g.oneIn(5) {
		g.model.WriteString("after = []\n")
		known = nil
	} else {
		fmt.Fprintf(&g.model, "after = [%s]\n", g.after(true))
	}
	if len(known) > 0 && g.oneIn(2) {
		if refusable = g.condition(name); refusable {
			do[0] += " * :word"
			undo[0] += " * :word"
		}
	}
	switch g.rand.IntN(6) {
	case 0:
		do, undo, refusable = append(do, "UPDATE board SET n = n - 1"), append(undo, "UPDATE board SET n = n + 1"), true
	case 1:
		do = append(do, "UPDATE board SET "+g.pick("n = n + 1", "m = m + 1"))
	case 2:
		g.line("require", g.guard())
		refusable = true
	case 3:
		do = append(do, fmt.Sprintf("UPDATE board SET m = coalesce(%s, 0) + 1", g.pick(append(known, "m")...)))
	default:
		do, g.variables = append(do, fmt.Sprintf("SELECT %s AS %s FROM board", g.pick("n", "m"), name)), append(g.variables, ":"+name)
	}
	if refusable && !g.oneIn(3) {
		g.line("catch", name)
		g.variables = append(g.variables, ":"+name)
	}
	g.line("do", strings.Join(do, "; "))
	if len(undo) == 1 && g.oneIn(2) {
		undo = nil
	}
	g.line("undo", strings.Join(undo, "; "))
	if g.oneIn(4) {
		g.line("confirm", g.tally())
	}
	g.steps, g.events = append(g.steps, name), append(g.events, name+".done", name+".done", name+".undone")
}

// condition makes a step depend on a variable, and says whether it then awaits the signal.
func (g *branching) condition(step string) (awaits bool) {
	variable := g.pick(g.variables...)
	if g.oneIn(4) {
		g.line("for_each", "SELECT value AS k FROM json_each('[1, 2]') WHERE value "+g.pick("<= ", "> ")+variable)
		g.rows = append(g.rows, step+".done")
		return false
	}
	g.line("when", g.pick("", "NOT ")+variable)
	if !g.oneIn(4) {
		return false
	}
	g.model.WriteString("await = 'go'\nawait_for = '1h'\n")
	return true
}

func (g *branching) guard() string {
	return "SELECT " + g.pick("n > 0", "n = 0", "m > 0", "m = 0") + " FROM board"
}

func (g *branching) handler(name string) {
	on, repeats := g.pick(g.events...), g.oneIn(3)
	fmt.Fprintf(&g.model, "[[handler]]\nname = %q\nservice = 's0'\nemit = '%[1]s-ran'\n", name)
	if !repeats && g.oneIn(6) {
		fmt.Fprintf(&g.model, "on = [%q, 'go']\n", on)
	} else {
		fmt.Fprintf(&g.model, "on = %q\nrepeats = %t\n", on, repeats)
	}
	g.events = append(g.events, name+"-ran")
	if g.oneIn(5) {
		return
	}
	do := g.tally()
	if repeats && slices.Contains(g.rows, on) {
		do += " * :k"
	}
	g.line("do", do)
	if g.oneIn(2) {
		return
	}
	if g.line("require", g.guard()); !g.oneIn(3) {
		g.line("refused", name+"-refused")
		fmt.Fprintf(&g.model, "[[handler]]\nname = '%s-else'\nservice = 's0'\non = '%[1]s-refused'\ndo = %q\n", name, g.tally())
	}
}
