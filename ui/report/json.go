package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
)

func jsonOpening(key string) string { return `{"` + key + `":[` + "\n" }

// JSON is the format for programs: one document, with a line for each scenario.
type JSON struct {
	out    io.Writer
	before string
}

// NewJSON makes the format, which lists its subjects under a key.
func NewJSON(w io.Writer, key string) *JSON { return &JSON{out: w, before: jsonOpening(key)} }

type jsonPlace struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

type jsonHead struct {
	Name  string `json:"name"`
	About string `json:"about,omitempty"`
	Topic string `json:"topic,omitempty"`
	jsonPlace
	Seed   int64                      `json:"seed"`
	Design map[string]json.RawMessage `json:"design"`
}

type jsonScenario struct {
	jsonHead
	Passed     bool                           `json:"passed"`
	Status     string                         `json:"status"`
	Isolation  map[string]scenarios.Isolation `json:"isolation,omitempty"`
	Digest     string                         `json:"digest"`
	EndMS      int64                          `json:"end_ms"`
	Outcomes   map[string]scenarios.Outcome   `json:"outcomes"`
	Findings   []jsonFinding                  `json:"findings"`
	Search     *jsonSearch                    `json:"search,omitempty"`
	Failures   []jsonFailure                  `json:"failures"`
	Errors     []jsonMistake                  `json:"errors"`
	PassedOver []string                       `json:"passed_over,omitempty"`
	Incomplete string                         `json:"incomplete,omitempty"`
	Databases  string                         `json:"databases,omitempty"`
	Replay     string                         `json:"replay"`
	CutAfter   int                            `json:"story_cut_after,omitempty"`
}

type jsonFinding struct {
	Kind     string   `json:"kind"`
	Step     string   `json:"step"`
	Sagas    []string `json:"sagas"`
	Cases    int      `json:"cases"`
	Detail   string   `json:"detail"`
	Advice   string   `json:"advice"`
	Expected bool     `json:"expected"`
	Harmless bool     `json:"harmless"`
	*jsonExample
	Contrast *jsonContrast `json:"contrast,omitempty"`
}

