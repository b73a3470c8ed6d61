package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// name is how a line of `moves` calls an item.
func (w *World) name(it *item) (target, verb string) {
	if it.kind == clockTimer {
		return "clock", timerVerb
	}
	if it.run == trace.NoSaga {
		return w.plan.Nodes[it.node].Name, timerVerb
	}
	id, s := w.plan.ID(it.run)+" ", w.runs[it.run].live
	switch it.kind {
	case clientTimer:
		return id + scenarios.StartRole, ""
	case dueTimer:
		return id + scenarios.StartRole, timerVerb
	case callTimer:
		return id + s.log.Busy(s.Kind.Steps[it.index]).Role, timerVerb
	case deadlineTimer:
		return id + "deadline", timerVerb
	case expiryTimer:
		return id + s.Kind.Works[int(it.index)].Role, expireVerb
	}
	return id + it.msg.Role(), ""
}

// matches lists the possible moves that have a name: those in flight first, and then the oldest.
func (w *World) matches(target, verb string) []int {
	var found []int
	add := func(i int) {
		if t, v := w.name(&w.agenda[i]); v == verb && words(t) == words(target) {
			found = append(found, i)
		}
	}
	var moves []Move
	if w.free {
		moves = w.Moves(nil)
	}
	for i := range w.agenda {
		// A message that can change nothing need not wait for its time.
		if it := &w.agenda[i]; it.kind == message && (!w.free || w.dead(it)) || slices.Contains(moves, Move{Item: i}) {
			add(i)
		}
	}
	slices.SortFunc(found, func(i, j int) int {
		a, b := &w.agenda[i], &w.agenda[j]
		return cmp.Or(cmp.Compare(a.flags&held, b.flags&held), cmp.Compare(a.seq, b.seq))
	})
	return found
}

// Line is the line of `moves` that makes a move now.
func (w *World) Line(m Move) string {
	target, verb := w.name(&w.agenda[m.Item])
	line := target
	if nth := slices.Index(w.matches(target, verb), m.Item); nth > 0 {
		line += fmt.Sprintf(" #%d", nth+1)
	}
	if verb = cmp.Or(verb, m.Faults.String()); verb != "" {
		line += ": " + verb
	}
	return line
}

// playScript makes the script's next move if its time has come, and says whether it had.
func (w *World) playScript() bool {
	line := &w.script[0]
	if line.timed {
		w.toTimed()
		for len(w.agenda) > 0 && w.stale(&w.agenda[0]) {
			w.agenda.take(0)
		}
		beat := 0
		if w.beatAt == line.at {
			beat = w.beat
		}
		if len(w.agenda) > 0 && (w.agenda[0].at < line.at || w.agenda[0].at == line.at && beat < line.beat) {
			return false
		}
		w.now = max(w.now, line.at)
	}
	w.playLine()
	return true
}

func (w *World) playLine() {
	line := w.script[0]
	w.script = w.script[1:]
	if !w.play(&line) {
		w.passedOver = append(w.passedOver, line.Move)
	}
}

// play makes a line's move, and says whether it was possible.
func (w *World) play(line *scriptLine) bool {
	if line.verb != retryVerb && line.verb != killVerb && line.verb != restartVerb {
		found := w.matches(line.target, line.verb)
		if line.nth >= len(found) {
			return false
		}
		_, struck := w.Apply(Move{found[line.nth], line.faults})
		return struck
	}
	defer w.endStep()
	w.progress()
	subject, role, _ := strings.Cut(line.target, " ")
	switch run, id := w.plan.Saga(subject), w.plan.Node(line.target); {
	case line.verb == retryVerb:
		return run >= 0 && w.retryParked(run, role)
	case !w.mortal(id) || (w.nodes[id].down > 0) != (line.verb == restartVerb):
		return false
	case line.verb == killVerb:
		w.down(id, scenarios.Outage, "", scenarios.Forever)
	default:
		w.node(id).down = 1
		w.up(id)
	}
	return true
}

// mortal says that a node can be down.
func (w *World) mortal(id plan.NodeID) bool {
	return id != plan.Nowhere && id != w.plan.Client && (id != w.plan.Coordinator || w.plan.Coordinated())
}
