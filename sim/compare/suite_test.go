package compare

import (
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
)

func suite() []*scenarios.Scenario { return must(scenarios.Load("../../scenarios.toml")).Scenarios }

func TestSuiteShowsEveryChoiceFaultAndFinding(t *testing.T) {
	keys := []string{"protocol", "publish", "dedup", "delivery", "ordering", "give_up"}
	shown := map[string]bool{}
	for _, sc := range suite() {
		for _, key := range keys {
			shown[key+"="+sc.Design.Get(key)] = true
		}
		shown["embedded"] = shown["embedded"] || sc.Design.Orchestrator != scenarios.Standalone
		shown["swept"] = shown["swept"] || sc.Design.Reconcile != scenarios.Forever
		for _, f := range sc.Faults {
			shown[string(f.Kind)] = true
		}
		for _, finding := range sc.Expect.Findings {
			shown[finding] = true
		}
		if warnings := must(sim.Check(sc)); len(warnings) > 0 {
			t.Errorf("%s: %v", sc.Name, warnings)
		}
	}
	wanted := []string{
		"embedded", "swept", check.Stuck, check.Parked, check.SplitOutcome, check.DuplicateEffect, check.Orphan, check.EmptyUndo,
		check.MissingEffect, check.Deadlock, check.DirtyRead, check.LostUpdate, check.FuzzyRead, check.ReadSkew,
	}
	for _, kind := range scenarios.FaultKinds {
		wanted = append(wanted, string(kind))
	}
	for _, key := range keys {
		for _, design := range must(Vary(suite()[0], key)) {
			wanted = append(wanted, design[0].String())
		}
	}
	equal(t, strings.Join(slices.DeleteFunc(wanted, func(what string) bool { return shown[what] }), ", "), "")
}

// A cure is close by, has the same topic and model, meets the same kinds of fault, and expects no finding.
func TestEachFailureStandsBesideItsCure(t *testing.T) {
	const near = 4
	all := suite()
	for i, sc := range all {
		cures := func(other *scenarios.Scenario) bool {
			spared := func(f scenarios.Fault) bool {
				return !slices.ContainsFunc(other.Faults, func(o scenarios.Fault) bool { return o.Kind == f.Kind })
			}
			return len(other.Expect.Findings) == 0 && other.Topic == sc.Topic && other.Model.Ref == sc.Model.Ref && !slices.ContainsFunc(sc.Faults, spared)
		}
		if !slices.ContainsFunc(all[max(0, i-near):min(len(all), i+near+1)], cures) {
			t.Errorf("%s has no cure beside it", sc.Name)
		}
	}
}

// These are the claims of docs/tradeoffs.md, and they must not hang on one seed.
func TestRushShowsWhatEachProtocolCosts(t *testing.T) {
	all := suite()
	rush := *all[slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Name == "rush" })]
	for rush.Seed = 1; rush.Seed <= 3; rush.Seed++ {
		c := columns(t, &rush, "protocol=orchestration,choreography,2pc,direct")
		orchestration, choreography, twoPhase, direct := c[0], c[1], c[2], c[3]
		for claim, holds := range map[string]bool{
			"choreography is the faster saga": choreography.P50 < orchestration.P50 && choreography.Messages < orchestration.Messages,
			"2pc queues":                      twoPhase.P50 > orchestration.P50 && twoPhase.Waited > 0 && orchestration.Waited == 0,
			"2pc turns good orders away":      twoPhase.Outcomes[scenarios.Completed] < orchestration.Outcomes[scenarios.Completed],
			"only sagas show half-done work":  twoPhase.Invariants[0].FalseFor == 0 && choreography.Invariants[0].FalseFor > 0,
			"only direct calls end wrong":     direct.Invariants[0].FalseAtEnd && orchestration.Result.Passed() && choreography.Result.Passed(),
		} {
			if !holds {
				t.Errorf("seed %d: it is not so that %s", rush.Seed, claim)
			}
		}
	}
}
