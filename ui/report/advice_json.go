package report

import (
	"encoding/json"
	"io"
)

type jsonAdvice struct {
	jsonHead
	Status     string        `json:"status"`
	Incomplete string        `json:"incomplete,omitempty"`
	Search     jsonSearch    `json:"search"`
	Findings   []jsonFinding `json:"findings"`
	Cures      []jsonCure    `json:"cures"`
	Incurable  []jsonFinding `json:"incurable"`
	Presumed   bool          `json:"presumed,omitempty"`
}

type jsonChange struct {
	How string                     `json:"how"`
	Set map[string]json.RawMessage `json:"set"`
}

type jsonCure struct {
	Flags   string                     `json:"flags"`
	Set     map[string]json.RawMessage `json:"set"`
	Proof   jsonSearch                 `json:"proof"`
	Before  jsonMeasures               `json:"before"`
	After   jsonMeasures               `json:"after"`
	Changes []jsonChange               `json:"changes,omitempty"`
}

// AdviceJSON writes advice for programs.
func AdviceJSON(w io.Writer, a *Advice) error {
	j := jsonAdvice{headOf(a.Broken.Plan.Scenario), a.Status().String(), a.Incomplete, searchJSON(a.Broken.Search), []jsonFinding{}, []jsonCure{}, []jsonFinding{}, a.Presumed}
	for _, f := range a.Broken.Unexpected() {
		found := findingJSON(f, false)
		found.jsonExample = exampleJSON(a.Broken, f)
		j.Findings = append(j.Findings, found)
	}
	for i, cure := range a.Cures {
		cost := func(column int) jsonMeasures { return measuresJSON(a.Costs.Columns[column], a.Costs.Watched) }
		c := jsonCure{a.Flags[i], typedSettings(cure.Settings), searchJSON(&cure.Proof), cost(0), cost(i + 1), nil}
		for _, change := range cure.Changes {
			if change.How != "" {
				c.Changes = append(c.Changes, jsonChange{change.How, typedSettings(change.Settings)})
			}
		}
		j.Cures = append(j.Cures, c)
	}
	for _, f := range a.incurable() {
		found := findingJSON(f, false)
		found.Advice = a.countermeasure(f)
		j.Incurable = append(j.Incurable, found)
	}
	return writeJSON(w, jsonOpening("scenarios"), j, "\n]}\n")
}
