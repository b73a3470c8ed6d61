package compose

import (
	"slices"

	"sagasim/sim"
	hashing "sagasim/sim/state"
	"sagasim/sim/txn"
	"sagasim/store"
)

// common is the common parts of some states of one layer. Those may be many, so it remembers what it has answered, and where each deed leads.
type common struct {
	// world is nil until a state needs it. Users counts the states that have yet to be expanded.
	world *sim.Common
	users int
	// sum is its hash with the sagas in their places.
	sum     store.Hash
	hash    hashing.Partial
	answers []answered
	results []result
}

// query is a saga's question, by the key of its ask.
type query struct {
	saga int32
	key  store.Hash
}

type answered struct {
	query
	answer txn.Answer
}

// result is what comes of a question and a label.
type result struct {
	query
	label store.Hash
	to    *common
	// shows is nil if the deed has shown nothing new.
	shows *sim.Deed
}

// commonNow is that of the next layer which is like the parts that are loaded.
func (p *Product) commonNow() *common {
	h := p.solo.HashCommon()
	tangled := h.Tangled
	// The sagas keep their places.
	h.Tangled = true
	sum := h.Sum()
	h.Tangled = tangled
	if known := p.next[sum]; known != nil {
		return known
	}
	return &common{sum: sum, hash: h.Save()}
}

// answer is what some common parts say to a saga's ask.
func (p *Product) answer(c *common, saga int32, k *ask) txn.Answer {
	if k.question.Work == nil {
		return txn.Answer{}
	}
	q := query{saga, k.key}
	if i := slices.IndexFunc(c.answers, func(a answered) bool { return a.query == q }); i >= 0 {
		return c.answers[i].answer
	}
	p.worker.LoadCommon(c.world)
	answer := p.solo.Ask(k.question)
	if c.users > 1 {
		c.answers = append(c.answers, answered{q, answer})
	}
	return answer
}

// resultOf is what comes of a step.
func (p *Product) resultOf(c *common, s step) result {
	r := result{query: query{s.saga, s.ask.key}, label: s.edge.label}
	if i := slices.IndexFunc(c.results, func(o result) bool { return o.query == r.query && o.label == r.label }); i >= 0 {
		return c.results[i]
	}
	deed := p.replay(c, s)
	if r.to = p.commonNow(); p.isNews(&deed) {
		r.shows = new(deed)
	}
	if c.users > 1 {
		c.results = append(c.results, r)
	}
	p.loaded = r.to
	return r
}

// replay makes a step on the engine.
func (p *Product) replay(c *common, s step) sim.Deed {
	sample := s.edge.sample
	p.automata[s.saga].playOne(c.world, sample.from, sample.move, sample.step)
	return p.solo.Deed()
}

// worldOf gives the parts that a step has just led to.
func (p *Product) worldOf(to, from *common, s step) *sim.Common {
	if to.world == nil {
		if p.loaded != to {
			p.replay(from, s)
		}
		to.world, p.next[to.sum] = p.saveCommon(), to
	}
	return to.world
}

// release is told of each of its states that has been expanded, or never will be.
func (p *Product) release(c *common) {
	if c.users--; c.users == 0 {
		p.commons.Put(c.world)
		c.world, c.answers, c.results = nil, nil, nil
	}
}
