// Package verify checks a real service against the model: it plays the service each sequence of requests that a search delivers there,
// and compares the answers and the data. It knows nothing of HTTP, which a Service brings.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/search"
	"sagasim/sim/search/reduce"
)

// DefaultMaxSequences is a few minutes of play against a service on the same machine.
const DefaultMaxSequences = 50_000

// Options bounds a check. Limits on time and memory come through the context.
type Options struct {
	Search search.Options
	// MaxSequences is DefaultMaxSequences if it is zero.
	MaxSequences int
	// Played is told of progress, unless it is nil.
	Played func(sequences, of int)
}

// Result is what came of one service in one scenario.
type Result struct {
	// Sequences counts those that were played, of those Listed. Races counts the pairs that were sent together, each at least MinHeats times.
	Sequences, Listed, Races int
	// Mismatches has the shortest of each kind.
	Mismatches []*Mismatch
	// Diagnosis is nil unless there is a mismatch, and another design explains all that the service has done.
	Diagnosis *Diagnosis
	// Incomplete says why a result without a mismatch is no pass, if it is none.
	Incomplete string
	// Gaps says what a pass does not cover.
	Gaps []string
}

// Check plays the sequences of the scenario's search, which must be one of every run. The error is scenarios.Mistakes, unless the machine fails.
func (m *Mapping) Check(ctx context.Context, real Service, options Options) (*Result, error) {
	if cause := m.objection(); cause != "" {
		return nil, scenarios.Mistakes{{Pos: m.Scenario.Pos, Cause: cause}}
	}
	options.MaxSequences = cmp.Or(options.MaxSequences, DefaultMaxSequences)
	options.Search.MaxStates = cmp.Or(options.Search.MaxStates, search.DefaultMaxStates)
	if options.Played == nil {
		options.Played = func(int, int) {}
	}
	p := &player{Mapping: m, Result: &Result{}, real: real, met: map[*scenarios.Request]coverage{}}
	var err error
	if p.model, err = newModel(m.plan, m.Live); err != nil {
		return nil, err
	}
	defer p.model.close()
	for _, settings := range m.otherDesigns() {
		r, err := m.newRival(settings)
		if err != nil {
			return nil, err
		}
		defer r.close()
		p.rivals = append(p.rivals, r)
	}
	err = p.check(ctx, options)
	if _, mistaken := errors.AsType[scenarios.Mistakes](err); mistaken {
		return nil, err
	}
	if err != nil {
		p.Incomplete = cmp.Or(context.Cause(ctx), err).Error()
	}
	return p.Result, nil
}

func (m *Mapping) objection() string {
	switch sagas := m.Scenario.Sagas(); {
	case m.plan.OneTransaction() && !slices.ContainsFunc(m.works(), func(w *plan.Work) bool { return w.Action.Handler != nil }):
		return fmt.Sprintf("under %s, %s gets no requests", m.Scenario.Design.Protocol, m.Live.Service)
	case sagas > search.MaxSagas:
		return fmt.Sprintf("%d sagas are past the limit of %d for verify, which searches every run; choose a smaller scenario with -s", sagas, search.MaxSagas)
	}
	return ""
}

func (p *player) check(ctx context.Context, options Options) (err error) {
	// A service that is not there should not cost a search.
	if err := p.reset(ctx); p.unfit || err != nil {
		return err
	}
	t := newTree()
	if err := p.playRounds(ctx, t, options); err != nil {
		return err
	}
	if p.Sequences == 0 && len(p.Mismatches) == 0 {
		return errors.New(cmp.Or(t.cut, "no run of this scenario has a request that "+p.Live.Service+" can be given"))
	}
	if len(p.Mismatches) == 0 {
		p.Incomplete = t.cut
		if err := p.raceAll(ctx, t); err != nil {
			return err
		}
		p.Gaps = slices.Concat(p.untriedRequests(), p.untriedSafeguards(), p.unreadTables())
	}
	if len(p.rivals) > 0 && slices.ContainsFunc(p.Mismatches, func(m *Mismatch) bool { return !m.Raced }) {
		p.Diagnosis, err = p.diagnose(ctx, p.rivals[0].settings, options.Search)
	}
	return err
}

// playRounds goes from no fault up, so that a plain flaw shows at once. After that, a round only gets a little work, to tell more about it.
func (p *player) playRounds(ctx context.Context, t *tree, options Options) error {
	const littleStates, littleSequences = 100_000, 2000
	for faults := 0; faults <= p.Scenario.Explore.Faults && t.cut == "" && !p.unfit; faults++ {
		if len(p.Mismatches) > 0 {
			options.Search.MaxStates, options.MaxSequences = min(options.Search.MaxStates, littleStates), min(options.MaxSequences, littleSequences)
		}
		if err := p.list(ctx, t, faults, options, reduce.All); err != nil {
			return err
		}
		err := p.playAll(ctx, t, options.Played)
		p.Sequences, p.Listed = t.count(played), len(t.all)-t.count(unplayable)
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Options) searchGoesOn(ctx context.Context, states, faults int) error {
	if o.Search.Progress != nil {
		o.Search.Progress(search.Progress{States: states, Faults: faults})
	}
	if limit := o.Search.MaxStates; states > limit {
		return stop{fmt.Errorf("the search stopped at its limit of %d states", limit)}
	}
	if ctx.Err() != nil {
		return stop{context.Cause(ctx)}
	}
	return nil
}
