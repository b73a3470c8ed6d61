package tui

import tea "github.com/charmbracelet/bubbletea"

// modelBindings are the keys that lead from a run to what lies behind it.
func modelBindings() []binding {
	return []binding{
		{inRun, []string{"enter"}, "enter", "details", "The event's SQL and rows", (*model).lookCloser},
		{inRun, []string{"t"}, "t", "graph", "The saga as a graph", (*model).openGraph},
		{inRun, []string{"o"}, "o", "", "Open it in your editor", (*model).editInView},
		{inWait, []string{"o"}, "o", "edit", "Open it in your editor", (*model).editInView},
	}
}

func (m *model) editInView(int) tea.Cmd { return m.edit(m.placeInView()) }

// lookCloser goes to a finding's events where the finding is what the user is looking at, and else opens the event.
func (m *model) lookCloser(int) tea.Cmd {
	if p := m.player; p.pair == nil && (p.run.AtEnd() || p.focus == findingsAt) {
		m.visitFinding()
		return nil
	}
	return m.openEvent()
}
