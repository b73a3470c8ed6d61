package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
)

// reads checks for sentences, wherever their lines break.
func (s screen) reads(sentences ...string) {
	s.Helper()
	bare := strings.NewReplacer(" ", "", "\n", "", "│", "")
	view := ansi.Strip(s.View())
	for _, sentence := range sentences {
		if !strings.Contains(bare.Replace(view), bare.Replace(sentence)) {
			s.Errorf("no %q in\n%s", sentence, view)
		}
	}
}

func TestTheDesignDialogExplainsTheValueInForce(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("d").shows("Duplicates", "Timeouts and retries", "runs every request", "Risk:")
	s.keys("left left").shows("[mark-after]", "no runs every request").reads("in a second transaction", "Risk: A crash between the two leaves no mark")
	s.keys("left left").shows("[inbox]", "Trade-off:", "no Risk:")
	s.keys("step.charge.timeout=7s up down").shows("› step.charge.timeout", "waits 7s")
	s.keys("orchestrator=stock up down").shows("lives in the service stock")
}

func TestEveryValueIsExplainedInFullAt80By24(t *testing.T) {
	s := start(t, suite, "happy-path")
	for _, k := range scenarios.Keys() {
		d := s.keys("d").top().(*designer)
		d.choose(k.Name)
		for range d.values(d.rows[d.chosen]) {
			e := d.now.Effect(k.Name)
			s.shows("› "+k.Name+" ").reads(k.Meaning, e.Does, e.Risk, e.TradeOff)
			s.keys("right")
		}
		s.keys("esc")
	}
}

func TestATeamsPresetIsExplained(t *testing.T) {
	playing(t, "design.preset = 'ours.toml'").keys("d").shows("Ours", "its file gives them", "Risk: It comes with dedup=none.")
}

func TestPageKeysGoFromGroupToGroup(t *testing.T) {
	s := start(t, suite, "happy-path").keys("d").shows("Framework and protocol", "↓ more")
	s.keys("pgdown").shows("› transport").keys("pgdown").shows("› dedup ", "↑ ↓ more")
	for range 3 {
		s.Update(tea.KeyMsg{Type: tea.KeyPgUp})
	}
	s.shows("Transactions", "› isolation", "↑ more")
}

func TestTheDesignDialogHasHelp(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("d right ?").shows("service.NAME.dedup=none", "Replay the same faults")
	s.keys("esc").shows("◀ inbox ▶").keys("a?").shows("a?│")
}

func TestALessonsDialogHasOnlyTheGroupsThatAreOpen(t *testing.T) {
	learn(t, 6).does(toTask+"d", "Undoing and recovery", "Risk:", "no Framework and protocol", "no Transactions").does("?").reads("A task lists only")
}
