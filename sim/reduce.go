package sim

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/store"
)

// Reductions are the ways in which a search spares itself work. None changes what it finds, or with how few faults.
type Reductions struct {
	// Remember answers a repeated transaction or invariant from memory.
	Remember bool
	// DeadMessages delivers at once, and without faults, a message that can change nothing.
	// Where a fault on it could still block a queue or crash a node, it takes one such message for another.
	DeadMessages bool
	// RepliesFirst delivers a coordinator's one awaited reply before anything else.
	RepliesFirst bool
	// RowOrder takes the same rows in another order for the same data.
	RowOrder bool
	// Symmetry takes sagas that differ only in their ids for each other.
	Symmetry bool
}

// AllReductions is what a search uses unless a test says otherwise.
var AllReductions = Reductions{Remember: true, DeadMessages: true, RepliesFirst: true, RowOrder: true, Symmetry: true}

// reduce switches off each reduction that is unsound for the plan.
func (e *Engine) reduce(r Reductions) {
	p, d := e.plan, e.design
	var actions []*plan.Action
	for _, s := range p.Definitions {
		if s.InPlay {
			actions = append(actions, s.Actions...)
		}
	}
	e.random = slices.ContainsFunc(actions, func(a *plan.Action) bool {
		return slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return q.Tx.Random() })
	})
	for _, n := range p.Nodes {
		remembers := slices.ContainsFunc(actions, func(a *plan.Action) bool {
			return a.Node == n && (a.Handler != nil || a.Wait != nil || p.Prepares && p.Sagas > 1)
		})
		e.harmless = append(e.harmless, !remembers && (n.ID != p.Coordinator || d.SagaLog))
	}
	// A redelivery lets time pass, and a coordinator that forgets a saga may come to await its messages again.
	r.DeadMessages = r.DeadMessages && p.Coordinated() && !p.Clock && d.SagaLog
	// An outcome is all that other sagas could see of a reply.
	r.RepliesFirst = r.RepliesFirst && p.Coordinated() && d.Ordering == scenarios.Unordered && e.harmless[p.Coordinator] &&
		!slices.ContainsFunc(actions, func(a *plan.Action) bool { return a.GiveUp == scenarios.Degrade }) &&
		!slices.ContainsFunc(p.Invariants, func(inv *plan.Invariant) bool {
			return inv.Always && slices.Contains(inv.Query.Tables, p.Sim.Table("sagas"))
		})
	// Dice fall on rows in the order in which those are stored.
	r.RowOrder = r.RowOrder && !e.random && e.orderless(actions)
	r.Symmetry = r.Symmetry && r.RowOrder && p.Sagas > 1 && e.anonymous(actions)
	e.reductions = r
}

func (e *Engine) orderless(actions []*plan.Action) bool {
	for _, a := range actions {
		schema := a.Node.Schema
		if !schema.Orderless() || slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return !q.Tx.Orderless(schema) }) {
			return false
		}
	}
	return !slices.ContainsFunc(e.plan.Invariants, func(inv *plan.Invariant) bool { return !inv.Query.Orderless() })
}

// anonymous says that no SQL, row or fault can tell one saga's id from another's.
func (e *Engine) anonymous(actions []*plan.Action) bool {
	p := e.plan
	names := store.Names{
		Has:     func(text string) bool { return p.Saga(text) >= 0 },
		Numeric: func(variable string) bool { return e.numeric(variable, actions) },
	}
	for _, a := range actions {
		if !a.Node.Schema.Anonymous(names) || slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return !q.Tx.Anonymous(names) }) {
			return false
		}
	}
	// An id that begins with a letter is 0 as a number, and sorts after any.
	numeral := func(g plan.Group) bool {
		first, _ := utf8.DecodeRuneInString(g.Prefix)
		return !unicode.IsLetter(first)
	}
	return !slices.ContainsFunc(p.Groups, numeral) && !e.rowsHoldIDs() &&
		!slices.ContainsFunc(p.Invariants, func(inv *plan.Invariant) bool { return !inv.Query.Anonymous(names) }) &&
		!slices.ContainsFunc(p.Scenario.Faults, func(f scenarios.Fault) bool { return f.Saga != "" || f.Random })
}

