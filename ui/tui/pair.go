package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// pair is the run before the last change and the run after it, which step together.
type pair struct {
	sides [2]*player
	names [2]string
	// steps has both cursors for each step, and at is the current one.
	steps [][2]int
	at    int
	// shared is how many lines both diagrams begin with, and back how many of the newest are scrolled out of view.
	shared, back int
}

// newPair begins where the player's cursor is.
func newPair(p *player) *pair {
	before := &player{scenario: p.before.Plan.Scenario, run: p.before, ascii: p.ascii}
	v := &pair{sides: [2]*player{before, p}, steps: moment.Together(p.before, p.run), shared: p.run.Shared(p.before)}
	v.names = [2]string{sideName("before", p.scenario, before.scenario), sideName("after", before.scenario, p.scenario)}
	v.seek(slices.IndexFunc(v.steps, func(step [2]int) bool { return step[1] == p.run.Cursor() }))
	return v
}

// sideName says what one scenario has that the other does not.
func sideName(otherwise string, other, own *scenarios.Scenario) string {
	switch changes := designChanges(other, own); {
	case len(changes) == 0:
		return otherwise
	case len(changes) == 1 && changes[0].Key == compare.ProtocolKey:
		return changes[0].Value
	}
	return otherwise + ": " + changeWords(other, own)
}

// seek moves both cursors, and says whether either has come to a finding.
func (v *pair) seek(step int) (found bool) {
	v.at, v.back = clamp(step, 0, len(v.steps)-1), 0
	for i, side := range v.sides {
		moves := side.run.Cursor() != v.steps[v.at][i]
		side.seek(v.steps[v.at][i])
		found = found || moves && side.run.Beat().Found
	}
	return found
}

func (m *model) togglePair(int) tea.Cmd {
	switch p := m.player; {
	case p.pair != nil:
		p.pair = nil
	case p.before == nil:
		m.say(ink.Warn, "There is one run so far. Change something, and [b] sets the run before beside the run after.")
	default:
		p.zoomed, p.marked, p.pair = false, nil, newPair(p)
	}
	return nil
}

// paired is an arrival that also sets the old run beside the new.
func paired(arrive arrival) arrival {
	return func(m *model, old *moment.Run) {
		if old != nil {
			m.player.zoomed, m.player.pair = false, newPair(m.player)
		}
		arrive(m, old)
	}
}

// now is the time at the cursor.
func (p *player) now() scenarios.Duration {
	if p.pair != nil {
		return max(p.run.Beat().At, p.pair.sides[0].run.Beat().At)
	}
	return p.run.Beat().At
}
