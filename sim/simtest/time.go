package simtest

import (
	"fmt"
	"slices"
)

// AddTimeLimits may give the model a saga-long promise that runs out: by a timer, or by a time in its row.
func (g *Generator) AddTimeLimits() {
	limit := []int{300, 4_000, 900_000}[g.rand.IntN(3)]
	first, last := g.steps[0], g.steps[len(g.steps)-1]
	if g.oneIn(3) || !g.hasSteps {
		return
	}
	g.model.WriteString("[service.vault]\nschema = \"CREATE TABLE holds (saga TEXT PRIMARY KEY, until INTEGER, state TEXT)\"\n")
	handler := func(name, on, sql, more string) {
		fmt.Fprintf(&g.model, "[[handler]]\nname = %q\nservice = \"vault\"\non = %s\ndo = %q\n%s", name, on, sql, more)
	}
	hold := "INSERT OR IGNORE INTO holds VALUES (:saga, 0, 'held')"
	use := "UPDATE holds SET state = iif(state = 'held', 'used', 'late') WHERE saga = :saga AND state IN ('held', 'gone')"
	if g.oneIn(2) {
		hold = fmt.Sprintf("INSERT OR IGNORE INTO holds VALUES (:saga, :now + %d, 'held')", limit)
		use = "UPDATE holds SET state = CASE WHEN :now < until THEN 'used' WHEN :now < 2 * until THEN 'late' ELSE 'lost' END WHERE saga = :saga AND state = 'held'"
	} else {
		handler("lapse", `"holding"`, "UPDATE holds SET state = 'gone' WHERE saga = :saga AND state = 'held'", fmt.Sprintf("delay = \"%dms\"\n", limit))
	}
	handler("hold", fmt.Sprintf(`"%s.done"`, first), hold, "emit = \"holding\"\n")
	handler("use", fmt.Sprintf(`["holding", "%s.done"]`, last), use, "")
	g.model.WriteString("[[invariant]]\nname = \"in-time\"\nnever = \"SELECT saga FROM vault.holds WHERE state = 'late'\"\n")
}

// OneFault writes one fault that strikes once, of any kind, at any time, and from a moment to hours long.
func (g *Generator) OneFault() string {
	role := g.pick(g.steps...) + g.pick(g.phases...)
	message := g.pick(role, role, role+".reply", "start")
	node := g.pick("s0", fmt.Sprint("s", g.services-1), "orchestrator")
	peer := g.pick("broker", "s0", "orchestrator")
	if peer == node {
		peer = "broker"
	}
	// A handler that tells nobody of a refusal has none in its business, so a search does not make one up.
	failure := g.pick("timeout", "error", "reject")
	if failure == "reject" && !g.hasSteps {
		failure = "error"
	}
	length := 1 + g.rand.IntN([]int{100, 1_500, 10_000, 100_000, 3_000_000}[g.rand.IntN(5)])
	window := fmt.Sprintf(`from = "%dms", for = "%dms"`, g.rand.IntN(500), length)
	return "faults = [{ " + g.pick(
		fmt.Sprintf(`kind = "drop", at = "%s"`, message),
		fmt.Sprintf(`kind = "%s", at = "%s", by = "%dms"`, g.pick("duplicate", "delay"), message, length),
		fmt.Sprintf(`kind = "%s", at = "%s"`, failure, role),
		fmt.Sprintf(`kind = "crash", at = "%s", point = "%s", for = "%dms"`, message, g.pick("before-commit", "after-commit", "after-publish"), length),
		fmt.Sprintf(`kind = "outage", node = "%s", %s`, g.pick(node, "broker"), window),
		fmt.Sprintf(`kind = "outage", node = "%s", %s`, node, window),
		fmt.Sprintf(`kind = "partition", between = ["%s", "%s"], both = %s, %s`, node, peer, g.pick("true", "false"), window),
	) + " }]\n"
}

// timerLengths are in seconds.
var timerLengths = []int{90, 330, 3_600, 18_000, 86_400, 259_200}

func (g *Generator) timerLength() int { return timerLengths[g.rand.IntN(len(timerLengths))] }

// AddTimers gives a fingerprint handlers with delays, some in a row. With a signal named go, some follow that, and a last step may await it.
func (g *Generator) AddTimers(handlers int, signalled bool) {
	events := []string{"buy.started", "t0.done", "t0.done"}
	// A search lets what follows from one timer happen before its twin ends, where a timed run takes both first.
	unused := g.rand.Perm(len(timerLengths))
	length := func() string {
		next := unused[0]
		unused = unused[1:]
		return fmt.Sprintf("%ds", timerLengths[next])
	}
	const fold = "INSERT INTO prints VALUES (:saga, %[1]d) ON CONFLICT (saga) DO UPDATE SET n = (11 * n + %[1]d) %% 1000003"
	if signalled {
		g.model.WriteString("[saga.buy.signal.go]\n")
		events = append(events, "go", "go")
	}
	if signalled && g.oneIn(2) {
		fmt.Fprintf(&g.model, "[[saga.buy.step]]\nname = 'gate'\nservice = 's0'\nawait = 'go'\nawait_for = %q\ndo = %q\nundo = ''\n", length(), fmt.Sprintf(fold, 9))
		events = append(events, "gate.done", "buy.aborted")
	}
	for i := range handlers {
		name := fmt.Sprint("h", i)
		delay := length()
		fmt.Fprintf(&g.model, "[[handler]]\nname = %q\nservice = 's0'\non = %q\nemit = 'after-%[1]s'\ndelay = %[3]q\ndo = %[4]q\n",
			name, g.pick(events...), g.pick(delay, delay, delay, "0s"), fmt.Sprintf(fold, i+1))
		g.steps, events = append(g.steps, name), append(events, "after-"+name)
	}
}

// Moment writes a time that is about as likely to lie between any two of those timers.
func (g *Generator) Moment() string {
	end := g.timerLength() + g.rand.IntN(2)*g.timerLength()
	return fmt.Sprintf("%d500ms", max(1, end-1-g.rand.IntN(g.timerLength())))
}

// Expiring writes a design in which marks expire.
func (g *Generator) Expiring() string {
	return fmt.Sprintf("design = { retries = 1, dedup_ttl = %q, dedup = %q, protocol = %q }\n",
		g.pick("1h", "2h", "24h"), g.pick("inbox", "inbox", "message-id", "mark-after"), g.pick("orchestration", "orchestration", "choreography", "2pc"))
}

// LateHandler writes a fault that holds one of those handlers up, for a Moment.
func (g *Generator) LateHandler() string {
	handlers := g.steps[slices.Index(g.steps, "h0"):]
	return fmt.Sprintf("faults = [{ kind = 'delay', at = %q, by = %q, chance = 1.0 }]\n", g.pick(handlers...), g.Moment())
}