func (e *Engine) numeric(variable string, actions []*plan.Action) bool {
	for _, a := range actions {
		if slices.ContainsFunc(a.AllSQL(), func(q *plan.SQL) bool { return store.IndexOfName(q.Tx.Outputs, variable) >= 0 }) {
			return false
		}
	}
	for run := range int32(e.plan.Sagas) {
		for name, v := range e.plan.Values(e.plan.Input(run)) {
			if store.IndexOfName([]string{name}, variable) == 0 && v.Kind() == store.Text {
				return false
			}
		}
	}
	return store.IndexOfName([]string{"saga"}, variable) < 0
}

func (e *Engine) rowsHoldIDs() bool {
	namer := e.plan.NewNamer(true)
	for _, db := range e.dbs {
		for _, t := range db.Schema.Tables {
			rows, err := db.Rows(db.Root(), t)
			if err != nil || slices.ContainsFunc(rows, func(row store.Row) bool { return namer.Owner(row) >= 0 }) {
				return true
			}
		}
	}
	return false
}

// calm says that the scenario's own faults are over for good. Until then they may count a message, even one that changes nothing.
func (w *World) calm() bool {
	for i, state := range w.faults {
		f := &w.plan.Scenario.Faults[i]
		window := f.Kind == scenarios.Outage || f.Kind == scenarios.Partition
		if state.active || !window && int(state.seen)-f.Skip < f.Times {
			return false
		}
	}
	return len(w.faults) == 0 || !slices.ContainsFunc(w.nodes, func(n *node) bool { return n.down > 0 }) &&
		!slices.ContainsFunc(w.agenda, func(it item) bool { return it.kind == beginTimer })
}

// dead says that a message can change nothing, whenever it arrives: nobody awaits it, and its receiver's answer is settled for good.
func (w *World) dead(it *item) bool {
	m := it.msg
	if it.kind != message || m.Attempt == 0 || it.is(local) {
		return false
	}
	s := w.runs[it.run].live
	if s.log.Standing(m) != protocol.Past {
		return false
	}
	if m.Kind == protocol.Reply {
		return true
	}
	n, state := m.Work.Action.Node, &s.works[m.Work.Index]
	if n.Dedup != scenarios.Inbox || n.DedupTTL != scenarios.Forever {
		return false
	}
	return state.marks == nil && state.barred || state.marks != nil && len(state.marks.sent) == 1
}

// Forced gives a move that the search need not branch on at all, if there is one.
func (w *World) Forced() (Move, bool) {
	for i := 0; w.reductions.DeadMessages && i < len(w.agenda); i++ {
		if it := &w.agenda[i]; !it.is(inLine) && w.dead(it) && w.harmless[it.msg.To] && w.harmless[w.plan.Coordinator] {
			return Move{Item: i}, w.calm()
		}
	}
	return Move{}, false
}

// Sole gives the one of the possible moves that a search need try, with all its faults, if the others lose nothing by coming after it.
func (w *World) Sole(moves []Move) (Move, bool) {
	for i := 0; w.reductions.RepliesFirst && i < len(moves); i++ {
		it := &w.agenda[moves[i].Item]
		if it.kind == message && it.msg.Kind == protocol.Reply && !it.is(held|timed) && w.onlyCall(it) {
			return moves[i], w.calm()
		}
	}
	return Move{}, false
}

// onlyCall says that a reply is awaited, and that the coordinator can get no other message for its saga that it would act on.
func (w *World) onlyCall(reply *item) bool {
	s := w.runs[reply.run].live
	if s.waiting > 0 || s.log.Standing(reply.msg) != protocol.Awaited {
		return false
	}
	for i := range w.agenda {
		if it := &w.agenda[i]; it != reply && it.run == reply.run && it.kind == message && it.msg.Attempt > 0 && s.log.Standing(it.msg) != protocol.Past {
			return false
		}
	}
	return true
}
