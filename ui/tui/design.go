package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/edit"
)

// designer changes the design. Enter replays the same faults under it.
type designer struct {
	// was is the scenario on the screen, and now has the changes so far.
	was, now *scenarios.Scenario
	// layer has those changes. It is laid over was each time, so that passing through a preset loses none of the scenario's keys.
	layer []scenarios.Setting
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
	layer := slices.DeleteFunc(slices.Clone(d.layer), func(old scenarios.Setting) bool { return old.Key == s.Key })
	if s != (scenarios.Setting{Key: scenarios.PresetKey, Value: d.was.Design.Preset}) {
		layer = append(layer, s)
	}
	sc, err := d.was.With(layer...)
	if d.mistake = err; err != nil {
		return
	}
	if d.mistake = d.course.objects(sc); d.mistake != nil {
		return
	}
	d.now, d.layer = sc, layer
	d.list()
	d.typed.set("")
	if i := slices.IndexFunc(d.rows, func(k scenarios.Key) bool { return k.Name == s.Key }); i >= 0 {
		d.chosen = i
	}
}

func (d *designer) changes() (changes []string) {
	all := edit.Changes(d.was, d.now)
	for _, s := range all {
		// An override that merely follows its plain key is no change of its own.
		if plain := scenarios.PlainKey(s.Key); plain == s.Key || !slices.Contains(all, scenarios.Setting{Key: plain, Value: s.Value}) {
			changes = append(changes, s.String())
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
