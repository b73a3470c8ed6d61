package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	checks "sagasim/sim/check"
	"sagasim/sim/trace"
)

// MaxAdviceKeys is the most changed design keys whose every combination Advise will try.
const MaxAdviceKeys = 16

// Advice is what can be done about a scenario's findings.
type Advice struct {
	// Broken is the search under the design as it is.
	Broken *sim.Result
	// Cures are the smallest sets of safeguards that leave no finding but the Incurable. There are none if no safeguard helps.
	Cures []Cure
	// Incurable are the findings that stay with every safeguard back. Only a change to the model or the protocol removes them.
	Incurable []*trace.Finding
	// External names, for an incurable finding, the external services whose safeguards would have cured it.
	External map[trace.Key][]string
	// Incomplete says why there may be cures that are not listed.
	Incomplete string
}

// Cure is a set of safeguards to put back.
type Cure struct {
	// Settings has the safeguards, and then as many overrides as Kept says, which leave the external services as they are.
	Settings []scenarios.Setting
	Kept     int
	// Scenario has them applied, and Proof is the complete search of it.
	Scenario *scenarios.Scenario
	Proof    sim.Search
}

// Advise finds the fewest design keys to put back to their defaults, the protocol kept, so that the search of a scenario is clean.
// The scenario must have Explore. Findings that it allows do not count, and external services stay as they are.
func Advise(ctx context.Context, sc *scenarios.Scenario, options Options) (*Advice, error) {
	bare := *sc
	bare.Expect = sc.Expect.Standards()
	a, err := findCures(ctx, &bare, options)
	if err != nil {
		return nil, err
	}
	return a, a.blameExternal(ctx, &bare, options)
}

// blameExternal finds the incurable findings that would go if the external services had every safeguard too.
func (a *Advice) blameExternal(ctx context.Context, sc *scenarios.Scenario, options Options) error {
	all := safeguards(sc)
	lacking := checks.Lacking(sc, all)
	if len(lacking) == 0 || len(a.Incurable) == 0 || a.Incomplete != "" {
		return nil
	}
	ideal, err := sc.With(all...)
	if err != nil {
		return err
	}
	r, err := Check(ctx, ideal, sim.Options{}, options)
	if err != nil || r.Incomplete != "" {
		return err
	}
	a.External = map[trace.Key][]string{}
	for _, f := range a.Incurable {
		if find(r, f.Key) == nil {
			a.External[f.Key] = lacking
		}
	}
	return nil
}

func findCures(ctx context.Context, sc *scenarios.Scenario, options Options) (*Advice, error) {
	broken, err := Check(ctx, sc, sim.Options{}, options)
	if err != nil {
		return nil, err
	}
	a := &Advice{Broken: broken, Incomplete: broken.Incomplete, Incurable: broken.Unexpected()}
	defaults := checks.Ours(sc, safeguards(sc))
	if len(a.Incurable) == 0 || len(defaults) == 0 {
		return a, nil
	}
	if len(defaults) > MaxAdviceKeys {
		return nil, scenarios.Mistakes{{Pos: sc.Pos, Cause: fmt.Sprintf("%d changed design keys are past the limit of %d for advice", len(defaults), MaxAdviceKeys)}}
	}
	safest, err := sc.With(slices.Concat(defaults, checks.Keeping(sc, defaults))...)
	if err != nil {
		return nil, err
	}
	best, err := Check(ctx, safest, sim.Options{}, options)
	if err != nil {
		return nil, err
	}
	if best.Incomplete != "" {
		a.Incurable, a.Incomplete = best.Unexpected(), best.Incomplete
		return a, nil
	}
	// A default is not always the safer value: a model may rely on an order or a deadline. So what the defaults show is put up with
	// only if no cure is clean, and what they alone show only if every cure brings it.
	left := best.Unexpected()
	shared := slices.DeleteFunc(slices.Clone(left), func(f *trace.Finding) bool { return find(broken, f.Key) == nil })
	// A cure is proved by its own search, however far the search of the broken design got.
	a.Incomplete = ""
	for _, tolerated := range slices.CompactFunc([][]*trace.Finding{nil, shared, left}, slices.Equal) {
		a.Incurable = tolerated
		options.enough = func(key trace.Key) bool {
			return !sim.Tolerates(sc.Expect, cmp.Or(find(broken, key), &trace.Finding{Key: key})) && !slices.ContainsFunc(a.Incurable, func(f *trace.Finding) bool { return f.Key == key })
		}
		if !slices.ContainsFunc(broken.Findings, func(f *trace.Finding) bool { return options.enough(f.Key) }) {
			a.Incurable, a.Incomplete = broken.Unexpected(), cmp.Or(a.Incomplete, broken.Incomplete)
			break
		}
		if err := a.seek(ctx, sc, defaults, options); err != nil {
			return nil, err
		}
		if ctx.Err() != nil && len(a.Cures) == 0 {
			a.Incurable = shared
		}
		if len(a.Cures) > 0 || ctx.Err() != nil {
			break
		}
	}
	return a, nil
}

// seek tries ever more of the defaults together, until some leave nothing that matters.
func (a *Advice) seek(ctx context.Context, sc *scenarios.Scenario, defaults []scenarios.Setting, options Options) error {
	for size := 1; size <= len(defaults) && len(a.Cures) == 0; size++ {
		for _, settings := range combinations(defaults, size) {
			select {
			case <-ctx.Done():
				a.Incomplete = "the search stopped early: " + context.Cause(ctx).Error()
				return nil
			default:
			}
			if err := a.try(ctx, sc, settings, options); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Advice) try(ctx context.Context, sc *scenarios.Scenario, settings []scenarios.Setting, options Options) error {
	kept := checks.Keeping(sc, settings)
	settings = slices.Concat(settings, kept)
	sc, err := sc.With(settings...)
	if err != nil {
		return err
	}
	p, err := sim.Compile(sc)
	if err != nil {
		return err
	}
	defer p.Close()
	timed, err := sim.Play(p, sim.Options{})
	if err != nil || slices.ContainsFunc(timed.Findings, func(f *trace.Finding) bool { return options.enough(f.Key) }) {
		return err
	}
	s, err := cover(ctx, p, options)
	if err != nil || s.stopped {
		return err
	}
	if incomplete := cmp.Or(timed.Incomplete, s.incomplete); incomplete != "" {
		a.Incomplete = incomplete
	} else {
		a.Cures = append(a.Cures, Cure{settings, len(kept), sc, *s.summary()})
	}
	return nil
}

// safeguards is the default of each key that the scenario has changed, but for the protocol and the assumption.
func safeguards(sc *scenarios.Scenario) []scenarios.Setting {
	var defaults []scenarios.Setting
	for _, changed := range sc.Changed() {
		for _, key := range scenarios.Keys() {
			if key.Name != "protocol" && key.Name != scenarios.MaxDelayKey && key.Default != changed.Value && (changed.Key == key.Name || strings.HasSuffix(changed.Key, "."+key.Name)) {
				defaults = append(defaults, scenarios.Setting{Key: changed.Key, Value: key.Default})
			}
		}
	}
	return defaults
}

func combinations(from []scenarios.Setting, size int) [][]scenarios.Setting {
	if size == 0 {
		return [][]scenarios.Setting{nil}
	}
	var all [][]scenarios.Setting
	for i := range from {
		for _, rest := range combinations(from[i+1:], size-1) {
			all = append(all, slices.Concat(from[i:i+1], rest))
		}
	}
	return all
}
