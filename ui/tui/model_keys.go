package tui

// modelBindings are the keys that lead from a run to what lies behind it.
func modelBindings() []binding {
	return []binding{
		{inRun, []string{"enter"}, "enter", "", "Go to a finding's events", do(func(m *model, _ int) { m.visitFinding() })},
	}
}
