package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/ink"
)

// lessonBindings are the keys that a course adds to the player, or gives another meaning.
func (c *course) lessonBindings() []binding {
	const running = inRun | inWait
	if c.stage == touring {
		return c.tourBindings()
	}
	onward := map[stage]string{watching: "answer", working: "verdict", refuting: "try again"}[c.stage]
	keys := []binding{{running, []string{"v"}, "v", onward, "The lesson goes on: " + onward, settled(func(m *model, _ int) tea.Cmd { return c.forward(m) })}}
	if c.stage == working {
		if len(c.task().Countermeasures) > 0 {
			keys = append(keys, binding{running, []string{"p"}, "p", "countermeasure", "Choose a countermeasure", c.openCountermeasures})
		}
		keys = append(keys,
			binding{running, []string{"i"}, "i", "hint", "The task, and a hint", c.openHint},
			binding{running, []string{"n", "s"}, "n", "skip", "Skip to the next task", c.skip})
	}
	return append(keys, binding{running, []string{"esc"}, "esc", "", "Back", func(m *model, _ int) tea.Cmd {
		return m.backOr(func() tea.Cmd {
			m.player.cancel()
			return c.backward(m)
		})
	}})
}

func (c *course) skip(m *model, _ int) tea.Cmd {
	c.putAside(m.player)
	return c.begin(m, c.taskAt+1)
}

// bindings keeps those of the player's keys that suit the stage. A search or advice would do the learner's task.
func (c *course) bindings(all []binding) []binding {
	if c == nil {
		return all
	}
	kept := []string{"space", "←→", "g/G", "-/+", "↑↓", "pgup/dn", "tab", "1-4", "z", "!", "b", "enter", "t", "/", ":"}
	switch {
	case c.stage == watching:
		kept = append(kept, "c")
	case c.stage == touring:
		kept = append(kept, "f", "d", "u")
	case c.stage == working && c.task().Kind == scenarios.Break:
		kept = append(kept, "f", "m", "r", "u")
		if slices.ContainsFunc(c.task().Scenario.Model.Sagas, func(s scenarios.Saga) bool { return len(s.Signals) > 0 }) {
			kept = append(kept, "s")
		}
	case c.stage == working:
		kept = append(kept, "u")
	}
	if c.stage == working && len(c.task().Open) > 0 {
		kept = append(kept, "d")
	}
	only := func(shown ...string) []binding {
		return slices.DeleteFunc(slices.Clone(all), func(b binding) bool { return !slices.Contains(shown, b.shown) })
	}
	return slices.Concat(only(kept...), c.lessonBindings(), only("?", "q"))
}

// offers narrows a design key to the values that the task permits. It is false for a key that is locked.
func (c *course) offers(k *scenarios.Key) bool {
	if c == nil {
		return true
	}
	k.Values = slices.DeleteFunc(slices.Clone(k.Values), func(v string) bool {
		sc, err := c.task().Scenario.With(scenarios.Setting{Key: k.Name, Value: v})
		return err != nil || c.objects(sc) != nil
	})
	open := false
	for _, s := range c.task().Open {
		if s.Key == k.Name && s.Value != "" && !slices.Contains(k.Values, s.Value) {
			k.Values = append(k.Values, s.Value)
		}
		open = open || s.Key == k.Name
	}
	return open
}

// objects says what the task does not allow in a design. Outside a course, all is allowed.
func (c *course) objects(sc *scenarios.Scenario) error {
	if c == nil {
		return nil
	}
	if s, found := c.task().Breach(sc); found {
		return fmt.Errorf("this task does not allow %s", s)
	}
	return nil
}

func (c *course) openHint(m *model, _ int) tea.Cmd {
	m.open(&note{title: "Hint", body: func(m *model) []ink.Line {
		return paragraphs(keyedProse(ink.Strong, c.task().Goal, dialogWidth(m)), keyedProse(ink.Plain, c.task().Hint, dialogWidth(m)))
	}})
	return nil
}
