package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// Esc goes back the way that the user has come, and loses nothing of theirs.

// origin is the results from which a run was chosen, and the run that they were about.
type origin struct {
	results overlay
	version
	proved *scenarios.Explore
	// shown is the scenario that was chosen, and history how long the player's was before that.
	shown   *scenarios.Scenario
	history int
	// marked is the finding that the chosen run opened with, if any. Esc leaves it marked, and goes straight back.
	marked *trace.Finding
	// earlier is the origin of the run that they were about.
	earlier *origin
}

func (m *model) back(int) tea.Cmd {
	return m.backOr(func() tea.Cmd {
		m.leave()
		return nil
	})
}

// backOr widens the view, or returns to the results that the run was chosen from, or else leaves the run.
func (m *model) backOr(leave func() tea.Cmd) tea.Cmd {
	switch p := m.player; {
	case p.widen():
		return nil
	case p.origin != nil:
		return m.returnToResults()
	}
	return leave()
}

// widen takes away the last thing that narrowed the view, and says whether there was any.
func (p *player) widen() bool {
	switch {
	case p.job != nil && p.optional:
		p.cancel()
	case p.pair != nil:
		p.pair = nil
	case p.zoomed:
		p.zoomed = false
	case p.marked != nil && p.origin != nil && p.marked == p.origin.marked && p.messages.filter == "":
		return false
	case p.marked != nil || p.messages.filter != "" || p.sagas.pinned != nil:
		p.marked, p.messages, p.sagas = nil, messagesPane{}, sagasPane{}
	default:
		return false
	}
	return true
}

// playResult closes the results that are on top, and shows one of their runs. Esc then leads back to them.
func (m *model) playResult(sc *scenarios.Scenario, arrive arrival) tea.Cmd {
	p := m.player
	p.origin = &origin{m.top(), p.version(), p.proved, sc, len(p.history), nil, p.origin}
	m.close()
	p.remember()
	p.pair = nil
	o := p.origin
	return m.replay(sc, func(m *model, old *moment.Run) {
		arrive(m, old)
		o.marked = p.marked
	})
}

// playFromStart is playResult for a run that is no edit of the one that was showing.
func (m *model) playFromStart(sc *scenarios.Scenario) tea.Cmd {
	return m.playResult(sc, func(m *model, _ *moment.Run) { m.player.playing = true })
}

// returnToResults puts back the run that they were about. What the user has made of the chosen one is left for undo.
func (m *model) returnToResults() tea.Cmd {
	p, o := m.player, m.player.origin
	if p.origin = o.earlier; p.scenario == o.shown {
		p.history = p.history[:min(o.history, len(p.history))]
	} else {
		p.remember()
	}
	cmd := m.replay(o.scenario, func(m *model, _ *moment.Run) { m.player.seek(o.cursor) })
	p.proved = o.proved
	m.open(o.results)
	return cmd
}

// leave goes to the list. An experiment is kept, without its runs, which may be large.
func (m *model) leave() {
	p := m.player
	p.cancel()
	if m.player = nil; !p.edited() && len(p.history) == 0 {
		return
	}
	if m.list.left == nil {
		m.list.left = map[string]*player{}
	}
	m.list.left[p.base.Name] = &player{base: p.base, history: append(p.history, p.version()), ascii: p.ascii}
	if p.edited() {
		m.say(ink.Accent, "Your changes to "+p.base.Name+" are kept. Open it again to go on.")
	}
}

// enter plays a scenario of the list, or goes on with the experiment that was left there.
func (m *model) enter(sc *scenarios.Scenario) tea.Cmd {
	p := m.list.left[sc.Name]
	if p == nil {
		cmd := m.show(sc)
		m.player.playing = true
		return cmd
	}
	delete(m.list.left, sc.Name)
	// The file may have been reloaded meanwhile.
	p.rebase(sc)
	last := p.history[len(p.history)-1]
	m.player, p.history = p, slices.Clip(p.history[:len(p.history)-1])
	return m.replay(last.scenario, func(m *model, _ *moment.Run) {
		if m.player.seek(last.cursor); m.player.edited() {
			m.say(ink.Accent, "This is where you left off. [u] takes your changes back, one at a time.")
		}
	})
}

// rebase makes the versions that the user can go back to of a fresh scenario.
func (p *player) rebase(fresh *scenarios.Scenario) {
	for i, v := range p.history {
		p.history[i].scenario, _ = edit.Rebase(v.scenario, p.base, fresh)
	}
	p.base = fresh
}
