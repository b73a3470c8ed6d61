package report

import (
	"encoding/json"
	"io"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/verify"
	"sagasim/store"
)

type jsonService struct {
	Name     string `json:"name"`
	Scenario string `json:"scenario"`
	jsonPlace
	Passed       bool                       `json:"passed"`
	Status       string                     `json:"status"`
	Sequences    int                        `json:"sequences"`
	Listed       int                        `json:"sequences_listed"`
	Races        int                        `json:"races"`
	Mismatches   []jsonMismatch             `json:"mismatches"`
	BehavesLike  map[string]json.RawMessage `json:"behaves_like"`
	Consequences []jsonFinding              `json:"findings"`
	NotCovered   []string                   `json:"not_covered,omitempty"`
	Errors       []jsonMistake              `json:"errors"`
	Incomplete   string                     `json:"incomplete,omitempty"`
	Replay       string                     `json:"replay"`
}

type jsonMismatch struct {
	What     string         `json:"what"`
	Why      string         `json:"why"`
	Race     bool           `json:"race"`
	Reset    string         `json:"reset"`
	Requests []jsonExchange `json:"requests"`
	Answer   string         `json:"answer,omitempty"`
	Rows     []jsonRows     `json:"rows"`
}

type jsonExchange struct {
	Saga     string `json:"saga"`
	Step     string `json:"step"`
	Phase    string `json:"phase"`
	Curl     string `json:"curl"`
	Awaited  bool   `json:"awaited"`
	Expected string `json:"expected"`
	Actual   string `json:"actual,omitempty"`
	Said     string `json:"said,omitempty"`
}

type jsonRows struct {
	jsonPlace
	Columns []string            `json:"columns"`
	Model   [][]json.RawMessage `json:"model"`
	Real    [][]json.RawMessage `json:"real"`
}

func (v *Verification) writeJSON(w io.Writer, before string) error {
	status := v.Status()
	s := jsonService{
		Name: v.Live.Service, Scenario: v.Scenario.Name, jsonPlace: placeOf(v.Live.Pos), Passed: status == Passed, Status: status.String(),
		Mismatches: []jsonMismatch{}, BehavesLike: map[string]json.RawMessage{}, Consequences: []jsonFinding{}, Errors: mistakesJSON(v.mistakes()), Replay: v.Replay,
	}
	if r := v.Result; r != nil {
		s.Sequences, s.Listed, s.Races, s.Incomplete = r.Sequences, r.Listed, r.Races, r.Incomplete
		s.NotCovered = r.Gaps
		for _, m := range r.Mismatches {
			s.Mismatches = append(s.Mismatches, v.mismatchJSON(m))
		}
		if r.Diagnosis != nil {
			s.diagnose(r.Diagnosis)
		}
	}
	return writeJSON(w, before, s, "")
}

func (s *jsonService) diagnose(d *verify.Diagnosis) {
	for _, setting := range d.Settings {
		s.BehavesLike[scenarios.PlainKey(setting.Key)] = typed(setting.Key, setting.Value)
	}
	for _, c := range d.New {
		found := findingJSON(c.Finding, false)
		found.jsonExample = exampleJSON(d.Search, c.Finding)
		s.Consequences = append(s.Consequences, found)
	}
}

func (v *Verification) mismatchJSON(m *verify.Mismatch) jsonMismatch {
	j := jsonMismatch{v.what(m), v.why(m), m.Raced, m.Reset, []jsonExchange{}, m.Answer, []jsonRows{}}
	for _, x := range m.Exchanges {
		e := jsonExchange{x.Saga, x.Work.Action.Name, x.Work.Phase.String(), x.Command, x.Awaited, x.Expected.String(), "", x.Said}
		if x.Missing == "" {
			e.Actual = x.Verdict.String()
		}
		j.Requests = append(j.Requests, e)
	}
	for _, table := range m.Tables {
		rows := jsonRows{placeOf(table.Same.Pos), table.Columns, [][]json.RawMessage{}, [][]json.RawMessage{}}
		for _, r := range table.Rows {
			row := [][]json.RawMessage{valuesJSON(r.Values)}
			rows.Model, rows.Real = append(rows.Model, slices.Repeat(row, r.Model)...), append(rows.Real, slices.Repeat(row, r.Real)...)
		}
		j.Rows = append(j.Rows, rows)
	}
	return j
}

func valuesJSON(values []store.Value) (cells []json.RawMessage) {
	for _, v := range values {
		cell := json.RawMessage(v.String())
		if v.Kind() == store.Null {
			cell = nil
		} else if !v.Numeric() || !json.Valid(cell) {
			cell, _ = json.Marshal(v.String()) // Every string can be marshalled.
		}
		cells = append(cells, cell)
	}
	return cells
}
