package tables

import (
	"encoding/json"
	"iter"
	"math"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/store"
)

func (t *Tables) simRows(table *store.Table) iter.Seq[store.Row] {
	switch table.Name {
	case "sagas":
		return t.sagaRows
	case "vars":
		return t.varRows
	case "commits":
		return t.commitRows
	}
	return t.noticeRows
}

func millis(d scenarios.Duration) store.Value { return store.Int(d.Milliseconds()) }

// id is a saga's, or NULL for a job.
func (t *Tables) id(saga int32) store.Value {
	if saga == trace.NoSaga {
		return ""
	}
	return store.String(t.plan.ID(saga))
}

// numbered makes a row to which SQLite gives the next rowid.
func numbered(cells ...store.Value) store.Row { return store.RowOf("") + store.RowOf(cells...) }

func (t *Tables) sagaRows(yield func(store.Row) bool) {
	records := t.registry.Records()
	for i := range records {
		if records[i].Outcome(t.Over) != "" && !yield(t.sagaRow(int32(i))) {
			return
		}
	}
}

// sagasSince gives the rows of the sagas whose outcomes have changed since a version of the sim tables, unless more has.
func (t *Tables) sagasSince(version store.Hash) iter.Seq[store.Row] {
	changed, known := t.registry.Since(version.A)
	if !known || version.B != t.fills {
		return nil
	}
	return func(yield func(store.Row) bool) {
		for _, saga := range changed {
			if !yield(t.sagaRow(saga)) {
				return
			}
		}
	}
}

func (t *Tables) sagaRow(saga int32) store.Row {
	r := &t.registry.Records()[saga]
	var ended store.Value
	if r.Ended != scenarios.Forever {
		ended = millis(r.Ended)
	}
	return store.RowOf(
		store.Int(int64(saga)+1), t.id(saga), store.String(t.plan.Group(saga).Definition.Name), t.input(saga), store.String(string(r.Outcome(t.Over))),
		millis(r.Started), ended, millis(r.Waited), store.Int(int64(r.Messages)),
	)
}

// input is a saga's, as JSON. Most sagas have that of the one before.
func (t *Tables) input(saga int32) store.Value {
	if vars := t.plan.Input(saga); vars != t.lastInput {
		object := map[string]json.RawMessage{}
		for name, v := range t.plan.Values(vars) {
			object[name] = jsonValue(v)
			nested := func(in scenarios.Input) bool { return in.Nested && store.SameName(in.Name, name) }
			if slices.ContainsFunc(t.plan.Group(saga).Input, nested) && json.Valid([]byte(v.String())) {
				object[name] = json.RawMessage(v.String())
			}
		}
		t.lastInput, t.lastJSON = vars, jsonText(json.Marshal(object))
	}
	return t.lastJSON
}

func (t *Tables) varRows(yield func(store.Row) bool) {
	for i, r := range t.registry.Records() {
		if r.Outcome(t.Over) == "" {
			continue
		}
		id := t.id(int32(i))
		for name, v := range t.plan.Values(t.registry.Told(int32(i))) {
			if !yield(numbered(id, store.String(name), v)) {
				return
			}
		}
	}
}

func (t *Tables) noticeRows(yield func(store.Row) bool) {
	for _, n := range t.notices {
		if !yield(numbered(millis(n.at), store.String(n.note), t.id(n.saga), store.String(n.work.Action.Name))) {
			return
		}
	}
}

// jsonChange is one entry of sim.commits.changes. Old is null for an insert, and New for a delete.
type jsonChange struct {
	Table string                     `json:"table"`
	Old   map[string]json.RawMessage `json:"old"`
	New   map[string]json.RawMessage `json:"new"`
}

func (t *Tables) commitRows(yield func(store.Row) bool) {
	for i, c := range t.commits {
		changes := make([]jsonChange, len(c.changes))
		for j, change := range c.changes {
			changes[j] = jsonChange{change.Table.Name, jsonRow(change.Table, change.Old), jsonRow(change.Table, change.New)}
		}
		a := c.work.Action
		if !yield(numbered(
			store.Int(int64(i+1)), millis(c.at), store.String(a.Node.Name), t.id(c.saga),
			store.String(a.Name), store.String(c.work.Phase.String()), jsonText(json.Marshal(changes)),
		)) {
			return
		}
	}
}

func jsonRow(t *store.Table, row store.Row) map[string]json.RawMessage {
	if row == "" {
		return nil
	}
	object := map[string]json.RawMessage{}
	for i, v := range row.Cells().Values() {
		object[t.Columns[i]] = jsonValue(v)
	}
	return object
}

func jsonValue(v store.Value) json.RawMessage {
	switch kind := v.Kind(); {
	case kind == store.Null:
		return json.RawMessage("null")
	case kind == store.Integer, kind == store.Real && !math.IsInf(v.Float(), 0):
		return json.RawMessage(v.String())
	}
	text, _ := json.Marshal(v.String()) // A string always encodes.
	return text
}

// jsonText takes the result of marshalling values that are already valid JSON.
func jsonText(text []byte, _ error) store.Value { return store.String(string(text)) }
