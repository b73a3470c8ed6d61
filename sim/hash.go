package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// rowHashes names the data where the order of rows does not matter.
type rowHashes struct {
	// sums has the rows that hold each saga's id, and then the rest. It is nil where the states' own names serve.
	sums []store.Hash
	// tangled counts the rows that hold the ids of two sagas.
	tangled int
}

// sagaHash is a saga's hash, kept until the saga changes.
type sagaHash struct {
	store.Hash
	valid, tangled bool
}

func (w *World) hashRows(changes []store.Change) {
	for _, c := range changes {
		for sign, row := range [...]store.Row{c.Old, c.New} {
			if row == "" {
				continue
			}
			if c.Table.Keyed(row) || !w.rules.Watches(c.Table) {
				row = row.Cells()
			}
			owner := w.namer.Owner(row)
			w.namer.Own, w.namer.Tangled = owner, false
			h := w.namer.Row(store.HashOf(c.Table.Schema.Name).Mix(uint64(c.Table.Index)), row)
			if owner < 0 {
				owner = int32(len(w.runs))
			}
			if sign == 0 {
				h = store.Hash{}.Minus(h)
			}
			w.rows.sums[owner] = w.rows.sums[owner].Plus(h)
			if w.namer.Tangled {
				w.rows.tangled += 2*sign - 1
			}
		}
	}
}

// Hash is the same for two worlds that have the same futures, and as far as it can tell only for those.
// It leaves out the time, sequence numbers and all else that is only history. Each saga's share is hashed apart,
// so that where no share mentions another saga, it does not matter which saga has which.
func (w *World) Hash() store.Hash {
	n, parts := w.namer, w.parts
	tangled := !w.reductions.Symmetry || w.pinned || w.rows.tangled != 0
	for i := range w.runs {
		parts[i] = w.classes[i].Mix(uint64(w.runs[i].outcome))
		if s := w.runs[i].live; s != nil {
			if !s.sum.valid {
				w.hashSaga(s)
			}
			parts[i], tangled = parts[i].Then(s.sum.Hash), tangled || s.sum.tangled
		}
		if w.rows.sums != nil {
			parts[i] = parts[i].Then(w.rows.sums[i])
		}
	}
	n.Tangled = false
	h := w.hashItems().Then(w.hashShared())
	w.checker.Hash(parts, n)
	for i, part := range parts {
		if tangled || n.Tangled {
			part = part.Mix(uint64(i))
		}
		h = h.Plus(part.Mix(0))
	}
	return h.Mix(0)
}

func (w *World) hashShared() (h store.Hash) {
	if w.rows.sums != nil {
		h = w.rows.sums[len(w.runs)]
	}
	for i := 0; w.rows.sums == nil && i < len(w.states); i++ {
		h = h.Then(w.states[i].Hash)
	}
	for _, f := range w.faults {
		h = h.Mix(uint64(f.seen)<<1 | bit(f.active))
	}
	switch {
	case w.plan.Clock:
		h = h.Mix(uint64(w.now)).Mix(uint64(w.lastBusy))
	case w.design.Reconcile != scenarios.Forever:
		h = h.Mix(uint64(w.now % w.design.Reconcile))
	}
	return h
}

// The places where an item can be.
const (
	onAgenda = iota
	inOutbox
	isStalled
	isWaiting
	isBlocked
	isPrepared
	isBlocking
)

// hashItems adds each item to its saga's share, and gives the hash of those that have no saga.
func (w *World) hashItems() (rest store.Hash) {
	add := func(it *item, place, node, rank int) {
		w.namer.Own = it.run
		h := w.hashItem(it).Mix(uint64(place)<<48 | uint64(node)<<32 | uint64(rank))
		if it.run == trace.NoSaga {
			rest = rest.Plus(h)
		} else {
			w.parts[it.run] = w.parts[it.run].Plus(h)
		}
	}
	queue := func(items []item, place, node int) {
		for i := range items {
			add(&items[i], place, node, i)
		}
	}
	for i := range w.agenda {
		add(&w.agenda[i], onAgenda, 0, 0)
	}
	for id, n := range w.nodes {
		if n.idle() {
			continue
		}
		if n.down > 0 {
			rest = rest.Plus(store.Hash{}.Mix(uint64(id)<<32 | uint64(n.down)))
		}
		queue(n.outbox, inOutbox, id)
		queue(n.stalled, isStalled, id)
		queue(n.line.blocked(), isBlocked, id)
		for i := range n.waiting {
			add(&n.waiting[i].item, isWaiting, id, i)
			// Who is known to hold it up, and how, decides when it is tried again.
			for _, run := range n.waiting[i].blockers {
				w.parts[run] = w.parts[run].Plus(store.Hash{}.Mix(isBlocking<<48 | uint64(id)<<32 | uint64(i)<<1 | bit(n.waiting[i].rows)))
			}
		}
		for _, b := range n.prepared {
			w.namer.Own = b.run
			h := store.Hash{}.Mix(isPrepared)
			for _, p := range b.parts() {
				h = w.namer.Vars(w.namer.Row(h.Mix(uint64(p.work.Index)).Mix(uint64(p.args.Now)^p.args.Seed), p.args.Values), p.vars)
			}
			w.parts[b.run] = w.parts[b.run].Plus(h)
		}
	}
	for i := 0; w.design.Ordering == scenarios.BySaga && i < len(w.runs); i++ {
		if s := w.runs[i].live; s != nil {
			queue(s.line.blocked(), isBlocked, 0)
		}
	}
	return rest
}

