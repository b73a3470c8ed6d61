package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/txn"
	"sagasim/store"
)

// backlog judges one service's reads in arrears. Asking about every unfinished writer at each read is quadratic on a hot row,
// and most of them are never undone. So a copy of the database follows behind, and stops at each read once it is known which were.
type backlog struct {
	db    *store.DB
	queue []entry
	// undone are the writers, up to the head of the queue, whose undo may lie ahead.
	undone []*writer
}

// entry is a read to judge, or else a commit to follow.
type entry struct {
	seq      int
	pastRead *pastRead
	tx       *store.Tx
	args     store.Args
	writer   *writer
}

func (c *isolation) postpone(t *txn.Txn, q pastRead) {
	node := t.Work.Action.Node.ID
	if c.backlogs == nil {
		c.backlogs = make([]*backlog, c.plan.Services)
	}
	if c.backlogs[node] == nil {
		db, err := t.DB.Copy()
		if err != nil {
			c.Incomplete = "dirty reads could not be checked: " + err.Error()
			return
		}
		// To undo a write to a counter leads back to a state that has been asked about.
		db.Recall()
		c.backlogs[node] = &backlog{db: db, undone: slices.Clone(c.writersAt(node))}
	}
	c.seq++
	c.backlogs[node].queue = append(c.backlogs[node].queue, entry{seq: c.seq, pastRead: &q})
}

func (c *isolation) log(t *txn.Txn, w *writer) {
	node := t.Work.Action.Node.ID
	if c.backlogs == nil || c.backlogs[node] == nil {
		return
	}
	e := entry{seq: c.seq, writer: w}
	if t.Result != nil && t.Result.Next != t.Before {
		e.tx, e.args = t.Result.Next.Way()
	}
	c.backlogs[node].queue = append(c.backlogs[node].queue, e)
}

// catchUp works through the queue up to the oldest writer whose fate is still open.
func (c *isolation) catchUp(node plan.NodeID) {
	if c.backlogs == nil || c.backlogs[node] == nil {
		return
	}
	b, open := c.backlogs[node], c.writersAt(node)
	for len(b.queue) > 0 && (len(open) == 0 || b.queue[0].seq < open[0].seq) {
		e := b.queue[0]
		b.queue[0], b.queue = entry{}, b.queue[1:]
		if e.pastRead != nil {
			b.undone = slices.DeleteFunc(b.undone, func(w *writer) bool { return w.lastTry < e.seq })
			c.checkRead(b, e.pastRead)
		}
		if e.writer != nil && e.writer.lastTry >= 0 {
			b.undone = append(b.undone, e.writer)
		}
		if e.tx == nil {
			continue
		}
		res, err := b.db.Run(b.db.Root(), e.tx, e.args)
		if err == nil {
			err = b.db.Keep(res.Next)
		}
		if err != nil {
			c.Incomplete = "dirty reads could not be checked: " + err.Error()
		}
	}
}

func (c *isolation) checkRead(b *backlog, q *pastRead) {
	root := b.db.Root()
	dirty := func(writers []*writer) (found, undone bool) {
		state := c.undo(b.db, root, q.At, b.undone, writers)
		otherwise := c.reread(b.db, root, state, q, b.undone, writers)
		if otherwise != nil {
			c.reportDirty(q, writers, otherwise)
		}
		return otherwise != nil, state != root
	}
	if !c.Spend(len(b.undone) / cheapVisits) {
		return
	}
	candidates := c.candidates(q, b.undone)
	// On a hot row most undos are the same undo.
	var cleared []likeness
	var clean []*writer
	for i, w := range candidates {
		like, alone := c.likeness(q, w), w.alone()
		if alone && slices.Contains(cleared, like) {
			clean = append(clean, w)
			continue
		}
		if !c.Spend(len(b.undone) / cheapVisits) {
			return
		}
		found, undone := dirty(candidates[i : i+1])
		// Each writer is a case of its own, and may be the one that does harm. In a crowd, the first stands for all.
		switch {
		case found && c.plan.Sagas > FewSagas:
			return
		case found:
			continue
		}
		clean = append(clean, w)
		if undone && alone && w.action.Confirm.SQL == nil {
			cleared = append(cleared, like)
		}
	}
	if len(clean) > 1 {
		dirty(clean)
	}
}

// likeness is the same for two undos that do the same to a read.
type likeness struct {
	undo *plan.Work
	args store.Hash
}

func (c *isolation) likeness(q *pastRead, w *writer) likeness {
	rules, like := c.rules.of(q.work), likeness{undo: w.action.UndoneBy}
	values := w.bind(like.undo, q.At).Values
	for _, param := range rules.params[slices.Index(rules.undos, like.undo)] {
		like.args = like.args.Then(store.HashOf(values.At(param)))
	}
	return like
}
