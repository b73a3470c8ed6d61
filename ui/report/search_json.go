package report

import (
	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/trace"
)

type jsonSearch struct {
	Complete bool                           `json:"complete"`
	States   int                            `json:"states"`
	Runs     int                            `json:"runs"`
	Faults   int                            `json:"faults"`
	Covered  int                            `json:"faults_covered"`
	Random   bool                           `json:"random"`
	Outcomes map[string][]scenarios.Outcome `json:"outcomes"`
	NeverRan []jsonSQL                      `json:"never_ran"`
	Off      []jsonObstacle                 `json:"reductions_off"`
}

type jsonObstacle struct {
	Reduction string `json:"reduction"`
	jsonSQL
}

type jsonSQL struct {
	jsonPlace
	What string `json:"what"`
}

// jsonExample is what a search adds to a finding.
type jsonExample struct {
	Faults int        `json:"faults"`
	Moves  []string   `json:"moves"`
	Story  []jsonLine `json:"story,omitempty"`
}

func searchJSON(s *sim.Search) jsonSearch {
	if s == nil {
		s = &sim.Search{Covered: -1, Reached: map[string][]scenarios.Outcome{}} // The timed run was interrupted.
	}
	j := jsonSearch{s.Complete, s.States, s.Runs, s.Faults, s.Covered, s.Random, s.Reached, []jsonSQL{}, []jsonObstacle{}}
	for _, q := range s.NeverRan {
		j.NeverRan = append(j.NeverRan, jsonSQL{placeOf(q.Pos()), q.What})
	}
	for _, o := range s.Obstacles {
		j.Off = append(j.Off, jsonObstacle{o.Reduction, jsonSQL{placeOf(o.Pos), o.What}})
	}
	return j
}

func exampleJSON(r *sim.Result, f *trace.Finding) *jsonExample {
	c, ok := ExampleOf(r, f)
	if !ok {
		return nil
	}
	j := &jsonExample{c.Faults, []string{}, storyJSON(Example{c, []*trace.Finding{c.Finding}}.story())}
	for _, m := range c.Scenario.Moves {
		j.Moves = append(j.Moves, m.Line)
	}
	return j
}
