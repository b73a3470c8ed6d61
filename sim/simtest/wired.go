package simtest

import (
	"fmt"
	"math/rand/v2"
)

// NewWired makes a model of a few seats with waits, timers, returned ids, the clock and a reader. Its first saga runs on steps or
// on handlers alone. Unlike those of New, it may well be wrong under any design.
func NewWired(seed uint64) *Generator {
	g := &Generator{rand: rand.New(rand.NewPCG(seed, 1)), services: 2, steps: []string{"hold", "bill"}, phases: []string{""}}
	fmt.Fprintf(&g.model, `[service.s0]
schema = """
CREATE TABLE room (id INTEGER PRIMARY KEY, free INTEGER NOT NULL CHECK (free >= 0), guest TEXT);
CREATE TABLE holds (%s saga TEXT, since INTEGER);
INSERT INTO room VALUES (1, %d, NULL);
"""
[service.s1]
schema = "CREATE TABLE bills (saga TEXT)"
[[invariant]]
name  = "billed-are-seated"
when  = "%s"
never = "SELECT 1 FROM s1.bills b WHERE NOT EXISTS (SELECT 1 FROM s0.holds h WHERE h.saga = b.saga)"
[saga.buy]
`, g.pick("", "id INTEGER PRIMARY KEY,"), 1+g.rand.IntN(2), g.pick("end", "end", "always"))
	const free = "UPDATE room SET free = free + 1 WHERE EXISTS (SELECT 1 FROM holds WHERE saga = :saga); DELETE FROM holds WHERE saga = :saga"
	take := "UPDATE room SET free = free - 1; INSERT INTO holds (saga, since) VALUES (:saga, " + g.pick("0", "0", "0", ":now") + ")"
	undo := free
	switch g.rand.IntN(4) {
	case 0:
		take, undo = take+" RETURNING rowid AS ticket", "UPDATE room SET free = free + 1; DELETE FROM holds WHERE rowid = :ticket"
	case 1:
		take = "SELECT guest AS was FROM room WHERE id = 1; UPDATE room SET guest = :saga; " + take
		undo += "; UPDATE room SET guest = :was"
	}
	hold := fmt.Sprintf("name = \"hold\"\nservice = \"s0\"\ndo = %q\n%s", take, g.pick("", "wait = \"SELECT free > 0 FROM room WHERE id = 1\"\n"))
	const bill = "name = \"bill\"\nservice = \"s1\"\ndo = \"INSERT INTO bills VALUES (:saga)\"\n"
	held := g.pick("hold.done", "held")
	if held == "hold.done" {
		fmt.Fprintf(&g.model, "[[saga.buy.step]]\n%sundo = %q\n[[saga.buy.step]]\n%sundo = \"DELETE FROM bills WHERE saga = :saga\"\n%s",
			hold, undo, bill, g.pick("", "after = []\n", "pivot = true\n"))
	} else {
		fmt.Fprintf(&g.model, `[[handler]]
%son = "buy.started"
emit = "held"
[[handler]]
%son = "held"
refused = "declined"
end = "completed"
[[handler]]
name = "release"
service = "s0"
on = "declined"
undoes = "hold"
do = %q
end = "aborted"
`, hold, bill, undo)
	}
	if g.oneIn(2) {
		fmt.Fprintf(&g.model, "[[handler]]\nname = \"leave\"\nservice = \"s0\"\non = %q\ndelay = %q\ndo = %q\n",
			held, g.pick("500ms", "3s", "2h"), g.pick(free, "UPDATE room SET free = free + 1"))
	}
	g.model.WriteString(`[[saga.look.step]]
name = "seats"
service = "s0"
do = "SELECT free, guest FROM room WHERE id = 1"
[[saga.look.step]]
name = "takings"
service = "s1"
do = "SELECT count(*) AS paid FROM bills"
`)
	return g
}
