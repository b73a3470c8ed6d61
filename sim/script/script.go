// Package script reads and writes the lines of a scenario's `moves`.
package script

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/fault"
)

// Line is a line of `moves`: [@TIME[+STEPS]] SUBJECT [ROLE] [#N][: VERB].
type Line struct {
	scenarios.Move
	// Timed says that it is a move in a timed run: at that time, and after so many of the moves at that time.
	Timed bool
	At    scenarios.Duration
	After int
	// Target is a saga and a role, or a node. Nth picks among several that match, from 0.
	Target string
	Nth    int
	// Verb is empty for a message that arrives, with any Faults.
	Verb   string
	Faults fault.Chosen
	// Begins leaves the transaction of a request open after its first statement, for lines with `next` to go on with.
	Begins bool
	// Span is how long a `wait` lasts.
	Span scenarios.Duration
}

// Write gives the text of an untimed line.
func (l *Line) Write() string {
	text := l.Target
	if l.Nth > 0 {
		text += fmt.Sprintf(" #%d", l.Nth+1)
	}
	verbs := []string{l.Verb, l.Faults.String()}
	if l.Begins {
		verbs[0] = scenarios.BeginVerb
	}
	if l.Verb == scenarios.WaitVerb {
		verbs[0] += " " + l.Span.String()
	}
	if verbs = slices.DeleteFunc(verbs, func(verb string) bool { return verb == "" }); len(verbs) > 0 {
		text += ": " + strings.Join(verbs, " + ")
	}
	return text
}

// Names says that the line is about a target, however that is spaced.
func (l *Line) Names(target string) bool { return words(l.Target) == words(target) }

// Parse reads a scenario's moves. The error is scenarios.Mistakes.
func Parse(sc *scenarios.Scenario) ([]Line, error) {
	if len(sc.Moves) == 0 {
		return nil, nil
	}
	var lines []Line
	var mistakes scenarios.Mistakes
	spelt := sc.Speller()
	for _, move := range sc.Moves {
		line, err := ParseLine(move)
		if err != nil {
			mistakes = append(mistakes, scenarios.Mistake{Pos: move.Pos, Cause: fmt.Sprintf("move %q: %v", move.Line, err)})
		}
		if n := len(lines); n > 0 && lines[n-1].Timed && !line.Timed {
			line.Timed, line.At, line.After = true, lines[n-1].At, 0
		}
		line.Target = spelt(line.Target)
		lines = append(lines, line)
	}
	if len(mistakes) > 0 {
		return nil, mistakes
	}
	return lines, nil
}

var linePattern = regexp.MustCompile(`^(?:@([^\s+]+)(?:\+(\d{1,9}))?\s+)?([^\s:][^:]*?)(?:\s+#([1-9]\d{0,8}))?\s*(?::\s*(.*))?$`)

// ParseLine reads one line.
func ParseLine(move scenarios.Move) (line Line, err error) {
	parts := linePattern.FindStringSubmatch(strings.TrimSpace(move.Line))
	if parts == nil {
		return line, errors.New(`write a saga and a message, and perhaps a fault: "o1 charge" or "o1 charge: delay"`)
	}
	at, after, target, nth, verb := parts[1], parts[2], parts[3], parts[4], strings.ToLower(words(parts[5]))
	line = Line{Move: move, Timed: at != "", After: math.MaxInt, Target: words(target)}
	if line.Timed {
		line.At, err = scenarios.ParseDuration(at)
		if err != nil || line.At == scenarios.Forever {
			return line, fmt.Errorf("%q is not a time, such as 250ms or 1.5s", at)
		}
	}
	// The pattern lets only numbers through.
	if after != "" {
		line.After, _ = strconv.Atoi(after)
	}
	if nth != "" {
		line.Nth, _ = strconv.Atoi(nth)
		line.Nth--
	}
	return line, line.readVerb(verb)
}

// readVerb takes all that follows the colon. Faults may come with a statement, as they do with a message.
func (l *Line) readVerb(text string) (err error) {
	if verb, span, _ := strings.Cut(text, " "); verb == scenarios.WaitVerb {
		return l.readWait(span)
	}
	switch first, faults, _ := strings.Cut(text, "+"); strings.TrimSpace(first) {
	case scenarios.BeginVerb:
		l.Begins, text = true, faults
	case scenarios.NextVerb:
		l.Verb, text = scenarios.NextVerb, faults
	}
	switch {
	case text == "":
	case slices.Contains(scenarios.Verbs, text):
		l.Verb = text
	default:
		l.Faults, err = fault.ParseChosen(text, scenarios.Verbs)
	}
	return err
}

func (l *Line) readWait(span string) (err error) {
	l.Verb = scenarios.WaitVerb
	l.Span, err = scenarios.ParseDuration(span)
	if err != nil || l.Span == scenarios.Forever || !strings.EqualFold(l.Target, scenarios.ClockSubject) {
		return errors.New(`only the clock waits, and for a set time: "clock: wait 6d"`)
	}
	return nil
}

// Faults counts those that moves bring.
func Faults(moves ...scenarios.Move) (n int) {
	for _, move := range moves {
		line, _ := ParseLine(move) // A line that is no move brings none.
		n += line.Faults.Count()
		if line.Verb == scenarios.KillVerb {
			n++
		}
	}
	return n
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }
