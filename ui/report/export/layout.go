package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// Measures of the diagram, in pixels. Its type has a fixed pitch, so that text can be measured without a font.
const (
	pitch, rowHeight, iconRadius = 7.3, 30, 9
	narrowestGap, narrowest      = 132, 560
	// stub is the length of an arrow that has only one lifeline.
	stub = 30
)

// longestLabel is in columns. A line's tooltip has the whole text.
const longestLabel = 44

// diagram is the sequence diagram, laid out. The first lifeline is at x = 0, and Shift moves that into the picture.
type diagram struct {
	Lanes                []lane
	Rows                 []row
	Width, Height, Shift int
	SagaX                int

	run         *moment.Run
	left, right int
	used        [len(looks)]bool
}

type lane struct {
	Name     string
	X, Width int
}

// row is a line of the diagram, around its own y = 0.
type row struct {
	Y, Beat           int
	Time, Saga, Story string
	// SagaInk and SagaWidth are those of the saga's tag.
	SagaInk   string
	SagaWidth int
	// Repeated says that the clock has not moved, and Blamed that a finding rests on the line.
	Repeated, Blamed, Found bool
	// Down has the lifelines of the nodes that are down.
	Down  []int
	Arrow *arrow
	Badge *badge
}

type arrow struct {
	look
	Shaft, Head             string
	Label, LabelInk, Anchor string
	LabelX                  int
}

// badge is an icon, and the words beside it.
type badge struct {
	look
	Word                string
	X, Left, Width, Pen int
}

func measure(text string) int { return int(pitch*float64(ansi.StringWidth(text)) + 0.5) }

func layOut(run *moment.Run) *diagram {
	d := &diagram{run: run, Height: (len(run.Lines) + 1) * rowHeight}
	d.placeLanes()
	timeWidth, sagaWidth := 0, 0
	for i := range run.Lines {
		r := d.row(i)
		d.Rows, timeWidth, sagaWidth = append(d.Rows, r), max(timeWidth, measure(r.Time)), max(sagaWidth, r.SagaWidth)
	}
	for _, f := range run.Result.Findings {
		for _, i := range d.linesOf(f) {
			d.Rows[i].Blamed = true
		}
	}
	d.SagaX = 16 + timeWidth + 10
	d.Shift = d.SagaX + sagaWidth + 10 - d.left
	d.Width = max(narrowest, d.Shift+d.right+16)
	return d
}

// worded is a line as the reports word it, which have room for its values and for the step that an event sets off.
func worded(l moment.Line) moment.Line {
	if l.Event {
		l = l.Briefly()
	}
	return l.Carrying(l.Values.Named)
}

// label is an arrow's, after its saga's tag where a run has several.
func (d *diagram) label(l moment.Line) string {
	return strings.TrimSpace(d.sagaTag(l) + " " + clip(l.Label, longestLabel))
}

func (d *diagram) sagaTag(l moment.Line) string {
	if l.Saga == trace.NoSaga || d.run.Plan.Sagas == 1 {
		return ""
	}
	return clip(d.run.Plan.ID(l.Saga), longestLabel/3)
}

// placeLanes sets the lifelines as far apart as their names and the labels between them need.
func (d *diagram) placeLanes() {
	for i, id := range d.run.Lanes {
		name := clip(d.run.Title(id), longestLabel)
		l := lane{Name: name, Width: measure(name) + 24}
		if i > 0 {
			left := d.Lanes[i-1]
			l.X = left.X + max(narrowestGap, (left.Width+l.Width)/2+12, d.reach(i))
		}
		d.Lanes = append(d.Lanes, l)
		d.cover(l.X-l.Width/2, l.X+l.Width/2)
	}
}

// reach is the least distance from the lane before it at which the labels of all arrows whose right end is lane i fit.
func (d *diagram) reach(i int) (gap int) {
	for _, l := range d.run.Lines {
		from, to := slices.Index(d.run.Lanes, l.From), slices.Index(d.run.Lanes, l.To)
		if left := min(from, to); left >= 0 && left < i && max(from, to) == i {
			gap = max(gap, measure(d.label(worded(l)))+34+shortfall(l)-(d.Lanes[i-1].X-d.Lanes[left].X))
		}
	}
	return gap
}

// shortfall is how far before its receiver a message stops that does not get there. Its badge stands in that space.
func shortfall(l moment.Line) int {
	if !l.Short {
		return 0
	}
	return min(measure(l.Tag.Word), stub*2) + 4*iconRadius
}

func (d *diagram) cover(left, right int) { d.left, d.right = min(d.left, left), max(d.right, right) }

// x is a node's lifeline. A broker that carries no event has none, nor has a client that sends no signal.
func (d *diagram) x(id plan.NodeID) (x int, drawn bool) {
	if i := slices.Index(d.run.Lanes, id); i >= 0 {
		return d.Lanes[i].X, true
	}
	return 0, false
}

