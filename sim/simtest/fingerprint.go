package simtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// residues is how many invariants tell fingerprints apart.
const residues = 23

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
		fmt.Fprintf(&g.model, "[service.s%d]\nschema = \"CREATE TABLE prints (saga TEXT PRIMARY KEY, n INTEGER)\"\n", i)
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

// Kinds writes a few kinds of fault. With all of them, one can often stand in for another that a search has left out.
func (g *Generator) Kinds() string {
	all := []string{`"drop"`, `"delay"`, `"duplicate"`, `"error"`, `"reject"`, `"crash"`, `"outage"`}
	g.rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return "kinds = [" + strings.Join(all[:1+g.rand.IntN(3)], ", ") + "]"
}
