package export

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

const (
	// MaxVersions is the most changes to rows that a page holds.
	MaxVersions = 200_000
	// stillRows is how many of a table's rows that never change are kept, and longestCell how many columns of a value.
	stillRows, longestCell = 100, 300
)

// history is a table through the whole run. It holds each change once, and the page's script looks a beat up in it.
type history struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	// Book says that the design keeps it, and not a service's SQL.
	Book bool        `json:"book,omitempty"`
	Rows []*versions `json:"rows,omitempty"`
	// Omitted counts the rows that never change and were left out.
	Omitted int `json:"omitted,omitempty"`
	// Wipes are the beats at which an event store loses the table and gets it back, by turns.
	Wipes []int `json:"wipes,omitempty"`
}

// version is a row from a beat on. It has no cells once it is deleted, and a Writer while that saga is unfinished.
type version struct {
	Beat   int      `json:"b"`
	Cells  []string `json:"c,omitempty"`
	Writer string   `json:"w,omitempty"`
}

type versions []version

// Last is the row at the end of the run.
func (v versions) Last() version { return v[len(v)-1] }

// add keeps a version only if it differs from the last.
func (v *versions) add(next version) {
	if len(*v) == 0 || v.Last().Writer != next.Writer || !slices.Equal(v.Last().Cells, next.Cells) {
		*v = append(*v, next)
	}
}

// recorder walks a run once, and notes what each beat changes.
type recorder struct {
	*moment.Run
	sagas map[int32]*versions
	rows  map[*moment.Row]*versions
	// written has the rows of sagas, whose mark comes and goes with an outcome.
	written map[*moment.Row]bool
}

// histories gives the services' tables, the sagas, and the books.
func histories(run *moment.Run) ([]*history, error) {
	r := recorder{run, map[int32]*versions{}, map[*moment.Row]*versions{}, map[*moment.Row]bool{}}
	writes := 0
	for beat := range run.Beats {
		run.Seek(beat)
		for _, row := range run.Written() {
			r.rows[row], writes = &versions{}, writes+1
		}
	}
	if writes > MaxVersions {
		return nil, fmt.Errorf("the run changes rows more than %d times, the limit for a page; write fewer rows, or use another format", MaxVersions)
	}
	tables, sagas := r.tables(), &history{Name: "sagas", Columns: []string{"saga", "outcome", "steps"}}
	for _, s := range run.Sagas {
		r.sagas[s.Index] = &versions{}
		sagas.Rows = append(sagas.Rows, r.sagas[s.Index])
	}
	run.Seek(0)
	for row := range r.rows {
		r.note(row)
	}
	for beat := 1; beat < len(run.Beats); beat++ {
		r.advance()
		for i, t := range run.Tables {
			if h := tables[i]; t.Wiped != h.Lost() {
				h.Wipes = append(h.Wipes, beat)
			}
		}
	}
	for _, h := range tables {
		h.Rows = slices.DeleteFunc(h.Rows, func(v *versions) bool { return len(*v) == 0 })
	}
	books := slices.IndexFunc(append(tables, &history{Book: true}), func(h *history) bool { return h.Book })
	return slices.Insert(tables, books, sagas), nil
}

// tables makes an empty history for each table, with the cursor at the end.
func (r *recorder) tables() (all []*history) {
	for _, t := range r.Tables {
		h, still := &history{Name: plain(t.Name), Book: t.Kind != moment.Service}, 0
		if t.External {
			h.Name += " (external)"
		}
		for _, column := range t.Columns {
			h.Columns = append(h.Columns, plain(column))
		}
		for _, row := range t.Ever() {
			if r.rows[row] == nil {
				if still++; still > stillRows {
					h.Omitted++
					continue
				}
				r.rows[row] = &versions{}
			}
			h.Rows = append(h.Rows, r.rows[row])
		}
		all = append(all, h)
	}
	return all
}

func (r *recorder) advance() {
	before, outcomes := r.Beat(), r.Outcomes
	r.Seek(r.Cursor() + 1)
	for _, row := range r.Written() {
		if r.note(row); row.Writer() != nil {
			r.written[row] = true
		}
	}
	if outcomes != r.Outcomes {
		for row := range r.written {
			if v := r.rows[row]; len(*v) > 0 && v.Last().Writer != r.writer(row) {
				r.note(row)
			}
		}
	}
	events := r.Events[before.Events:r.Beat().Events]
	for _, s := range r.Sagas {
		if r.AtEnd() || slices.ContainsFunc(events, func(e trace.Event) bool { return e.Saga == s.Index }) {
			r.sagas[s.Index].add(version{Beat: r.Cursor(), Cells: []string{plain(r.Plan.ID(s.Index)), string(s.Outcome), steps(s)}})
		}
	}
}

func (r *recorder) writer(row *moment.Row) string {
	switch s := row.Writer(); {
	case s == nil || row.Cells == "":
		return ""
	case r.Uncommitted(row):
		return plain(r.Plan.ID(s.Index)) + ", not yet committed"
	default:
		return plain(r.Plan.ID(s.Index))
	}
}

func (r *recorder) note(row *moment.Row) {
	next := version{Beat: r.Cursor(), Writer: r.writer(row)}
	for _, v := range row.Cells.Values() {
		next.Cells = append(next.Cells, clip(v.String(), longestCell))
	}
	if next.Cells != nil || len(*r.rows[row]) > 0 {
		r.rows[row].add(next)
	}
}

// steps tells how far each step of a saga has got.
func steps(s *moment.Saga) string {
	var told []string
	for _, step := range s.Steps() {
		switch name, tag := step.Name, step.Tag; {
		case tag.Word != "":
			told = append(told, name+" ("+tag.Word+")")
		case tag.Look == moment.Done:
			told = append(told, name+" ✓")
		case tag.Look == moment.Asked && s.Outcome == scenarios.Running:
			told = append(told, name+" …")
		}
	}
	return plain(strings.Join(told, ", "))
}

// Lost says that the run ends before the table is rebuilt.
func (h *history) Lost() bool { return len(h.Wipes)%2 == 1 }