func (n *node) idle() bool {
	return n.down == 0 && len(n.outbox)+len(n.stalled)+len(n.line)+len(n.waiting)+len(n.prepared) == 0
}

func (w *World) hashItem(it *item) store.Hash {
	const onlyForStories = copied | resent
	var h store.Hash
	if !it.is(held) && (it.kind != message || it.is(timed)) {
		h = h.Mix(uint64(max(0, it.at-w.now)))
	}
	if w.reductions.DeadMessages && w.dead(it) && w.calm() {
		return h.Mix(uint64(it.flags&(timed|held|spared|inLine))<<32 | uint64(it.msg.Kind)<<16 | uint64(it.msg.To))
	}
	h = h.Mix(uint64(it.kind)<<56 | uint64(it.spins)<<48 | uint64(it.flags&^onlyForStories)<<32 | uint64(uint16(it.node)))
	switch it.kind {
	case clientTimer:
		return h.Mix(uint64(w.plan.StartsAt(it.run)))
	case expiryTimer:
		return h.Mix(uint64(it.index)<<32 | uint64(w.runs[it.run].live.works[it.index].marks.expiring(it.seq).id))
	case message:
		m, tries := it.msg, uint64(it.index)
		if tries > 0 && m.Work != nil && m.Work.Endless() {
			tries = uint64(protocol.Backoff(w.design, it.index))
		}
		if m.Attempt > 0 {
			// A coordinator that can forget a saga may begin it again, and count its attempts anew.
			standing := w.runs[it.run].live.log.Standing(m)
			if tries = uint64(standing) + 1; standing == protocol.Ahead || !w.design.SagaLog {
				tries += uint64(m.Attempt) << 2
			}
		}
		return w.hashMessage(h.Mix(tries), m)
	}
	return h.Mix(uint64(it.index))
}

func (w *World) hashMessage(h store.Hash, m *protocol.Message) store.Hash {
	role, _ := roleOf(m)
	h = h.Mix(uint64(m.Kind)<<56 | uint64(m.Verdict)<<48 | uint64(m.Slot)<<40 | uint64(m.Origin)<<32 | uint64(role))
	if m.Skipped != 0 {
		h = h.Mix(m.Skipped)
	}
	if m.Work != nil && m.Work.Action.Node.Dedup == scenarios.MessageID {
		h = h.Mix(uint64(m.ID))
	}
	// A fault can be aimed at a message by where it comes from.
	if m.Cause != nil && len(w.faults) > 0 {
		h = h.Mix(uint64(m.Cause.Index))
	}
	return w.namer.Vars(h, m.Vars)
}

func (w *World) hashSaga(s *saga) {
	n := w.namer
	n.Own, n.Tangled = s.Run, false
	h := s.log.Hash(s.Saga.Hash(store.Hash{}), s.Kind, n).Mix(bit(s.arrived)<<1 | bit(s.started))
	for i := range s.works {
		state := &s.works[i]
		if *state == (workState{}) {
			continue
		}
		flags := uint64(state.curse)<<3 | bit(state.barred)<<2 | bit(state.answered)<<1 | bit(state.parked)
		if s.Kind.Works[i].Action.Node.Dedup == scenarios.MessageID || w.random {
			flags |= uint64(state.lastID) << 8
		}
		if flags != 0 || state.marks != nil || state.join != nil {
			h = w.hashWork(h.Mix(uint64(i)<<48|flags), state)
		}
	}
	for _, count := range s.draws {
		h = h.Mix(uint64(count))
	}
	s.sum = sagaHash{h, true, n.Tangled}
}

func (w *World) hashWork(h store.Hash, state *workState) store.Hash {
	h = w.namer.Vars(h, state.kept)
	if j := state.join; j != nil {
		h = w.namer.Vars(h.Mix(j.arrived).Mix(j.skipped), j.vars)
	}
	if state.ticket != nil {
		h = w.hashMessage(h, state.ticket)
	}
	var marks store.Hash
	for m := state.marks; m != nil; m = m.next {
		one := store.Hash{}.Mix(uint64(m.id)<<8 | uint64(m.verdict)<<1 | bit(m.answered))
		for _, sent := range m.sent {
			one = w.hashMessage(one, sent)
		}
		marks = marks.Plus(one)
	}
	return h.Then(marks)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
