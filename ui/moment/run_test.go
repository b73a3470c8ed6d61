package moment

import (
	"context"
	"errors"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/store"
)

func suite(t *testing.T) []*scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Load("../../scenarios.toml")
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios
}

func TestTheLastMomentHasTheEnginesRows(t *testing.T) {
	for _, sc := range suite(t) {
		r, err := Record(t.Context(), sc)
		if err != nil {
			t.Fatal(err)
		}
		r.Seek(len(r.Beats))
		// The engine itself judges the rows, as expectations.
		check := *sc
		check.Expect.SQL = nil
		if sc.Explore != nil { // Its findings are those of a search.
			check.Expect.Findings, check.Expect.Allow = nil, slices.Concat(sc.Expect.Findings, sc.Expect.Allow)
		}
		for _, table := range r.Tables {
			if table.Kind == Service && !table.Wiped {
				check.Expect.SQL = append(check.Expect.SQL, expectRows(r, table))
			}
		}
		result, err := sim.Run(&check, sim.Options{})
		if err != nil || !result.Passed() {
			t.Fatalf("%s: %v", sc.Name, errors.Join(err, errors.New("the rows differ")))
		}
		if !slices.ContainsFunc(r.Sagas, (*Saga).Unfinished) && len(r.Findings) == 0 && len(r.Flights()) > 0 {
			t.Errorf("%s: %+v is still in flight", sc.Name, r.Flights()[0])
		}
	}
}

// expectRows asks that the table holds as many rows as the moment does, and none that the moment lacks.
func expectRows(r *Run, t *Table) scenarios.ExpectedRows {
	known, count := "0", int64(0)
	for _, row := range t.Rows(-2) {
		known, count = known+" OR 1", count+1
		for i, v := range row.Cells.Values() {
			if v.Kind() != store.Real {
				known += ` AND "` + t.Columns[i] + `" IS ` + v.Literal()
			}
		}
	}
	service := r.Name(t.node)
	query := "SELECT count(*), total(" + known + `) FROM "` + service + `"` + t.Name[len(service):]
	n := scenarios.Value{Int: count}
	return scenarios.ExpectedRows{Query: scenarios.SQL{Text: query}, Rows: [][]scenarios.Value{{n, n}}}
}

func TestRecordingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Record(ctx, suite(t)[0]); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
