package serial

import (
	"cmp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

// Divisible has an entry for each node: what may let its transactions do more to each other statement by statement than they could whole, or nil.
// They cannot if each has at most one statement that meets another's, and read committed runs that one as if at one go.
func Divisible(p *plan.Plan) []*plan.Source {
	o := NewOwnership(p, p.Ordered(false))
	against := make([]*plan.Source, len(p.Nodes))
	for _, n := range p.Nodes {
		if n.Interleaves() && (n.Schema != nil || p.OneTransaction()) {
			against[n.ID] = o.divisible(p, n)
		}
	}
	return against
}

func (o *Ownership) divisible(p *plan.Plan, n *plan.Node) *plan.Source {
	switch {
	case p.Atomic():
		return p.Setting("protocol")
	case n.Dedup == scenarios.MarkFirst || n.Dedup == scenarios.MarkAfter:
		return p.Setting(scenarios.ServiceKey(n.Name, "dedup"))
	}
	works := slices.DeleteFunc(p.Works(), func(w *plan.Work) bool { return w.Action.Node != n })
	watcher := p.FindInvariant(func(inv *plan.Invariant) bool { return inv.Always && inv.Query.Spans(n.Schema) })
	for _, w := range works {
		// A lock bears on others even where nobody writes its row.
		for _, q := range []*plan.SQL{w.SQL, w.Action.Wait} {
			if q != nil && q.Tx.Locks() {
				return q.Source()
			}
		}
		contended := slices.DeleteFunc(w.Statements(), func(st *store.Statement) bool { return len(o.rivals(p, w, st, works)) == 0 })
		if len(contended) == 0 {
			continue
		}
		st, source := contended[0], cmp.Or(w.SQL, w.Action.Wait).Source()
		rivals := o.rivals(p, w, st, works)
		if len(contended) > 1 || n.Isolation != scenarios.ReadCommitted || !st.Indivisible(n.Schema, rivals) || o.showsNumbers(st, rivals) {
			return source
		}
		// It could see what the others have done after this one's read, and before its commit.
		if watcher != nil && (len(w.Statements()) > 1 || o.numbers(st)) {
			return watcher
		}
	}
	return nil
}

// rivals lists the statements that one of a work can meet while its transaction is open.
func (o *Ownership) rivals(p *plan.Plan, w *plan.Work, st *store.Statement, works []*plan.Work) (found []*store.Statement) {
	for _, other := range works {
		for _, theirs := range other.Statements() {
			foreign := p.Sagas > 1 && !o.Apart(st, theirs)
			if foreign || p.MayOverlap(w, other) && o.share(st, theirs) {
				found = append(found, theirs)
			}
		}
	}
	return found
}

// share says that two statements bear on each other, if they have the same rows.
func (o *Ownership) share(a, b *store.Statement) bool {
	for _, mine := range o.scopes[a] {
		for _, theirs := range o.scopes[b] {
			appends := !mine.Scans && !theirs.Scans && !mine.table.Entangled.Any() && !o.ordered(mine.table)
			if mine.table == theirs.table && (mine.bearsOn(theirs) || theirs.bearsOn(mine)) && !appends {
				return true
			}
		}
	}
	return false
}

// numbers says that a statement draws ids, which it does in another order than that of the commits.
func (o *Ownership) numbers(st *store.Statement) bool {
	return slices.ContainsFunc(o.scopes[st], func(s *scope) bool { return s.Inserts && (s.Numbered || o.ordered(s.table)) })
}

// showsNumbers says that some rival could tell that order.
func (o *Ownership) showsNumbers(st *store.Statement, rivals []*store.Statement) bool {
	return o.numbers(st) && slices.ContainsFunc(rivals, func(rival *store.Statement) bool { return rival.Verb != store.Insert })
}
