package tui

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

func TestEventsGoThroughTheBroker(t *testing.T) {
	s := start(t, suite, "happy-path-choreography").keys("ll")
	s.shows("broker", "◀reserve.done┤", "in flight: reserve.done for charge", "stock publishes reserve.done", "no ✓ charge")
	s.keys("l").shows("reserve.done ───▶✓ charge done", "payment gets reserve.done")
	s.keys("G").shows("charge.done: create")
	start(t, suite, "paid-then-refunded-choreography").keys("G").shows("create.refused ━━▶↶ charge undone", "charge.undone", "▶↶ reserve undone")
	start(t, suite, "read-model-lags").keys("G z / approve.done enter").shows("broker", "approve.done (late)")
}

func TestOneEventIsPublishedOnceForAllItsListeners(t *testing.T) {
	s := start(t, suite, "card-declined-in-a-choreography").keys("G z / flight.done enter").shows("✓ hotel done", "✓ car done")
	if n := strings.Count(s.View(), "◀"); n != 1 {
		t.Errorf("%d arrows to the broker in\n%s", n, s.View())
	}
	start(t, suite, "outbox-sends-twice").keys("G z").shows("reserve.done (again)")
}

func TestAnEventThatNeverReachesTheBrokerIsLostOnTheWayThere(t *testing.T) {
	start(t, suite, "dual-write-with-the-broker-down").keys("G z").shows("create.done", "lost", "✗─", "no create.done: reserve")
}

func TestCommandsAndSlipsAreNoEvents(t *testing.T) {
	for _, name := range []string{"happy-path", "routing-slip-goes-back"} {
		start(t, suite, name).keys("G z").shows("charge", "no broker", "no .done")
	}
}

func TestArrowsCarryValuesWhereSagasMeet(t *testing.T) {
	start(t, suite, "lost-update").keys("ll").shows("o1 look → 100").keys("G z").shows("o2 look → 100", "o2 write → balance 90", "o1 write (late) → balance 90")
	start(t, suite, "one-after-the-other").keys("G z").shows("o2 look", "no look →")
	start(t, suite, "happy-path").keys("G z").shows("reserve", "no reserve →")
}

func TestEachSagaHasItsOwnColour(t *testing.T) {
	for saga := range int32(fewSagas) {
		for other := range saga {
			if ink.Saga(saga) == ink.Saga(other) || ink.SagaTag(saga) == ink.SagaTag(other) {
				t.Errorf("sagas %d and %d look alike", saga, other)
			}
		}
	}
}

func TestWhatComesOfAMessageStandsOnItsReceiversLifeline(t *testing.T) {
	t.Parallel()
	for _, name := range strings.Fields(`paid-then-refunded-choreography timed-out-charge-is-refunded routing-slip-goes-back a-copy-forks-the-slip
		duplicate-ends-the-saga-both-ways a-partition-splits-three-phase-commit card-declined-in-a-choreography careful-cancel-waits-its-turn`) {
		p := start(t, suite, name).keys("G").player
		for _, width := range []int{45, 56, 76, 100} {
			for _, l := range p.run.Lines {
				if !l.Arrow() || l.Short || l.Tag.Word == "" || l.From == l.To {
					continue
				}
				d := newDiagram(p, []moment.Line{l}, width)
				drawn, x := ansi.Strip(ink.Render(d.rows(l), false)), timeWidth+d.idWidth+d.x(l.To)
				if !slices.ContainsFunc(strings.Split(drawn, "\n"), func(row string) bool { return ansi.Cut(row, x, x+1) == looks[l.Tag.Look].glyph }) {
					t.Errorf("%s: %s is not at %s:\n%s", name, l.Tag.Word, p.run.Name(l.To), drawn)
				}
			}
		}
	}
}

func TestOneTransactionShowsEachStepAndItsRollback(t *testing.T) {
	s := start(t, suite, "monolith-rolls-back").keys("l").shows("◇ reserve uncommitted", "10→9", "no 970")
	s.keys("l").shows("charge uncommitted", "1000→970", "payment runs charge, not yet committed")
	s.keys("l").shows("↶ rolls back reserve, charge", "9→10", "970→1000", "(rolled back)")
	s.keys("h").shows("1000→970", "no rolls back").keys("G").shows("aborted", "1000", "no 970")
}

func TestALaterStepOfOneTransactionCanBeRejected(t *testing.T) {
	for _, design := range []string{"d protocol=monolith enter g", "d protocol=monolith enter d isolation=read-committed enter g"} {
		s := start(t, suite, "happy-path").keys(design)
		s.keys("llll").shows("✓ commits reserve, charge, create", "1000→970", "completed")
	}
	s := start(t, suite, "happy-path").keys("d protocol=monolith enter g ll f").shows("create is refused", "no charge is refused")
	s.keys("r").shows("create refused", "↶ rolls back reserve, charge", "970→1000", "aborted")
	start(t, suite, "monolith-rolls-back").keys("l f r").shows("charge refused", "↶ rolls back reserve", "no start #2")
	start(t, suite, "monolith-rolls-back").keys("llll f r").shows("charge refused", "start #2", "no start #3")
}