func (d *diagram) row(i int) row {
	l := worded(d.run.Lines[i])
	r := row{
		Y: (i + 1) * rowHeight, Beat: d.run.BeatOf(l.First), Time: l.At.String(), Story: d.story(l),
		Repeated: i > 0 && d.run.Lines[i-1].At == l.At, Found: l.Tag.Look == moment.Found,
	}
	if r.Saga = d.sagaTag(l); r.Saga != "" {
		r.SagaInk, r.SagaWidth = sagaInk(l.Saga), measure(r.Saga)+8
	}
	for _, id := range l.Down {
		if x, drawn := d.x(id); drawn {
			r.Down = append(r.Down, x)
		}
	}
	x, _ := d.x(l.To)
	side, word := 1, clip(l.Tag.Word, longestLabel)
	if l.Arrow() {
		r.Arrow, x, side = d.arrow(l)
	} else if x > 0 && x+measure(word) > d.Lanes[len(d.Lanes)-1].X+2*stub {
		side = -1
	}
	if word != "" {
		r.Badge = d.badge(l.Tag.Look, word, x, side)
	}
	return r
}

// story tells the events of a line, leaving out the plumbing unless there is nothing else.
func (d *diagram) story(l moment.Line) string {
	var told []string
	for i := l.First; i <= l.Last; i++ {
		if e := &d.run.Events[i]; i == l.First || !e.Plumbing() {
			told = append(told, tell(d.run, e))
		}
	}
	return strings.Join(told, "\n")
}

func tell(run *moment.Run, e *trace.Event) string {
	if e.Kind == trace.Found {
		return plain(run.Tell(e))
	}
	return plain(run.Name(e.Node) + ": " + run.Tell(e))
}

// arrow draws a message, and says where its badge goes and to which side.
func (d *diagram) arrow(l moment.Line) (a *arrow, tip, side int) {
	a = &arrow{look: looks[l.Shaft], Label: d.label(l), Anchor: "end"}
	// Among several sagas the colour says whose message it is, and the dashes how it travels.
	if a.LabelInk = a.Ink; d.sagaTag(l) != "" {
		if a.Ink = sagaInk(l.Saga); l.Shaft == moment.Plain || l.Shaft == moment.Undone {
			a.LabelInk = a.Ink
		}
	}
	d.used[l.Shaft] = true
	from, hasFrom := d.x(l.From)
	tip, _ = d.x(l.To)
	if side = 1; hasFrom && tip < from {
		side, a.Anchor = -1, "start"
	}
	end := tip
	if l.Short && hasFrom && from != tip {
		tip -= side * shortfall(l)
		end = tip
	}
	if l.Tag.Word != "" {
		end -= side * (iconRadius + 1)
	}
	if a.LabelX = end - side*8; l.Short {
		// It has no head, so its shaft goes right up to the badge.
		end += side * 6
	}
	switch {
	case !hasFrom:
		from = end - max(stub, measure(a.Label)+12)
		d.cover(from, 0)
	case from == tip:
		// A message to oneself is a loop on the left, with its name before it.
		a.Shaft, a.LabelX = fmt.Sprintf("M%d -14h%da7 7 0 0 0 0 14H%d", tip, 7-stub, end-5), tip-stub-5
		d.cover(a.LabelX-measure(a.Label), 0)
	}
	switch {
	case a.Shaft != "":
	case l.Shaft == moment.Copy:
		a.Shaft = fmt.Sprintf("M%d -1.7H%dM%[1]d 1.7H%[2]d", from, end-side*6)
	default:
		a.Shaft = fmt.Sprintf("M%d 0H%d", from, end-side*6)
	}
	if !l.Short {
		a.Head = fmt.Sprintf("M%d 0l%d -4.5v9z", end, -side*8)
	}
	return a, tip, side
}

func (d *diagram) badge(l moment.Look, word string, x, side int) *badge {
	d.used[l] = true
	b := &badge{look: looks[l], Word: word, X: x, Left: x - iconRadius, Width: measure(word) + 2*iconRadius + 12, Pen: x + iconRadius + 4}
	if side < 0 {
		b.Left = x + iconRadius - b.Width
		b.Pen = b.Left + 8
	}
	d.cover(b.Left, b.Left+b.Width)
	return b
}

// linesOf finds the lines that show a finding, and the events behind it.
func (d *diagram) linesOf(f *trace.Finding) (lines []int) {
	for i, l := range d.run.Lines {
		at, _ := slices.BinarySearch(f.Events, l.First)
		if d.run.Events[l.First].Finding == f || at < len(f.Events) && f.Events[at] <= l.Last {
			lines = append(lines, i)
		}
	}
	return lines
}
