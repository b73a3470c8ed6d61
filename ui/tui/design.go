package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// designer changes the design. Enter replays the same faults under it.
type designer struct {
	// was is the scenario on the screen, and now has the changes so far.
	was, now *scenarios.Scenario
	// rows are the keys, each followed by its overrides. Name is the whole name of either.
	rows    []scenarios.Key
	chosen  int
	typed   field
	mistake error
	// course may lock keys and values.
	course *course
}

func (m *model) openDesign(int) tea.Cmd {
	sc := m.player.scenario
	d := &designer{was: sc, now: sc, typed: newField(""), course: m.course}
	d.list()
	// What a scenario has taken away is the likeliest thing to put back.
	d.chosen = max(0, slices.IndexFunc(d.rows, func(k scenarios.Key) bool { return k.Name != "protocol" && sc.Design.Get(k.Name) != k.Default }))
	m.open(d)
	return nil
}

func (d *designer) list() {
	had, set := d.rows, d.now.Changed()
	d.rows = nil
	for _, k := range scenarios.Keys() {
		if k.Default == scenarios.Standalone {
			k.Values = append(slices.Clip(k.Values), d.now.Model.ServiceNames()...)
		}
		if !d.course.offers(&k) {
			continue
		}
		names := []string{k.Name}
		for _, row := range had {
			names = append(names, row.Name)
		}
		for _, s := range set {
			names = append(names, s.Key)
		}
		for i, name := range names {
			if (i == 0 || strings.HasSuffix(name, "."+k.Name)) && !slices.Contains(names[:i], name) {
				row := k
				row.Name = name
				d.rows = append(d.rows, row)
			}
		}
	}
}

// values are those that the arrows go through: the usual ones, and the scenario's own.
func (d *designer) values(k scenarios.Key) []string {
	values := slices.Clone(k.Values)
	for _, own := range []string{d.was.Design.Get(k.Name), d.now.Design.Get(k.Name)} {
		if !slices.Contains(values, own) {
			values = append(values, own)
		}
	}
	return values
}

// set takes a value for the chosen key, or key=value for any.
func (d *designer) set(text string) {
	if !strings.Contains(text, "=") {
		text = d.rows[d.chosen].Name + "=" + text
	}
	s, err := scenarios.ParseSetting(text)
	if d.mistake = err; err != nil {
		return
	}
	if d.course != nil && !d.course.task().Permits(s) {
		d.mistake = fmt.Errorf("this task does not allow %s", s)
		return
	}
	sc, err := d.now.With(s)
	if d.mistake = err; err != nil {
		return
	}
	d.now = sc
	d.list()
	d.typed.set("")
	if i := slices.IndexFunc(d.rows, func(k scenarios.Key) bool { return k.Name == s.Key }); i >= 0 {
		d.chosen = i
	}
}

func (d *designer) changes() (changes []string) {
	for _, k := range d.rows {
		plain := k.Name[strings.LastIndex(k.Name, ".")+1:]
		value := d.now.Design.Get(k.Name)
		// An override that merely follows its plain key is no change of its own.
		if value != d.was.Design.Get(k.Name) && (plain == k.Name || !slices.Contains(changes, plain+"="+value)) {
			changes = append(changes, k.Name+"="+value)
		}
	}
	return changes
}

func (d *designer) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	typing := d.typed.Value() != ""
	by, moves := map[tea.KeyType]int{tea.KeyUp: -1, tea.KeyDown: 1, tea.KeyTab: 1, tea.KeyShiftTab: -1}[key.Type]
	switch d.mistake = nil; {
	case key.Type == tea.KeyEsc && typing:
		d.typed.set("")
	case key.Type == tea.KeyEsc:
		m.close()
	case typing && (moves || key.Type == tea.KeyEnter):
		if d.set(d.typed.Value()); d.mistake == nil {
			return d.update(m, msg)
		}
	case moves:
		d.chosen = (d.chosen + by + len(d.rows)) % len(d.rows)
	case key.Type == tea.KeyEnter:
		if m.close(); len(d.changes()) > 0 {
			// The file may have been reloaded meanwhile.
			sc, _ := edit.Rebase(d.now, d.was, m.player.scenario)
			return m.whatIf(sc, strings.Join(d.changes(), ", "))
		}
	case !typing && (key.Type == tea.KeyLeft || key.Type == tea.KeyRight || key.Type == tea.KeySpace):
		k := d.rows[d.chosen]
		d.set(cycle(d.values(k), d.now.Design.Get(k.Name), key.Type == tea.KeyLeft))
	default:
		d.typed.take(msg)
	}
	return nil
}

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
		switch {
		case now != was:
			value, note = ink.Good.Text("  "+now), ink.Good.Text("was "+was)
		case now != k.Default && !wide:
			value, note = ink.Warn.Text("* "+now), ink.Warn.Text("the default is "+k.Default)
		case now != k.Default:
			value = ink.Warn.Text("* " + now)
		}
		if chosen {
			name, value = ink.Title.Text(k.Name), ink.Title.Text("◀ "+now+" ▶")
		}
		line := ink.Join(pointer(chosen), ink.Space(1), name.Fit(nameWidth), value.Fit(max(valueWidth, value.Width())), note)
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
