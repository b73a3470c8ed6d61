package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// model is the whole UI.
type model struct {
	options       Options
	width, height int
	list          list
	// player is nil while the list shows.
	player *player
	// overlays lie on the screen, and the last one has the keyboard.
	overlays []overlay
	speed    int
}

func (m *model) Init() tea.Cmd {
	if m.options.Open == "" {
		return nil
	}
	return m.show(m.list.selected())
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		return m, m.typed(msg)
	case tea.MouseMsg:
		return m, m.wheel(msg)
	case recorded:
		return m, m.land(msg)
	case news:
		return m, msg(m)
	case tick:
		return m, m.advance(msg)
	default:
		if top := m.top(); top != nil {
			return m, top.update(m, msg)
		}
	}
	return m, nil
}

// typed takes a key, or several that came so fast that they were merged.
func (m *model) typed(key tea.KeyMsg) tea.Cmd {
	if key.Type == tea.KeyRunes && len(key.Runes) > 1 && !key.Paste {
		var cmds []tea.Cmd
		for _, r := range key.Runes {
			cmds = append(cmds, m.typed(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		}
		return tea.Batch(cmds...)
	}
	switch top := m.top(); {
	case key.Type == tea.KeyCtrlC:
		return tea.Quit
	case top != nil:
		return top.update(m, key)
	}
	return m.press(key.String())
}

// wheel scrolls what lies under the pointer.
func (m *model) wheel(mouse tea.MouseMsg) tea.Cmd {
	arrow, turned := map[tea.MouseButton]tea.KeyType{tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown}[mouse.Button]
	if !turned {
		return nil
	}
	if m.top() == nil && m.place()&inRun != 0 {
		m.player.point(mouse.X, mouse.Y-1, m.width, m.height)
	}
	return m.typed(tea.KeyMsg{Type: arrow})
}

func (m *model) View() string {
	if m.width <= 0 || m.height <= 0 {
		return ""
	}
	var lines []ink.Line
	if m.player == nil {
		lines = m.list.view(m.options.Path, m.width, m.height)
	} else {
		lines = m.player.view(m.speed, m.width, m.height)
	}
	screen := append(ink.Block(lines, m.width, m.height-1), m.hints().Fit(m.width))
	for _, o := range m.overlays {
		screen = o.draw(m, screen)
	}
	return ink.Render(screen, m.options.ASCII)
}
