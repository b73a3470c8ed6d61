package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/moment"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// The tour is a course of one task. Its banner reads the next key off the player, so no stray key can put it out of step.

const tourScenario = `
[[scenario]]
name   = "tour"
about  = "One checkout, in a shop whose services cannot tell a repeat from a new request."
design = { dedup = "none" }
`

const tourSteps = 5

// tourFault is the one that the tour leads to.
func tourFault(f scenarios.Fault) bool { return f.Kind == scenarios.Timeout && f.At.Name == "charge" }

// openTour goes on with a tour that was left before its fix, or begins one.
func (m *model) openTour() tea.Cmd {
	if c := m.list.tour; c != nil {
		m.course, m.list.tour = c, nil
		return c.resume(m, touring)
	}
	file, err := scenarios.Parse("built-in tour", []byte(tourScenario))
	if err != nil {
		m.say(ink.Bad, cause(err))
		return nil
	}
	task := &scenarios.Task{Scenario: file.Scenarios[0], Open: []scenarios.Setting{{Key: "dedup"}}}
	m.course = newCourse([]*scenarios.Lesson{{Tasks: []*scenarios.Task{task}}}, nil)
	return m.course.play(m, touring, task.Scenario)
}

// tourBeat is the first at which [f] opens on the tour's fault, or 0 if there is none.
func tourBeat(r *moment.Run) int {
	defer r.Seek(r.Cursor())
	for beat := range r.Beats {
		r.Seek(beat)
		if first := edit.Messages(r, listedMessages); len(first) > 0 && slices.ContainsFunc(first[0].Faults(), tourFault) {
			return beat
		}
	}
	return 0
}

func (c *course) tourBindings() []binding {
	return []binding{
		{inRun | inWait, []string{"v"}, "v", "the course", "Go on to the course", func(m *model, _ int) tea.Cmd { return m.openCourse() }},
		{inRun | inWait, []string{"esc"}, "esc", "back", "Back", do(func(m *model, _ int) {
			if m.player.widen() {
				return
			}
			if step, _, _ := c.tourStep(m); step < tourSteps {
				c.putAside(m.player)
				m.list.tour = c
			}
			m.leaveCourse()
		})},
	}
}

// tourBanner gives the step's name, what is to be seen, and the next key.
func (c *course) tourBanner(m *model) (name, text, next string) {
	step, text, next := c.tourStep(m)
	return fmt.Sprintf("Tour %d/%d: %s", step, tourSteps, [...]string{1: "step", "break", "read", "fix", "compare"}[step]), text, next
}

func (c *course) tourStep(m *model) (step int, text, next string) {
	const checkout = "A checkout reserves a book, charges a card and creates an order."
	p, r := m.player, m.player.run
	if r == nil || r.Result == nil {
		return 1, checkout, "[→] takes one step."
	}
	_, inMenu := m.top().(*menu)
	_, inDesign := m.top().(*designer)
	shown := r.Plan.Scenario
	broken, redesigned := len(r.Result.Findings) > 0, edit.Changes(p.base, shown) != nil
	switch unharmed := edit.FaultsAdded(shown) == 0; {
	case inDesign:
		return 4, "dedup is how a service tells a repeat. An inbox notes what it has done.", "[←→] to inbox, and then [enter]."
	case unharmed && redesigned:
		return 2, "There is nothing to fix yet: break it first.", "[u] takes that change back."
	case unharmed && r.Cursor() != c.faultBeat && inMenu:
		return 1, "This is not the charge yet.", "[esc] closes the menu."
	case unharmed && r.Cursor() == 0:
		return 1, checkout, "[→] takes one step."
	case unharmed && r.Cursor() < c.faultBeat:
		return 1, "Each arrow is a message. On the right are the services' real rows.", "[→] again, until the charge is on its way."
	case unharmed && r.Cursor() > c.faultBeat:
		return 1, "The charge has gone by, but time runs both ways here.", "[←] until it is on its way again."
	case unharmed && inMenu:
		return 2, "Any of these can happen to a message. Try a slow answer.", "[t] picks the timeout."
	case unharmed:
		return 2, "The book is reserved, and the charge is on its way to payment.", "[f] breaks something."
	case !broken && !redesigned:
		return 2, "The shop survives that one. Try the timeout of the charge.", "[u] takes it back."
	case broken && shown.Design.Get("dedup") == "inbox":
		return 4, "No inbox cures that fault. Try the timeout of the charge.", "[u] takes your changes back, one at a time."
	case broken && redesigned:
		return 4, "It still goes wrong under that design.", "[d] again, and choose inbox."
	case broken && p.marked == nil && len(r.Findings) == 0 && p.playing:
		return 3, "Watch the card's credit, on the right.", "It pauses at the first finding."
	case broken && p.marked == nil && len(r.Findings) == 0:
		return 3, "The fault is in the run now. See what comes of it.", "[space] plays on, until something goes wrong."
	case broken && p.marked == nil:
		return 3, "Something went wrong. Pane 4 has the finding, and what to try.", "[!] marks the events that caused it."
	case broken:
		return 4, "The lines with ! are the cause. The cure is in the design.", "[d] opens the design."
	case p.pair == nil:
		return 5, "The same fault, and now no finding.", "[b] shows both runs."
	case !p.ended() && p.playing:
		return 5, "Before and after your change, stepping together.", "[G] jumps to the end."
	case !p.ended():
		return 5, "Before and after your change, stepping together.", "[space] plays both to the end."
	}
	return 5, "That is the tour. In a scenario, try also [enter] for the SQL, [t] the graph, [c] protocols, [e] a search, [x] chaos and [w] a test.", "[v] starts the course. [esc] twice: the list."
}
