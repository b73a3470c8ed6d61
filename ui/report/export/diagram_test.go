package export

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
)

func builtInReport(t *testing.T, name string) *Report {
	t.Helper()
	file, err := scenarios.Load("../../../scenarios.toml")
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(t.Context(), file.Scenarios[slices.IndexFunc(file.Scenarios, func(sc *scenarios.Scenario) bool { return sc.Name == name })], nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryDiagramHasEventsValuesAndRollbacks(t *testing.T) {
	for name, words := range map[string][]string{
		"paid-then-refunded-choreography": {"broker", "reserve.done", "charge done", "create.refused", "charge undone"},
		"lost-update":                     {"o1 look → 100", "o2 write → balance 90"},
		"monolith-rolls-back":             {"charge uncommitted", "rolls back reserve, charge"},
	} {
		r := builtInReport(t, name)
		for _, ending := range []string{".html", ".svg", ".mmd"} {
			var out strings.Builder
			if err := Formats[ending](r, &out); err != nil {
				t.Fatal(err)
			}
			for _, word := range words {
				if ending == ".mmd" {
					word = mermaidText(word)
				}
				if !strings.Contains(out.String(), word) {
					t.Errorf("%s%s lacks %q", name, ending, word)
				}
			}
		}
	}
}

func TestALateMessageArrivesOnlyAfterItsTimeout(t *testing.T) {
	r := builtInReport(t, "retry-charges-twice")
	d := layOut(r.run)
	late := slices.IndexFunc(d.Rows, func(row row) bool { return row.Badge != nil && row.Badge.Word == "late" })
	if row := d.Rows[late]; row.Arrow.Head != "" || row.Badge.Left <= d.Lanes[0].X {
		t.Errorf("the late reply reaches the orchestrator: %+v, %+v", row.Arrow, row.Badge)
	}
	var out strings.Builder
	if err := r.Mermaid(&out); err != nil {
		t.Fatal(err)
	}
	arrival := fmt.Sprintf("--)%s: ok (late)", participant(r.run.Plan.Coordinator))
	if before, after, _ := strings.Cut(out.String(), "timed out"); strings.Contains(before, arrival) || !strings.Contains(after, arrival) {
		t.Errorf("the late reply should arrive after the timeout alone:\n%s", out.String())
	}
}
