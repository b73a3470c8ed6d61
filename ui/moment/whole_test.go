package moment

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Whatever one transaction shows while it is open, the rows are those that the commits have left once it has ended.
func TestUncommittedRowsLeaveNoTrace(t *testing.T) {
	var seen int
	for _, name := range []string{"monolith-calls-out", "level-protocols", "cart", "approval", "shop"} {
		file, err := scenarios.Load(filepath.Join("../../sim/testdata/cases", name+".toml"))
		if err != nil {
			t.Fatal(err)
		}
		for _, sc := range file.Scenarios {
			if sc, err = sc.With(scenarios.Setting{Key: "protocol", Value: "monolith"}); err != nil || len(sc.Moves) > 0 {
				continue
			}
			r, err := Record(t.Context(), sc)
			if err != nil {
				t.Fatal(err)
			}
			rows := shownRows(r)
			for done := 0; !r.AtEnd(); done = r.Beat().Events {
				r.Seek(r.Cursor() + 1)
				commit(rows, r.Events[done:r.Beat().Events])
				if seen += len(r.drafts); len(r.drafts) == 0 && fmt.Sprint(rows) != fmt.Sprint(shownRows(r)) {
					t.Fatalf("%s %s, beat %d: shows %q, and not %q", name, sc.Name, r.Cursor(), slices.Sorted(maps.Keys(shownRows(r))), slices.Sorted(maps.Keys(rows)))
				}
			}
			if len(r.drafts) > 0 {
				t.Errorf("%s %s ends with rows that are not committed", name, sc.Name)
			}
		}
	}
	if seen == 0 {
		t.Error("no row was ever shown as not committed")
	}
}

// shownRows counts the services' rows, by table and cells.
func shownRows(r *Run) map[string]int {
	rows := map[string]int{}
	for _, table := range r.Tables {
		for _, row := range table.Ever() {
			if table.Kind == Service && row.Cells != "" {
				rows[table.Name+string(row.Cells)]++
			}
		}
	}
	return rows
}

func commit(rows map[string]int, events []trace.Event) {
	count := func(t *store.Table, row store.Row, by int) {
		if row == "" {
			return
		}
		key := t.String() + string(row.Cells())
		if rows[key] += by; rows[key] == 0 {
			delete(rows, key)
		}
	}
	for _, e := range events {
		for _, c := range e.Changes {
			if e.Kind == trace.Committed {
				count(c.Table, c.Old, -1)
				count(c.Table, c.New, 1)
			}
		}
	}
}
