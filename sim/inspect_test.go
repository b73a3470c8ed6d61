package sim_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
	"sagasim/store"
)

// played gives a run's first events, and the evidence of those that are asked for.
func played(t *testing.T, sc *scenarios.Scenario, asked map[int]*trace.Event) ([]trace.Event, map[int]sim.Evidence) {
	t.Helper()
	const enough = 400
	_, w := tracedWorld(t, sc)
	var found map[int]sim.Evidence
	if asked != nil {
		found = w.Inspect(asked)
	}
	for len(w.Trace().Events) < enough && w.Step() {
		continue
	}
	return w.Trace().Events, found
}

func digestOf(events []trace.Event) (h store.Hash) {
	for i := range events {
		h = trace.Digest(h, &events[i])
	}
	return h
}

func TestEvidenceAgreesWithEveryCase(t *testing.T) {
	for _, path := range append(simtest.Cases(t, "testdata"), "../scenarios.toml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, sc := range simtest.Load(t, path) {
				events, _ := played(t, sc, nil)
				asked := map[int]*trace.Event{}
				for i := range events {
					if sim.Decisive(&events[i]) {
						asked[i] = &events[i]
					}
				}
				again, found := played(t, sc, asked)
				if digestOf(again) != digestOf(events) {
					t.Fatalf("%s: inspecting has changed the run", sc.Name)
				}
				for i := range asked {
					if fault := disagreement(&again[i], found[i]); fault != "" {
						t.Errorf("%s, event %d (%s): %s", sc.Name, i, again[i].Work.Role, fault)
					}
				}
			}
		})
	}
}

// disagreement says how some evidence differs from what the engine has told, if it does.
func disagreement(e *trace.Event, v sim.Evidence) string {
	var seen []store.Observation
	if v.Work != nil {
		seen = v.Work.Statements
	}
	for _, o := range seen {
		if fault := unreadChange(o); fault != "" {
			return fault
		}
	}
	switch e.Kind {
	case trace.Committed, trace.Prepared:
		if e.Work.SQL != nil && len(seen) != len(e.Work.SQL.Tx.Statements) {
			return fmt.Sprint("only ", len(seen), " statements of a commit")
		}
	case trace.Executed:
		if len(seen) != int(e.Attempt)+1 || !slices.Equal(seen[e.Attempt].Changes, e.Changes) {
			return "another statement"
		}
		if rows := seen[e.Attempt].Returned; e.Note != "" && e.Note != trace.NoRow && e.Note != store.Describe(e.Work.SQL.Tx.Statements[e.Attempt].Columns, rows[0].Values()) {
			return "another result than " + e.Note
		}
	case trace.Refused:
		own := e.Note == store.FalseGuard || strings.HasPrefix(e.Note, "CHECK") || strings.HasPrefix(e.Note, "UNIQUE")
		if own && (len(seen) == 0 || seen[len(seen)-1].Refusal != e.Note) {
			return "another refusal than " + e.Note
		}
	case trace.Waiting:
		if len(e.Others) == 0 && (v.Wait == nil || v.Wait.Statements[0].Refusal == "") {
			return "no false wait"
		}
	case trace.Repeated, trace.Barred, trace.Skipped:
		if v.Work != nil {
			return "SQL that has not run"
		}
	}
	return ""
}

// unreadChange finds a row that is updated in a table which the statement has read, but not as it was read.
func unreadChange(o store.Observation) string {
	if len(o.Changes) != 1 || len(o.Read) != 1 {
		return ""
	}
	c, read := o.Changes[0], o.Read[0]
	if c.Updates() && c.Table == read.Table && !read.More && !slices.Contains(read.Rows, c.Old) {
		return "it has not read the row that it " + c.String()
	}
	return ""
}
