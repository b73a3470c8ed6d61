package sim

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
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
