package verify

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// Each race is run MinHeats times, and then until maxHeats or heatTime. A quick service has a narrow window, which on a busy
// machine as few as one heat in fifteen hits, and its heats are cheap.
const (
	MinHeats = 25
	maxHeats = 200
	heatTime = time.Second
)

// race is two requests that are sent at the same instant, after some others. It has a trial for each order.
type race [2]*trial

// fair says that both orders can be played, and that in neither one request needs what the other returns.
func (r race) fair() bool {
	return !slices.ContainsFunc(r[:], func(t *trial) bool {
		last := len(t.requests) - 1
		return t.playable() <= last || slices.ContainsFunc(t.sources[last], func(s source) bool {
			return s.request == last-1 && store.IndexOfName(t.request(t.requests[last].Work).Variables(), s.variable) >= 0
		})
	})
}

// racer is as much of one of a race's requests as decides which code it tests: what the model makes of it if it comes first, and if second.
type racer struct {
	work             *plan.Work
	first, second    outcome
	sameSaga, sameID bool
}

type outcome struct {
	service.Handling
	protocol.Verdict
}

// races gives the shortest of each kind.
func (p *player) races(t *tree) (all []race, err error) {
	seen := map[[2]racer]bool{}
	for _, a := range t.all {
		for _, pair := range p.pairs(a) {
			var r race
			for i := range r {
				if r[i], err = p.newTrial(append(a.before.path(), pair[i], pair[1-i])); err != nil {
					return nil, err
				}
			}
			x, y := r.racer(0), r.racer(1)
			// A request that is answered from its mark has nothing left to race for.
			if r.fair() && !seen[[2]racer{x, y}] && !seen[[2]racer{y, x}] && x.first.Handling != service.Repeated && y.first.Handling != service.Repeated {
				all, seen[[2]racer{x, y}] = append(all, r), true
			}
		}
	}
	return all, nil
}

// racer tells of the request that comes first in the i-th order.
func (r race) racer(i int) racer {
	last := len(r[i].requests) - 1
	own, other := r[i].requests[last-1], r[i].requests[last]
	first, second := r[i].expected[last-1], r[1-i].expected[last]
	return racer{own.Work, outcome{first.Handling, first.Verdict}, outcome{second.Handling, second.Verdict}, own.Saga == other.Saga, own.id == other.id}
}

// pairs lists the races of a sequence's last request: with its copy, with its retry, with its undo behind a barrier, and with each that
// the search delivers both before and after it. An answer counts only if somebody could await it though the other request has come first.
func (p *player) pairs(a *sequence) (all [][2]*sequence) {
	pair := func(b *Request, aSecond, bSecond *sequence) {
		all = append(all, [2]*sequence{{Request: a.Request, awaited: aSecond != nil && aSecond.awaited}, {Request: b, awaited: bSecond != nil && bSecond.awaited}})
	}
	again := a.find(a.identity)
	pair(a.Request, again, again)
	for _, b := range a.next {
		overtaking := a.before.find(b.identity)
		undoes := b.Saga == a.Saga && a.Work == a.Work.Action.Do && b.Work.Compensates() == a.Work.Action
		switch {
		case b == again:
		case b.copies(a.Request):
			pair(b.Request, b, b)
		// Below serializable, the model itself lets other transactions end as no order does.
		case overtaking != nil && (p.node.Isolation == scenarios.Serializable || undoes):
			pair(b.Request, overtaking.find(a.identity), b)
		case undoes && p.node.Barrier:
			pair(b.Request, nil, b)
		}
	}
	return all
}

func (p *player) raceAll(ctx context.Context, t *tree) error {
	races, err := p.races(t)
	if err != nil {
		return err
	}
	for _, r := range races {
		// The search need not have both orders, and a flaw of one is no race.
		for _, t := range r {
			if err := p.play(ctx, t.path); err != nil {
				return err
			}
		}
	}
	if len(p.Mismatches) > 0 {
		return nil
	}
	for _, r := range races {
		if err := p.runHeats(ctx, r); p.unfit || err != nil {
			return err
		}
		p.Races++
	}
	return nil
}

//nolint:forbidigo // It times a real service, and no simulated run.
func (p *player) runHeats(ctx context.Context, r race) error {
	began := time.Now()
	for heat := 0; heat < MinHeats || heat < maxHeats && time.Since(began) < heatTime; heat++ {
		if err := p.reset(ctx); p.unfit || err != nil {
			return err
		}
		// The one that is sent first has a head start, so they take turns.
		m, err := race{r[heat%2], r[1-heat%2]}.run(ctx)
		if m != nil {
			p.add(m)
		}
		if m != nil || err != nil {
			return err
		}
	}
	return nil
}

// run gives a mismatch unless one order or the other explains what has come of it.
func (r race) run(ctx context.Context) (_ *Mismatch, err error) {
	t, other := r[0], r[1]
	last := len(t.requests) - 1
	for i := range last - 1 {
		if err := t.send(ctx, i, t.matters(i)); err != nil {
			return nil, err
		}
	}
	var errs [2]error
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { errs[i] = t.send(ctx, last-1+i, true) })
	}
	racers.Wait()
	if err := cmp.Or(errs[0], errs[1]); err != nil {
		return nil, err
	}
	if t.seen[last].data, err = t.look(ctx); err != nil {
		return nil, err
	}
	copy(other.seen, t.seen)
	other.seen[last-1], other.seen[last] = t.seen[last], t.seen[last-1]
	other.seen[last].data = t.seen[last].data
	if t.endsRight() || other.endsRight() {
		return nil, nil
	}
	m := t.mismatch(last)
	if m.Raced = true; m.Answer == "" && t.awaited[last-1] {
		m.Answer = t.wrongAnswer(last-1, t.expected, t.model)
	}
	return m, nil
}

func (t *trial) endsRight() bool {
	last := len(t.requests) - 1
	return t.agrees(last, t.expected, t.model) && (!t.awaited[last-1] || t.wrongAnswer(last-1, t.expected, t.model) == "")
}
