package search

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search/reduce"
	"sagasim/sim/simtest"
)

// without has a way to switch off each reduction. Composition hides what the others do to a search of whole worlds, so it goes with them.
var without = map[string]func(*reduce.Set){
	"composition":        func(*reduce.Set) {},
	"partial order":      func(s *reduce.Set) { s.PartialOrder = false },
	"fewer outages":      func(s *reduce.Set) { s.Outages = false },
	"dead messages":      func(s *reduce.Set) { s.DeadMessages = false },
	"frozen clock":       func(s *reduce.Set) { s.FrozenClock = false },
	"far timers":         func(s *reduce.Set) { s.FarTimers = false },
	"dead timers":        func(s *reduce.Set) { s.DeadTimers = false },
	"row order":          func(s *reduce.Set) { s.RowOrder = false },
	"symmetry":           func(s *reduce.Set) { s.Symmetry = false },
	"whole transactions": func(s *reduce.Set) { s.WholeTransactions = false },
	"forgotten rows":     func(s *reduce.Set) { s.ForgottenRows = 0 },
	"no refusals":        func(s *reduce.Set) { s.Unrefused = 0 },
	"any":                func(s *reduce.Set) { *s = reduce.Set{Abstraction: sim.Abstraction{Remember: true}} },
}

var only = flag.String("only", "", "gives every model of the test of reductions these keys: isolation, outside, framework, apart or scripted")

// generated makes a scenario of any sort of model, with any protocol.
func generated(t *testing.T, seed uint64) (*scenarios.Scenario, string) {
	dice := rand.New(rand.NewPCG(seed, 7))
	g, readers := simtest.NewRacing(seed), true
	if seed%3 == 0 {
		g, readers = simtest.Any(seed/3), seed/3%2 == 1
	}
	apart := *only == "apart" || *only == "" && seed%9 == 4
	if apart {
		g, readers = simtest.NewApart(seed), false
	}
	if dice.IntN(12) == 0 {
		g.AddTimeLimits()
	}
	sizes := []string{
		"explore = { faults = 2 }\n",
		"explore = { faults = 1 }\n",
		"start = [{ count = 2 }]\nexplore = { faults = 1 }\n",
		"start = [{ count = 2, every = \"700ms\" }]\nexplore = { faults = 1 }\n",
		"start = [{ count = 2 }]\nexplore = { faults = 2, kinds = [\"delay\", \"reject\"] }\n",
		"start = [{ count = 2 }]\nexplore = { faults = 1, kinds = [\"outage\"] }\n",
		"start = [{ count = 3 }]\nexplore = { faults = 0 }\n",
	}
	if readers {
		sizes = append(sizes, "start = [{ saga = \"buy\" }, { saga = \"look\" }]\nexplore = { faults = 1 }\n")
	}
	size, level, outside := sizes[dice.IntN(len(sizes))], []string(nil), ""
	if *only == "isolation" || *only == "" && seed%4 == 1 {
		level = append(level, g.Isolation())
	}
	if *only == "outside" || *only == "" && seed%4 == 2 || len(level) > 0 && seed%5 == 0 {
		outside = g.AddOutside()
	}
	design := g.Design(2, level...)
	if *only == "framework" || *only == "" && seed%4 == 3 {
		design = g.Framework()
	} else if apart && seed%2 == 0 {
		design = g.Lasting()
	}
	scripted := max(0, dice.IntN(12)-9)
	if *only == "scripted" || *only == "" && seed%6 == 0 {
		scripted = 1 + dice.IntN(2)
	}
	return g.Scenario(t, size+design+outside+g.Faults(scripted))
}

// shown is all that a search says, but for its size and its counterexamples.
func shown(r *sim.Result) string {
	var neverRan []string
	for _, q := range r.Search.NeverRan {
		neverRan = append(neverRan, q.What)
	}
	return fmt.Sprint(fewest(r), r.Search.Reached, neverRan)
}

func TestNoReductionChangesAFinding(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		sc, text := generated(t, seed)
		return compareReductions(t, sc, text)
	})
}

func TestNoReductionChangesAFindingThatCountsCommits(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.NewFingerprint(seed, 1+int(seed/2%3), 2)
		size := fmt.Sprintf("start = { count = %d }\nexplore = { faults = %d, %s }\n", 1+seed%2, 2-seed%2, g.Kinds())
		sc, text := g.Scenario(t, size+g.Design(3))
		return compareReductions(t, sc, text)
	})
}

func TestNoReductionChangesAFindingWhereBranchesJoin(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g, sagas, faults := simtest.NewFingerprint(seed, 3+int(seed/4%2), 2), 1, 2-seed/2%2
		if seed%2 == 1 {
			g, sagas, faults = simtest.New(seed, 4), 2, 1
		}
		keys := [...]string{"", `, delivery = "at-most-once"`, `, publish = "send-after"`, `, barrier = false`, `, exhausted = "park"`}[seed%5]
		sc, text := g.Scenario(t, fmt.Sprintf("start = { count = %d }\nexplore = { faults = %d, %s }\n", sagas, faults, g.Kinds())+
			`design = { protocol = "choreography", retries = 1`+keys+" }\n"+g.Faults(max(0, int(seed%7)-5)))
		return compareReductions(t, sc, text)
	})
}

