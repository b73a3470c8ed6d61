package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/compare"
)

type jsonColumn struct {
	jsonScenario
	Varied   map[string]json.RawMessage `json:"varied"`
	Measures jsonMeasures               `json:"measures"`
	Unstruck []string                   `json:"unstruck"`
	Moot     string                     `json:"protocol_cannot_matter,omitempty"`
}

type jsonMeasures struct {
	Outcomes   map[scenarios.Outcome]int `json:"outcomes"`
	P50MS      *float64                  `json:"p50_ms"`
	P99MS      *float64                  `json:"p99_ms"`
	WaitedMS   *float64                  `json:"waited_ms"`
	Messages   int                       `json:"messages"`
	Retries    int                       `json:"retries"`
	Undos      int                       `json:"undos"`
	Invariants []jsonInvariant           `json:"invariants"`
	Knows      map[string][]string       `json:"knows"`
}

type jsonInvariant struct {
	Name       string   `json:"name"`
	FalseForMS *float64 `json:"false_for_ms"`
	FalseAtEnd bool     `json:"false_at_end"`
}

// CompareJSON writes an entry for each design: what `run` prints, and the measures. Replay gives the command that runs one design.
func CompareJSON(w io.Writer, c *compare.Comparison, replay func(*compare.Column) string) error {
	before := jsonOpening("scenarios")
	for _, column := range c.Columns {
		entry := jsonColumn{
			jsonScenario: scenarioJSON(&Verdict{Scenario: column.Scenario, Result: column.Result, Replay: replay(column)}),
			Varied:       map[string]json.RawMessage{}, Measures: measuresJSON(column, c.Watched), Unstruck: []string{}, Moot: newSheet(c).moot(),
		}
		var varied []string
		for _, s := range column.Settings {
			varied, entry.Varied[s.Key] = append(varied, s.String()), typed(s.Key, s.Value)
		}
		entry.Name += "[" + strings.Join(varied, ",") + "]"
		for _, f := range column.Unstruck {
			entry.Unstruck = append(entry.Unstruck, f.String())
		}
		if err := writeJSON(w, before, entry, ""); err != nil {
			return err
		}
		before = ",\n"
	}
	_, err := fmt.Fprint(w, "\n]}\n")
	return err
}

func measuresJSON(c *compare.Column, watched bool) jsonMeasures {
	served := c.Outcomes[scenarios.Completed] > 0
	m := jsonMeasures{
		c.Outcomes, millis(c.P50, served), millis(c.P99, served), millis(c.Waited, true),
		c.Messages, c.Result.Retries, c.Result.Undos, []jsonInvariant{}, map[string][]string{},
	}
	for _, inv := range c.Invariants {
		m.Invariants = append(m.Invariants, jsonInvariant{inv.Name, millis(inv.FalseFor, watched), inv.FalseAtEnd})
	}
	for _, l := range c.Links {
		m.Knows[l.Node] = append(m.Knows[l.Node], l.Knows)
	}
	return m
}

// millis is null for what was not measured.
func millis(d scenarios.Duration, measured bool) *float64 {
	if !measured {
		return nil
	}
	return new(float64(d) / float64(scenarios.Millisecond))
}
