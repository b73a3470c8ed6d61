// Package simtest has what the tests of the engine share: random models and faults, and guards on the fields of a state.
package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sagasim/scenarios"
)

// Generator writes one model. The same seed gives the same text.
type Generator struct {
	// pivot is the index of that step, or one past them all.
	pivot    int
	rand     *rand.Rand
	services int
	steps    []string
	// phases are the endings of a step's roles.
	phases []string
	model  strings.Builder
	// hasSteps says that its saga has steps, and not handlers alone.
	hasSteps bool
	// chain says that each step follows all before it.
	chain bool
}

// New makes a model of up to maxSteps steps, with parallel steps, pivots, confirms, `when`, reads, blind writes and a handler.
// Every undo is right, so only a missing safeguard can break its atomicity.
func New(seed uint64, maxSteps int) *Generator { return newSteps(seed, maxSteps, false) }

// NewChain is New with no parallel steps.
func NewChain(seed uint64, maxSteps int) *Generator { return newSteps(seed, maxSteps, true) }

func newSteps(seed uint64, maxSteps int, chain bool) *Generator {
	g := &Generator{chain: chain, rand: rand.New(rand.NewPCG(seed, 0)), phases: []string{"", "", "", ".undo", ".confirm"}}
	g.services, g.hasSteps = 1+g.rand.IntN(3), true
	for i := range g.services {
		fmt.Fprintf(&g.model, `[service.s%d]
schema = """
CREATE TABLE shelf (id INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n >= 0), note TEXT);
CREATE TABLE log (saga TEXT, step TEXT, n INTEGER);
INSERT INTO shelf VALUES (1, %d, NULL);
"""
[[invariant]]
name  = "s%[1]d-adds-up"
never = "SELECT n FROM s%[1]d.shelf WHERE n + (SELECT total(n) FROM s%[1]d.log) != %[2]d"
`, i, 1+g.rand.IntN(8))
	}
	g.model.WriteString("[saga.buy]\ninput = { gift = 0 }\n")
	n := 2 + g.rand.IntN(maxSteps-1)
	g.pivot = g.rand.IntN(2 * n)
	for i := range n {
		g.step(i)
	}
	if g.oneIn(3) {
		fmt.Fprintf(&g.model, "[[handler]]\nname = \"notify\"\nservice = \"s0\"\non = \"%s.done\"\ndo = \"INSERT INTO log VALUES (:saga, 'notify', 0)\"\n",
			g.pick(g.steps...))
	}
	return g
}

// Any makes a small model of either sort: that of New, or of NewWired.
func Any(seed uint64) *Generator {
	if seed%2 == 1 {
		return NewWired(seed)
	}
	return New(seed/2, 3)
}

