// Package export writes one run as a file to pass on: a web page, an SVG or Mermaid diagram, or OpenTelemetry traces.
package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/ui/moment"
	"sagasim/ui/report"
)

// MaxEvents is the longest run that is reported. It is several hundred sagas, and about as much as a browser draws with ease.
const MaxEvents = 25_000

// Format writes a report.
type Format func(*Report, io.Writer) error

// Formats has each format under the ending of its file's name.
var Formats = map[string]Format{".html": (*Report).HTML, ".svg": (*Report).SVG, ".mmd": (*Report).Mermaid, ".otlp.json": (*Report).OTLP}

// Report is a scenario's verdict, and the one run that is shown for it.
type Report struct {
	report.Verdict
	// Shown says which run that is, if a search gave a choice.
	Shown string
	// Ended is the real time at which its traces end.
	Ended time.Time

	run *moment.Run
}

// New records the run to show. searched is the result of the scenario's search, and nil if it asks for none.
func New(ctx context.Context, sc *scenarios.Scenario, searched *sim.Result) (*Report, error) {
	r, shown := &Report{Verdict: report.Verdict{Scenario: sc, Result: searched}, Ended: time.Now()}, sc
	if searched != nil && searched.Search != nil {
		shown, r.Shown = pick(sc, searched)
	}
	var err error
	if r.run, err = moment.Record(ctx, shown); err != nil {
		return nil, err
	}
	if len(r.run.Events) > MaxEvents {
		return nil, fmt.Errorf("the run of %s has more than %d events, the limit for a report; start fewer sagas, or shorten its horizon", sc.Name, MaxEvents)
	}
	if searched == nil {
		r.Result = r.run.Result
	}
	return r, nil
}

// pick prefers a counterexample that fails the scenario to one that it expects, and either to the timed run.
func pick(sc *scenarios.Scenario, searched *sim.Result) (*scenarios.Scenario, string) {
	all, extent := searched.Search.Counterexamples, report.Extent(searched.Search)
	if len(all) == 0 {
		return sc, fmt.Sprintf("This is the timed run, as the search (%s) found no counterexample.", extent)
	}
	i, which := slices.IndexFunc(all, func(c sim.Counterexample) bool { return !searched.Foresees(c.Finding) }), "first unexpected"
	if i < 0 {
		i, which = 0, "first"
	}
	return all[i].Scenario, fmt.Sprintf("This is the %s counterexample of the search (%s): %s, with %s.",
		which, extent, all[i].Finding, report.Example{Counterexample: all[i]}.Needs(sc))
}

// plain spells out what cannot be seen in users' text. Each format still has to escape its own markup.
func plain(text string) string { return report.ForXML(report.Safe(text)) }

// clip is plain, for a place that has only so many columns.
func clip(text string, columns int) string { return ansi.Truncate(plain(text), columns, "…") }

// prose is plain, for text that was wrapped in its file.
func prose(text string) string { return plain(report.OneLine(text)) }
