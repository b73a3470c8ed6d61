package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/verify"
	"sagasim/store"
)

// toldMismatches is how many are told in full. The others are only named.
const toldMismatches = 3

func (v *Verification) writeText(t *Text) {
	if v.Err != nil {
		t.mistaken(v)
		return
	}
	r, status := v.Result, v.Status()
	name, pos := v.label()
	t.begin(pos.File, status != Passed || len(r.Gaps) > 0)
	t.line(t.badge(status) + "  " + t.paint(bold, name) + "  " + t.paint(plain, v.extent()))
	if status == Incomplete {
		t.hang(indent+t.paint(yellow, "no verdict: "), plain, r.Incomplete)
	} else if r.Incomplete != "" {
		t.hang(indent+t.paint(yellow, "stopped early: "), plain, r.Incomplete)
	}
	if status == Passed && len(r.Gaps) > 0 {
		t.hang(indent+t.paint(yellow, "not covered: "), plain, strings.Join(r.Gaps, "; "))
	}
	for i, m := range r.Mismatches {
		t.line("")
		if t.hang(indent+t.paint(red, t.glyph("▲ ", "# ")), bold, v.what(m)); i < toldMismatches {
			v.writeMismatch(t, m)
		}
	}
	if r.Diagnosis != nil {
		v.writeDiagnosis(t, r.Diagnosis)
	}
	if status == Failed {
		t.line("")
		t.line(indent + t.paint(faint, "replay: ") + t.paint(cyan, v.Replay))
	}
}

// writeMismatch has the requests as lines that a shell can run, with the rest as comments.
func (v *Verification) writeMismatch(t *Text, m *verify.Mismatch) {
	const inner = indent + gutter
	t.hang(inner, plain, v.why(m))
	t.line("")
	t.line(inner + t.paint(cyan, m.Reset))
	for i := range m.Exchanges {
		x, raced := &m.Exchanges[i], m.Raced && i >= len(m.Exchanges)-2
		said := v.Live.Service + " answers " + x.Said
		if x.Missing != "" {
			said = "cannot be sent without {" + x.Missing + "}"
		}
		model := modelSays(x)
		if raced {
			model = "at the same instant"
		}
		t.line(inner + t.paint(faint, fmt.Sprintf("# %d. %s %s: %s; %s", i+1, x.Saga, roleOf(x), model, said)))
		switch {
		case x.Command == "":
		case raced:
			t.line(inner + t.paint(cyan, x.Command+" &"))
		default:
			t.line(inner + t.paint(cyan, x.Command))
		}
	}
	if m.Raced {
		t.line(inner + t.paint(cyan, "wait") + t.paint(faint, " # A race can take many tries to show."))
	}
	if m.Answer != "" && len(m.Tables) > 0 {
		t.line("")
		t.hang(inner+t.paint(bold, "answer: "), red, m.Answer)
	}
	for _, table := range m.Tables {
		t.line("")
		t.line(inner + t.paint(bold, table.Same.Pos.String()+":") + " " + t.paint(plain, OneLine(table.Same.Model.Text)))
		v.writeRows(t, inner+gutter, table)
	}
}

// writeRows sets the model's rows beside the real ones. Where there are many, it leaves out those that agree.
func (v *Verification) writeRows(t *Text, margin string, table verify.Table) {
	const shown = 12
	lines := pairedRows(table.Rows)
	if len(lines) > shown {
		lines = slices.DeleteFunc(lines, func(l [2]string) bool { return l[0] == l[1] })
	}
	more := max(0, len(lines)-shown)
	lines = lines[:len(lines)-more]
	width := len("model")
	for _, l := range lines {
		width = max(width, ansi.StringWidth(Safe(l[0])))
	}
	t.line(margin + gutter + pad(t.paint(faint, "model"), width) + indent + t.paint(faint, v.Live.Service))
	for _, l := range lines {
		mark, left, right := gutter, plain, plain
		if l[0] != l[1] {
			mark, left, right = t.glyph("≠ ", "! "), green, red
		}
		t.line(margin + t.paint(right, mark) + pad(t.paint(left, l[0]), width) + indent + t.paint(right, l[1]))
	}
	if more > 0 {
		t.line(margin + gutter + t.paint(faint, "and "+Count(more, "more row")+" that differ"))
	}
}

// pairedRows has a line for each row that both have, and then sets those that only one has side by side.
func pairedRows(rows []verify.Row) (lines [][2]string) {
	var only [2][]string
	for _, r := range rows {
		text, both := rowText(r.Values), min(r.Model, r.Real)
		lines = append(lines, slices.Repeat([][2]string{{text, text}}, both)...)
		for side, count := range [2]int{r.Model, r.Real} {
			only[side] = append(only[side], slices.Repeat([]string{text}, count-both)...)
		}
	}
	for i := range max(len(only[0]), len(only[1])) {
		line := [2]string{"(no row)", "(no row)"}
		for side := range line {
			if i < len(only[side]) {
				line[side] = only[side][i]
			}
		}
		// Two long values may look alike once they are cut short.
		lines = append(lines, [2]string{line[0], line[1] + " "})
	}
	return lines
}

func rowText(values []store.Value) string {
	var cells []string
	for _, v := range values {
		cells = append(cells, v.Literal())
	}
	return strings.Join(cells, ", ")
}

func (v *Verification) writeDiagnosis(t *Text, d *verify.Diagnosis) {
	t.line("")
	t.hang(indent, bold, fmt.Sprintf("%s behaves like %s.", v.Live.Service, asWritten(d.Settings)))
	examples := consequences(d)
	switch {
	case examples != nil:
		e := examples[0]
		t.hang(indent+gutter, plain, "So, with "+e.cause()+", the search finds:")
		for _, f := range e.Findings {
			t.line(indent + indent + t.paint(red, f.String()))
			t.hang(indent+indent+gutter, plain, f.Detail)
		}
	case d.Search != nil && d.Search.Incomplete == "":
		t.hang(indent+gutter, plain, "The search finds nothing new under that design. If it is the one that you mean, say so in the file.")
	default:
		t.hang(indent+gutter, plain, "The search of that design stopped before it found anything new.")
	}
	t.line(indent + gutter + t.paint(faint, "see all: ") + t.paint(cyan, v.Explore))
}
