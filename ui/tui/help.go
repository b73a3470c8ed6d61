package tui

import (
	"slices"
	"strings"

	"sagasim/ui/tui/ink"
)

// keyGroup is some keys under a heading of the help.
type keyGroup struct {
	heading  string
	bindings []binding
}

// keyHeadings has the keys of a run by their purpose. One that is not named here is among the last.
var keyHeadings = []struct{ heading, keys string }{
	{"Play", "space ←→ g/G -/+"},
	{"Look", "↑↓ pgup/dn tab 1-4 z / ! enter t o : b"},
	{"Change the run", "f m n s r d u w"},
	{"Try many runs", "e a c x"},
	{"Other keys", ""},
}

// help lists the keys that work now and, beside a run, what its signs mean.
func help(m *model) []ink.Line {
	width := dialogWidth(m)
	if m.place() != inRun {
		return keyRows(m, []keyGroup{{bindings: m.bound()}}, width)
	}
	groups := groupKeys(m.bound())
	signs := append(legend(), ink.Join(ink.Space(3), lockSign(), ink.Plain.Text(" in Data, a locked row")))
	if m.width < fullWidth {
		return paragraphs(keyRows(m, groups, width), append([]ink.Line{heading("Signs", width)}, signs...))
	}
	const gap = 2
	half, split := width/2, evenSplit(groups)
	// The keys on the left have longer names.
	right := half - 2*gap
	keys := sideBySide(keyRows(m, groups[:split], width-right-gap), keyRows(m, groups[split:], right), width-right)
	fold := (len(signs) + 1) / 2
	return paragraphs(keys, append([]ink.Line{heading("Signs ↓", width)}, sideBySide(signs[:fold], signs[fold:], half)...))
}

// groupKeys puts a lesson's own keys first, as they may give a letter another meaning.
func groupKeys(bound []binding) []keyGroup {
	groups, usual := []keyGroup{{heading: "This lesson"}}, bindings()
	for _, h := range keyHeadings {
		groups = append(groups, keyGroup{heading: h.heading})
	}
	for _, b := range bound {
		at := len(groups) - 1
		for i, h := range keyHeadings {
			if slices.Contains(strings.Fields(h.keys), b.shown) {
				at = i + 1
			}
		}
		if !slices.ContainsFunc(usual, func(o binding) bool { return o.help == b.help }) {
			at = 0
		}
		groups[at].bindings = append(groups[at].bindings, b)
	}
	return slices.DeleteFunc(groups, func(g keyGroup) bool { return g.bindings == nil })
}

// evenSplit is how many groups go in the left column, for the two to be as short as they can.
func evenSplit(groups []keyGroup) (best int) {
	height := func(groups []keyGroup) (lines int) {
		for _, g := range groups {
			lines += 1 + len(g.bindings)
		}
		return lines
	}
	taller := func(split int) int { return max(height(groups[:split]), height(groups[split:])) }
	for split := range groups {
		if taller(split) <= taller(best) {
			best = split
		}
	}
	return best
}

func keyRows(m *model, groups []keyGroup, width int) (lines []ink.Line) {
	keyWidth := 0
	for _, g := range groups {
		for _, b := range g.bindings {
			keyWidth = max(keyWidth, m.keyCap(b.shown).Width()+1)
		}
	}
	for _, g := range groups {
		if g.heading != "" {
			lines = append(lines, heading(g.heading, width))
		}
		for _, b := range g.bindings {
			lines = append(lines, indent(m.keyCap(b.shown).Fit(keyWidth), ink.Plain.WrapKeyed(b.help, width-keyWidth))...)
		}
	}
	return lines
}

func heading(text string, width int) ink.Line {
	return ink.Dim.Repeat("─", width).Over(0, ink.Strong.Text(text+" "))
}

// sideBySide begins the right lines at a column.
func sideBySide(left, right []ink.Line, column int) []ink.Line {
	lines := ink.Block(left, column, max(len(left), len(right)))
	for i, l := range right {
		lines[i] = ink.Join(lines[i], l)
	}
	return lines
}
