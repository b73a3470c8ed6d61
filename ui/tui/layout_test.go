package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// lineOf is the number of the first line of the screen that has a text.
func (s screen) lineOf(text string) int {
	s.Helper()
	before, _, found := strings.Cut(ansi.Strip(s.View()), text)
	if !found {
		s.Fatalf("no %q in\n%s", text, s.View())
	}
	return strings.Count(before, "\n")
}

func TestALostUpdateShowsWhatTheBalanceShouldBe(t *testing.T) {
	s := start(t, suite, "lost-update").keys("G")
	s.shows("│ happened │ should be (o1 first)", "balance in bank.accounts (id = 'a') │ 90       │ 80", "left balance as 90.", "take a semantic lock.")
	s.shows("[!] go to its events", "no read it all").keys("4 z").shows("one after the other", "│ 80")
}

func TestFindingsGrowOnceAsARunPlays(t *testing.T) {
	for _, name := range []string{"retry-charges-twice", "careless-cancel-is-overwritten", "paid-but-no-order"} {
		s := start(t, suite, name)
		places := map[int]bool{}
		for range s.player.run.Beats {
			places[s.lineOf("] Findings")] = true
			s.keys("l")
		}
		if len(places) != 2 {
			t.Errorf("%s has Findings at the lines %v", name, places)
		}
	}
}

func TestTheCauseComesBeforeTheInvariant(t *testing.T) {
	s := start(t, suite, "retry-charges-twice")
	// The last step finds the invariant, which is then the newest finding.
	for !s.player.ended() {
		s.keys("l")
	}
	s.shows("›! duplicate-effect", " ! invariant:paid-once  At", "1 of 2").keys("4 j j").shows("›! invariant:paid-once", "2 of 2")
}

func TestNoTickStandsOverAFinding(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("G").shows("no ✓ Expectations")
	if s.lineOf("Expectations held") < s.lineOf("Try dedup") {
		t.Errorf("the verdict is above the finding:\n%s", s.View())
	}
	start(t, suite, "happy-path").keys("G").shows("✓ Expectations held")
}

func TestEmptyTablesGiveWay(t *testing.T) {
	s := start(t, suite, "happy-path").shows("order.orders (empty)")
	s.keys("l l l l").shows("no (empty)", "stock.items").keys("2").shows("order.orders (empty)")
}

func TestTheHelpHasEveryKeyOnItsFirstPage(t *testing.T) {
	s := start(t, suite, "happy-path")
	bound := s.bound()
	s.keys("?").shows("Play ─", "Change the run ─", "Signs")
	for _, b := range bound {
		s.shows("[" + b.shown + "] ")
	}
	s.keys("pgdown").shows("a lost message", "◆ in Data, a locked row")
}
