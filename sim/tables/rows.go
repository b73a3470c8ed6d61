package tables

import (
	"encoding/json"
	"iter"
	"math"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
)

func (t *Tables) simRows(table *store.Table) iter.Seq[[]store.Value] {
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

func (t *Tables) id(saga int32) store.Value { return store.String(t.plan.ID(saga)) }

func (t *Tables) sagaRows(yield func([]store.Value) bool) {
	var lastInput *plan.Vars
	var input store.Value
	for i, r := range t.registry.Records() {
		saga, outcome := int32(i), r.Outcome(t.Over)
		if outcome == "" {
			continue
		}
		if vars := t.plan.Input(saga); vars != lastInput {
			object := map[string]json.RawMessage{}
			for name, v := range t.plan.Values(vars) {
				object[name] = jsonValue(v)
			}
			lastInput, input = vars, jsonText(json.Marshal(object))
		}
		var ended store.Value
		if r.Ended != scenarios.Forever {
			ended = millis(r.Ended)
		}
		if !yield([]store.Value{
			t.id(saga), store.String(t.plan.Group(saga).Definition.Name), input, store.String(string(outcome)),
			millis(r.Started), ended, millis(r.Waited), store.Int(int64(r.Messages)),
		}) {
			return
		}
	}
}

func (t *Tables) varRows(yield func([]store.Value) bool) {
	for i, r := range t.registry.Records() {
		if r.Told == nil {
			continue
		}
		id := t.id(int32(i))
		for name, v := range t.plan.Values(r.Told) {
			if !yield([]store.Value{id, store.String(name), v}) {
				return
			}
		}
	}
}

func (t *Tables) noticeRows(yield func([]store.Value) bool) {
	for _, n := range t.notices {
		if !yield([]store.Value{millis(n.at), store.String(n.note), t.id(n.saga), store.String(n.work.Action.Name)}) {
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

func (t *Tables) commitRows(yield func([]store.Value) bool) {
	for i, c := range t.commits {
		changes := make([]jsonChange, len(c.changes))
		for j, change := range c.changes {
			changes[j] = jsonChange{change.Table.Name, jsonRow(change.Table, change.Old), jsonRow(change.Table, change.New)}
		}
		a := c.work.Action
		if !yield([]store.Value{
			store.Int(int64(i + 1)), millis(c.at), store.String(a.Node.Name), t.id(c.saga),
			store.String(a.Name), store.String(c.work.Phase.String()), jsonText(json.Marshal(changes)),
		}) {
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
