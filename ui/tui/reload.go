package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// reload takes the file's new scenarios, and makes the user's changes again. A mistake only covers what was there.
func (m *model) reload(r reloaded) tea.Cmd {
	// Only what comes of this reload may be said of it.
	m.notice = nil
	if m.unreadable, m.unreadablePage = r.err, (reader{}); r.err != nil {
		if m.player != nil {
			m.player.playing = false
		}
		return nil
	}
	named := func(name string) int {
		return slices.IndexFunc(r.all, func(sc *scenarios.Scenario) bool { return sc.Name == name })
	}
	p := m.player
	listed := p != nil && slices.Contains(m.list.all, p.base)
	if len(m.list.all) > 0 {
		m.list.chosen = max(0, named(m.list.all[m.list.chosen].Name))
	}
	m.list.all = r.all
	m.list.move(0)
	if p == nil || !listed && !p.orphaned {
		m.say(ink.Accent, "Reloaded.")
		return nil
	}
	if p.orphaned = named(p.base.Name) < 0; p.orphaned {
		m.say(ink.Warn, "The file no longer has "+p.base.Name+". This is still its old run.")
		return nil
	}
	closed := m.dismissResults()
	fresh := r.all[named(p.base.Name)]
	sc, dropped := edit.Rebase(p.scenario, p.base, fresh)
	// Two designs that stand side by side are both played again. Otherwise the run before is that of the old file.
	var other *scenarios.Scenario
	if p.pair != nil && p.before.Plan.Scenario.Model == p.scenario.Model {
		other, _ = edit.Rebase(p.before.Plan.Scenario, p.base, fresh)
	}
	p.rebase(fresh)
	return m.replayBeside(sc, other, func(m *model, old *moment.Run) {
		switch {
		case old == nil:
		case old.AtEnd():
			p.seek(len(p.run.Beats))
		default:
			p.seek(old.Cursor())
		}
		words := "Reloaded." + unused(p.run)
		if dropped > 0 {
			words += " Left out: " + report.Count(dropped, "change") + " of yours that the file no longer allows."
		}
		if closed {
			words += " The results were of the old file, and are closed."
		}
		m.say(ink.Accent, words)
	})
}

// results is a screen that has worked something out from the scenario as it was.
type results interface {
	overlay
	// abandon ends its work.
	abandon()
}

func (s *searchScreen) abandon()  { s.job.drop() }
func (s *adviceScreen) abandon()  { s.job.drop() }
func (s *compareScreen) abandon() { s.job.drop() }
func (s *chaosScreen) abandon()   { s.pause() }

// dismissResults closes all that holds for the old file alone, and says whether there were any results.
func (m *model) dismissResults() (closed bool) {
	for i, o := range slices.Backward(m.overlays) {
		switch stale := o.(type) {
		case *menu:
			// It holds actions on the old run.
			m.overlays = m.overlays[:i]
		case results:
			stale.abandon()
			m.overlays, closed = m.overlays[:i], true
		}
	}
	closed = closed || m.player.origin != nil
	m.player.origin = nil
	return closed
}

// pressUnreadable takes the keys while the file has a mistake.
func (m *model) pressUnreadable(key string) tea.Cmd {
	switch key {
	case "q":
		return tea.Quit
	case "o":
		return m.edit(placeOf(m.unreadable))
	case "esc":
		m.unreadable = nil
	default:
		m.unreadablePage.press(key)
	}
	return nil
}

func (m *model) drawUnreadable(screen []ink.Line) []ink.Line {
	body := explain(m.unreadable, m.width-frameWidth)
	body = append(body, ink.Plain.Wrap("Mend it and save, and you are back where you were.", m.width-frameWidth)...)
	frame := m.unreadablePage.box(ink.Alarm.Text(" The file has a mistake "), body, m.width, m.height-barsHeight)
	return m.withNotice(m.fullScreen(screen[0], frame, "↑↓ scroll", "o edit", "esc go on with the old file", "q quit"))
}
