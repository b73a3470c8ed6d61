package tui

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// proseWidth keeps a page's lines short enough for the back row.
const proseWidth = 72

// page is what a stage has to say.
type page struct {
	title string
	body  []ink.Line
	// focus is a line that must be in view, unless it is 0 and the page scrolls by keys.
	focus int
	// next is what Enter does, and hints are the other keys.
	next  string
	hints []string
}

func (c *course) draw(m *model, _ []ink.Line) []ink.Line {
	width, rows := clamp(m.width-frameWidth, 1, proseWidth), m.height-barsHeight-frameHeight
	p := [...]func(int) page{c.listPage, c.storyPage, c.questionPage, c.revealPage, c.verdictPage, c.takeawayPage}[c.stage](width)
	if p.focus > 0 {
		c.page.top = window(p.focus, len(p.body), rows)
	}
	body := slices.Concat(make([]ink.Line, max(0, (rows-len(p.body))/3)), indent(ink.Space((m.width-frameWidth-width)/2), p.body))
	heading := ink.Join(ink.Title.Text(" sagasim learn  "), ink.Plain.Text("Sagas, by breaking and fixing them."))
	if c.stage != choosing {
		heading = ink.Join(ink.Title.Text(fmt.Sprintf(" Lesson %d of %d  ", c.at+1, len(c.lessons))), ink.Strong.Text(c.lesson().Title))
	}
	if p.next != "" {
		p.hints = slices.Insert(p.hints, 0, "enter "+p.next)
	}
	if len(body) > rows && p.focus == 0 {
		p.hints = append(p.hints, "↑↓ scroll")
	}
	return m.fullScreen(heading, c.page.frame(m, p.title, body, nil), append(p.hints, "q quit")...)
}

func (c *course) listPage(width int) page {
	p := page{title: "Lessons", next: "start", hints: []string{"↑↓ choose"}}
	p.body = append(ink.Plain.Wrap("Each lesson tells a story, asks what you think will happen, and plays it. Then you break it, or fix it.", width), nil)
	p.focus = len(p.body) + c.at
	done := 0
	for i, l := range c.lessons {
		tick := ink.Space(3)
		if c.done(l) {
			tick, done = ink.Good.Text(" ✓ "), done+1
		}
		p.body = append(p.body, ink.Join(pointer(i == c.at), tick, chosenStyle(i == c.at).Text(fmt.Sprintf("%2d  %s", i+1, l.Title))))
	}
	if done > 0 {
		p.body = append(p.body, nil, ink.Good.Text(fmt.Sprintf("%d of %d done.", done, len(c.lessons))))
	}
	return p
}

func (c *course) storyPage(width int) page {
	return page{title: "The story", body: prose(ink.Plain, c.lesson().Story, width), next: "make a prediction", hints: []string{"esc all lessons"}}
}

func (c *course) questionPage(width int) page {
	p := page{title: "Your prediction", next: "see what happens", hints: []string{"↑↓ choose", "esc the story"}}
	p.body = prose(ink.Strong, c.lesson().Question, width)
	for i, a := range c.lesson().Answers {
		if i == c.guess {
			p.focus = len(p.body) + 1
		}
		sign := ink.Join(pointer(i == c.guess), ink.Accent.Text(fmt.Sprintf(" %d  ", i+1)))
		p.body = paragraphs(p.body, indent(sign, prose(chosenStyle(i == c.guess), a.Text, width-sign.Width())))
	}
	return p
}

func (c *course) revealPage(width int) page {
	p := page{title: "Not quite", body: prose(ink.Strong, c.lesson().Question, width), next: "your turn", hints: []string{"esc watch it again"}}
	if c.lesson().Answers[c.guess].Right {
		p.title = "You were right"
	}
	for i, a := range c.lesson().Answers {
		sign, style := ink.Bad.Text("✗ "), ink.Plain
		if a.Right {
			sign, style = ink.Success.Text("✓ "), ink.Success
		}
		text := style.Text(report.OneLine(a.Text))
		if i == c.guess {
			text = ink.Join(text, ink.Title.Text("  ← your answer"))
		}
		p.body = paragraphs(p.body, indent(sign, slices.Concat(ink.Wrap(width-2, text), prose(ink.Plain, a.Why, width-2))))
	}
	return p
}

func (c *course) verdictPage(width int) page {
	task, v := c.task(), c.verdict
	p := page{title: "The verdict", body: prose(ink.Strong, task.Goal, width), hints: []string{"esc back to the task"}}
	if c.job.running() {
		p.body = paragraphs(p.body, ink.Warn.Wrap("Checking… "+c.job.status(task.Scenario.Name), width))
		return p
	}
	grade, hint := ink.Alarm.Text("✗ Not yet. "), []ink.Line(nil)
	switch {
	case v.Passed && c.taskAt < len(c.lesson().Tasks)-1:
		grade, p.next = ink.Success.Text("✓ Solved. "), "the next task"
	case v.Passed:
		grade, p.next = ink.Success.Text("✓ Solved. "), "what to remember"
	case v.Counterexample != nil:
		p.next = "watch it go wrong"
	default:
		p.next, p.hints, hint = "try again", nil, prose(ink.Accent, "Hint: "+task.Hint, width)
	}
	p.body = paragraphs(p.body, ink.Wrap(width, ink.Join(grade, ink.Plain.Text(v.Why))), hint)
	for _, f := range v.Findings {
		detail, _ := tellFinding(f, true, width+1)
		p.body = paragraphs(p.body, indent(ink.Alarm.Text("! "), detail))
	}
	return p
}

func (c *course) takeawayPage(width int) page {
	p := page{title: "What to remember", body: prose(ink.Plain, c.lesson().Takeaway, width), next: "all lessons"}
	if c.at < len(c.lessons)-1 {
		p.next, p.hints = "the next lesson", []string{"esc all lessons"}
	}
	return p
}

// taskName is such as "Break it (task 1 of 2)".
func (c *course) taskName() string {
	name := map[scenarios.TaskKind]string{scenarios.Break: "Break it", scenarios.Fix: "Fix it"}[c.task().Kind]
	if n := len(c.lesson().Tasks); n > 1 {
		name += fmt.Sprintf(" (task %d of %d)", c.taskAt+1, n)
	}
	return name
}