func (g *Generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

func (g *Generator) pick(from ...string) string { return from[g.rand.IntN(len(from))] }

func (g *Generator) step(i int) {
	name := fmt.Sprint("t", i)
	line := func(key, value string) { fmt.Fprintf(&g.model, "%s = %s\n", key, value) }
	sql := func(key, text string) { line(key, `"`+strings.ReplaceAll(text, "NAME", name)+`"`) }
	g.model.WriteString("[[saga.buy.step]]\n")
	sql("name", name)
	sql("service", fmt.Sprint("s", g.rand.IntN(g.services)))
	line("after", "["+g.after(i == g.pivot || g.chain)+"]")
	g.steps = append(g.steps, name)

	const record = "INSERT INTO log VALUES (:saga, 'NAME', 0)"
	switch kind := g.rand.IntN(5); {
	case kind == 0:
		sql("do", "SELECT n AS seen_NAME, note FROM shelf; INSERT INTO log VALUES (:saga, 'saw', 0 * :seen_NAME)")
		sql("undo", "DELETE FROM log WHERE saga = :saga AND step = 'saw'")
	case kind == 1:
		sql("do", "UPDATE shelf SET note = 'NAME'; "+record)
		sql("undo", "UPDATE shelf SET note = 'undone'; "+record)
	case i > g.pivot:
		sql("do", record)
	default:
		sql("do", "UPDATE shelf SET n = n - 1; INSERT INTO log VALUES (:saga, 'NAME', 1)")
		sql("undo", "UPDATE shelf SET n = n + 1; INSERT INTO log VALUES (:saga, 'NAME', -1)")
	}
	if i == g.pivot {
		line("pivot", "true")
	}
	if g.oneIn(4) {
		sql("confirm", "INSERT INTO log VALUES (:saga, 'NAME confirmed', 0)")
	}
	if g.oneIn(5) {
		sql("when", g.pick(":gift", "NOT :gift"))
	}
}

// after lists all the steps so far, or else some of them and the pivot.
func (g *Generator) after(all bool) string {
	var after []string
	for i, earlier := range g.steps {
		if all || i == g.pivot || g.oneIn(2) {
			after = append(after, earlier)
		}
	}
	return quoted(after)
}

// quoted writes the items of a list of names.
func quoted(names []string) string {
	var items []string
	for _, name := range names {
		items = append(items, `"`+name+`"`)
	}
	return strings.Join(items, ", ")
}

// Faults writes n faults, each of which ends.
func (g *Generator) Faults(n int) string {
	var faults []string
	for range n {
		role := g.pick(g.steps...) + g.pick(g.phases...)
		node := g.pick("s0", fmt.Sprint("s", g.services-1), "orchestrator")
		times := fmt.Sprintf("times = %d", 1+g.rand.IntN(5))
		span := fmt.Sprintf(`from = "%dms", for = "%dms"`, g.rand.IntN(400), 1+g.rand.IntN(8000))
		by := fmt.Sprintf(`by = "%dms"`, 1+g.rand.IntN(8000))
		either := g.pick(role, role, role+".reply", "*", "start")
		faults = append(faults, "{ "+g.pick(
			fmt.Sprintf(`kind = "drop", at = "%s", %s`, either, times),
			fmt.Sprintf(`kind = "duplicate", at = "%s", %s, %s`, either, times, by),
			fmt.Sprintf(`kind = "delay", at = "%s", %s, %s`, either, times, by),
			fmt.Sprintf(`kind = "timeout", at = "%s", %s`, role, times),
			fmt.Sprintf(`kind = "error", at = "%s", %s`, role, times),
			fmt.Sprintf(`kind = "reject", at = "%s"`, role),
			fmt.Sprintf(`kind = "crash", at = "%s", point = "%s"`, either, g.pick("before-commit", "after-commit", "after-publish")),
			fmt.Sprintf(`kind = "outage", node = "%s", %s`, g.pick(node, "broker"), span),
			fmt.Sprintf(`kind = "partition", between = ["%s", "broker"], %s`, node, span),
		)+" }")
	}
	return "faults = [" + strings.Join(faults, ",\n") + "]\n"
}

// Design writes a protocol and some more keys, and takes up to n safeguards away.
func (g *Generator) Design(n int, more ...string) string {
	keys := []string{
		"dedup = \"" + g.pick("none", "message-id", "mark-after", "mark-first") + "\"", "barrier = false", "undo_unknown = false",
		"publish = \"" + g.pick("cdc", "event-store", "send-after", "send-first") + "\"", `delivery = "at-most-once"`, "saga_log = false",
		"ordering = \"" + g.pick("saga", "service") + "\"", `deadline = "1.5s"`, `orchestrator = "s0"`, `dedup_ttl = "3s"`,
		"recovery_retries = 1, give_up = \"" + g.pick("ticket", "degrade", "ignore") + "\"", `reconcile = "1m"`,
	}
	chosen := []string{"protocol = \"" + g.pick("orchestration", "orchestration", "orchestration", "choreography", "choreography", "routing-slip", "2pc", "2pc", "3pc", "direct", "monolith") + "\"", "retries = 1"}
	for _, i := range g.rand.Perm(len(keys))[:g.rand.IntN(n+1)] {
		chosen = append(chosen, keys[i])
	}
	return "design = { " + strings.Join(append(chosen, more...), ", ") + " }\n"
}

// Framework writes a design with some of the keys that frameworks need, over a preset or the defaults.
func (g *Generator) Framework() string {
	keys := []string{
		g.pick("transport", "service.s0.transport") + ` = "call"`, `exhausted = "` + g.pick("park", "hang") + `"`, "undo_refused = true",
		`undo_order = "parallel"`, `recovery_retries = 1, give_up = "stop"`, `backoff = "0ms"`, `orchestrator = "first-service"`,
		"retries = " + g.pick("0", "1", "1", `"forever"`), `timeout = "never"`, `dedup = "inbox", barrier = true`,
		g.pick(`deadline = "1.5s"`, `reconcile = "1m"`, `protocol = "choreography"`, `protocol = "2pc"`),
	}
	var chosen []string
	if g.rand.IntN(2) == 0 {
		chosen = append(chosen, `preset = "`+g.pick(scenarios.BuiltInPresets...)+`"`)
	}
	for _, i := range g.rand.Perm(len(keys))[:g.rand.IntN(4)+3-3*len(chosen)] {
		chosen = append(chosen, keys[i])
	}
	return "design = { " + strings.Join(chosen, ", ") + " }\n"
}

// Isolation writes a level below serializable, as a key of a design.
func (g *Generator) Isolation() string {
	return fmt.Sprintf("isolation = %q", g.pick("read-committed", "read-committed", "repeatable-read"))
}

// Scenario loads the model with one scenario of these keys, and gives its text too.
func (g *Generator) Scenario(t testing.TB, keys string) (*scenarios.Scenario, string) {
	t.Helper()
	text := g.model.String() + "[[scenario]]\nname = \"generated\"\n" + keys
	file, err := scenarios.Parse("generated.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return file.Scenarios[0], text
}
