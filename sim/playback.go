package sim

import (
	"cmp"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/script"
	"sagasim/sim/state"
)

// playback makes the moves of a scenario's script.
type playback struct {
	world *World
	// lines are those still to come, and passedOver those that were not possible.
	lines      []script.Line
	passedOver []scenarios.Move
}

func (p *playback) done() bool { return len(p.lines) == 0 }

// due says that the next line's time has come. A timed line ends the free choice of moves.
func (p *playback) due() bool {
	if p.done() {
		return false
	}
	w, line := p.world, &p.lines[0]
	if !line.Timed {
		return true
	}
	w.toTimed()
	next := w.kernel.Earliest()
	return next == nil || next.At > line.At || next.At == line.At && w.recorder.MovesAt(line.At) >= line.After
}

func (p *playback) next() {
	line := p.lines[0]
	p.lines = p.lines[1:]
	p.world.kernel.AdvanceTo(line.At)
	if possible := p.play(&line); !possible {
		p.passedOver = append(p.passedOver, line.Move)
	}
}

// play makes a line's move, and says whether it was possible.
func (p *playback) play(line *script.Line) bool {
	w := p.world
	if line.Verb == scenarios.WaitVerb {
		return w.kernel.Wait(line.Span)
	}
	found := w.matches(line)
	if line.Verb == scenarios.RetryVerb || line.Verb == scenarios.KillVerb || line.Verb == scenarios.RestartVerb && found == nil {
		w.kernel.Progress()
		possible := p.intervene(line)
		w.endMove()
		return possible
	}
	if line.Nth >= len(found) {
		return false
	}
	_, struck := w.Apply(Move{Entry: found[line.Nth], Faults: line.Faults, Through: line.Verb == "" && !line.Begins && w.kernel.Untimed()})
	return struck
}

// intervene is what a person does: to parked work, or to a node.
func (p *playback) intervene(line *script.Line) bool {
	w := p.world
	if line.Verb == scenarios.RetryVerb {
		id, role, _ := strings.Cut(line.Target, " ")
		return p.retryParked(w.plan.Saga(id), role)
	}
	node, restart := w.plan.Node(line.Target), line.Verb == scenarios.RestartVerb
	switch {
	case !fault.CanGoDown(w.plan, node) || w.kernel.Down(node) != restart:
		return false
	case restart:
		w.nodes.Revive(node)
	default:
		w.nodes.Stop(node, &fault.Hit{Kind: scenarios.Outage, For: scenarios.Forever})
	}
	return true
}

func (p *playback) retryParked(saga int32, role string) bool {
	w := p.world
	if saga < 0 || w.registry.Get(saga) == nil {
		return false
	}
	works := w.registry.Get(saga).Definition.Works
	i := slices.IndexFunc(works, func(work *plan.Work) bool { return work.Role == role && w.registry.Parked(saga, work) })
	if i < 0 {
		return false
	}
	ticket := w.services.Ticket(saga, works[i])
	if ticket == nil {
		return w.coordinator.RetryParked(saga, works[i])
	}
	e := w.network.Envelope(ticket)
	e.Sweep, e.Manual, e.Exempt = true, true, true
	w.deliverNow(e)
	return true
}

// matches lists the entries that a line could mean, of those that can happen now: those in flight first, and then the oldest.
func (w *World) matches(line *script.Line) (found []int) {
	var possible []int
	if w.kernel.Untimed() {
		possible = w.kernel.Moves(nil)
	}
	agenda := w.kernel.Agenda()
	for i := range agenda {
		if !w.arrivesAtOnce(&agenda[i]) && !slices.Contains(possible, i) {
			continue
		}
		if target, verb := w.kernel.Name(&agenda[i]); verb == line.Verb && line.Names(target) {
			found = append(found, i)
		}
	}
	slices.SortFunc(found, func(i, j int) int {
		a, b := &agenda[i], &agenda[j]
		return cmp.Or(cmp.Compare(state.Bits(a.Held), state.Bits(b.Held)), cmp.Compare(a.Seq, b.Seq))
	})
	return found
}

// Line is the line of `moves` that makes a move now.
func (w *World) Line(m Move) string {
	line := script.Line{Faults: m.Faults}
	e := &w.kernel.Agenda()[m.Entry]
	line.Target, line.Verb = w.kernel.Name(e)
	line.Begins = line.Verb == "" && w.mayOpen(e)
	if line.Verb == scenarios.WaitVerb {
		line.Span = w.ties.next() - w.kernel.Now()
		return line.Write()
	}
	line.Nth = slices.Index(w.matches(&line), m.Entry)
	return line.Write()
}

// mayOpen says that an entry is a request, or a start that is one, for a transaction that runs a statement at a time.
func (w *World) mayOpen(e *kernel.Entry) bool {
	m := e.Message
	if m == nil {
		m = startOf(w.plan, w.plan.NewSaga(e.Saga))
	}
	whole := m.Kind == protocol.Start && w.plan.OneTransaction()
	return (m.Asks() || whole) && w.databases.Interleaves(w.plan.Nodes[m.To])
}
