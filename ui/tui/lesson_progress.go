package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/moment"
	"sagasim/ui/ticks"
	"sagasim/ui/tui/ink"
)

// A course keeps ticks from one sitting to the next, and attempts for as long as the program runs.

func taskID(l *scenarios.Lesson, task int) ticks.Task {
	return ticks.Task{Lesson: l.File, Number: task + 1, Goal: l.Tasks[task].Goal}
}

// unsolved lists the indexes of a lesson's tasks that have no tick.
func (c *course) unsolved(l *scenarios.Lesson) (tasks []int) {
	for i := range l.Tasks {
		if !c.record.Solved(taskID(l, i)) {
			tasks = append(tasks, i)
		}
	}
	return tasks
}

func (c *course) done(l *scenarios.Lesson) bool { return c.unsolved(l) == nil }

// firstUnfinished is the index of a lesson. Once all are done, it is the first.
func (c *course) firstUnfinished() int {
	return max(0, slices.IndexFunc(c.lessons, func(l *scenarios.Lesson) bool { return !c.done(l) }))
}

// firstTask is the index of the lesson's first without a tick. A lesson that is done is taken again from the top.
func (c *course) firstTask() int {
	if open := c.unsolved(c.lesson()); open != nil {
		return open[0]
	}
	return 0
}

// putAside keeps the learner's work on the task, for when they come back to it.
func (c *course) putAside(p *player) {
	p.cancel()
	p.playing = false
	c.attempts[c.task()] = p
}

// resume goes to the task, as the learner has left it.
func (c *course) resume(m *model, to stage) tea.Cmd {
	p := c.attempts[c.task()]
	if p == nil {
		return c.play(m, to, c.task().Scenario)
	}
	c.turn(m, to)
	if m.player = p; p.run == nil || p.run.Plan.Scenario != p.scenario {
		// It was left before its last change had been played.
		return m.replay(p.scenario, func(*model, *moment.Run) {})
	}
	c.recorded(p)
	return nil
}

func (c *course) offerFreshStart(m *model) tea.Cmd {
	return m.offer("Start afresh?", "", menuPage{items: []menuItem{
		{"n", ink.Strong.Text("no"), "Keep the ticks.", func(*model) tea.Cmd { return nil }},
		{"y", ink.Strong.Text("yes"), "Take the ticks from the lessons of this list, for the next learner.", c.startAfresh},
	}})
}

func (c *course) startAfresh(*model) tea.Cmd {
	var files []string
	for _, l := range c.lessons {
		files = append(files, l.File)
	}
	clear(c.attempts)
	clear(c.leftAt)
	aside, _ := c.record.Forget(files)
	if c.at, c.remark = 0, ""; aside != "" {
		c.remark = "The file that could not be read is now " + aside + "."
	}
	return nil
}

// trouble tells of a file that does not take the ticks.
func (c *course) trouble(width int) []ink.Line {
	if c.record.Err == nil {
		return nil
	}
	return ink.Warn.Wrap("Progress is not being saved: "+c.record.Err.Error()+".", width)
}
