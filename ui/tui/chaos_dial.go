package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
)

// designDial is the key of the design that one press changes.
type designDial struct {
	key    string
	values []string
	// base is what each value is laid over, so that passing through a preset loses no key.
	base *scenarios.Scenario
}

// newDial goes through some values first, and then through the key's usual ones.
func newDial(sc *scenarios.Scenario, key string, first ...string) designDial {
	return designDial{key, distinct(slices.Concat(first, designKey(sc, key).Values)), sc}
}

// likeliestDial is the first safeguard that the scenario gives up, which its first turn puts back. Failing that it is dedup, which most faults try.
func likeliestDial(sc *scenarios.Scenario) designDial {
	key, changed := "dedup", sc.Changed()
	if i := slices.IndexFunc(changed, func(s scenarios.Setting) bool { return s.Key != scenarios.PresetKey && sc.Effect(s.Key).Risk != "" }); i >= 0 {
		key = changed[i].Key
	}
	return newDial(sc, key, sc.Design.Get(key))
}

func (s *chaosScreen) turn(back bool) tea.Cmd {
	d := &s.dial
	value := cycle(d.values, s.scenario.Design.Get(d.key), back)
	if value == d.base.Design.Get(d.key) {
		s.scenario = d.base
		return s.goOn()
	}
	sc, err := d.base.With(scenarios.Setting{Key: d.key, Value: value})
	if err != nil {
		// The next turn goes past a value that cannot be had, such as a preset whose file is gone.
		d.values = slices.DeleteFunc(d.values, func(v string) bool { return v == value })
		s.pause()
		s.err = err
		return nil
	}
	s.scenario = sc
	return s.goOn()
}

func (s *chaosScreen) openDesign(m *model) {
	d := newDesigner(s.scenario, nil, designUse{"Design: change it while chaos runs", "apply", "Run the next batches under this design", s.redesign})
	d.choose(s.dial.key)
	m.open(d)
}

// redesign takes the dialog's design, and puts a key that it has changed on the dial: the chosen one, or else the first.
func (s *chaosScreen) redesign(_ *model, d *designer) tea.Cmd {
	changes := designChanges(d.was, d.now)
	key := changes[max(0, slices.IndexFunc(changes, func(c scenarios.Setting) bool { return c.Key == d.rows[d.chosen].Name }))].Key
	s.scenario, s.dial = d.now, newDial(d.now, key, d.was.Design.Get(key), d.now.Design.Get(key))
	return s.goOn()
}

// takeBack replays the run below under the stream's design.
func (s *chaosScreen) takeBack(m *model) tea.Cmd {
	if len(designChanges(s.run, s.scenario)) == 0 {
		return nil
	}
	s.pause()
	m.close()
	cmd := m.redesign(s.run, s.scenario)
	if m.player.scenario == s.scenario {
		s.run = s.scenario
	}
	return cmd
}
