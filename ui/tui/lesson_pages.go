package tui

import (
	"fmt"
	"slices"
	"strings"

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
	if c.stage == choosing && len(m.list.all) > 0 {
		p.hints = append(p.hints, "esc scenarios")
	}
	if len(body) > rows && p.focus == 0 {
		p.hints = append(p.hints, "↑↓ scroll")
	}
	return m.fullScreen(heading, c.page.frame(m, p.title, body, nil), append(p.hints, "q quit")...)
}

// keyedProse is prose whose keys stand out.
func keyedProse(style ink.Style, text string, width int) (lines []ink.Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, style.WrapKeyed(line, width)...)
	}
	return lines
}

// digit is the pointer and the number before a choice.
func digit(i, chosen int) ink.Line {
	return ink.Join(pointer(i == chosen), ink.Accent.Text(fmt.Sprintf(" %d  ", i+1)))
}

func (c *course) listPage(width int) page {
	p := page{title: "Lessons", next: "start", hints: []string{"↑↓ choose", "r start afresh"}}
	if task, left := c.leftAt[c.lesson()]; left {
		p.next, p.hints = fmt.Sprintf("back to task %d", task+1), []string{"s its story", "r start afresh"}
	}
	p.body = ink.Plain.Wrap("Each lesson tells a story, asks what you think will happen, and plays it. Then you break it, or fix it.", width)
	if c.remark != "" {
		p.body = ink.Warn.Wrap(c.remark, width)
	} else if c.record.Err != nil {
		p.body = c.trouble(width)
	}
	p.body = append(p.body, nil)
	p.focus = len(p.body) + c.at
	done := 0
	for i, l := range c.lessons {
		tick, state := ink.Space(3), ""
		if c.done(l) {
			tick, done = ink.Good.Text(" ✓ "), done+1
		} else if solved := len(l.Tasks) - len(c.unsolved(l)); solved > 0 {
			state = fmt.Sprintf("%d of %d tasks", solved, len(l.Tasks))
		}
		if task, left := c.leftAt[l]; left {
			state = fmt.Sprintf("at task %d", task+1)
		}
		name := ink.Join(pointer(i == c.at), tick, chosenStyle(i == c.at).Text(fmt.Sprintf("%2d  %s", i+1, l.Title)))
		p.body = append(p.body, ink.Spread(width, name, ink.Warn.Text(state)))
	}
	if done > 0 {
		p.body = append(p.body, nil, ink.Good.Text(fmt.Sprintf("%d of %d done.", done, len(c.lessons))))
	}
	return p
}

func (c *course) storyPage(width int) page {
	return page{title: "The story", body: keyedProse(ink.Plain, c.lesson().Story, width), next: "make a prediction", hints: []string{"esc all lessons"}}
}

func (c *course) questionPage(width int) page {
	p := page{title: "Your prediction", next: "see what happens", hints: []string{"↑↓ choose", "esc the story"}}
	p.body = keyedProse(ink.Strong, c.lesson().Question, width)
	for i, a := range c.lesson().Answers {
		if i == c.guess {
			p.focus = len(p.body) + 1
		}
		sign := digit(i, c.guess)
		p.body = paragraphs(p.body, indent(sign, keyedProse(chosenStyle(i == c.guess), a.Text, width-sign.Width())))
	}
	return p
}

func (c *course) revealPage(width int) page {
	p := page{title: "Not quite", body: keyedProse(ink.Strong, c.lesson().Question, width), next: "your turn", hints: []string{"esc watch it again"}}
	if c.lesson().Answers[c.guess].Right {
		p.title = "You were right"
	}
	// The learner's answer comes first, and is the only one that can be marked wrong.
	answers := c.lesson().Answers
	for i, a := range slices.Concat(answers[c.guess:c.guess+1], answers[:c.guess], answers[c.guess+1:]) {
		sign, style := ink.Dim.Text("○ "), ink.Plain
		switch {
		case a.Right:
			sign, style = ink.Success.Text("✓ "), ink.Success
		case i == 0:
			sign, style = ink.Alarm.Text("✗ "), ink.Alarm
		}
		text := style.Text(report.OneLine(a.Text))
		if i == 0 {
			text = ink.Join(text, ink.Title.Text("  ← your answer"))
		}
		p.body = paragraphs(p.body, indent(sign, slices.Concat(ink.Wrap(width-2, text), keyedProse(ink.Plain, a.Why, width-2))))
	}
	return p
}

func (c *course) verdictPage(width int) page {
	task, v := c.task(), c.verdict
	p := page{title: "The verdict", body: keyedProse(ink.Strong, task.Goal, width), hints: []string{"esc back to the task"}}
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
		p.next, p.hints, hint = "try again", nil, keyedProse(ink.Plain, "Hint: "+task.Hint, width)
	}
	var found []ink.Line
	for _, f := range v.Findings {
		detail, _ := tellFinding(f, true, width+1)
		found = paragraphs(found, indent(ink.Alarm.Text("! "), detail))
	}
	why := ink.Wrap(width, ink.Join(grade, ink.Plain.Text(v.Why)))
	if v.Passed {
		// The tick comes last, so that it does not seem to speak for what went wrong.
		p.title, p.body = "Solved", paragraphs(p.body, found, c.trouble(width), why)
	} else {
		p.body = paragraphs(p.body, why, hint, found)
	}
	return p
}

func (c *course) takeawayPage(width int) page {
	p := page{title: "What to remember", body: keyedProse(ink.Plain, c.lesson().Takeaway, width), next: "all lessons"}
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
