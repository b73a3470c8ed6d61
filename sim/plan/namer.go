package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// Namer hashes what belongs to one saga without its id, so that a search can treat sagas that are alike as one.
type Namer struct {
	Plan *Plan
	// Own is the saga whose part is being hashed.
	Own int32
	// Tangled is set once that part mentions another saga. Then the hash holds only if every saga keeps its id.
	Tangled bool
	// Numbered is a service to which the id of every request matters, or nil.
	Numbered *Node
	// Foresees says that what can never be met again is left out: the ids and marks of old calls, and the attempts of a saga that is lost.
	Foresees bool

	ids map[store.Value]int32
	// recent has the variables that were last hashed, as most messages of a state share theirs. The oldest is at next.
	recent [4]namedVars
	next   int
}

type namedVars struct {
	vars    *Vars
	own     int32
	tangled bool
	sum     store.Hash
}

// NewNamer makes a namer. Unless it is anonymous, it hashes ids as any other text.
func (p *Plan) NewNamer(anonymous bool) *Namer {
	n := &Namer{Plan: p}
	if anonymous {
		n.ids = map[store.Value]int32{}
		for saga := range int32(p.Sagas) {
			n.ids[store.String(p.ID(saga))] = saga
		}
	}
	return n
}

// Saga goes on with a reference to a saga.
func (n *Namer) Saga(h store.Hash, saga int32) store.Hash {
	if saga == n.Own {
		return h.Mix(0)
	}
	n.Tangled = true
	return h.Mix(uint64(saga) + 1)
}

// Row goes on with values.
func (n *Namer) Row(h store.Hash, row store.Row) store.Hash {
	for row != "" {
		var v store.Value
		v, row = row.Next()
		if saga, ok := n.ids[v]; ok {
			h = n.Saga(h, saga)
		} else {
			h = h.Then(store.HashOf(v))
		}
	}
	return h.Mix(1)
}

// Owner is the first saga whose id stands in a row, or -1.
func (n *Namer) Owner(row store.Row) int32 {
	for row != "" {
		var v store.Value
		v, row = row.Next()
		if saga, ok := n.ids[v]; ok {
			return saga
		}
	}
	return -1
}

// Vars goes on with the answers that some SQL can take. The input is the same throughout a run.
func (n *Namer) Vars(h store.Hash, v *Vars) store.Hash {
	if v == nil || !v.told {
		return h
	}
	named := n.named(v)
	n.Tangled = n.Tangled || named.tangled
	if named.sum == (store.Hash{}) {
		return h
	}
	return h.Plus(named.sum).Mix(0)
}

// Request is Vars for those of a request. They count for nothing if a handler neither takes an answer from them nor passes them on.
func (n *Namer) Request(h store.Hash, work *Work, v *Vars) store.Hash {
	told := func(variable int) bool { return variable >= 0 && v.cells[variable].version > 0 }
	if v.Told() && work.last && !n.Plan.sendsVars && !slices.ContainsFunc(work.takes, told) {
		return h
	}
	return n.Vars(h, v)
}

func (n *Namer) named(v *Vars) *namedVars {
	for i := range n.recent {
		if known := &n.recent[i]; known.vars == v && known.own == n.Own {
			return known
		}
	}
	var sum store.Hash
	tangled := n.Tangled
	n.Tangled = false
	for i, c := range v.cells {
		if c.version > 0 && n.Plan.used[i] {
			sum = n.Row(sum.Mix(uint64(i)<<16|uint64(c.version)), store.Row(c.value))
		}
	}
	named := &n.recent[n.next]
	*named, n.Tangled = namedVars{v, n.Own, n.Tangled, sum}, tangled
	n.next = (n.next + 1) % len(n.recent)
	return named
}

// Input is the hash of what a saga is: its definition, and its input.
func (n *Namer) Input(saga int32) store.Hash {
	h := store.Hash{}.Mix(uint64(n.Plan.Group(saga).Definition.Index))
	for _, c := range n.Plan.Input(saga).cells {
		h = n.Row(h, store.Row(c.value))
	}
	return h
}

// ByMessage says that the id of a request for an action is part of a state.
func (n *Namer) ByMessage(a *Action) bool {
	return a.ByMessage() && !n.ByCopies(a) || a.Node == n.Numbered
}

// ByCopies says that all such an id tells is which requests are copies of one another, and which mark they meet.
// A coordinator gives each attempt a new one, so a mark matters only while a copy is under way.
func (n *Namer) ByCopies(a *Action) bool {
	at := a.Node
	return n.Foresees && at.Dedup == scenarios.MessageID && at.DedupTTL == scenarios.Forever && a.Step() && n.Plan.Coordinated() && at != n.Numbered
}
