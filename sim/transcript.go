package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
)

// Transcript writes a search's run as lines of `moves`. The search may have forgotten dead marks, which the lines must let expire in their time.
type Transcript struct {
	x     *Explorer
	moves []madeMove
}

// madeMove is a move with its entry, whose place on the agenda may be another, and the time at which it has ended.
type madeMove struct {
	Move
	entry kernel.Entry
	at    scenarios.Duration
}

// Transcribe begins one, at the start of the explorer's run.
func (x *Explorer) Transcribe() *Transcript { return &Transcript{x: x} }

// Apply makes a move, and notes it.
func (t *Transcript) Apply(m Move) {
	entry := t.x.Agenda()[m.Entry]
	t.x.Apply(m)
	t.moves = append(t.moves, madeMove{m, entry, t.x.kernel.Now()})
}

// Lines plays the run again, with every mark, and names its moves.
func (t *Transcript) Lines() (lines []string) {
	x := t.x
	play := func(m Move) {
		lines = append(lines, x.Line(m))
		x.Apply(m)
	}
	x.Begin()
	for _, made := range t.moves {
		for i := x.firstExpiry(); i >= 0 && x.Agenda()[i].At < made.at; i = x.firstExpiry() {
			play(Move{Entry: i})
		}
		made.Entry = slices.IndexFunc(x.Agenda(), func(e kernel.Entry) bool {
			return e.Seq == made.entry.Seq && e.Likeness() == made.entry.Likeness()
		})
		play(made.Move)
	}
	return lines
}

// firstExpiry finds the timer of the mark that is next to expire, or gives -1.
func (x *Explorer) firstExpiry() int {
	agenda, first := x.Agenda(), -1
	for i := range agenda {
		if x.Expires(&agenda[i]) && (first < 0 || agenda[i].At < agenda[first].At) {
			first = i
		}
	}
	return first
}
