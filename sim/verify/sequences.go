package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/search"
	"sagasim/sim/search/reduce"
	"sagasim/store"
)

// sequence is some requests: those of another, and one more. The one with none is the root of a tree.
type sequence struct {
	before *sequence
	*Request
	length int
	// awaited says that in some run the sender still cares about the last answer.
	awaited  bool
	next     []*sequence
	standing standing
	// agreed says that the real service has once done with it what the model does.
	agreed bool
}

// standing is how far a sequence has got.
type standing uint8

const (
	unplayed standing = iota
	played
	// unplayable is one that the real service cannot be given.
	unplayable
)

// giveUp marks a sequence as unplayable, with all that go on from it.
func (s *sequence) giveUp() {
	s.standing = unplayable
	for _, next := range s.next {
		next.giveUp()
	}
}

// path lists the sequence's beginnings, from its first request to all of them.
func (s *sequence) path() []*sequence {
	path := make([]*sequence, s.length)
	for ; s.before != nil; s = s.before {
		path[s.length-1] = s
	}
	return path
}

// find gives the sequence that goes on with a request, or nil.
func (s *sequence) find(request identity) *sequence {
	if i := slices.IndexFunc(s.next, func(n *sequence) bool { return n.identity == request }); i >= 0 {
		return s.next[i]
	}
	return nil
}

// tree has each distinct sequence that the search delivers.
type tree struct {
	root *sequence
	// all has the shortest first.
	all []*sequence
	// cut says why some are missing, if they are.
	cut string
}

// stop is why the sequences cannot all be listed.
type stop struct{ error }

func newTree() *tree { return &tree{root: &sequence{}} }

// count is how many sequences have a standing.
func (t *tree) count(of standing) (n int) {
	for _, s := range t.all {
		if s.standing == of {
			n++
		}
	}
	return n
}

// list adds the sequences of the runs with up to so many faults, for each value that the scenario's inputs can be drawn.
func (m *Mapping) list(ctx context.Context, t *tree, faults int, options Options, reductions reduce.Set) error {
	states := 0
	plans := []*plan.Plan{m.plan}
	for _, starts := range search.Draws(m.plan.Scenario.Starts) {
		sc := *m.plan.Scenario
		sc.Starts = starts
		plans = append(plans, m.plan.WithStarts(&sc))
	}
	if len(plans) > 1+search.MaxDraws {
		t.cut = fmt.Sprintf("its picks and ranges combine in more than the limit of %d ways; fix some inputs", search.MaxDraws)
	}
	for _, p := range plans {
		g, err := newGraph(m, p, faults, reductions, func(more int) error { return options.searchGoesOn(ctx, states+more, faults) })
		if err != nil {
			return err
		}
		err = t.grow(g, options.MaxSequences)
		states += int(g.count)
		g.close()
		if fewer, obstacle := reductions.Retract(err); obstacle != nil {
			return m.list(ctx, t, faults, options, fewer)
		}
		if reason, stopped := errors.AsType[stop](err); stopped {
			t.cut = reason.Error()
			break
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(t.all, func(a, b *sequence) int { return a.length - b.length })
	return nil
}

// walk is a way through the graph, which has come to a set by the requests of a sequence.
type walk struct {
	before *walk
	place
	// last is the request that it has added to the sequence, if any, with the id that the search gave it.
	last *delivery
}

type place struct {
	set      *set
	sequence *sequence
	// ids is the hash of the search's ids so far.
	ids store.Hash
}

// grow adds the sequences of a graph, the shortest first.
func (t *tree) grow(g *graph, limit int) error {
	limit = max(limit, len(t.all))
	queue, seen := []*walk{{place: place{set: g.root(), sequence: t.root}}}, map[place]bool{}
	for ; len(queue) > 0 && g.failure == nil; queue = queue[1:] {
		from := queue[0]
		branches := g.branches(from.set)
		for i := 0; i < len(branches) && g.failure == nil; i++ {
			to := t.follow(from, &branches[i])
			// Once round a circle is enough.
			if !seen[to.place] && !from.passes(to.set) {
				queue, seen[to.place] = append(queue, to), true
			}
		}
		if len(t.all) > limit {
			t.drop(limit)
			return stop{fmt.Errorf("there are more sequences than the limit of %d (--max-sequences); start fewer sagas, or narrow --faults or --kinds", limit)}
		}
	}
	return g.failure
}

// drop takes away all but the first so many.
func (t *tree) drop(kept int) {
	for _, s := range slices.Backward(t.all[kept:]) {
		s.before.next = s.before.next[:len(s.before.next)-1]
	}
	t.all = t.all[:kept]
}

func (t *tree) follow(from *walk, b *branch) *walk {
	to := &walk{before: from, place: place{b.to, from.sequence, from.ids}}
	// Its mark was left by a request that met a fault, which the real service cannot be given.
	if b.repeated && !from.marks(&b.delivery) {
		return to
	}
	request := b.Request
	request.id = from.renumber(&b.delivery)
	to.last, to.ids = &b.delivery, from.ids.Mix(uint64(b.id))
	if to.sequence = from.sequence.find(request.identity); to.sequence == nil {
		to.sequence = &sequence{before: from.sequence, Request: &request, length: from.sequence.length + 1}
		from.sequence.next, t.all = append(from.sequence.next, to.sequence), append(t.all, to.sequence)
	}
	// Its answer has not been compared yet.
	if s := to.sequence; b.awaited && !s.awaited {
		s.awaited, s.agreed, s.standing = true, false, unplayed
	}
	return to
}

func (w *walk) passes(s *set) bool {
	for w != nil && w.set != s {
		w = w.before
	}
	return w != nil
}

// marks says that the walk has had a request whose mark would answer this one.
func (w *walk) marks(d *delivery) bool {
	for ; w != nil; w = w.before {
		if w.last != nil && w.last.marks(&d.Request, d.Work.Action) {
			return true
		}
	}
	return false
}

// renumber counts the messages for a work in the order of their arrival, as it is all one which attempt is which.
func (w *walk) renumber(d *delivery) (id int32) {
	if d.id == 0 {
		return 0
	}
	for ; w != nil; w = w.before {
		if w.last == nil || !w.last.copies(&d.Request) {
			continue
		}
		if w.last.id == d.id {
			return w.sequence.id
		}
		id = max(id, w.sequence.id)
	}
	return id + 1
}
