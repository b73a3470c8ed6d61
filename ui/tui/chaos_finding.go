package tui

import (
	"slices"

	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// showsBatch says that the run is one that was chosen in chaos.
func (p *player) showsBatch() bool {
	if p.origin == nil || p.origin.shown != p.scenario {
		return false
	}
	_, chaos := p.origin.results.(*chaosScreen)
	return chaos
}

// arrive lands in the finding's batch one step before its first event, marks it, and follows its saga.
func (seen sighting) arrive(m *model, _ *moment.Run) {
	p, r := m.player, m.player.run
	r.Seek(len(r.Beats))
	i := slices.IndexFunc(r.Findings, func(f *trace.Finding) bool { return f.Key == seen.Key })
	if i < 0 {
		m.say(ink.Warn, "This batch is too long to show as far as "+seen.String()+". [esc] leads back to chaos.")
		return
	}
	f := r.Findings[i]
	p.marked, p.messages, p.sagas, p.zoomed = f, messagesPane{}, sagasPane{pinned: sagaOf(r, f)}, false
	p.seek(firstBeat(r, f) - 1)
	onward := "[space] plays on"
	if len(f.Events) > 0 {
		onward += ", [!] goes to each of its events"
	}
	m.say(ink.Accent, "This is just before "+seen.String()+". "+onward+", and [esc] leads back to chaos.")
}

// sagaOf is the saga of a finding's first event that has one, or else the first that it names. It may be nil.
func sagaOf(r *moment.Run, f *trace.Finding) *moment.Saga {
	var ids []string
	for _, event := range f.Events {
		ids = append(ids, sagaID(r, r.Events[event].Saga))
	}
	for _, id := range append(ids, f.Sagas...) {
		if i := slices.IndexFunc(r.Sagas, func(s *moment.Saga) bool { return r.Plan.ID(s.Index) == id }); i >= 0 {
			return r.Sagas[i]
		}
	}
	return nil
}

// firstBeat is that of a finding's first event or, if it has none, the one at which it is found. It moves the cursor.
func firstBeat(r *moment.Run, f *trace.Finding) int {
	if len(f.Events) > 0 {
		return r.BeatOf(f.Events[0])
	}
	r.Seek(0)
	for !r.AtEnd() && !slices.Contains(r.Findings, f) {
		r.Seek(r.Cursor() + 1)
	}
	return r.Cursor()
}
