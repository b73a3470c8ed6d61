package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestAPreparedBranchMarksItsRows(t *testing.T) {
	s := start(t, suite, "two-phase-commit-deadlocks").shows("no ◆ locked")
	s.keys("lllllllll 2 z").shows("◆ e   100      NULL      by o1", "◆ w   100      NULL      by o2", "◆ locked")
	s.keys("G").shows("no ◆ locked").keys("g").shows("no ◆ locked")
}

func TestARowLockPassesFromOneTransactionToTheNext(t *testing.T) {
	s := start(t, "../../sim/testdata/cases/level-lost-update-for-update.toml", "read-committed").keys("2 z")
	var states []string
	for range s.player.run.Beats {
		_, row, _ := strings.Cut(ansi.Strip(s.View()), "xmas")
		row, _, _ = strings.Cut(row, "│")
		state := "free"
		if _, holder, locked := strings.Cut(row, " by "); locked && strings.Contains(s.View(), "◆ xmas") {
			state = strings.TrimSpace(holder)
		}
		if len(states) == 0 || states[len(states)-1] != state {
			states = append(states, state)
		}
		s.keys("l")
	}
	if got := strings.Join(states, " "); got != "free o1 free o2 free" {
		t.Errorf("the row is held by: %s", got)
	}
	// FOR UPDATE locks the row before anything changes it.
	for s.keys("g z"); !s.player.ended() && !strings.Contains(s.View(), "SELECT"); {
		s.keys("l")
	}
	s.shows("◆ xmas", "by o1", "no UPDATE balance")
}
