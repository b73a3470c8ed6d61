package edit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/search"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func recordText(t *testing.T, text string) *moment.Run {
	return must(moment.Record(t.Context(), must(scenarios.Parse("x.toml", []byte("[[scenario]]\nname = 'x'\n"+text))).Scenarios[0]))
}

// seekTo goes forward until a message with that name is under way.
func seekTo(t *testing.T, r *moment.Run, name string) Message {
	t.Helper()
	for ; !r.AtEnd(); r.Seek(r.Cursor() + 1) {
		for _, m := range Messages(r, 10) {
			if m.Name() == name {
				return m
			}
		}
	}
	t.Fatal("no message " + name)
	return Message{}
}

func strike(t *testing.T, m Message, kind scenarios.FaultKind) (*moment.Run, error) {
	faults := m.Faults()
	return m.Strike(faults[slices.IndexFunc(faults, func(f scenarios.Fault) bool { return f.Kind == kind })])(t.Context())
}

func TestSkipCountsAsTheEngineDoes(t *testing.T) {
	for _, c := range []struct {
		faults, message string
		kind            scenarios.FaultKind
		skip            int
	}{
		{`{ kind = "error", at = "charge", times = 2 }`, "o1 charge #3", scenarios.Reject, 0},
		{`{ kind = "error", at = "charge", times = 2 }`, "o1 charge #3", scenarios.Error, 2},
		{`{ kind = "drop", at = "charge" }`, "o1 charge #2", scenarios.Error, 0},
		{`{ kind = "drop", at = "charge" }`, "o1 charge #2", scenarios.Drop, 1},
		{`{ kind = "drop", at = "charge" }`, "o1 charge #2", scenarios.Delay, 0},
		{`[{ kind = "duplicate", at = "charge" }, { kind = "timeout", at = "charge", times = 2 }]`, "o1 charge #2", scenarios.Drop, 1},
		{`[{ kind = "duplicate", at = "charge" }, { kind = "timeout", at = "charge", times = 2 }]`, "o1 charge #2", scenarios.Crash, 2},
	} {
		r, err := strike(t, seekTo(t, recordText(t, "faults = "+c.faults), c.message), c.kind)
		if err != nil {
			t.Fatal(c, err)
		}
		if faults := r.Plan.Scenario.Faults; faults[len(faults)-1].Skip != c.skip {
			t.Errorf("%v: got %s", c, faults[len(faults)-1])
		}
	}
}

func TestAFaultThatCannotStrikeIsRefused(t *testing.T) {
	for _, text := range []string{`faults = { kind = "drop", at = "charge" }`, `faults = { kind = "outage", node = "payment" }`} {
		m := seekTo(t, recordText(t, text), "o1 charge")
		drop := m.conceivable()[0]
		if _, err := m.Strike(drop)(t.Context()); err == nil || slices.Contains(m.Faults(), drop) {
			t.Error(text)
		}
	}
}

func TestActingCutsACounterexampleAndKeepsItsPast(t *testing.T) {
	const moves = `moves = ["o1 start", "o1 reserve", "o1 reserve.reply", "o1 charge: delay", "o1 charge: timer"]`
	r := recordText(t, moves)
	if r = must(strike(t, seekTo(t, r, "o1 charge"), scenarios.Reject)); len(r.Plan.Scenario.Moves) != 3 || r.Result.Outcome(0) != scenarios.Aborted {
		t.Error(r.Plan.Scenario.Moves)
	}
	// By the end, the held charge has been let go. One more line must not keep it back.
	r = recordText(t, moves)
	r.Seek(len(r.Beats))
	if _, err := At(r).Kill(r.Plan.Node("stock"))(t.Context()); err != nil {
		t.Error(err)
	}
}

// Whatever is offered works or is refused, few are refused, and what comes of it saves as a test that passes.
func TestRandomActions(t *testing.T) {
	random, tried, refused := rand.New(rand.NewPCG(5, 6)), 0, 0
	for n, sc := range must(scenarios.Load("../../../scenarios.toml")).Scenarios {
		r := must(moment.Record(t.Context(), sc))
		for i := 0; i < 4 && len(r.Events) < 1000; i++ {
			r.Seek(random.IntN(len(r.Beats)))
			actions := []Action{At(r).Start(sc.Model.Sagas[0].Name, nil)}
			if !slices.Contains(r.Down, r.Plan.Broker) {
				actions = append(actions, At(r).Kill(r.Plan.Broker))
			}
			for _, m := range Messages(r, 3) {
				for _, f := range m.Faults() {
					actions = append(actions, m.Strike(f))
				}
				if m.Movable() {
					actions = append(actions, m.Deliver())
				}
				if m.Movable() && m.InNetwork() {
					actions = append(actions, m.Hold())
				}
			}
			next, err := actions[random.IntN(len(actions))](t.Context())
			if tried++; errors.Is(err, errPastChanged) {
				t.Error(sc.Name, r.Cursor(), r.Plan.Scenario.Moves, err)
			} else if err != nil {
				refused++
				t.Log(sc.Name, err)
			} else {
				r = next
			}
		}
		if r.Result != nil && !slices.ContainsFunc(r.Events, func(e trace.Event) bool { return e.Saga > listedOutcomes }) {
			if err := Save(t.Context(), Saved{Scenario: Test(r.Result, "t", nil)}, filepath.Join(t.TempDir(), fmt.Sprint(n)), Create, search.Options{}); err != nil {
				t.Error(sc.Name, err)
			}
		}
	}
	if refused > tried/10 {
		t.Errorf("%d of %d were refused", refused, tried)
	}
}

func TestSavingIntoAFile(t *testing.T) {
	const model = "design.retries = 1\nservice.a = {}\nsaga.s.step = { name = 'one', service = 'a' }\n[[scenario]]\nname = 'first'"
	dir := t.TempDir()
	own, other := filepath.Join(dir, "own.toml"), filepath.Join(dir, "other.toml")
	if err := errors.Join(os.WriteFile(own, []byte(model), 0o600), os.WriteFile(other, []byte("design.dedup = 'none'"), 0o600)); err != nil {
		t.Fatal(err)
	}
	r := must(moment.Record(t.Context(), must(scenarios.Load(own)).Scenarios[0]))
	for _, c := range []struct {
		name, path string
		how        Saving
		works      bool
	}{
		{"second", own, Create, false}, {"second", own, Replace, false}, {"first", own, Append, false}, {"second", other, Append, false},
		{"second", dir, Replace, false}, {"second", filepath.Join(dir, "no", "x"), Create, false}, {"second", own, Append, true}, {"second", other, Replace, true},
	} {
		before, _ := os.ReadFile(c.path)
		err := Save(t.Context(), Saved{Scenario: Test(r.Result, c.name, nil)}, c.path, c.how, search.Options{})
		if after, _ := os.ReadFile(c.path); (err == nil) != c.works || slices.Equal(before, after) == c.works {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEveryFaultOnOfferStrikesUnderAPreset(t *testing.T) {
	for _, name := range []string{"axon", "camunda", "dtm", "fn-flow"} {
		r := recordText(t, "design.preset = '"+name+"'\nfaults = [{ kind = 'drop', at = 'charge.reply' }, { kind = 'reject', at = 'create' }]")
		for ; !r.AtEnd(); r.Seek(r.Cursor() + 1) {
			for _, m := range Messages(r, 10) {
				for _, f := range m.Faults() {
					if _, err := m.Strike(f)(t.Context()); err != nil {
						t.Errorf("%s, %s, %s: %v", name, m.Name(), f, err)
					}
				}
			}
		}
	}
}
