// Package report words what came of scenarios, for people and for programs.
package report

import (
	"fmt"
	"io"

	"sagasim/scenarios"
	"sagasim/sim"
)

// Status is how a scenario, or a whole command, came out. A later one outweighs an earlier.
type Status uint8

// The statuses.
const (
	Passed Status = iota
	Incomplete
	Failed
	Mistaken
)

func (s Status) String() string { return [...]string{"passed", "incomplete", "failed", "error"}[s] }

// Subject is one thing that has been checked: a Verdict or a Verification.
type Subject interface {
	Status() Status
	// label is its name, and where its file has it.
	label() (string, scenarios.Pos)
	// mistakes are what has kept it from being checked.
	mistakes() scenarios.Mistakes
	// gist says in one line how it came out, and account is all that the text format says below its first line.
	gist() string
	account(Style) string
	writeText(*Text)
	writeJSON(w io.Writer, before string) error
}

// Verdict is all that a format is told about one scenario.
type Verdict struct {
	Scenario *scenarios.Scenario
	// Err is what kept the scenario from running, or its databases from being saved. Without it there is a Result.
	Err    error
	Result *sim.Result
	// Story is the whole run or the part that explains a failure, if either was wanted.
	Story Story
	// CutAfter is how many events were looked at, if the run has more.
	CutAfter int
	// Saved is the folder that holds its databases, if any.
	Saved string
	// Replay is the shell command that runs it again.
	Replay string
	// Explored says that the search is what was asked for, so that even a pass tells what it has reached.
	Explored bool
	// Save is the command that saves its counterexamples, unless they are being saved.
	Save string
}

// Status is how the scenario came out.
func (v *Verdict) Status() Status {
	switch {
	case v.Err != nil:
		return Mistaken
	case len(v.Result.Failures()) > 0:
		return Failed
	case v.Result.Incomplete != "":
		return Incomplete
	}
	return Passed
}

func (v *Verdict) label() (string, scenarios.Pos) { return v.Scenario.Name, v.Scenario.Pos }

func (v *Verdict) mistakes() scenarios.Mistakes { return MistakesOf(v.Err).Sorted() }

// Tally counts scenarios by their Status.
type Tally [Mistaken + 1]int

// Status is the worst that it has counted.
func (t Tally) Status() Status {
	worst := Mistaken
	for worst > Passed && t[worst] == 0 {
		worst--
	}
	return worst
}

func (t Tally) failed() int { return t[Failed] + t[Mistaken] }

func (t Tally) total() int { return t[Passed] + t[Incomplete] + t.failed() }

func (t Tally) String() string {
	line := fmt.Sprintf("%d passed, %d failed", t[Passed], t.failed())
	if t[Incomplete] > 0 {
		line += fmt.Sprintf(", %d incomplete", t[Incomplete])
	}
	return line
}

// Format writes verdicts as they come, and is closed after the last.
type Format interface {
	Add(Subject) error
	Close(Tally) error
}

// Refuser is a Format whose reader does not see standard error, and so must be told when mistakes keep everything from running.
type Refuser interface {
	Refuse(scenarios.Mistakes) error
}
