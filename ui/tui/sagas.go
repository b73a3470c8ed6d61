package tui

import (
	"fmt"
	"slices"

	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// sagasPane has a line for each saga, with the state of every step.
type sagasPane struct {
	// pinned is the saga that the user chose to follow.
	pinned *moment.Saga
}

func (v *sagasPane) title(*player) string { return "Sagas" }

// current is the pinned saga, or else the one that the current beat concerns.
func (v *sagasPane) current(r *moment.Run) int32 {
	if v.pinned != nil {
		return v.pinned.Index
	}
	return r.Beat().Saga
}

// chosen is the current saga's place in the list.
func (v *sagasPane) chosen(r *moment.Run) int {
	current := v.current(r)
	return slices.IndexFunc(r.Sagas, func(s *moment.Saga) bool { return s.Index == current })
}

func (v *sagasPane) move(p *player, by int) {
	if r := p.run; len(r.Sagas) > 0 && r.Plan.Sagas > 1 {
		v.pinned = r.Sagas[clamp(v.chosen(r)+by, 0, len(r.Sagas)-1)]
	}
}

func (v *sagasPane) view(p *player, width, height int) []ink.Line {
	r := p.run
	if len(r.Sagas) == 0 {
		return []ink.Line{ink.Dim.Text("No saga has started yet.")}
	}
	var lines []ink.Line
	if r.Plan.Sagas > height && height > 1 {
		counts := ink.Plain.Text(fmt.Sprintf(" %d of %d begun", len(r.Sagas), r.Plan.Sagas))
		for i, outcome := range moment.Outcomes {
			if r.Outcomes[i] > 0 {
				counts = ink.Join(counts, ink.Space(2), tag(moment.OutcomeLook(outcome), fmt.Sprintf("%d %s", r.Outcomes[i], outcome)))
			}
		}
		lines = append(lines, counts)
		if height >= chartedHeight {
			c := runningChart(r, width)
			lines = slices.Concat([]ink.Line{ink.Spread(width, counts, ink.Dim.Text(c.name))}, c.bars(width, height/3, p.ascii))
		}
		height -= len(lines)
	}
	chosen := v.chosen(r)
	first := window(chosen, len(r.Sagas), height)
	shown := r.Sagas[first:min(first+height, len(r.Sagas))]
	names, nameWidth := make([]ink.Line, len(shown)), 0
	for i, s := range shown {
		names[i] = ink.Join(sagaTag(r, s.Index), ink.Plain.Text(" "+s.Definition.Name))
		nameWidth = clamp(names[i].Width(), nameWidth, width/4)
	}
	for i, s := range shown {
		outcome := looks[moment.OutcomeLook(s.Outcome)].style.Text(string(s.Outcome))
		line := ink.Join(pointer(first+i == chosen && r.Plan.Sagas > 1), names[i].Fit(nameWidth), ink.Space(2), outcome, ink.Space(len("completed")-outcome.Width()))
		lines = append(lines, ink.Join(line, steps(s, width-line.Width())))
	}
	return lines
}

// chartedHeight is the least in which the pane has room for a chart.
const chartedHeight = 6

// runningChart has the most sagas that ran at once in each slice of the run's time, up to the cursor.
func runningChart(r *moment.Run, width int) chart {
	end, values := max(1, r.Beats[len(r.Beats)-1].At), make([]float64, max(1, width-axisWidth))
	column := func(b moment.Beat) int {
		return min(int(float64(b.At)/float64(end)*float64(len(values))), len(values)-1)
	}
	x, running := 0, 0.0
	for _, b := range r.Beats[:r.Cursor()+1] {
		for ; x < column(b); x++ {
			values[x+1] = running
		}
		running = float64(b.Running)
		values[x] = max(values[x], running)
	}
	return chart{"running, from 0 to " + clock(end), values, ink.Accent, decimals(0)}
}

// steps lists a saga's steps. Until the line fits, those that need no attention lose their words, and then their names,
// the farthest from where the saga has got to first.
func steps(s *moment.Saga, width int) ink.Line {
	var full, named, bare []ink.Line
	reached := 0
	for _, state := range s.Steps() {
		words := state.Name
		if state.Word != "" {
			words += " (" + state.Word + ")"
		}
		if state.Look != moment.Plain {
			reached = len(full)
		}
		long := ink.Join(ink.Space(2), tag(state.Look, words))
		short, glyph := long, long
		if l := looks[state.Look]; state.Look == moment.Plain || state.Look == moment.Done || state.Look == moment.Undone || state.Look == moment.Statement {
			short, glyph = ink.Join(ink.Space(2), tag(state.Look, state.Name)), l.style.Text(" "+l.glyph)
		}
		full, named, bare = append(full, long), append(named, short), append(bare, glyph)
	}
	excess := ink.Join(full...).Width() - width
	for _, shorter := range [][]ink.Line{named, bare} {
		for lo, hi := 0, len(full)-1; lo <= hi && excess > 0; {
			i := lo
			if hi-reached > reached-lo {
				i, hi = hi, hi-1
			} else {
				lo++
			}
			excess, full[i] = excess-full[i].Width()+shorter[i].Width(), shorter[i]
		}
	}
	return ink.Join(full...)
}
