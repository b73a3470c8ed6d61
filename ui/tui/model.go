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
	// streams are the latest of chaos, so that Esc does not lose one.
	streams []*chaosScreen
	// overlays lie on the screen, and the last one has the keyboard.
	overlays []overlay
	speed    int
	// queries is the history of the SQL prompt, and savedTo the file that was last written.
	queries []string
	savedTo string
	// watcher is nil where nothing is reloaded. unreadable is the mistake that the file was last saved with.
	watcher        *watcher
	unreadable     error
	unreadablePage reader
	// notice shows until the next key.
	notice ink.Line
	// course is nil outside `sagasim learn`.
	course *course
}

func (m *model) Init() tea.Cmd {
	if m.options.Open == "" {
		return m.watch()
	}
	return tea.Batch(m.show(m.list.selected()), m.watch())
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		return m, m.typed(msg)
	case tea.MouseMsg:
		return m, m.wheel(msg)
	case news:
		return m, msg(m)
	case reloaded:
		return m, tea.Batch(m.reload(msg), m.watch())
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
	m.notice = nil
	switch top := m.top(); {
	case key.Type == tea.KeyCtrlC:
		return tea.Quit
	case m.unreadable != nil:
		return m.pressUnreadable(key.String())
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
	if c, ok := m.top().(*console); ok {
		c.scroll(map[tea.KeyType]int{tea.KeyUp: -1, tea.KeyDown: 1}[arrow])
		return nil
	}
	if m.top() == nil && m.place()&inRun != 0 && m.player.pair == nil {
		m.player.point(mouse.X, mouse.Y-1-m.player.banner, m.width, m.height-m.player.banner)
	}
	return m.typed(tea.KeyMsg{Type: arrow})
}

func (m *model) View() string {
	if m.width <= 0 || m.height <= 0 {
		return ""
	}
	var lines []ink.Line
	switch {
	case m.course != nil:
		lines = m.course.view(m)
	case m.player == nil:
		lines = m.list.view(m.options.Path, m.width, m.height)
	default:
		lines = m.player.screen(m.speed, m.width, m.height)
	}
	screen := append(ink.Block(lines, m.width, m.height-1), m.keyLine(2, m.hints()...).Fit(m.width))
	if m.notice != nil {
		m.drawNotice(screen)
	}
	for _, o := range m.overlays {
		screen = o.draw(m, screen)
	}
	if m.unreadable != nil {
		screen = m.drawUnreadable(screen)
	}
	return ink.Render(screen, m.options.ASCII)
}