func TestNoReductionChangesAFindingWhereAnOutageCutsSeveralCalls(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.NewFingerprint(seed, 3, 7)
		// The first two sizes take far longer, so few models have them.
		size := [...]string{"explore = { faults = 2 }", "start = { count = 2 }\nexplore = { faults = 1 }", "explore = { faults = 1 }"}[min(seed%9, 2)]
		keys := [...]string{
			"", "undo_unknown = false", "barrier = false", `orchestrator = "s0"`, `undo_order = "parallel"`, `exhausted = "park"`, `protocol = "direct"`,
		}[seed%7]
		sc, text := g.Scenario(t, fmt.Sprintf("%s\n[scenario.design]\nstep.t1.retries = %d\nretries = %d\n%s\n", size, seed/4%2, seed%2, keys))
		return compareReductions(t, sc, text)
	})
}

func TestNoReductionChangesAFindingWhereAFaultLosesOpenTransactions(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.NewFingerprint(seed, 1+int(seed/5%2), 2)
		kinds := [...]string{`1, kinds = ["crash"]`, `1, kinds = ["outage"]`, `2, kinds = ["crash", "duplicate"]`}[min(seed%7/3, 2)]
		exposure := [...]string{
			`delivery = "at-most-once"`, `transport = "call"`, `publish = "send-after"`, `publish = "send-first"`, `protocol = "choreography", publish = "send-after"`,
			`delivery = "at-least-once"`, `barrier = false`, `undo_order = "parallel"`, `dedup = "none"`,
		}[seed%9]
		sc, text := g.Scenario(t, fmt.Sprintf("start.count = 2\nexplore = { faults = %s }\ndesign = { retries = %d, %s, %s }\n", kinds, seed/2%2, g.Isolation(), exposure))
		return compareComposition(t, sc, text)
	})
}

// compareReductions searches with all of them, and then without each. It says whether any of those searches was small enough.
func compareReductions(t *testing.T, sc *scenarios.Scenario, text string) (checked bool) {
	run := func(set reduce.Set, states int) *sim.Result {
		return check(t, sc, Options{reductions: &set, MaxStates: states, Workers: 1, alwaysComposes: true})
	}
	reduced := run(reduce.All, 2**quickStates)
	if !reduced.Search.Complete {
		return false
	}
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	sound, _ := reduce.All.SoundFor(p)
	tried := map[reduce.Set]bool{sound: true}
	for name, switchOff := range without {
		set := sound
		set.Composition = false
		switchOff(&set)
		if tried[set] {
			continue
		}
		tried[set] = true
		plain := run(set, 3**quickStates)
		if plain.Search.Complete && shown(plain) != shown(reduced) {
			t.Fatalf("without %s: %s\nwith all: %s\n%s", name, shown(plain), shown(reduced), text)
		}
		checked = checked || plain.Search.Complete
	}
	return checked
}

func TestMemoryChangesNoFinding(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		sc, text := generated(t, seed)
		sc.Explore.Faults = max(0, 2-sc.Sagas())
		forgetful := reduce.All
		forgetful.Remember = false
		plain := check(t, sc, Options{reductions: &forgetful, MaxStates: *quickStates / 4, Workers: 1})
		if !plain.Search.Complete {
			return false
		}
		if reduced := check(t, sc, Options{Workers: 1}); shown(plain) != shown(reduced) {
			t.Errorf("without: %s\nwith: %s\n%s", shown(plain), shown(reduced), text)
		}
		return true
	})
}

func TestSagasThatKeepApartShowWhatTheyWouldTogether(t *testing.T) {
	sizes := []string{`faults = 1`, `faults = 1, kinds = ["outage"]`, `faults = 1, kinds = ["duplicate", "delay"]`, `faults = 2, kinds = ["reject", "duplicate"]`, `faults = 0`}
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.NewApart(seed)
		sc, text := g.Scenario(t, "start = [{ count = 2 }]\nexplore = { "+sizes[seed%uint64(len(sizes))]+" }\n"+g.Lasting())
		return compareComposition(t, sc, text)
	})
}

// compareComposition searches with it and without. It says whether both searches were small enough.
func compareComposition(t *testing.T, sc *scenarios.Scenario, text string) (checked bool) {
	whole := reduce.All
	whole.Composition = false
	plain := check(t, sc, Options{reductions: &whole, MaxStates: 3 * *quickStates, Workers: 1})
	if !plain.Search.Complete {
		return false
	}
	composed := check(t, sc, Options{MaxStates: 6 * *quickStates, Workers: 1, alwaysComposes: true})
	if composed.Search.Complete && shown(plain) != shown(composed) {
		t.Errorf("without composition: %s\nwith it: %s\n%s", shown(plain), shown(composed), text)
	}
	return composed.Search.Complete
}
