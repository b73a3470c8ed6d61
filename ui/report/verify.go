package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim/verify"
)

// Verification is all that a format is told about one real service in one scenario.
type Verification struct {
	Scenario *scenarios.Scenario
	Live     *scenarios.Live
	// Err is what kept it from being checked. Without it there is a Result.
	Err    error
	Result *verify.Result
	// Replay is the shell command that checks it again, and Explore the one that searches the design that it follows.
	Replay, Explore string
}

// Status is how the service came out.
func (v *Verification) Status() Status {
	switch {
	case v.Err != nil:
		return Mistaken
	case len(v.Result.Mismatches) > 0:
		return Failed
	case v.Result.Incomplete != "":
		return Incomplete
	}
	return Passed
}

func (v *Verification) label() (string, scenarios.Pos) {
	return v.Live.Service + " in " + v.Scenario.Name, v.Live.Pos
}

func (v *Verification) mistakes() scenarios.Mistakes { return MistakesOf(v.Err).Sorted() }

func (v *Verification) account(style Style) string { return belowHeadline(v, style, true) }

func (v *Verification) gist() string {
	switch v.Status() {
	case Mistaken:
		return Safe(v.mistakes()[0].Error())
	case Failed:
		return Safe(v.what(v.Result.Mismatches[0]))
	case Incomplete:
		return Safe("no verdict: " + v.Result.Incomplete)
	}
	return v.extent()
}

// extent says how much has been played.
func (v *Verification) extent() string {
	r := v.Result
	switch {
	case r.Listed == 0:
		return "no sequence played"
	case r.Sequences < r.Listed:
		return humanize.Comma(int64(r.Sequences)) + " of " + many(r.Listed, "sequence") + " played"
	case r.Races == 0:
		return many(r.Sequences, "sequence") + " played"
	}
	return fmt.Sprintf("%s played, from runs with %s; %s, at least %d times each",
		many(r.Sequences, "sequence"), strings.TrimPrefix(upTo(v.Scenario.Explore.Faults), "with "), Count(r.Races, "race"), verify.MinHeats)
}

// Playing is one line on a verification under way.
func Playing(name string, sequences, of int, elapsed time.Duration) string {
	return fmt.Sprintf("verifying %s: %s of %s, %s", elapsed.Round(time.Second), humanize.Comma(int64(sequences)), many(of, "sequence"), Safe(name))
}
