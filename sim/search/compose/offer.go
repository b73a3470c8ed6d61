package compose

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search/reduce"
	"sagasim/sim/txn"
	"sagasim/store"
)

// offer is a move that asks the data a question, or tells the checks something.
type offer struct {
	from     *node
	move     move
	question txn.Question
	// key is the same for two questions that must get the same answer.
	key store.Hash
	// replies has what it leads to, for each answer so far.
	replies []reply
}

type reply struct {
	answer txn.Answer
	edges  []edge
}

// edge is an arc of an offer. Those with one question and one label do the same to the common parts.
type edge struct {
	arc
	label store.Hash
	// private says that no other saga can tell when it happens.
	private bool
	sample  *sample
}

// sample is a move that does to the common parts what some edges do. Its node keeps its world, so that the product can make it.
type sample struct {
	from *node
	move move
	step reduce.Step
}

// findSamples gives the edges of an offer with no question their samples, and says whether any is the offer's own.
func (a *automaton) findSamples(o *offer, edges []edge, progress store.Hash) (own bool) {
	for i := range edges {
		key := progress.Then(edges[i].label)
		if a.samples[key] == nil {
			a.samples[key], own = &sample{o.from, o.move, edges[i].hint.Step}, true
		}
		edges[i].sample = a.samples[key]
	}
	return own
}

// hides says that whatever an offer does without telling the checks may be taken to happen under any answer. That is a fault which
// keeps the work from committing. Were it otherwise after all, the saga would only be given more runs than it has.
func (a *automaton) hides(o *offer, answer txn.Answer) bool {
	work := o.question.Work
	return work == nil || !answer.Pending && work.Action.Node.Publish != scenarios.SendFirst
}

// without is a copy of the reply that lacks some edges.
func (r reply) without(unwanted func(edge) bool) reply {
	return reply{r.answer, append([]edge(nil), slices.DeleteFunc(r.edges, unwanted)...)}
}

// try makes an offer's move with each of its faults. The edges are good until the next call.
func (a *automaton) try(common *sim.Common, o *offer) (found reply) {
	found.edges = a.tried[:0]
	a.play(common, o.from, o.move, func(step reduce.Step) {
		deed := a.solo.Deed()
		if deed.Question.Work != nil {
			o.question = deed.Question
		}
		price := a.priceOf(o.move, step)
		to := a.nodeNow(o.from.faults+uint8(price.total()), a.jamsAfter(o.from, o.move, step))
		e := edge{arc: arc{to, Hint{o.move.entry, step}, o.move.kind, price}, label: a.labelOf(&deed), private: a.private(&deed)}
		if !slices.ContainsFunc(found.edges, func(known edge) bool { return known.label == e.label && e.repeats(known.arc) }) {
			found.edges = append(found.edges, e)
		}
	})
	a.tried = found.edges
	if o.question.Work != nil {
		a.worker.LoadCommon(common)
		found.answer = a.solo.Ask(o.question)
	}
	// A request that is roused in vain might as well have slept on.
	if found.answer.Pending && o.move.resumes {
		found.edges = nil
	}
	return found
}

// labelOf makes a step of the product of any deed that shows a new fact, even one in a private service, so that it can be sighted.
func (p *Product) labelOf(deed *sim.Deed) store.Hash {
	label := deed.Label
	for _, key := range deed.Findings {
		if !p.watcher.Knows(Fact{Finding: key}) {
			label = label.Then(store.HashOf(key.String()))
		}
	}
	for _, work := range deed.Ran {
		if p.solo.Private(work) && !p.watcher.Knows(Fact{SQL: work.SQL}) {
			label = label.Mix(work.ID())
		}
	}
	return label
}

// edges gives those of an offer under the answer that the common parts give to its question.
func (a *automaton) edges(common *sim.Common, o *offer, answer txn.Answer) []edge {
	if edges, known := o.known(answer); known {
		return edges
	}
	found := a.try(common, o).without(o.from.repeats)
	o.replies = append(o.replies, found)
	return found.edges
}

func (o *offer) known(answer txn.Answer) (edges []edge, known bool) {
	for _, r := range o.replies {
		if r.answer == answer {
			return r.edges, true
		}
	}
	return nil, false
}
