package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// residues is how many invariants tell fingerprints apart.
const residues = 23

// FingerprintSchema is that of each service of a fingerprint.
const FingerprintSchema = "CREATE TABLE prints (saga TEXT PRIMARY KEY, n INTEGER); CREATE TABLE heard (saga TEXT PRIMARY KEY, n INTEGER)"

// NewFingerprint makes a model in which each commit folds its number into its saga's row. It has an invariant for each residue
// of those rows and the outcomes, so its findings change with the order of a saga's commits, and with how often each has run.
func NewFingerprint(seed uint64, steps, services int) *Generator {
	g := &Generator{rand: rand.New(rand.NewPCG(seed, 5)), services: services, pivot: steps, phases: []string{"", "", ".undo"}, hasSteps: true}
	commits := 0
	fold := func() string {
		commits++
		return fmt.Sprintf("INSERT INTO prints VALUES (:saga, %d) ON CONFLICT (saga) DO UPDATE SET n = (7 * n + %[1]d) %% 1009", commits)
	}
	var names, rows []string
	for i := range g.services {
		names, rows = append(names, fmt.Sprint("s", i)), append(rows, fmt.Sprintf("%d * (SELECT total(n) FROM s%d.prints)", 4*i+1, i))
		fmt.Fprintf(&g.model, "[service.s%d]\nschema = %q\n", i, FingerprintSchema)
	}
	for i := range steps {
		fmt.Fprintf(&g.model, "[[saga.buy.step]]\nname = \"t%d\"\nservice = %q\ndo = %q\nundo = %q\nafter = [%s]\n",
			i, g.pick(names...), fold(), fold(), g.after(false))
		g.steps = append(g.steps, fmt.Sprint("t", i))
	}
	if g.oneIn(3) {
		fmt.Fprintf(&g.model, "[[handler]]\nname = \"hear\"\nservice = %q\non = \"t0.done\"\ndo = %q\n%s",
			g.pick(names...), fold(), g.pick("", "", "delay = \"2s\"\n"))
	}
	for residue := range residues {
		fmt.Fprintf(&g.model, "[[invariant]]\nname = \"r%d\"\nnever = \"SELECT 1 WHERE (%s + (SELECT sum(length(outcome)) FROM sim.sagas)) %% %d = %[1]d\"\n",
			residue, strings.Join(rows, " + "), residues)
	}
	return g
}

// AddRival adds to a fingerprint a handler that may read its row and then write it, so that the data tells whose transaction was open meanwhile.
func (g *Generator) AddRival() {
	on := g.pick(g.pick(g.steps...)+".done", g.pick(g.steps...)+".done", g.pick(g.steps...)+".undone", "buy.started", "buy.completed", "buy.aborted")
	do := "UPDATE prints SET n = (5 * n + 3) % 1009 WHERE saga = :saga"
	if g.oneIn(2) {
		do = "SELECT total(n) AS seen FROM prints WHERE saga = :saga; UPDATE prints SET n = (5 * :seen + 3) % 1009 WHERE saga = :saga"
	}
	fmt.Fprintf(&g.model, "[[handler]]\nname = 'rival'\nservice = 's%d'\non = %q\ndo = %q\n", g.rand.IntN(g.services), on, do)
}

// AddListeners adds to a fingerprint handlers that publish nothing, as webhooks do. Most keep to a table of their own, and some come late.
func (g *Generator) AddListeners(count int) {
	const fold = "INSERT INTO %s VALUES (:saga, %d) ON CONFLICT (saga) DO UPDATE SET n = (11 * n + %[2]d) %% 1000003"
	for i := range count {
		step := g.pick(g.steps...)
		fmt.Fprintf(&g.model, "[[handler]]\nname = 'listener%d'\nservice = 's%d'\non = %q\ndelay = %q\ndo = %q\n",
			i, g.rand.IntN(2), g.pick(step+".done", step+".done", step+".done", step+".undone", "buy.started", "buy.completed"),
			g.pick("0s", "0s", "0s", "3s", "5h"), fmt.Sprintf(fold, g.pick("heard", "heard", "heard", "prints"), i+1))
	}
}

// Mixed writes a design in which one service, or the coordinator, may lack what the others have.
func (g *Generator) Mixed() string {
	lacks := g.pick(`dedup_ttl = "1h"`, `dedup_ttl = "1h"`, `dedup = "none"`, `dedup = "mark-after"`, `publish = "send-after"`, `publish = "cdc"`, "barrier = false")
	other := g.pick(`orchestrator = "s0"`, `orchestrator = "s0"`, `protocol = "choreography"`, `deadline = "1.5s"`, "saga_log = false", "recovery_retries = 1", `delivery = "at-most-once"`, "undo_unknown = true")
	return fmt.Sprintf("design = { retries = %d, service.s%d.%s, %s }\n", g.rand.IntN(2), g.rand.IntN(g.services), lacks, other)
}

// Kinds writes a few kinds of fault. With all of them, one can often stand in for another that a search has left out.
func (g *Generator) Kinds() string {
	all := []string{`"drop"`, `"delay"`, `"duplicate"`, `"error"`, `"reject"`, `"crash"`, `"outage"`}
	g.rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return "kinds = [" + strings.Join(all[:1+g.rand.IntN(3)], ", ") + "]"
}
