package simtest

import (
	"fmt"
	"strings"
)

// AddOutside gives the model's first saga some of the keys for the world outside it: rows, catches, signals, a handler that repeats and a job.
// It gives the keys that a scenario needs for them. None breaks a model that is right.
func (g *Generator) AddOutside() string {
	var keys, signals []string
	patch := func(step, key, value string) {
		keys = append(keys, fmt.Sprintf("patch.%s.%s = %q\n", step, key, value))
	}
	send := func(name string) {
		signals = append(signals, fmt.Sprintf(`{ name = %q, at = "%dms" }`, name, g.rand.IntN([]int{50, 500, 5000}[g.rand.IntN(3)])))
	}
	g.model.WriteString("[saga.buy.signal.go]\ninput = { word = 'yes' }\n")
	for i := 0; g.hasSteps && i < len(g.steps); i++ {
		step := g.steps[i]
		// A pivot's second row is past the pivot, where a refusal would never end.
		if g.oneIn(4) && i != g.pivot {
			patch(step, "for_each", g.pick("SELECT 1 AS line UNION ALL SELECT 2", "SELECT 1 AS line WHERE 0", "SELECT value AS line FROM json_each('[1,2]') WHERE :saga != ''"))
		}
		catches := g.oneIn(4)
		if catches {
			patch(step, "catch", "missed_"+step)
		}
		if g.oneIn(4) {
			patch(step, "await", "go")
			if catches || i == 0 {
				patch(step, "await_for", g.pick("2s", "3d"))
			}
		}
	}
	send("go")
	if g.hasSteps && g.oneIn(3) {
		g.model.WriteString("[saga.buy.signal.stop]\ncancels = true\n")
		send("stop")
	}
	g.addTally(send)
	return strings.Join(keys, "") + "signals = [" + strings.Join(signals, ", ") + "]\n"
}

// AddAwait has the last step of the model's first saga wait for a signal for a time, and gives the keys that a scenario needs for that.
func (g *Generator) AddAwait() string {
	g.model.WriteString("[saga.buy.signal.go]\n")
	catch := g.pick("", ", catch = 'missed'")
	return fmt.Sprintf("patch.%s = { await = 'go', await_for = %q, pivot = %t, after = [%s]%s }\nsignals = [{ name = 'go' }]\n",
		g.steps[len(g.steps)-1], g.pick("2s", "48h"), catch == "", quoted(g.steps[:len(g.steps)-1]), catch)
}

// addTally may add a service that counts events, and a job there that sends each saga's count on.
func (g *Generator) addTally(send func(signal string)) {
	if g.oneIn(2) {
		return
	}
	on := "go"
	if g.hasSteps && g.oneIn(2) {
		on = g.pick(g.steps...) + ".done"
	} else if g.oneIn(2) {
		send("go")
	}
	fmt.Fprintf(&g.model, `[service.desk]
schema = "CREATE TABLE counts (saga TEXT PRIMARY KEY, n INTEGER, told INTEGER); CREATE TABLE letters (saga TEXT, n INTEGER)"
[[handler]]
name = "tally"
service = "desk"
on = %q
repeats = true
do = "INSERT INTO counts VALUES (:saga, 1, 0) ON CONFLICT (saga) DO UPDATE SET n = n + 1"
`, on)
	if g.oneIn(3) {
		return
	}
	if g.oneIn(2) {
		fmt.Fprintf(&g.model, `[[job]]
name = "post"
service = "desk"
every = %q
do = "INSERT INTO letters SELECT saga, n FROM counts WHERE told < n; UPDATE counts SET told = n WHERE told < n"
`, g.pick("700ms", "10m"))
		return
	}
	fmt.Fprintf(&g.model, `[[job]]
name = "post"
service = "desk"
every = %q
do = "UPDATE counts SET told = n WHERE told < n RETURNING saga, n AS counted"
emit = "posted"
[[handler]]
name = "write"
service = "desk"
on = "posted"
repeats = true
do = "INSERT INTO letters VALUES (:saga, :counted)"
[[invariant]]
name = "all-told"
never = "SELECT saga FROM desk.counts WHERE told != n"
`, g.pick("700ms", "10m"))
}
