package tui

import (
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// look is how a family of happenings is drawn. No two that could be mistaken differ by colour alone.
type look struct {
	glyph   string
	style   ink.Style
	shaft   string
	meaning string
}

var looks = [...]look{
	moment.Plain:     {"·", ink.Dim, "─", ""},
	moment.Begun:     {"●", ink.Accent, "", ""},
	moment.Asked:     {"▸", ink.Accent, "", "asked for, not yet done"},
	moment.Done:      {"✓", ink.Good, "", "committed"},
	moment.Undone:    {"↶", ink.Undo, "━", "an undo, or a rollback"},
	moment.Prepared:  {"◆", ink.Accent, "", "prepared, and holding locks"},
	moment.Refused:   {"⊘", ink.Bad, "─", "refused: a business no"},
	moment.Failed:    {"✗", ink.Bad, "", "an error, or given up"},
	moment.Skipped:   {"○", ink.Plain, "", "ignored, barred or skipped"},
	moment.Waiting:   {"‖", ink.Warn, "┄", "waiting"},
	moment.Timer:     {"◷", ink.Warn, "", "a timer ran out"},
	moment.Retry:     {"↻", ink.Warn, "", "another attempt"},
	moment.Late:      {"»", ink.Warn, "┄", "a late message"},
	moment.Lost:      {"✗", ink.Bad, "─", "a lost message"},
	moment.Copy:      {"≡", ink.Warn, "═", "a message that comes twice"},
	moment.Crashed:   {"↯", ink.Alarm, "", "a crash or an outage"},
	moment.Restarted: {"▲", ink.Good, "", ""},
	moment.Parked:    {"⚑", ink.Bad, "", "left to a person"},
	moment.Completed: {"■", ink.Good, "", ""},
	moment.Aborted:   {"■", ink.Undo, "", ""},
	moment.Found:     {"!", ink.Alarm, "", "a finding"},
	moment.Signalled: {"◉", ink.Accent, "", "a signal, or a job's event"},
	moment.Statement: {"◇", ink.Plain, "", "not yet committed"},
}

func tag(l moment.Look, word string) ink.Line {
	return looks[l].style.Text(looks[l].glyph + " " + word)
}

// sagaTag is a saga's id, in a colour of its own where a run has several.
func sagaTag(r *moment.Run, saga int32) ink.Line {
	if r.Plan.Sagas == 1 {
		return ink.Strong.Text(sagaID(r, saga))
	}
	return ink.SagaTag(saga).Text(sagaID(r, saga))
}

func legend() []ink.Line {
	const column = 5
	var lines []ink.Line
	add := func(sign ink.Line, meaning string) {
		lines = append(lines, ink.Join(ink.Space(column-1-sign.Width()), sign, ink.Plain.Text(" "+meaning)))
	}
	for _, l := range looks {
		if l.meaning != "" {
			add(l.style.Text(l.shaft+l.shaft+l.glyph), l.meaning)
		}
	}
	add(ink.Dim.Text(externalLifeline), "an external service")
	add(ink.Strong.Text("+~-"), "a row added, changed, deleted")
	add(ink.Warn.Text("*"), "written by an unfinished saga")
	return lines
}
