package tui

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

func (d *designer) draw(m *model, screen []ink.Line) []ink.Line {
	const meaningWidth, valueWidth = 78, 18
	width, nameWidth := dialogWidth(m), 0
	for _, k := range d.rows {
		nameWidth = clamp(ink.Plain.Text(k.Name).Width()+2, nameWidth, width/2)
	}
	wide := m.width-frameWidth >= nameWidth+valueWidth+meaningWidth+4
	if wide {
		width = nameWidth + valueWidth + meaningWidth + 2
	}
	k := d.rows[d.chosen]
	var values ink.Line
	for _, v := range d.values(k) {
		if v == d.now.Design.Get(k.Name) {
			values = ink.Join(values, ink.Title.Text("["+v+"] "))
		} else {
			values = ink.Join(values, ink.Plain.Text(" "+v+"  "))
		}
	}
	foot := slices.Concat([]ink.Line{ink.Dim.Repeat("─", width)}, ink.Strong.Wrap(k.Meaning, width), ink.Wrap(width, values))
	if d.mistake != nil {
		foot = append(foot[:1], complaint(d.mistake, width)[1:]...)
	}
	foot = ink.Block(foot, width, 4)
	room := max(1, dialogHeight(m)-len(foot))
	first := window(d.chosen, len(d.rows), room)
	var body []ink.Line
	for i, k := range d.rows[first:min(first+room, len(d.rows))] {
		now, was, chosen := d.now.Design.Get(k.Name), d.was.Design.Get(k.Name), first+i == d.chosen
		name, value, note := ink.Plain.Text(k.Name), ink.Plain.Text("  "+now), ink.Dim.Text(k.Meaning)
		if wide {
			note = ink.Plain.Text(k.Meaning)
		}
		usual := d.now.Preset.Usual(scenarios.PlainKey(k.Name))
		switch {
		case now != was:
			value, note = ink.Good.Text("  "+now), ink.Good.Text("was "+was)
		case k.Name == scenarios.PresetKey:
		case now != usual && !wide:
			value, note = ink.Warn.Text("* "+now), ink.Warn.Text(usualWords(d.now.Preset, usual))
		case now != usual:
			value = ink.Warn.Text("* " + now)
		case now != k.Default && !wide:
			value, note = ink.Accent.Text("  "+now), ink.Accent.Text("from the preset")
		case now != k.Default:
			value = ink.Accent.Text("  " + now)
		}
		if p := d.now.Preset; p != nil && k.Name == scenarios.PresetKey {
			note = ink.Accent.Text(report.PresetTitle(p))
		}
		if chosen {
			name, value = ink.Title.Text(k.Name), ink.Title.Text("◀ "+now+" ▶")
		}
		line := ink.Join(pointer(chosen), ink.Space(1), name.Fit(nameWidth), value.Fit(max(valueWidth, value.Width()+1)), note)
		if chosen && d.typed.Value() != "" {
			line = ink.Join(pointer(true), ink.Space(1), name.Fit(nameWidth+2), d.typed.line(width-nameWidth-4))
		}
		body = append(body, line.Clip(width))
	}
	if first+room < len(d.rows) {
		foot[0] = foot[0].Over(width-9, ink.Accent.Text(" ↓ more "))
	}
	return prompt(m, screen, "Design: what if?", append(body, foot...), "↑↓ choose", "←→ change", "enter replay", "type a value, or key=value", "esc cancel")
}

func usualWords(p *scenarios.Preset, value string) string {
	if p == nil {
		return "the default is " + value
	}
	return "the preset has " + value
}
