package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/edit"
)

// designer changes the design of a run, or of a stream of them.
type designer struct {
	// was is the scenario on the screen, and now has the changes so far.
	was, now *scenarios.Scenario
	// layer has those changes. It is laid over was each time, so that passing through a preset loses none of the scenario's keys.
	layer []scenarios.Setting
	// rows are the keys by group, each followed by its overrides.
	rows    []designRow
	chosen  int
	typed   field
	mistake error
	// course may lock keys and values.
	course *course
	designUse
}

// designRow is a key or an override. Name is the whole name of either.
type designRow struct {
	scenarios.Key
	group string
}

// designUse is what the changes are for.
type designUse struct {
	// verb is Enter's word on the bottom line, and enter its line of help.
	title, verb, enter string
	apply              func(*model, *designer) tea.Cmd
}

func (m *model) openDesign(int) tea.Cmd {
	use := designUse{"Design: what if?", "replay", "Replay the same faults under this design", replayDesign}
	m.open(newDesigner(m.player.scenario, m.course, use))
	return nil
}

func replayDesign(m *model, d *designer) tea.Cmd { return m.redesign(d.was, d.now) }

// redesign replays the run with the changes from one design to another.
func (m *model) redesign(was, now *scenarios.Scenario) tea.Cmd {
	// The file may have been reloaded meanwhile.
	sc, _ := edit.Rebase(now, was, m.player.scenario)
	return m.whatIf(sc, changeWords(was, now))
}

func newDesigner(sc *scenarios.Scenario, c *course, use designUse) *designer {
	d := &designer{was: sc, now: sc, typed: newField(""), course: c, designUse: use}
	d.list()
	// What a scenario has taken away is the likeliest thing to put back.
	for _, k := range scenarios.Keys() {
		i := slices.IndexFunc(d.rows, func(row designRow) bool {
			return scenarios.PlainKey(row.Name) == k.Name && sc.Design.Get(row.Name) != k.Default
		})
		if i >= 0 && k.Name != "protocol" {
			d.chosen = i
			break
		}
	}
	return d
}

// designKey finds a key or an override, with the values that the scenario's model adds.
func designKey(sc *scenarios.Scenario, name string) (k scenarios.Key) {
	for _, plain := range scenarios.Keys() {
		if plain.Name == scenarios.PlainKey(name) {
			k = plain
		}
	}
	if k.Name = name; k.Default == scenarios.Standalone {
		k.Values = slices.Concat(k.Values, sc.Model.ServiceNames())
	}
	return k
}

func (d *designer) list() {
	// An override keeps its row once it has had one.
	var known []string
	for _, row := range d.rows {
		known = append(known, row.Name)
	}
	for _, s := range d.now.Changed() {
		known = append(known, s.Key)
	}
	d.rows = nil
	for _, group := range scenarios.KeyGroups() {
		for _, plain := range group.Keys {
			k := designKey(d.now, plain)
			if !d.course.offers(&k) {
				continue
			}
			for _, name := range distinct(append([]string{plain}, known...)) {
				if k.Name = name; scenarios.PlainKey(name) == plain {
					d.rows = append(d.rows, designRow{k, group.Name})
				}
			}
		}
	}
}

// distinct keeps the first of each word.
func distinct(words []string) (kept []string) {
	for _, word := range words {
		if !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// choose goes to the row of a key, if it has one.
func (d *designer) choose(key string) {
	if i := slices.IndexFunc(d.rows, func(row designRow) bool { return row.Name == key }); i >= 0 {
		d.chosen = i
	}
}

// values are those that the arrows go through: the usual ones, and the scenario's own.
func (d *designer) values(row designRow) []string {
	return distinct(append(slices.Clone(row.Values), d.was.Design.Get(row.Name), d.now.Design.Get(row.Name)))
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
	d.choose(s.Key)
}

// designChanges lists what sets one design apart from another. An override that merely follows its plain key is no change of its own.
func designChanges(was, now *scenarios.Scenario) (changes []scenarios.Setting) {
	all := edit.Changes(was, now)
	for _, s := range all {
		if plain := scenarios.PlainKey(s.Key); plain == s.Key || !slices.Contains(all, scenarios.Setting{Key: plain, Value: s.Value}) {
			changes = append(changes, s)
		}
	}
	return changes
}

// changeWords is empty if the designs are the same.
func changeWords(was, now *scenarios.Scenario) string {
	var words []string
	for _, s := range designChanges(was, now) {
		words = append(words, s.String())
	}
	return strings.Join(words, ", ")
}

// nextGroup is the first row of the group after the chosen row's, or of the one before it.
func (d *designer) nextGroup(back bool) int {
	var groups []string
	for _, row := range d.rows {
		groups = append(groups, row.group)
	}
	return slices.Index(groups, cycle(distinct(groups), groups[d.chosen], back))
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
		if m.close(); len(designChanges(d.was, d.now)) > 0 {
			return d.apply(m, d)
		}
	case !typing && (key.Type == tea.KeyPgUp || key.Type == tea.KeyPgDown):
		d.chosen = d.nextGroup(key.Type == tea.KeyPgUp)
	case !typing && key.String() == "?":
		m.open(&note{title: "Keys and signs of the design", body: d.help})
	case !typing && (key.Type == tea.KeyLeft || key.Type == tea.KeyRight || key.Type == tea.KeySpace):
		k := d.rows[d.chosen]
		d.set(cycle(d.values(k), d.now.Design.Get(k.Name), key.Type == tea.KeyLeft))
	default:
		d.typed.take(msg)
	}
	return nil
}
