package tui

import (
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// view is the player under a banner, which says what to do and which key comes next.
func (c *course) view(m *model) []ink.Line {
	const longest = 2
	if c.stage < watching {
		return nil
	}
	p := m.player
	name, text, next := c.banner(m)
	if m.options.ASCII {
		next = spelledArrows.Replace(next)
	}
	banner := indent(ink.Space(1), ink.Head(ink.Strong.WrapKeyed(text, m.width-2), m.width-2, longest))
	banner = append(banner, ink.Join(ink.Chosen.Text(" "+name+" "), ink.Title.Text(" › "), ink.Plain.Keyed(next)))
	p.banner = len(banner)
	return append(banner, p.screen(m.speed, m.width, m.height-p.banner)...)
}

// In ASCII an arrow's stand-in would read as another key.
var spelledArrows = strings.NewReplacer("[←→]", "[left/right]", "[←]", "[left]", "[→]", "[right]")

func (c *course) banner(m *model) (name, text, next string) {
	p := m.player
	ended := p.run != nil && p.ended() || p.mistake != nil
	switch c.stage {
	case touring:
		return c.tourBanner(m)
	case working:
		if c.task().Kind == scenarios.Fix {
			return c.taskName(), c.task().Goal, c.nextInFix(p)
		}
		return c.taskName(), c.task().Goal, c.nextInBreak(p, ended)
	case refuting:
		return "Not yet", "This run defeats your fix. It ends with " + c.verdict.Findings[0].Kind + ".", nextInPlay(p, ended, "[v] goes back to try again.")
	}
	if p.origin != nil {
		return "Compare", "The story under another protocol. The question is about its own.", nextInPlay(p, ended, "[v] gives the answer. [esc] goes back.")
	}
	next = nextInPlay(p, ended, "[v] gives the answer.")
	if p.before != nil && p.pair == nil && p.before.Plan.Scenario == c.lesson().Beside {
		next += " [b] sets " + sideName(c.lesson().Beside.Name, p.scenario, c.lesson().Beside) + " beside it."
	}
	return "Watch", c.lesson().Question, next
}

func nextInPlay(p *player, ended bool, atEnd string) string {
	switch {
	case ended:
		return atEnd
	case p.playing:
		return "[space] pauses; [+] is faster."
	}
	return "[space] plays on."
}

func (c *course) nextInFix(p *player) string {
	switch {
	case p.mistake != nil && len(p.history) > 0:
		return "[u] takes that change back."
	case p.edited() && p.pair == nil:
		return "[b] shows before and after; [v] tests your fix."
	case p.edited():
		return "[space] plays both; [v] tests your fix."
	case len(c.task().Countermeasures) > 0:
		return "[p] chooses a countermeasure."
	}
	return "[d] changes the design."
}

func (c *course) nextInBreak(p *player, ended bool) string {
	task, used := c.task(), p.faultsAdded()
	switch {
	case used > task.Faults:
		return "The limit is " + report.Count(task.Faults, "fault") + ": [u] takes one back."
	case c.broken && ended:
		return "That did it. [v] gives the verdict."
	case c.broken:
		return "That does it. [space] shows how; then [v]."
	case used == task.Faults && p.edited():
		return "That is not it. [space] shows why; [u] undoes it."
	case ended:
		return "It is over. [g] goes back to the start."
	case task.Faults == 0 && len(task.Open) > 0:
		return "[←→] step; [m] reorders; [d] changes the design."
	case task.Faults == 0:
		return "[←→] step back and on; [m] reorders messages."
	case p.run != nil && len(edit.Messages(p.run, 1)) == 0:
		return "No message to break here. [←] goes back."
	case p.run != nil && p.run.Cursor() > 0:
		return fmt.Sprintf("[f] adds a fault (%d left). Too far? [←] goes back.", task.Faults-used)
	}
	return fmt.Sprintf("[→] steps; [f] adds a fault (%d left).", task.Faults-used)
}
