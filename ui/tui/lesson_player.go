package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// lessonBindings are the keys that a course adds to the player, or gives another meaning.
func (c *course) lessonBindings() []binding {
	const running = inRun | inWait
	onward := map[stage]string{watching: "answer", working: "verdict", refuting: "try again"}[c.stage]
	keys := []binding{{running, []string{"v"}, "v", onward, "The lesson goes on: " + onward, settled(func(m *model, _ int) tea.Cmd { return c.forward(m) })}}
	if c.stage == working {
		if len(c.task().Countermeasures) > 0 {
			keys = append(keys, binding{running, []string{"p"}, "p", "countermeasure", "Choose a countermeasure", c.openCountermeasures})
		}
		keys = append(keys,
			binding{running, []string{"i"}, "i", "hint", "The task, and a hint", c.openHint},
			binding{running, []string{"s"}, "s", "skip", "Skip this task", func(m *model, _ int) tea.Cmd { return c.begin(m, c.taskAt+1) }})
	}
	return append(keys, binding{running, []string{"esc"}, "esc", "", "Back", func(m *model, _ int) tea.Cmd {
		if m.player.widen() {
			return nil
		}
		if m.player.origin != nil {
			return m.returnToResults()
		}
		m.player.cancel()
		c.backward(m)
		return nil
	}})
}

// bindings keeps those of the player's keys that suit the stage. A search or advice would do the learner's task.
func (c *course) bindings(all []binding) []binding {
	if c == nil {
		return all
	}
	kept := []string{"space", "←→", "g/G", "-/+", "↑↓", "pgup/dn", "tab", "1-4", "z", "!", "b", "enter", "/", ":"}
	switch {
	case c.stage == watching:
		kept = append(kept, "c")
	case c.stage == working && c.task().Kind == scenarios.Break:
		kept = append(kept, "f", "m", "r", "u")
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

// openCountermeasures offers the task's changes to the model. One is on at a time.
func (c *course) openCountermeasures(m *model, _ int) tea.Cmd {
	task, sc := c.task(), m.player.scenario
	var items []menuItem
	for i, measure := range task.Countermeasures {
		label := ink.Strong.Text(measure.Name)
		if i == task.Chosen(sc) {
			label = ink.Join(label, ink.Good.Text("  (on)"))
		}
		items = append(items, menuItem{"", label, measure.About, func(m *model) tea.Cmd { return m.whatIf(task.Under(i, sc), `"`+measure.Name+`"`) }})
	}
	return m.offer("Countermeasures", "", menuPage{items: numbered(items)})
}

func (c *course) openHint(m *model, _ int) tea.Cmd {
	m.open(&note{title: "Hint", body: func(m *model) []ink.Line {
		return paragraphs(prose(ink.Strong, c.task().Goal, dialogWidth(m)), prose(ink.Plain, c.task().Hint, dialogWidth(m)))
	}})
	return nil
}

// view is the player under a banner, which says what to do and which key comes next.
func (c *course) view(m *model) []ink.Line {
	const longest = 2
	if c.stage < watching {
		return nil
	}
	p, name, text := m.player, "Watch", c.lesson().Question
	switch c.stage {
	case working:
		name, text = c.taskName(), c.task().Goal
	case refuting:
		name, text = "Not yet", "This run defeats your fix. It ends with "+c.verdict.Findings[0].Kind+"."
	}
	banner := indent(ink.Space(1), ink.Head(ink.Strong.Wrap(text, m.width-2), m.width-2, longest))
	banner = append(banner, ink.Join(ink.Chosen.Text(" "+name+" "), ink.Title.Text(" › "+c.nextKey(p))))
	p.banner = len(banner)
	return append(banner, p.screen(m.speed, m.width, m.height-p.banner)...)
}

func (c *course) nextKey(p *player) string {
	ended := p.run != nil && p.run.AtEnd() || p.mistake != nil
	switch {
	case c.stage == working:
		return c.nextInTask(p, ended)
	case ended && c.stage == watching:
		return "Press v for the answer."
	case ended:
		return "Press v to try again."
	case p.playing:
		return "Space pauses, and + is faster."
	}
	return "Press space to play on."
}

func (c *course) nextInTask(p *player, ended bool) string {
	switch task, used := c.task(), p.faultsAdded(); {
	case task.Kind == scenarios.Fix && p.edited():
		return "Press v to put your fix to the test."
	case len(task.Countermeasures) > 0:
		return "Press p to choose a countermeasure."
	case task.Kind == scenarios.Fix:
		return "Press d to change the design."
	case used > task.Faults:
		return "The limit is " + report.Count(task.Faults, "fault") + ": press u to take one back."
	case c.broken && ended:
		return "That did it. Press v for the verdict."
	case c.broken:
		return "That does it. Space shows how, and then press v."
	case used == task.Faults && p.edited():
		return "That is not it. Space shows why; u takes it back."
	case ended:
		return "Press g to go back to the start."
	case task.Faults == 0:
		return "The right arrow steps; m reorders messages."
	}
	return "The right arrow steps; f adds a fault (" + fmt.Sprint(c.task().Faults-p.faultsAdded()) + " left)."
}
