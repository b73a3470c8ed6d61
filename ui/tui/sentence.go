package tui

import (
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// sentence tells what the node did in the current beat.
func sentence(r *moment.Run) string {
	switch {
	case r.Cursor() == 0:
		return "[space] plays or pauses. [→] takes one step, and [enter] shows its SQL."
	case r.AtEnd() && r.Result == nil:
		return "The recording stops here."
	case r.AtEnd():
		return "The run is over. [←] steps back, and [g] goes to the start."
	}
	lines := r.Lines[r.Beats[r.Cursor()-1].Lines:r.Beat().Lines]
	words := joinClauses(r, clauses(r, lines))
	if saga := lines[0].Saga; r.Plan.Sagas > 1 && saga != trace.NoSaga {
		return r.Plan.ID(saga) + ": " + words + "."
	}
	return words + "."
}

// clause is what a node does or, at Nowhere, words that have a subject of their own.
type clause struct {
	node  plan.NodeID
	words string
}

// clauses tell the events of the beat's step, with what only its lines know of: the broker, and the steps of one transaction.
func clauses(r *moment.Run, lines []moment.Line) (all []clause) {
	const most = 50
	events := r.Step()
	first := r.Beat().Events - len(events)
	quiet := !slices.ContainsFunc(events, func(e trace.Event) bool { return !e.Plumbing() && e.Kind != trace.Found })
	for n, e := range events[:min(len(events), most)] {
		i := first + n
		tells := !e.Plumbing() || e.Kind == trace.Started && !r.Plan.OneTransaction() || e.Kind == trace.Answered || quiet && e.Kind == trace.Arrived
		summed := slices.ContainsFunc(lines, func(l moment.Line) bool { return l.Whole && l.Tag.Look != moment.Undone && l.Shows(i) })
		if tells && !summed && e.Kind != trace.Found {
			all = append(all, eventClause(r, &e))
		}
		for _, l := range lines {
			switch {
			case l.First == i && l.Publishes():
				all = append(all, clause{l.From, "publishes " + l.Label + " to the broker"})
			case l.First == i && l.Event && !l.Short && !quiet:
				all = append(all, clause{l.To, "gets " + l.Brief})
			case max(l.First, first) == i && l.Whole:
				all = append(all, clause{l.To, tellWhole(r, l)})
			}
		}
	}
	return all
}

func eventClause(r *moment.Run, e *trace.Event) clause {
	words := r.Tell(e)
	own := e.Kind == trace.Barred || e.Message != nil && strings.HasPrefix(words, r.Label(e.Message)+" ") ||
		e.Work != nil && strings.HasPrefix(words, r.Role(e)+" ") || strings.HasPrefix(words, "the signal ")
	if own {
		return clause{plan.Nowhere, words}
	}
	return clause{e.Node, words}
}

// tellWhole words a step, the commit or the rollback of a saga that is one transaction.
func tellWhole(r *moment.Run, l moment.Line) string {
	if l.Tag.Look == moment.Done {
		return l.Tag.Word + " as one transaction"
	}
	if l.Tag.Look == moment.Undone {
		return l.Tag.Word
	}
	const shown = 3
	var changes []string
	for _, e := range r.Events[l.First : l.Last+1] {
		for _, c := range e.Changes[:min(len(e.Changes), shown-len(changes))] {
			changes = append(changes, c.String())
		}
	}
	return strings.TrimSuffix("runs "+r.Role(&r.Events[l.Last])+", not yet committed: "+strings.Join(changes, "; "), ": ")
}

func joinClauses(r *moment.Run, all []clause) string {
	var b strings.Builder
	subject := plan.Nowhere
	for _, c := range all {
		switch {
		case c.node != plan.Nowhere && c.node == subject:
			b.WriteString(", and ")
		case b.Len() > 0:
			b.WriteString("; ")
		}
		if c.node != plan.Nowhere && c.node != subject {
			b.WriteString(r.Name(c.node) + " ")
		}
		subject = c.node
		b.WriteString(c.words)
	}
	return b.String()
}
