package search

import (
	"context"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	checks "sagasim/sim/check"
	"sagasim/sim/trace"
)

// MaxAdviceChanges is the most changes among which Advise will choose.
const MaxAdviceChanges = 24

// Advice is what can be done about a scenario's findings.
type Advice struct {
	// Broken is the search under the design as it is.
	Broken *sim.Result
	// Cures are the smallest sets of changes that leave no finding but the Incurable. There are none if no change helps.
	Cures []Cure
	// Incurable are the fewest findings that any set of changes leaves.
	Incurable []*trace.Finding
	// External names, for an incurable finding, the external services whose safeguards would have cured it.
	External map[trace.Key][]string
	// Presumed says that there were too many sets to try each, so that a smaller cure is unlikely but not ruled out.
	Presumed bool
	// Incomplete says why there may be cures that are not listed.
	Incomplete string
}

// Cure is a set of changes to make.
type Cure struct {
	Changes []scenarios.Change
	// Settings has those of the changes, and then as many overrides as Kept says, which leave the external services as they are.
	Settings []scenarios.Setting
	Kept     int
	// Scenario has them applied, and Proof is the complete search of it.
	Scenario *scenarios.Scenario
	Proof    sim.Search
}

// Advise finds the fewest changes that make the search of a scenario clean, or else leave the fewest findings. The scenario must
// have Explore. Findings that it allows do not count, and external services stay as they are.
func Advise(ctx context.Context, sc *scenarios.Scenario, options Options) (*Advice, error) {
	bare := *sc
	bare.Expect = sc.Expect.Standards()
	broken, err := Check(ctx, &bare, sim.Options{}, options)
	if err != nil {
		return nil, err
	}
	a := &Advice{Broken: broken, Incomplete: broken.Incomplete, Incurable: broken.Unexpected()}
	if len(a.Incurable) == 0 {
		return a, nil
	}
	// Another protocol is another system, unless the framework offers it.
	all := slices.DeleteFunc(checks.Changes(&bare), func(c scenarios.Change) bool { return c.How == "" && checks.Sets(c, "protocol") })
	ours := checks.Ours(&bare, all)
	if len(ours) > MaxAdviceChanges {
		return nil, scenarios.Mistakes{{Pos: sc.Pos, Cause: fmt.Sprintf("%d changes to choose from are past the limit of %d for advice", len(ours), MaxAdviceChanges)}}
	}
	if err := newChooser(a, &bare, ours, options).choose(ctx); err != nil {
		return nil, err
	}
	return a, a.blameExternal(ctx, &bare, checks.SettingsOf(checks.Together(all)), options)
}

// blameExternal finds the incurable findings that would go if the external services had every safeguard too.
func (a *Advice) blameExternal(ctx context.Context, sc *scenarios.Scenario, all []scenarios.Setting, options Options) error {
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
