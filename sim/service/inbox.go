package service

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// mark is a service's record that it has had a request. The marks of one work form a list that never changes.
type mark struct {
	// id is the message's, where marks go by that, and else 0.
	id       int32
	answered bool
	verdict  protocol.Verdict
	// sent is what a repeat sends again.
	sent []*protocol.Message
	// expiry is the Seq of the timer that forgets it, which is hashed on the agenda.
	expiry uint64 `hash:"-"`
	next   *mark
}

const noAnswer = "the mark has no answer"

func (m *mark) hash(n *plan.Namer) (sum store.Hash) {
	for ; m != nil; m = m.next {
		sum = sum.Plus(m.hashAnswer(n).Mix(uint64(m.id)))
	}
	return sum
}

// hashAnswer is of one mark, which may be nil.
func (m *mark) hashAnswer(n *plan.Namer) (sum store.Hash) {
	if m == nil {
		return sum
	}
	sum = sum.Mix(1<<16 | uint64(m.verdict)<<1 | state.Bits(m.answered))
	for _, sent := range m.sent {
		sum = sent.Hash(sum, n)
	}
	return sum
}

func (m *mark) find(id int32) *mark {
	for m != nil && m.id != id {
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

func markID(m *protocol.Message) int32 {
	if m.Work.Action.ByMessage() {
		return m.ID
	}
	return 0
}

// ShareMark says that a message is a request which would meet the mark of another of its saga.
func ShareMark(m, request *protocol.Message) bool {
	return m.Work != nil && m.Work == request.Work && markID(m) == markID(request)
}

// mark gives the request's mark, or nil if it is new.
func (r *request) mark() *mark { return r.state().marks.find(markID(r.msg)) }

// answeredMark allocates a mark together with room for its reply, which is most often all that it has sent.
func answeredMark(verdict protocol.Verdict, sent []*protocol.Message) *mark {
	both := new(struct {
		mark
		room [1]*protocol.Message
	})
	both.answered, both.verdict, both.sent = true, verdict, append(both.room[:0], sent...)
	return &both.mark
}

// setMark takes a mark that nobody else has.
func (r *request) setMark(m *mark) {
	if r.Node.Dedup == scenarios.NoDedup {
		return
	}
	k, own := r.s.kernel, r.edit()
	m.id, m.next = markID(r.msg), own.marks.without(r.mark())
	if ttl := r.Node.DedupTTL; ttl != scenarios.Forever {
		timer := k.NewTimer(kernel.Timer{Kind: r.s.expiryTimer, Key: int32(r.work.Rank)}, r.msg.Saga, k.After(ttl))
		timer.Background, m.expiry = true, timer.Seq
		k.Schedule(timer)
	}
	own.marks = m
	if !k.Wants(trace.Marked) {
		return
	}
	e := r.Entry.Event(trace.Marked, r.Node.ID)
	e.Attempt, e.Verdict = m.id, m.verdict
	if !m.answered {
		e.Note = noAnswer
	}
	k.Emit(e)
}

// repeat answers a request that has a mark. A mark without an answer is taken for a success.
func (r *request) repeat(m *mark) {
	r.served(Repeated, m.verdict, r.vars)
	e := r.event(trace.Repeated)
	e.Verdict = m.verdict
	if !m.answered {
		e.Note = noAnswer
		r.commit(&commit{answer: &protocol.Answer{Vars: r.vars}, event: e})
		return
	}
	r.s.kernel.Emit(*e)
	sent := m.sent
	if len(sent) > 0 && sent[0].Kind == protocol.Reply && sent[0].Attempt != r.msg.Attempt {
		reply := *sent[0]
		reply.Attempt = r.msg.Attempt
		sent = slices.Concat([]*protocol.Message{&reply}, sent[1:])
	}
	r.Resends = true
	r.s.nodes.Send(&r.Turn, sent)
}

// Expires says that an entry forgets a mark.
func (s *Services) Expires(e *kernel.Entry) bool { return e.Kind == s.expiryTimer }

// defineExpiry defines the timer that forgets a mark. Its Key is the rank of the mark's work.
func (s *Services) defineExpiry() {
	s.expiryTimer = s.kernel.Define(kernel.TimerType{
		Class:     kernel.Housekeeping,
		Fire:      s.forgetMark,
		Cancelled: func(timer *kernel.Entry) bool { return s.expiring(timer) == nil },
		Role:      func(timer *kernel.Entry) string { return s.WorkOf(timer).Role },
		Verb:      scenarios.ExpireVerb,
		Identity:  func(timer *kernel.Entry) uint64 { return uint64(timer.Key)<<32 | uint64(s.expiring(timer).id) },
	})
}

// WorkOf gives the work of a mark's timer, or of the wait for a signal.
func (s *Services) WorkOf(timer *kernel.Entry) *plan.Work {
	return s.registry.Get(timer.Saga).Definition.ByRank[timer.Key]
}

// expiring gives the mark that a timer forgets, or nil if another has replaced it.
func (s *Services) expiring(timer *kernel.Entry) *mark {
	m := state.At(s.sagas.Get(timer.Saga).works, int(timer.Key)).marks
	for m != nil && m.expiry != timer.Seq {
		m = m.next
	}
	return m
}

func (s *Services) forgetMark(timer *kernel.Entry) {
	work, gone := s.WorkOf(timer), s.expiring(timer)
	own := s.editWork(timer.Saga, work)
	own.marks = own.marks.without(gone)
	s.kernel.Emit(trace.Event{Kind: trace.Expired, Saga: timer.Saga, Node: work.Action.Node.ID, Work: work, Attempt: gone.id})
}

// LooseExpiry gives the timer of the mark that a request would meet if that timer is loose, and else nil.
func (s *Services) LooseExpiry(request *kernel.Entry) *kernel.Entry {
	m := request.Message
	if m == nil || !m.Asks() || m.Work.Action.Node.DedupTTL == scenarios.Forever {
		return nil
	}
	marked := s.work(m.Saga, m.Work).marks.find(markID(m))
	if marked == nil {
		return nil
	}
	agenda := s.kernel.Agenda()
	for i := range agenda {
		if e := &agenda[i]; e.Loose && e.Seq == marked.expiry {
			return e
		}
	}
	return nil
}
