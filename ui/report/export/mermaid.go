package export

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/report"
)

// Mermaid refuses a text of more than 50,000 characters. These leave room for the head and the last notes.
const (
	mermaidBytes, mermaidLines = 45_000, 400
	noteWidth, longestNote     = 64, 400
)

// mermaidText writes all that could be taken for syntax or markup as an entity.
func mermaidText(text string) string {
	var out strings.Builder
	for _, c := range text {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune(" .,-_()=/@'", c) {
			out.WriteRune(c)
		} else {
			fmt.Fprintf(&out, "#%d;", c)
		}
	}
	return out.String()
}

func mermaidLabel(text string) string { return mermaidText(clip(text, 2*longestLabel)) }

// wrapped is the text of a note over all lifelines, which Mermaid makes no wider than they stand.
func (s sequence) wrapped(text string) string {
	width := min(noteWidth, noteWidth/2*max(1, s.lanes-1))
	lines := strings.Split(ansi.Wrap(clip(text, longestNote), width, ""), "\n")
	for i, line := range lines {
		lines[i] = mermaidText(line)
	}
	return strings.Join(lines, "<br/>")
}

// sequence is a Mermaid diagram in the making. Participants go by number, as a name could be a keyword.
type sequence struct {
	*moment.Run
	// across is the place of a note over all lifelines.
	across string
	lanes  int
}

// Mermaid writes a sequenceDiagram. One that would be too long for GitHub is cut short, and says so.
func (r *Report) Mermaid(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "sequenceDiagram\n    title %s\n", mermaidLabel(r.Scenario.Name))
	lanes := slices.Clone(r.run.Lanes)
	client := r.run.Plan.Client
	calls := slices.ContainsFunc(r.run.Lines, func(l moment.Line) bool { return l.From == client })
	if len(lanes) == 0 || calls && !slices.Contains(lanes, client) {
		lanes = slices.Insert(lanes, 0, client)
	}
	for _, id := range lanes {
		name := clip(r.run.Name(id), longestLabel/2)
		if r.run.Plan.Nodes[id].External {
			name += " (external)"
		}
		fmt.Fprintf(&out, "    participant n%d as %s\n", id, mermaidText(name))
	}
	s := sequence{r.run, fmt.Sprintf("n%d,n%d", lanes[0], lanes[len(lanes)-1]), len(lanes)}
	out.WriteString(note(s.across, s.wrapped(r.summary())))
	for i, l := range s.Lines {
		text := s.tinted(l, s.line(worded(l)))
		if i == mermaidLines || out.Len()+len(text) > mermaidBytes {
			out.WriteString(note(s.across, "Cut short here to fit GitHub, with "+report.Count(len(s.Lines)-i, "more line")+" to go. The HTML report has them all."))
			break
		}
		out.WriteString(text)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func note(over, text string) string { return fmt.Sprintf("    Note over %s: %s\n", over, text) }

// tints are those of the sagas, faint enough for a light page and for a dark one.
var tints = [sagaColours]string{"8, 160, 190", "220, 60, 170", "80, 100, 240", "230, 160, 20", "40, 170, 90"}

// tinted lays a line on its saga's colour, where a run has several. A finding has a colour of its own.
func (s sequence) tinted(l moment.Line, text string) string {
	if l.Saga == trace.NoSaga || s.Plan.Sagas == 1 || s.Plan.Sagas > sagaColours || l.Tag.Look == moment.Found {
		return text
	}
	return fmt.Sprintf("    rect rgba(%s, 0.15)\n%s    end\n", tints[l.Saga%sagaColours], text)
}

func (s sequence) line(l moment.Line) string {
	if f := s.Events[l.First].Finding; f != nil {
		return "    rect rgba(229, 72, 77, 0.25)\n    " + note(s.across, s.wrapped("FINDING "+f.String()+": "+f.Detail)) + "    end\n"
	}
	saga, at := "", s.across
	if l.Saga != trace.NoSaga && s.Plan.Sagas > 1 && !strings.HasPrefix(l.Tag.Word, s.Plan.ID(l.Saga)+" ") {
		saga = s.Plan.ID(l.Saga) + " "
	}
	if slices.Contains(s.Lanes, l.To) {
		at = participant(l.To)
	}
	switch {
	case !l.Arrow():
		return note(at, mermaidLabel(saga+l.Tag.Word))
	case l.Short && l.Shaft != moment.Lost:
		// Every arrow of Mermaid's arrives, so this message gets its own only when it does.
		return note(participant(l.From), mermaidLabel(saga+l.Label+": "+l.Tag.Word))
	}
	shaft := cmp.Or(map[moment.Look]string{moment.Late: "--)", moment.Copy: "-)", moment.Lost: "--x"}[l.Shaft], "->>")
	if m := s.Events[l.First].Message; shaft == "->>" && m.Work == nil && !s.Signals(m) {
		shaft = "-->>"
	}
	label := saga + l.Label
	if l.Short {
		label += " (" + l.Tag.Word + ")"
	}
	text := fmt.Sprintf("    %s%s%s: %s\n", participant(l.From), shaft, participant(l.To), mermaidLabel(label))
	if !l.Short && l.Tag.Word != "" {
		text += note(at, mermaidLabel(l.Tag.Word))
	}
	return text
}

func participant(id plan.NodeID) string { return fmt.Sprintf("n%d", id) }
