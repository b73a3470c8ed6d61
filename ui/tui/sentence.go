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
		return "Space plays. The right arrow takes one step."
	case r.AtEnd() && r.Result == nil:
		return "The recording stops here."
	case r.AtEnd():
		return "The run is over. The left arrow steps back, and g goes to the start."
	}
	var b strings.Builder
	subject := plan.Nowhere
	events := r.Step()
	quiet := !slices.ContainsFunc(events, func(e trace.Event) bool { return !e.Plumbing() && e.Kind != trace.Found })
	for _, e := range events[:min(len(events), 50)] {
		tells := !e.Plumbing() || e.Kind == trace.Started || e.Kind == trace.Answered || quiet && e.Kind == trace.Arrived
		if !tells || e.Kind == trace.Found {
			continue
		}
		words := r.Tell(&e)
		// Some events are told with a subject of their own.
		own := e.Kind == trace.Barred || e.Message != nil && strings.HasPrefix(words, r.Label(e.Message)+" ") ||
			e.Work != nil && strings.HasPrefix(words, r.Role(&e)+" ") || strings.HasPrefix(words, "the signal ")
		switch {
		case !own && e.Node == subject:
			b.WriteString(", and ")
		case b.Len() > 0:
			b.WriteString("; ")
		}
		if own {
			subject = plan.Nowhere
		} else if e.Node != subject {
			subject, words = e.Node, r.Name(e.Node)+" "+words
		}
		b.WriteString(words)
	}
	if saga := r.Lines[r.Beats[r.Cursor()-1].Lines].Saga; r.Plan.Sagas > 1 && saga != trace.NoSaga {
		return r.Plan.ID(saga) + ": " + b.String() + "."
	}
	return b.String() + "."
}
