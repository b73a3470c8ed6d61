package tui

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// designColumns are the widths of the list. A wide one has room for each key's meaning in full.
type designColumns struct {
	name, whole int
	wide        bool
}

const designValueWidth = 20

func (d *designer) columns(m *model) designColumns {
	const meaningWidth = 106
	c := designColumns{whole: dialogWidth(m)}
	for _, row := range d.rows {
		c.name = clamp(ink.Plain.Text(row.Name).Width()+2, c.name, c.whole/2)
	}
	if all := c.name + designValueWidth + meaningWidth + 2; m.width-frameWidth >= all {
		c.whole, c.wide = all, true
	}
	return c
}

func (d *designer) draw(m *model, screen []ink.Line) []ink.Line {
	// Its help takes its place.
	if m.top() != d {
		return screen
	}
	// The explanation has a least height, so that the list keeps still as the words change.
	const leastRows, steadyHeight = 3, 7
	c := d.columns(m)
	told := d.explanation(min(c.whole, readable(m)))
	told = ink.Block(told, c.whole, clamp(max(len(told), steadyHeight), 1, dialogHeight(m)-leastRows-1))
	list, at := d.lines(c)
	room := clamp(dialogHeight(m)-len(told)-1, 1, len(list))
	first := window(at, len(list), room)
	divider := ink.Dim.Repeat("─", c.whole)
	if more := moreWords(first > 0, first+room < len(list)); more != nil {
		divider = divider.Over(c.whole-more.Width()-1, more)
	}
	body := slices.Concat(list[first:first+room], []ink.Line{divider}, told)
	return prompt(m, screen, d.title, body, "↑↓ choose", "←→ change", "enter "+d.verb, "? help", "a-z key=value", "esc cancel")
}

func moreWords(above, below bool) ink.Line {
	switch {
	case above && below:
		return ink.Accent.Text(" ↑ ↓ more ")
	case above:
		return ink.Accent.Text(" ↑ more ")
	case below:
		return ink.Accent.Text(" ↓ more ")
	}
	return nil
}

// lines is the rows under their groups' headings, and the line of the chosen one.
func (d *designer) lines(c designColumns) (lines []ink.Line, at int) {
	for i, row := range d.rows {
		if i == 0 || row.group != d.rows[i-1].group {
			lines = append(lines, ink.Strong.Text(row.group))
		}
		if i == d.chosen {
			at = len(lines)
		}
		lines = append(lines, d.line(row, i == d.chosen, c).Clip(c.whole))
	}
	return lines, at
}

func (d *designer) line(row designRow, chosen bool, c designColumns) ink.Line {
	name := ink.Join(pointer(chosen), ink.Space(1), chosenStyle(chosen).Text(row.Name).Fit(c.name))
	if chosen && d.typed.Value() != "" {
		return ink.Join(name, ink.Space(2), d.typed.line(c.whole-name.Width()-2))
	}
	now, was := d.now.Design.Get(row.Name), d.was.Design.Get(row.Name)
	usual := d.now.Preset.Usual(scenarios.PlainKey(row.Name))
	value, note := ink.Plain.Text("  "+now), otherValues(row, now)
	switch {
	case now != was:
		value, note = ink.Good.Text("  "+now), ink.Good.Text("was "+was)
	case row.Name == scenarios.PresetKey:
	case now != usual:
		value, note = ink.Warn.Text("* "+now), ink.Warn.Text(usualWords(d.now.Preset, usual))
	case now != row.Default:
		value, note = ink.Accent.Text("  "+now), ink.Accent.Text("from the preset")
	}
	if c.wide && now == was {
		note = ink.Plain.Text(row.Meaning)
	}
	if p := d.now.Preset; p != nil && row.Name == scenarios.PresetKey {
		note = ink.Accent.Text(report.PresetTitle(p))
	}
	if chosen {
		value = ink.Title.Text("◀ " + now + " ▶")
	}
	return ink.Join(name, value.Fit(max(designValueWidth, value.Width()+1)), note)
}

func otherValues(row designRow, now string) ink.Line {
	others := slices.DeleteFunc(slices.Clone(row.Values), func(v string) bool { return v == now })
	if len(others) == 0 {
		return nil
	}
	return ink.Dim.Text("or " + strings.Join(others, ", "))
}

func usualWords(p *scenarios.Preset, value string) string {
	if p == nil {
		return "the default is " + value
	}
	return "the preset has " + value
}

// explanation is what the chosen key is for, its values, and what the one in force does and risks.
func (d *designer) explanation(width int) []ink.Line {
	if d.mistake != nil {
		return complaint(d.mistake, width)[1:]
	}
	row := d.rows[d.chosen]
	return slices.Concat(ink.Strong.Wrap(row.Meaning, width), ink.Wrap(width, valueChoice(d.values(row), d.now.Design.Get(row.Name))),
		tellEffect(d.now.Effect(row.Name), width))
}

// valueChoice lists values, with the one in force in brackets.
func valueChoice(values []string, now string) (line ink.Line) {
	for i, v := range values {
		word := ink.Plain.Text(v)
		if v == now {
			word = ink.Title.Text("[" + v + "]")
		}
		line = ink.Join(line, ink.Space(2*min(i, 1)), word)
	}
	return line
}

func tellEffect(e scenarios.Effect, width int) []ink.Line {
	price := ink.Join(ink.Accent.Text("Trade-off: "), ink.Plain.Text(e.TradeOff))
	if e.Risk != "" {
		price = ink.Join(ink.Alarm.Text("Risk: "), ink.Warn.Text(e.Risk))
	}
	return slices.Concat(ink.Plain.Wrap(e.Does, width), ink.Wrap(width, price))
}

func (d *designer) help(m *model) []ink.Line {
	about := "A value with a risk gives up a safeguard, and one with a trade-off does not. A * marks a value that is not the default, or not the preset's."
	if d.course != nil {
		about += " A task lists only the keys and values that it allows."
	}
	return paragraphs(keyTable(m,
		keyHelp{"↑↓", "Choose a key"}, keyHelp{"pgup/dn", "The group before, the next group"}, keyHelp{"←→", "Change its value, and read what that one does"},
		keyHelp{"a-z", "Type any value, or key=value. For one service or step: service.NAME.dedup=none, step.NAME.retries=0"},
		keyHelp{"enter", d.enter}, keyHelp{"esc", "Drop what you have typed, or else all the changes"},
	), ink.Plain.Wrap(about, dialogWidth(m)))
}
