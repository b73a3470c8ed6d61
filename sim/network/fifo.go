package network

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

// queue is FIFO queues, one for each receiver, side by side. The first message for a receiver is under way, and the others are only here.
type queue struct{ entries []kernel.Entry }

func (q *queue) CopyFrom(from *queue) { q.entries = state.Copy(q.entries, from.entries) }

// first is the index of the first message for a receiver, or -1.
func (q *queue) first(to plan.NodeID) int {
	return slices.IndexFunc(q.entries, func(e kernel.Entry) bool { return e.Message.To == to })
}

// blocked yields the messages that wait for their turn.
func (q *queue) blocked(yield func(*kernel.Entry) bool) {
	for i := range q.entries {
		if e := &q.entries[i]; q.first(e.Message.To) != i && !yield(e) {
			return
		}
	}
}

// Blocked yields the messages that wait behind another, to read.
func (n *Network) Blocked(yield func(*kernel.Entry) bool) {
	for _, q := range n.queues.All() {
		for e := range q.blocked {
			if !yield(e) {
				return
			}
		}
	}
	for i := range n.spools {
		for e := range n.spools[i].all {
			if !yield(e) {
				return
			}
		}
	}
}

// longQueue is the length past which a receiver's queue goes on in its spool.
const longQueue = 256

// PackQueues saves the memory of long queues under ordering by service. It is for a run that is never copied or hashed,
// and whose events are not kept: a message comes out of a spool at another address.
func (n *Network) PackQueues() {
	if !n.plan.SharesQueues() {
		return
	}
	for range n.plan.Nodes {
		n.spools = append(n.spools, spool{latest: map[role]int{}})
	}
}

func (n *Network) queueOf(e *kernel.Entry) *queue {
	if n.plan.Design.Ordering == scenarios.BySaga {
		return n.queues.Edit(e.Saga)
	}
	return n.queues.Edit(int32(e.Message.To))
}

func (n *Network) enqueue(e kernel.Entry) {
	e.Ordered = true
	q := n.queueOf(&e)
	if n.spools != nil && len(q.entries) == longQueue {
		n.spools[e.Message.To].push(e)
		return
	}
	if q.first(e.Message.To) < 0 {
		n.kernel.Schedule(e)
	}
	q.entries = append(q.entries, e)
}

// Dequeue takes a message out of its FIFO queue, if it is in one, and lets the next for the same receiver go.
func (n *Network) Dequeue(e *kernel.Entry) {
	if !e.Ordered {
		return
	}
	e.Ordered = false
	q, to := n.queueOf(e), e.Message.To
	q.entries = state.Remove(q.entries, q.first(to))
	if n.spools != nil && !n.spools[to].empty() {
		q.entries = append(q.entries, n.spools[to].pop())
	}
	i := q.first(to)
	if i < 0 {
		return
	}
	next := q.entries[i]
	if next.At < n.kernel.Now() {
		n.emitDue(&next, trace.Blocked, to, "")
		next.At = n.kernel.Now()
	}
	n.kernel.Schedule(next)
}
