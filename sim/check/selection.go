package check

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// selection is a SELECT that has run, and can be asked again.
type selection struct {
	work *plan.Work
	// index is its place among the work's statements.
	index int
	args  store.Args
	// rewind takes back what has since happened to the rows that it selected. It is shared, and so only grows by copy.
	rewind []store.Change
	// Moment is for the stories.
	trace.Moment `hash:"-"`
}

const (
	// questionsPerRow is what it costs to tell whether one row decides a SELECT.
	questionsPerRow = 3
	// Past fewRewound rows, a change that alters a SELECT as the data is now counts, or a sum over a busy table would be quadratic.
	fewRewound = 16
)

func (s *selection) statement() *store.Statement { return s.work.SQL.Tx.Statements[s.index] }

// named is the cells of a change that a SELECT names. A row that came or went is all of them, even for count(*).
func (s *selection) named(t *touch) store.Columns {
	if s.work.Action.Node.Schema != t.row.table.Schema {
		return store.Columns{}
	}
	access := &s.statement().Access[t.row.table.Index]
	if access.Reads && !t.change.Updates() {
		return t.columns
	}
	return t.columns.And(access.Read)
}

func (s *selection) rewinds(r row) bool {
	return slices.ContainsFunc(s.rewind, func(c store.Change) bool { return c.Table == r.table && c.Key() == r.key })
}

// stateAt is the data as statement i of a transaction met it.
func stateAt(t *txn.Txn, i int) *store.State {
	earlier := 0
	for _, reply := range t.Result.Replies[:i] {
		earlier += len(reply.Changes)
	}
	if earlier == 0 {
		return t.Before
	}
	return t.DB.Patch(t.Result.Next, store.Reversed(t.Result.Changes[earlier:]...)...)
}

// selectsPast gives the cells of each earlier write that a SELECT selects in the state where it runs.
func (c *isolation) selectsPast(db *store.DB, state *store.State, s *selection, writes []touch) []store.Columns {
	cells := make([]store.Columns, len(writes))
	var asked []int
	var changes []store.Change
	for i := range slices.Backward(writes) {
		if s.named(&writes[i]).Any() {
			asked, changes = append(asked, i), append(changes, store.Reversed(writes[i].change)...)
		}
	}
	if len(asked) == 0 || !c.spend(questionsPerRow*len(asked)) {
		return cells
	}
	for j, decides := range db.Deciding(state, s.statement(), s.args, changes) {
		if i := asked[j]; decides {
			cells[i] = s.named(&writes[i])
		}
	}
	return cells
}

// selectsLater gives the cells of each write of a commit that an earlier SELECT selected, and adds their rows to its rewind.
// It asks in the state that the SELECT met, since a row stays selected when it no longer matches.
func (c *isolation) selectsLater(db *store.DB, before *store.State, s *selection, writes []touch) []store.Columns {
	cells := make([]store.Columns, len(writes))
	var open []int
	for i := range writes {
		cells[i] = s.named(&writes[i])
		if cells[i].Any() && !s.rewinds(writes[i].row) {
			open = append(open, i)
		}
	}
	known := s.rewind
	ask := func(rewind []store.Change) {
		if len(open) == 0 || !c.spend(len(rewind)+len(open)*(questionsPerRow+store.PatchCost(len(rewind)))) {
			return
		}
		changes, rest := make([]store.Change, len(open)), open[:0]
		for j, i := range open {
			changes[j] = writes[i].change
		}
		s.rewind = slices.Clip(s.rewind)
		for j, decides := range db.Deciding(db.Patch(before, rewind...), s.statement(), s.args, changes) {
			if i := open[j]; !decides {
				rest = append(rest, i)
			} else if !s.rewinds(writes[i].row) {
				s.rewind = append(s.rewind, store.Reversed(changes[j])...)
			}
		}
		open = rest
	}
	if len(known) > fewRewound {
		ask(nil)
	}
	ask(known)
	for _, i := range open {
		cells[i] = store.Columns{}
	}
	return cells
}

func (s *selection) hash(n *plan.Namer) store.Hash {
	h := n.Row(store.Hash{}.Mix(uint64(s.work.Index)<<32|uint64(s.index)).Mix(uint64(s.args.Now)), s.args.Values)
	var rows store.Hash
	for _, c := range s.rewind {
		rows = rows.Plus(n.Row(n.Row(store.Hash{}.Mix(uint64(c.Table.Index)), c.Key()), c.New.Cells()))
	}
	return h.Then(rows)
}
