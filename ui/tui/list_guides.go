package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/ink"
)

// guide is a row of the list that teaches, and is no scenario.
type guide struct {
	name, about string
	open        func(*model) tea.Cmd
}

const guideTopic = "New here?"

func guides() []guide {
	return []guide{
		{"Take the tour", "Two minutes, hands on, one key at a time.\n\n" +
			"Step through a checkout, break it, read what went wrong, change the design, and see both runs together.", (*model).openTour},
		{"Take the course", "Sagas, by breaking and fixing them: from one transaction to write skew.\n\n" +
			"Each lesson tells a story, asks for a prediction, and sets tasks that the engine grades. Your ticks are kept.", (*model).openCourse},
	}
}

func (g guide) brief(width int) []ink.Line {
	return slices.Concat(ink.Title.Wrap(g.name, width), prose(ink.Plain, g.about, width))
}

// openCourse shows the built-in lessons, as they were left.
func (m *model) openCourse() tea.Cmd {
	if m.list.course == nil {
		files, err := scenarios.Course()
		if err != nil {
			m.say(ink.Bad, cause(err))
			return nil
		}
		m.list.course = newCourse(scenarios.Lessons(files), m.options.Progress)
	}
	m.leaveCourse()
	m.course = m.list.course
	m.course.turn(m, choosing)
	return nil
}

// leaveCourse goes to the list of scenarios.
func (m *model) leaveCourse() {
	if m.player != nil {
		m.player.cancel()
	}
	m.course, m.player, m.overlays = nil, nil, nil
}
