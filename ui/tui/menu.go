package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// menu is a choice of actions, on one page or several.
type menu struct {
	title        string
	pages        []menuPage
	page, chosen int
}

type menuPage struct {
	heading string
	items   []menuItem
}

type menuItem struct {
	// key picks it at once, if it has one.
	key   string
	label ink.Line
	words string
	pick  func(*model) tea.Cmd
}

// numbered gives the first items the digits for keys.
func numbered(items []menuItem) []menuItem {
	for i := range items[:min(len(items), 9)] {
		items[i].key = fmt.Sprint(i + 1)
	}
	return items
}

// offer opens a menu of the pages that hold anything, or says why there is none.
func (m *model) offer(title, otherwise string, pages ...menuPage) tea.Cmd {
	if pages = slices.DeleteFunc(pages, func(p menuPage) bool { return len(p.items) == 0 }); len(pages) == 0 {
		m.say(ink.Warn, otherwise)
	} else {
		m.open(&menu{title: title, pages: pages})
	}
	return nil
}

func (v *menu) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	items := v.pages[v.page].items
	picked := slices.IndexFunc(items, func(it menuItem) bool { return it.key != "" && it.key == key.String() })
	switch key.String() {
	case "esc", "q":
		m.close()
	case "?":
		m.openScreenHelp("What you pick changes things at once. Leave the menu, and nothing changes.",
			keyHelp{"↑↓", "Choose"}, keyHelp{"←→", "Another page, if there are several"}, keyHelp{"enter", "Do it; so does the letter before it"})
	case "up", "k":
		v.chosen = (v.chosen + len(items) - 1) % len(items)
	case "down", "j":
		v.chosen = (v.chosen + 1) % len(items)
	case "left", "shift+tab":
		v.page, v.chosen = (v.page+len(v.pages)-1)%len(v.pages), 0
	case "right", "tab":
		v.page, v.chosen = (v.page+1)%len(v.pages), 0
	case "enter":
		picked = v.chosen
	}
	if picked < 0 {
		return nil
	}
	m.close()
	return items[picked].pick(m)
}

func (v *menu) draw(m *model, screen []ink.Line) []ink.Line {
	page, width, labelWidth := v.pages[v.page], dialogWidth(m), 0
	var body []ink.Line
	hints := []string{"↑↓ choose", "enter do it", "esc cancel"}
	switch {
	case len(v.pages) > 1:
		next := ink.Join(ink.Dim.Text("next: "), ink.Plain.Text(v.pages[(v.page+1)%len(v.pages)].heading).Clip(width/3), ink.Dim.Text(fmt.Sprintf("  %d/%d", v.page+1, len(v.pages))))
		body, hints = []ink.Line{ink.Spread(width, ink.Strong.Text(page.heading), next), nil}, slices.Insert(hints, 1, "←→ another target")
	case page.heading != "":
		body = append(ink.Strong.Wrap(page.heading, width), nil)
	}
	for _, it := range page.items {
		labelWidth = clamp(it.label.Width(), labelWidth, width/2)
	}
	var list []ink.Line
	at := 0
	for i, it := range page.items {
		if i == v.chosen {
			at = len(list)
		}
		sign := ink.Join(pointer(i == v.chosen), ink.Accent.Text(it.key).Fit(3), it.label.Fit(labelWidth), ink.Space(2))
		list = append(list, indent(sign, chosenStyle(i == v.chosen).WrapKeyed(it.words, width-sign.Width()))...)
	}
	return prompt(m, screen, v.title, append(body, list[window(at, len(list), max(1, dialogHeight(m)-len(body))):]...), hints...)
}
