package tui

import (
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/editor"
	"sagasim/ui/tui/ink"
)

// placeInView is that of the mistake on the screen, of the event's SQL, or else of the scenario.
func (m *model) placeInView() scenarios.Pos {
	p := m.player
	if pos := placeOf(p.mistake); pos.Line > 0 {
		return pos
	}
	if m.place() == inRun {
		if all := subjectsOf(p.run); len(all) > 0 {
			return leading(all).place(p.run)
		}
	}
	return p.base.Pos
}

// placeOf is that of the first mistake which has a line.
func placeOf(err error) scenarios.Pos {
	mistakes, _ := errors.AsType[scenarios.Mistakes](err)
	for _, mistake := range mistakes {
		if mistake.Pos.Line > 0 {
			return mistake.Pos
		}
	}
	return scenarios.Pos{}
}

// edit lends the terminal to the user's editor. It is the watcher that hears of a save.
func (m *model) edit(pos scenarios.Pos) tea.Cmd {
	if m.player != nil {
		m.player.playing = false
	}
	if pos.File == "" {
		pos.File = m.options.Path
	}
	if name, builtIn := strings.CutPrefix(pos.File, "built-in "); builtIn || pos.File == "" {
		m.say(ink.Warn, name+" is built in, so there is no file to open. `sagasim init` writes a model of your own, and a scenario's `patch` changes a built-in step.")
		return nil
	}
	cmd, err := editor.Command(pos.File, pos.Line)
	if err != nil {
		m.say(ink.Warn, "Cannot open "+pos.String()+": "+err.Error()+".")
		return nil
	}
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		return news(func(m *model) tea.Cmd {
			if err != nil {
				m.say(ink.Warn, "The editor has failed: "+err.Error()+".")
			}
			// Bubble Tea takes the terminal back without the mouse.
			return tea.EnableMouseCellMotion
		})
	})
}
