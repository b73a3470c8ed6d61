package compose

import (
	"errors"
	"slices"

	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// endAll judges each way in which a state can be the last, unless one with the same common parts and idle nodes has shown nothing new.
func (p *Product) endAll(s *state) {
	sum := s.common.sum
	for _, own := range s.sets {
		if len(own.idle) == 0 {
			return
		}
		sum = sum.Then(own.idleHash)
	}
	if p.ended[sum] {
		return
	}
	before := p.sightings
	p.end(s, s.common.world, 0, map[store.Hash]bool{})
	p.ended[sum] = p.sightings == before
}

// end tries each way in which the sagas from one on can have no move left, and judges the run.
// Seen has the states that this has led to already.
func (p *Product) end(from *state, world *sim.Common, saga int32, seen map[store.Hash]bool) {
	if int(saga) == len(from.sets) {
		p.conclude(from, world)
		return
	}
	for _, n := range from.sets[saga].idle {
		to := from.with(saga, &set{idle: []member{n}, bill: billOf(n.cost)})
		to.trail = &trail{before: from.trail, step: step{saga: saga}, last: n.node, deed: new(sim.Deed), data: n.data}
		if !p.affords(to.bill) || !p.finish(world, &to, n.node) {
			continue
		}
		if sum := p.hashEnding(&to, saga); !seen[sum] {
			seen[sum] = true
			ended := p.saveCommon()
			p.end(&to, ended, saga+1, seen)
			p.commons.Put(ended)
		}
	}
}

// finish retires the saga of an idle node, unless it has retired. It says whether the run could end there.
func (p *Product) finish(common *sim.Common, to *state, n *node) bool {
	if n.retired {
		p.worker.LoadCommon(common)
		return true
	}
	p.solo.Load(common, n.world)
	if p.plan.SharesQueues() && slices.ContainsFunc(p.worker.Agenda(), func(e kernel.Entry) bool { return e.Ordered }) {
		p.failure = errors.New("a message may hold up the other sagas for good")
	}
	if !p.solo.Finish() {
		return false
	}
	// What it shows counts only if the others can end too.
	*to.trail.deed, to.trail.data = p.solo.Deed(), p.solo.Data()
	return true
}

// hashEnding tells apart the ways in which the sagas up to one have ended. The common parts must be loaded.
func (p *Product) hashEnding(s *state, saga int32) store.Hash {
	h := p.solo.HashCommon()
	// The sagas that are still to end keep their places.
	h.Tangled = true
	sum := s.bill.hash(h.Sum().Mix(uint64(saga)))
	for t := s.trail; t != nil && t.last != nil; t = t.before {
		sum = sum.Then(p.labelOf(t.deed)).Then(t.data.HashOf(p.asked))
	}
	return sum
}

// stillAsked marks the services that an invariant reads which is not yet known to break. What is left in the others can show nothing new.
func (p *Product) stillAsked() []bool {
	asked := make([]bool, p.plan.Services)
	for _, inv := range p.plan.Invariants {
		if p.watcher.Knows(Fact{Finding: trace.Key{Kind: check.Invariant + inv.Name}}) {
			continue
		}
		for i, n := range p.plan.Nodes[:p.plan.Services] {
			asked[i] = asked[i] || inv.Query.Spans(n.Schema)
		}
	}
	return asked
}

func (p *Product) conclude(s *state, world *sim.Common) {
	p.Runs++
	p.worker.LoadCommon(world)
	data := make([]*txn.Private, len(s.sets))
	for t := s.trail; t != nil && t.last != nil; t = t.before {
		data[t.saga] = t.data
	}
	p.solo.Conclude(data)
	keys, _ := p.worker.TakeFindings()
	p.sight(s, sim.Deed{Findings: keys})
	for t := s.trail; t != nil && t.last != nil; t = t.before {
		p.sight(s, *t.deed)
	}
	for saga := range int32(p.plan.Sagas) {
		p.report(s, Fact{Definition: p.plan.Group(saga).Definition, Outcome: p.worker.Outcome(saga)})
	}
}

// deadlock gives that finding if some sagas may wait for each other in a circle.
// The check itself sees only the requests of the saga in hand.
func (p *Product) deadlock(world *sim.Common, s *state) []trace.Key {
	var waiting []int32
	for saga, own := range s.sets {
		if len(own.waitsAt) > 0 {
			waiting = append(waiting, int32(saga))
		}
	}
	if len(waiting) > 1 {
		p.worker.LoadCommon(world)
	}
	waitsFor := func(saga, other int32) bool {
		return saga != other && slices.ContainsFunc(s.sets[saga].waitsAt, func(at plan.NodeID) bool { return p.plan.HoldsUp(at) && p.solo.Holds(other, at) })
	}
	for before := 0; len(waiting) != before; {
		before = len(waiting)
		all := slices.Clone(waiting)
		waiting = slices.DeleteFunc(waiting, func(saga int32) bool {
			return !slices.ContainsFunc(all, func(other int32) bool { return waitsFor(saga, other) })
		})
	}
	if len(waiting) == 0 {
		return nil
	}
	return []trace.Key{{Kind: check.Deadlock}}
}
