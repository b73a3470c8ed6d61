package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// mark is a service's record that it has had a request. Marks form a list that never changes.
type mark struct {
	// id is the message's, where marks go by that, and else 0.
	id       int32
	answered bool
	verdict  protocol.Verdict
	// sent is what a repeat sends again.
	sent []*protocol.Message
	// expiry is the seq of the timer that forgets it.
	expiry uint64
	next   *mark
}

func (m *mark) find(id int32) *mark {
	for m != nil && m.id != id {
		m = m.next
	}
	return m
}

func (m *mark) expiring(seq uint64) *mark {
	for m != nil && m.expiry != seq {
		m = m.next
	}
	return m
}

func (m *mark) without(gone *mark) *mark {
	switch {
	case gone == nil:
		return m
	case m == gone:
		return m.next
	}
	kept := *m
	kept.next = m.next.without(gone)
	return &kept
}

func (r *request) markID() int32 {
	if r.node.Dedup == scenarios.MessageID {
		return r.msg.ID
	}
	return 0
}

func (r *request) marked() *mark { return r.state().marks.find(r.markID()) }

func (w *World) mark(r *request, m mark) {
	if r.node.Dedup == scenarios.NoDedup {
		return
	}
	state := r.state()
	m.id, m.next = r.markID(), state.marks.without(r.marked())
	if ttl := r.node.DedupTTL; ttl != scenarios.Forever {
		timer := w.newItem(expiryTimer, w.later(ttl), r.saga.Run)
		timer.index, timer.flags, m.expiry = int32(r.work.Index), routine, timer.seq
		w.agenda.push(timer)
	}
	state.marks = &m
	e := r.event(trace.Marked)
	if e.Attempt, e.Verdict = m.id, m.verdict; !m.answered {
		e.Note = noAnswer
	}
	w.emit(e)
}

const noAnswer = "the mark has no answer"

func (w *World) expire(timer *item) {
	s := w.edit(timer.run)
	state, work := &s.works[timer.index], s.Kind.Works[int(timer.index)]
	gone := state.marks.expiring(timer.seq)
	state.marks = state.marks.without(gone)
	w.emit(trace.Event{Kind: trace.Expired, Saga: s.Run, Node: work.Action.Node.ID, Work: work, Attempt: gone.id})
}

// repeat answers a request that has a mark, and says whether it had one.
func (w *World) repeat(r *request) bool {
	m := r.marked()
	if m == nil {
		return false
	}
	e := r.event(trace.Repeated)
	if e.Verdict = m.verdict; !m.answered {
		e.Note = noAnswer
		w.answer(r, protocol.Answer{Vars: r.vars}, func() { w.emit(e) })
		return true
	}
	w.emit(e)
	sent := m.sent
	if len(sent) > 0 && sent[0].Kind == protocol.Reply && sent[0].Attempt != r.msg.Attempt {
		reply := *sent[0]
		reply.Attempt = r.msg.Attempt
		sent = slices.Concat([]*protocol.Message{&reply}, sent[1:])
	}
	r.again = true
	w.conclude(&r.handling, sent, func() {})
	return true
}

// barred says whether the barrier answers a request: a do after its undo, or an undo with no do.
func (r *request) barred() bool {
	if undone := r.work.Compensates(); undone != nil {
		return r.node.Barrier && !r.saga.Committed(undone.Do) && !r.saga.Prepared(undone.Do)
	}
	return r.state().barred
}

func (w *World) bar(r *request) bool {
	if !r.barred() {
		return false
	}
	a := protocol.Answer{Verdict: protocol.Refused, Vars: r.vars}
	if r.work.Compensates() != nil {
		a.Verdict = protocol.Succeeded
	}
	w.answer(r, a, func() {
		w.raiseBarrier(r)
		e := r.event(trace.Barred)
		e.Verdict = a.Verdict
		w.emit(e)
	})
	return true
}

func (w *World) raiseBarrier(r *request) {
	if undone := r.work.Compensates(); undone != nil && r.node.Barrier {
		r.saga.works[undone.Do.Index].barred = true
	}
}