type jsonFailure struct {
	jsonPlace
	What     string `json:"what"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

type jsonMistake struct {
	jsonPlace
	Cause string `json:"cause"`
}

type jsonLine struct {
	AtMS     int64               `json:"at_ms"`
	Saga     string              `json:"saga,omitempty"`
	Node     string              `json:"node,omitempty"`
	Text     string              `json:"text"`
	Fault    scenarios.FaultKind `json:"fault,omitempty"`
	Marked   bool                `json:"marked,omitempty"`
	External bool                `json:"external,omitempty"`
}

// Add writes one scenario.
func (j *JSON) Add(s Subject) error {
	before := j.before
	j.before = ",\n"
	return s.writeJSON(j.out, before)
}

func (v *Verdict) writeJSON(w io.Writer, before string) error {
	if v.Story.empty() {
		return writeJSON(w, before, scenarioJSON(v), "")
	}
	// The story may be too long to hold, so it is added to the object line by line.
	object, err := safeJSON(scenarioJSON(v))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	before += strings.TrimSuffix(object, "}") + `,"story":[`
	for l := range v.Story.lines {
		if err := writeJSON(out, before, lineJSON(l), ""); err != nil {
			return err
		}
		before = ","
	}
	_, _ = out.WriteString("]}") // Flush tells of a failure.
	return out.Flush()
}

func scenarioJSON(v *Verdict) jsonScenario {
	status := v.Status()
	s := jsonScenario{
		jsonHead: headOf(v.Scenario), Passed: status == Passed, Status: status.String(), Databases: v.Saved, Replay: v.Replay, CutAfter: v.CutAfter,
		Outcomes: map[string]scenarios.Outcome{}, Findings: []jsonFinding{}, Failures: []jsonFailure{}, Errors: mistakesJSON(MistakesOf(v.Err)),
	}
	if v.Result != nil {
		s.fill(v.Result)
	}
	return s
}

func storyJSON(story []Line) (lines []jsonLine) {
	for _, l := range story {
		lines = append(lines, lineJSON(l))
	}
	return lines
}

func lineJSON(l Line) jsonLine {
	return jsonLine{l.At.Milliseconds(), l.Saga, l.Node, l.Text, l.Fault, l.Marked, l.External}
}

func findingJSON(f *trace.Finding, expected bool) jsonFinding {
	return jsonFinding{f.Kind, f.Step, append([]string{}, f.Sagas...), f.Cases, f.Detail, f.Advice, expected, f.Harmless, nil, contrastJSON(f.Contrast)}
}

// Close ends the document with the totals.
func (j *JSON) Close(t Tally) error {
	_, err := fmt.Fprintf(j.out, strings.TrimPrefix(j.before, ",\n")+"\n],\"passed\":%d,\"failed\":%d,\"incomplete\":%d}\n", t[Passed], t.failed(), t[Incomplete])
	return err
}

// MistakesJSON is Mistakes for programs.
func MistakesJSON(w io.Writer, mistakes, warnings scenarios.Mistakes) error {
	return writeJSON(w, "", map[string][]jsonMistake{"errors": mistakesJSON(mistakes), "warnings": mistakesJSON(warnings)}, "\n")
}

func (s *jsonScenario) fill(r *sim.Result) {
	s.Digest, s.EndMS, s.Incomplete = r.Digest, r.End.Milliseconds(), r.Incomplete
	s.Isolation = map[string]scenarios.Isolation{}
	for _, n := range r.Plan.Nodes[:r.Plan.Services] {
		s.Isolation[n.Name] = n.Isolation
	}
	for i := range r.Plan.Sagas {
		saga := r.Saga(i)
		s.Outcomes[saga.ID] = saga.Outcome
	}
	unexpected := r.Unexpected()
	for _, f := range r.Findings {
		found := findingJSON(f, !slices.Contains(unexpected, f))
		found.jsonExample = exampleJSON(r, f)
		s.Findings = append(s.Findings, found)
	}
	if r.Search != nil {
		s.Search = new(searchJSON(r.Search))
	}
	for _, f := range r.Failures() {
		s.Failures = append(s.Failures, jsonFailure{placeOf(f.Pos), f.What, f.Expected, f.Actual})
	}
	for _, m := range r.PassedOver {
		s.PassedOver = append(s.PassedOver, m.Line)
	}
}

func placeOf(pos scenarios.Pos) jsonPlace { return jsonPlace{pos.File, pos.Line} }

func mistakesJSON(mistakes scenarios.Mistakes) []jsonMistake {
	list := []jsonMistake{}
	for _, m := range mistakes.Sorted() {
		list = append(list, jsonMistake{placeOf(m.Pos), m.Cause})
	}
	return list
}

func headOf(sc *scenarios.Scenario) jsonHead {
	design := map[string]json.RawMessage{}
	for _, k := range scenarios.Keys() {
		design[k.Name] = typed(k.Name, sc.Design.Get(k.Name))
	}
	for _, s := range sc.Changed() {
		design[s.Key] = typed(s.Key, s.Value)
	}
	return jsonHead{sc.Name, sc.About, sc.Topic, placeOf(sc.Pos), sc.Seed, design}
}

// typed gives a design's value the type that it has in a file. The orchestrator's is a name, whatever it looks like.
func typed(key, value string) json.RawMessage {
	if _, err := strconv.Atoi(value); key != scenarios.OrchestratorNode && (err == nil || value == "true" || value == "false") {
		return json.RawMessage(value)
	}
	quoted, _ := json.Marshal(value) // Every string can be marshalled.
	return quoted
}

func writeJSON[T any](w io.Writer, before string, value T, after string) error {
	text, err := safeJSON(value)
	if err == nil {
		_, err = fmt.Fprint(w, before, text, after)
	}
	return err
}

// safeJSON also escapes what JSON allows in a string but a terminal would obey.
func safeJSON[T any](value T) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	var safe strings.Builder
	safe.Grow(len(data))
	for _, c := range string(data) {
		if isUnsafe(c) {
			fmt.Fprintf(&safe, `\u%04x`, c)
		} else {
			safe.WriteRune(c)
		}
	}
	return safe.String(), nil
}
