package tui

func listBindings() []binding {
	return []binding{
		{inList, []string{"enter", " "}, "enter", "open", "Open the chosen row", (*model).openChosen},
		{inList, []string{"up", "down", "k", "j"}, "↑↓", "choose", "Choose a scenario (k j)", do(func(m *model, k int) { m.move(direction(k)) })},
		{inList, []string{"g", "G", "home", "end"}, "g/G", "", "To the first, the last", do(func(m *model, k int) { m.move(direction(k) * far) })},
		{inList, []string{"/"}, "/", "filter", "Filter the scenarios", do(func(m *model, _ int) { m.open(newFilter(m.list.filter, m.list.setFilter)) })},
		{inList, []string{"esc"}, "esc", "", "Clear the filter", do(func(m *model, _ int) { m.list.setFilter("") })},
	}
}
