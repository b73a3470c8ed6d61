package sim_test

import (
	"errors"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
)

func shop(t *testing.T, keys string) *scenarios.Scenario {
	t.Helper()
	return simtest.Parse(t, "[[scenario]]\nname = \"test\"\n"+keys)
}

func TestAMoveThatIsNotPossibleIsPassedOver(t *testing.T) {
	r, err := sim.Run(shop(t, `moves = ["o1 charge", "o1 start", "o1 reserve: timer", "o9 start", "stock: restart", "o1 reserve"]`), sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range r.PassedOver {
		lines = append(lines, m.Line)
	}
	if got := strings.Join(lines, ", "); got != "o1 charge, o1 reserve: timer, o9 start, stock: restart" || r.Outcome(0) != scenarios.Completed {
		t.Errorf("passed over %s, and ended %s", got, r.Outcome(0))
	}
}

// A search knows that the redelivery can change nothing. Saved moves must not come to mean another run for that.
func TestALineWaitsForARedeliveryThatNoInboxHasSettled(t *testing.T) {
	const moves = `moves = ["o1 start", "o1 reserve: crash", "o1 reserve.reply", "o1 charge: delay", "o1 reserve", "o1 charge"]`
	for dedup, waits := range map[string]bool{"message-id": true, "inbox": false} {
		r, err := sim.Run(shop(t, "design = { timeout = \"never\", dedup = \""+dedup+"\" }\n"+moves), sim.Options{})
		if err != nil || len(r.PassedOver) > 0 || r.End >= 5*scenarios.Second != waits {
			t.Errorf("%s: %v %+v", dedup, err, r)
		}
	}
}

func TestALineThatIsNoMoveIsAMistake(t *testing.T) {
	_, err := sim.Check(shop(t, "moves = [\n\"o1 charge: dealy\",\n\"@soon o1 charge\",\n\"\"]"))
	for _, want := range []string{`test.toml:4: move "o1 charge: dealy": unknown move "dealy"; did you mean "delay"?`, "test.toml:5:", "test.toml:6:"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

func TestARunThatIsCutShortDoesNotPass(t *testing.T) {
	stop := errors.New("enough")
	for want, tc := range map[string]struct {
		keys    string
		options sim.Options
	}{
		"before its end": {"", sim.Options{Until: 100 * scenarios.Millisecond}},
		"enough":         {"start = [{ count = 2000 }]", sim.Options{Interrupt: func() error { return stop }}},
		"do not die down": {`design = { retries = 1000000, backoff_max = "100ms" }
faults = [{ kind = "error", at = "reserve", times = "always" }]`, sim.Options{}},
	} {
		if r, err := sim.Run(shop(t, tc.keys), tc.options); err != nil || r.Passed() || !strings.Contains(r.Incomplete, want) {
			t.Errorf("%s: %v %+v", want, err, r)
		}
	}
}

// Whatever a line says, the run ends.
func FuzzMoves(f *testing.F) {
	for _, line := range []string{"o1 start: crash before-commit", "@1.5s+2 o1 charge #2: drop always", "broker: kill", "o1 charge: retry", "client: kill"} {
		f.Add(line, "o1 reserve")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		sc := shop(t, "")
		sc.Moves = []scenarios.Move{{Line: first}, {Line: second}}
		var mistakes scenarios.Mistakes
		if r, err := sim.Run(sc, sim.Options{}); err != nil && !errors.As(err, &mistakes) || err == nil && r.Stopped {
			t.Fatalf("%v %+v", err, r)
		}
	})
}
