package sim_test

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
	"sagasim/store"
)

var models = flag.Uint64("models", 120, "how many models each property test generates")

const concurrent = "start = [{ count = 3, every = \"70ms\", input = { gift = { pick = [0, 1] } } }]\n"

// together starts sagas whose transactions meet.
const together = "start = [{ count = 3, input = { gift = { pick = [0, 1] } } }]\n"

func breaksAtomicity(f *trace.Finding) bool {
	return !check.Isolation(f.Kind) && f.Kind != check.Deadlock
}

// firstBroken runs generated models and faults under a design, and gives the first finding that matters, with its scenario.
func firstBroken(t *testing.T, keys string, matters func(*trace.Finding) bool, extensions ...func(*simtest.Generator) string) (*trace.Finding, string) {
	t.Helper()
	for seed := range *models {
		g, keys := simtest.New(seed, 6), keys
		for _, extend := range extensions {
			keys += extend(g)
		}
		sc, text := g.Scenario(t, keys+g.Faults(4))
		r, err := sim.Run(sc, sim.Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if i := slices.IndexFunc(r.Findings, matters); i >= 0 {
			return r.Findings[i], text
		}
	}
	return nil, ""
}

func TestSafeguardsKeepEverySagaAtomic(t *testing.T) {
	for _, design := range []string{
		`protocol = "orchestration"`, `protocol = "choreography"`, `protocol = "2pc"`, `protocol = "monolith"`,
		`protocol = "routing-slip"`, `protocol = "routing-slip", deadline = "2s"`, `protocol = "3pc", patience = "never"`,
		`orchestrator = "s0", publish = "cdc", ordering = "service", deadline = "2s", jitter = "30ms"`,
		`protocol = "choreography", publish = "event-store", ordering = "saga", deadline = "2s"`,
		`transport = "call", undo_refused = true, undo_order = "parallel", orchestrator = "first-service"`,
		`transport = "call", protocol = "2pc"`, `exhausted = "park", reconcile = "1m", deadline = "90s"`, `exhausted = "hang", reconcile = "1m"`,
	} {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			if f, text := firstBroken(t, concurrent+"design = { "+design+" }\n", breaksAtomicity); f != nil {
				t.Fatalf("%s: %s\n%s", f.Key, f.Detail, text)
			}
			level := func(g *simtest.Generator) string { return "design = { " + design + ", " + g.Isolation() + " }\n" }
			if f, text := firstBroken(t, together, breaksAtomicity, level); f != nil {
				t.Fatalf("below serializable: %s: %s\n%s", f.Key, f.Detail, text)
			}
			if f, text := firstBroken(t, concurrent+"design = { "+design+" }\n", breaksAtomicity, (*simtest.Generator).AddOutside); f != nil {
				t.Fatalf("with the world outside: %s: %s\n%s", f.Key, f.Detail, text)
			}
			if f, text := firstBroken(t, together, breaksAtomicity, level, (*simtest.Generator).AddOutside); f != nil {
				t.Fatalf("with both: %s: %s\n%s", f.Key, f.Detail, text)
			}
		})
	}
}

func TestEachSafeguardIsNeeded(t *testing.T) {
	for design, kind := range map[string]string{
		`dedup = "none"`:       check.DuplicateEffect,
		`dedup = "mark-after"`: check.DuplicateEffect,
		`dedup = "mark-first"`: check.MissingEffect,
		`dedup_ttl = "1s"`:     check.DuplicateEffect,
		`barrier = false`:      check.EmptyUndo,
		`undo_unknown = false`: check.Orphan,
		`saga_log = false`:     check.Stuck,
		`publish = "send-first", protocol = "choreography"`:    check.SplitOutcome,
		`publish = "send-after", protocol = "choreography"`:    check.Stuck,
		`delivery = "at-most-once", protocol = "choreography"`: check.Stuck,
		`barrier = false, protocol = "2pc"`:                    check.Orphan,
	} {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			if f, _ := firstBroken(t, concurrent+"design = { "+design+" }\n", func(f *trace.Finding) bool { return f.Kind == kind }); f == nil {
				t.Fatalf("no model ever yields %s", kind)
			}
		})
	}
}

func TestOnlyOverlappingSagasMeetAnomalies(t *testing.T) {
	isolation := func(f *trace.Finding) bool { return check.Isolation(f.Kind) }
	for _, protocol := range []string{"orchestration", "choreography", "routing-slip", "2pc"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			design := "design = { protocol = \"" + protocol + "\" }\n"
			if f, text := firstBroken(t, design+"start = [{ count = 3, every = \"1h\" }]\n", isolation); f != nil {
				t.Fatalf("one at a time: %s: %s\n%s", f.Key, f.Detail, text)
			}
			if f, text := firstBroken(t, design+concurrent, isolation); (f != nil) != (protocol != "2pc") {
				t.Fatalf("side by side: %v\n%s", f, text)
			}
		})
	}
}

// Whatever the design, a run ends, and tracing it changes nothing.
func TestAnyDesignRunsTheSameTwice(t *testing.T) {
	for seed := range 3 * *models {
		g := simtest.New(seed/3, 6)
		keys := concurrent + g.Design(5)
		switch seed % 3 {
		case 1:
			keys = together + g.Design(5, g.Isolation()) + g.AddOutside()
		case 2:
			keys = concurrent + g.Framework()
		}
		sc, text := g.Scenario(t, keys+g.Faults(5))
		plain, err := sim.Run(sc, sim.Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		traced, err := sim.Run(sc, sim.Options{Trace: true, Audit: true, TimeInvariants: true})
		if err != nil || traced.Digest != plain.Digest {
			t.Fatalf("digests differ (%v)\n%s", err, text)
		}
		for i := range traced.Events {
			if traced.Trace().Tell(&traced.Events[i]) == "" {
				t.Fatalf("event %d has no words\n%s", i, text)
			}
		}
	}
}

// A saga that runs alone cannot tell one level from another, but by the time that its statements take.
func TestAloneEveryLevelLeavesTheSameData(t *testing.T) {
	const data = "SELECT (SELECT group_concat(saga || step || n ORDER BY saga, step, n) FROM s0.log), (SELECT n FROM s0.shelf), outcome FROM sim.sagas"
	for seed := range *models {
		var results []string
		for _, level := range []string{"serializable", "repeatable-read", "read-committed"} {
			g := simtest.NewChain(seed, 6)
			sc, text := g.Scenario(t, g.Design(0, fmt.Sprintf("isolation = %q", level)))
			results = append(results, fmt.Sprint(query(t, sc, data)))
			if results[0] != results[len(results)-1] {
				t.Fatalf("under %s: %v\n%s", level, results, text)
			}
		}
	}
}

func query(t *testing.T, sc *scenarios.Scenario, sql string) [][]store.Value {
	t.Helper()
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	w, err := sim.New(p, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	w.Finish()
	_, rows, err := w.Query(sql, 1)
	if err = cmp.Or(err, w.Err()); err != nil || len(rows) == 0 {
		t.Fatalf("%v, %v", rows, err)
	}
	return rows
}
