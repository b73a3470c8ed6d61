package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// apart writes the model of NewApart.
type apart struct {
	*Generator
	// marks has, for each service, the names that works write there.
	marks [][]string
}

// NewApart makes a model whose sagas keep to their own rows, or nearly: by their ids, by keys that SQLite gives them, or under a foreign key.
// Its handlers wait for hours or days. Its invariants say which rows and outcomes two sagas can have together.
func NewApart(seed uint64) *Generator {
	g := apart{Generator: &Generator{rand: rand.New(rand.NewPCG(seed, 3)), phases: []string{"", "", ".undo"}, hasSteps: true}}
	g.services = 1 + g.rand.IntN(2)
	g.marks = make([][]string, g.services)
	for i := range g.services {
		fmt.Fprintf(&g.model, `[service.s%d]
schema = """
CREATE TABLE heads (saga TEXT PRIMARY KEY);
CREATE TABLE lines (id INTEGER PRIMARY KEY%s, saga TEXT%s, last TEXT, prev TEXT, first INTEGER);
"""
`, i, g.pick("", " AUTOINCREMENT")+g.rarely(" CHECK (id < 3)"), g.pick("", " REFERENCES heads"))
	}
	for i := range g.services {
		g.step(i)
	}
	events := []string{"t0.done", "t0.done", "t0.undone", fmt.Sprintf("t%d.done", g.services-1), "buy.started"}
	for i := range g.rand.IntN(4) {
		name, service := fmt.Sprint("h", i), g.rand.IntN(g.services)
		fmt.Fprintf(&g.model, "[[handler]]\nname = %q\nservice = \"s%d\"\non = %q\nemit = \"%[1]s-ran\"\ndo = %[4]q\ndelay = %q\n",
			name, service, g.pick(events...), g.mark(service, name), g.pick("0ms", "2s", "11m", "3h", "24h", "24h", "7d"))
		events = append(events, name+"-ran")
	}
	g.invariants()
	return g.Generator
}

// rarely gives a piece that ties sagas together after all, or mostly nothing.
func (g *apart) rarely(text string) string {
	if g.oneIn(12) {
		return text
	}
	return ""
}

func (g *apart) step(service int) {
	name := fmt.Sprint("t", service)
	g.steps, g.marks[service] = append(g.steps, name), append(g.marks[service], name)
	first := "NULL"
	if service > 0 {
		first = ":k0"
	}
	do := fmt.Sprintf("INSERT OR IGNORE INTO heads VALUES (:saga); INSERT INTO lines VALUES (NULL, :saga, '%s', '', %s) RETURNING id AS k%d", name, first, service)
	fmt.Fprintf(&g.model, "[[saga.buy.step]]\nname = %q\nservice = \"s%d\"\ndo = %q\nundo = %q\n", name, service, do, g.mark(service, "un"+name))
}

// mark gives SQL that leaves a name in a saga's rows.
func (g *apart) mark(service int, name string) string {
	g.marks[service] = append(g.marks[service], name)
	rows := "saga = :saga"
	if service == 0 && g.rand.IntN(2) == 0 || strings.HasPrefix(name, "un") {
		rows = fmt.Sprintf("id = :k%d", service)
	}
	return fmt.Sprintf("UPDATE lines SET prev = last, last = '%s' WHERE %s%s", name, rows, g.rarely(g.pick(" AND id > 1", " OR last = 't0'")))
}

func (g *apart) invariants() {
	var nevers []string
	for i, marks := range g.marks {
		for _, a := range marks {
			for _, b := range marks {
				nevers = append(nevers,
					fmt.Sprintf("SELECT id FROM s%d.lines WHERE prev = '%s' AND last = '%s'%s", i, a, b, g.rarely(g.rarely(" AND id = 2"))),
					fmt.Sprintf("SELECT x.id FROM s%d.lines x, s%[1]d.lines y WHERE x.saga != y.saga AND x.last = '%s' AND y.last = '%s'", i, a, b))
			}
		}
		nevers = append(nevers, fmt.Sprintf("SELECT count(*) FROM s%d.lines HAVING count(*) = 3", i))
	}
	for _, outcomes := range []string{"'not-started'", "'aborted'", "'not-started', 'aborted', 'stuck'"} {
		nevers = append(nevers, "SELECT count(*) FROM sim.sagas WHERE outcome IN ("+outcomes+") HAVING count(*) = 2")
	}
	if g.services > 1 {
		const pairs = "SELECT x.id FROM s0.lines x JOIN s1.lines y ON x.id = y.first WHERE "
		nevers = append(nevers, pairs+"x.saga != y.saga", pairs+"x.last != 't0'"+g.rarely(" AND x.id != y.id"))
	}
	for i, never := range nevers {
		fmt.Fprintf(&g.model, "[[invariant]]\nname = \"i%d\"\nnever = %q\n", i, never)
	}
}

// Lasting writes the keys of a design with some timers of hours.
func (g *Generator) Lasting() string {
	keys := []string{"retries = " + g.pick("0", "1"), `protocol = "` + g.pick("orchestration", "orchestration", "choreography") + `"`}
	for _, key := range []string{
		`dedup_ttl = "` + g.pick("2h", "24h") + `"`, `deadline = "` + g.pick("15m", "24h") + `"`, "barrier = false",
		g.pick(`max_delay = "5h"`, `undo_order = "parallel"`, `timeout = "4m"`),
	} {
		if g.oneIn(2) {
			keys = append(keys, key)
		}
	}
	return "design = { " + strings.Join(keys, ", ") + " }\n"
}
