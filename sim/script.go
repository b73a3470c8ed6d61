package sim

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// The verbs of a line of `moves`, besides the faults.
const (
	timerVerb   = "timer"
	expireVerb  = "expire"
	retryVerb   = "retry"
	killVerb    = "kill"
	restartVerb = "restart"
)

// scriptLine is a line of `moves`: [@TIME[+STEPS]] SUBJECT [ROLE] [#N][: VERB].
type scriptLine struct {
	scenarios.Move
	// timed says that it is a move in a timed run, at that moment and after so many of its steps.
	timed bool
	at    scenarios.Duration
	beat  int
	// target is a saga and a role, or a node. nth picks among several that match, from 0.
	target string
	nth    int
	verb   string
	faults Faults
}

var linePattern = regexp.MustCompile(`^(?:@([^\s+]+)(?:\+(\d{1,9}))?\s+)?([^\s:][^:]*?)(?:\s+#([1-9]\d{0,8}))?\s*(?::\s*(.*))?$`)

func (c Choice) String() string {
	switch {
	case c.Always:
		return string(c.Kind) + " always"
	case c.Point != "":
		return string(c.Kind) + " " + string(c.Point)
	}
	return string(c.Kind)
}

func (f Faults) String() string {
	var names []string
	for i := 0; i < len(f) && f[i].Kind != ""; i++ {
		names = append(names, f[i].String())
	}
	return strings.Join(names, " + ")
}

func parseScript(moves []scenarios.Move) ([]scriptLine, error) {
	var script []scriptLine
	var mistakes scenarios.Mistakes
	for _, move := range moves {
		line, cause := parseLine(move)
		if cause != "" {
			mistakes = append(mistakes, scenarios.Mistake{Pos: move.Pos, Cause: fmt.Sprintf("move %q: %s", move.Line, cause)})
		}
		if n := len(script); n > 0 && script[n-1].timed && !line.timed {
			line.timed, line.at, line.beat = true, script[n-1].at, 0
		}
		script = append(script, line)
	}
	if len(mistakes) > 0 {
		return nil, mistakes
	}
	return script, nil
}

func parseLine(move scenarios.Move) (line scriptLine, cause string) {
	parts := linePattern.FindStringSubmatch(strings.TrimSpace(move.Line))
	if parts == nil {
		return line, `write a saga and a message, and perhaps a fault: "o1 charge" or "o1 charge: delay"`
	}
	line = scriptLine{Move: move, timed: parts[1] != "", beat: math.MaxInt, target: words(parts[3]), verb: strings.ToLower(words(parts[5]))}
	if line.timed {
		var err error
		if line.at, err = scenarios.ParseDuration(parts[1]); err != nil || line.at == scenarios.Forever {
			return line, fmt.Sprintf("%q is not a time, such as 250ms or 1.5s", parts[1])
		}
	}
	if parts[2] != "" {
		line.beat, _ = strconv.Atoi(parts[2])
	}
	if parts[4] != "" {
		line.nth, _ = strconv.Atoi(parts[4])
		line.nth--
	}
	verbs := []string{timerVerb, expireVerb, retryVerb, killVerb, restartVerb}
	if line.verb == "" || slices.Contains(verbs, line.verb) {
		return line, ""
	}
	line.faults, cause = parseFaults(line.verb, verbs)
	line.verb = ""
	return line, cause
}

func parseFaults(text string, verbs []string) (faults Faults, cause string) {
	for i, name := range strings.Split(text, "+") {
		if name = words(name); name == string(scenarios.Crash) {
			name += " " + string(scenarios.AfterCommit)
		}
		known := slices.IndexFunc(Choices, func(c Choice) bool { return c.String() == name })
		if known < 0 {
			if text != name {
				verbs = nil
			}
			for _, c := range Choices {
				verbs = append(verbs, c.String())
			}
			return faults, fmt.Sprintf("unknown move %q%s", name, scenarios.Suggest(name, verbs))
		}
		if i > 0 && !faults[i-1].Precedes(Choices[known]) {
			return faults, fmt.Sprintf("%s cannot follow %s in one delivery: the order is duplicate, then delay or crash, then error or reject", name, faults[i-1])
		}
		faults[i] = Choices[known]
	}
	return faults, ""
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }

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
	case callTimer:
		return id + s.log.Busy(s.Kind.Steps[it.index]).Role, timerVerb
	case deadlineTimer:
		return id + "deadline", timerVerb
	case expiryTimer:
		return id + s.Kind.Work(int(it.index)).Role, expireVerb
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
	switch run, id := w.plan.Run(subject), w.plan.Node(line.target); {
	case line.verb == retryVerb:
		return run >= 0 && w.retryParked(run, role)
	case !w.Mortal(id) || (w.nodes[id].down > 0) != (line.verb == restartVerb):
		return false
	case line.verb == killVerb:
		w.down(id, scenarios.Outage, "", scenarios.Forever)
	default:
		w.node(id).down = 1
		w.up(id)
	}
	return true
}

// Mortal says that a node can be down.
func (w *World) Mortal(id plan.NodeID) bool {
	return id != plan.Nowhere && id != w.plan.Client && (id != w.plan.Coordinator || w.plan.Coordinated())
}
