package trace

import (
	"maps"

	"sagasim/sim/plan"
)

// Transaction is one that ran a statement at a time. Copies of a request that were open together count as one.
type Transaction struct {
	// First and Last are the indexes of its events.
	First, Last int
	// Race is shared by the transactions that were open together in one database. It is zero for one that met no other.
	Race int

	pool plan.NodeID
	// begun is the work of its first statement, and copies counts the further requests that are running that.
	begun  *plan.Work
	copies int
	// met says that it has waited for a lock, or has run beside a copy.
	met bool
	// spent says that a job has no statement left. It ends without an event if it has changed nothing.
	spent bool
}

// owner is whose transaction an event can be part of. The action is nil where all steps are one transaction.
type owner struct {
	saga   int32
	action *plan.Action
}

// grouping sorts events into transactions.
type grouping struct {
	*Trace
	open    map[owner]*Transaction
	all     []*Transaction
	byEvent map[int]*Transaction
}

// Transactions gives the transaction of each statement, of each wait for a lock, and of the event that ends it, by the event's index.
func (t *Trace) Transactions() map[int]*Transaction {
	g := grouping{Trace: t, open: map[owner]*Transaction{}, byEvent: map[int]*Transaction{}}
	for i := range t.Events {
		switch e := &t.Events[i]; e.Kind {
		case Executed, Locked:
			g.goOn(i, e)
		case Committed, Prepared, Failed, Refused, Waiting, Awaiting, Released, Repeated, Barred:
			g.end(i, e)
		case Down:
			maps.DeleteFunc(g.open, func(_ owner, tx *Transaction) bool { return tx.pool == e.Node })
		}
	}
	g.numberRaces()
	return g.byEvent
}

func (g *grouping) ownerOf(e *Event) owner {
	if a := e.Work.Action; g.Plan.OneTransaction() && a.Job == nil && a.Step() && !a.Node.External {
		return owner{saga: e.Saga}
	}
	return owner{e.Saga, e.Work.Action}
}

func (g *grouping) goOn(i int, e *Event) {
	tx := g.open[g.ownerOf(e)]
	if tx == nil || tx.spent {
		tx = g.begin(i, e)
	}
	tx.Last, g.byEvent[i] = i, tx
	switch {
	case e.Kind == Locked:
		tx.met = true
		return
	case tx.begun == nil:
		tx.begun = e.Work
	case tx.begun == e.Work && e.Attempt == 0:
		tx.met = true
		tx.copies++
	}
	tx.spent = e.Work.Action.Job != nil && int(e.Attempt) == len(e.Work.SQL.Tx.Statements)-1
}

func (g *grouping) begin(i int, e *Event) *Transaction {
	tx := &Transaction{First: i, pool: e.Node}
	if g.Plan.OneTransaction() && !e.Work.Action.Node.External {
		tx.pool = g.Plan.Coordinator
	}
	g.open[g.ownerOf(e)] = tx
	g.all = append(g.all, tx)
	return tx
}

func (g *grouping) end(i int, e *Event) {
	if e.Work == nil {
		return
	}
	g.close(i, g.ownerOf(e))
	// The setback of an external step also ends the one transaction that called it.
	if a := e.Work.Action; g.Plan.OneTransaction() && a.Job == nil && a.Step() && a.Node.External && (e.Kind == Failed || e.Kind == Refused) {
		g.close(i, owner{saga: e.Saga})
	}
}

func (g *grouping) close(i int, who owner) {
	tx := g.open[who]
	if tx == nil {
		return
	}
	tx.Last, g.byEvent[i] = i, tx
	switch {
	case tx.copies > 0:
		tx.copies--
	case !g.commitsMore(i):
		delete(g.open, who)
	}
}

// commitsMore says that the next event commits another step of the same transaction.
func (g *grouping) commitsMore(i int) bool {
	if i+1 == len(g.Events) {
		return false
	}
	e, next := &g.Events[i], &g.Events[i+1]
	return next.Kind == Committed && next.Move == e.Move && g.ownerOf(next) == g.ownerOf(e)
}

func (g *grouping) numberRaces() {
	// longest has, for each database, the transaction so far that ends last.
	longest := map[plan.NodeID]*Transaction{}
	for _, tx := range g.all {
		rival := longest[tx.pool]
		switch {
		case rival != nil && rival.Last > tx.First:
			rival.enterRace()
			tx.Race = rival.Race
		case tx.met:
			tx.enterRace()
		}
		if rival == nil || tx.Last > rival.Last {
			longest[tx.pool] = tx
		}
	}
}

func (tx *Transaction) enterRace() {
	if tx.Race == 0 {
		tx.Race = tx.First + 1
	}
}
