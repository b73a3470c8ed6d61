package sim_test

import (
	"slices"
	"testing"

	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

const (
	models     = 120
	concurrent = "start = [{ count = 3, every = \"70ms\", input = { gift = { pick = [0, 1] } } }]\n"
)

func breaksAtomicity(f *trace.Finding) bool {
	return !check.Isolation(f.Kind) && f.Kind != check.Deadlock
}

// firstBroken runs generated models and faults under a design, and gives the first finding that matters, with its scenario.
func firstBroken(t *testing.T, keys string, matters func(*trace.Finding) bool) (*trace.Finding, string) {
	t.Helper()
	for seed := range uint64(models) {
		g := simtest.New(seed, 6)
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
	} {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			if f, text := firstBroken(t, concurrent+"design = { "+design+" }\n", breaksAtomicity); f != nil {
				t.Fatalf("%s: %s\n%s", f.Key, f.Detail, text)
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
	for seed := range uint64(models) {
		g := simtest.New(seed, 6)
		sc, text := g.Scenario(t, concurrent+g.Design(5)+g.Faults(5))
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
