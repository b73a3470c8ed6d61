package sim

import (
	"encoding/json"
	"iter"
	"math"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// history is what a run records for the sim tables and for comparisons.
type history struct {
	Counts
	commits []commitRecord
	notices [][]store.Value
	strikes []Strike
	// committed has, by kind of saga and then by work, the works whose SQL has committed.
	committed [][]*plan.Work
	// version changes whenever the sim tables must be filled again.
	version uint64
}

// Counts is how much a run has had to do.
type Counts struct{ Retries, Undos int }

type commitRecord struct {
	at      scenarios.Duration
	run     int32
	work    *plan.Work
	changes []store.Change
}

func (w *World) record(t *txn) {
	if t.Work.Compensates() != nil {
		w.history.Undos++
	}
	if ran := &w.history.committed[t.saga.Kind.Index][t.Work.Index]; *ran == nil {
		*ran = t.Work
	}
	if w.options.Audit && !w.quiet {
		w.history.commits = append(w.history.commits, commitRecord{w.now, t.saga.Run, t.Work, t.Result.Changes})
	}
}

func (w *World) notice(s *saga, work *plan.Work, node plan.NodeID, kind string) {
	if !w.quiet {
		w.emit(trace.Event{Kind: trace.Noticed, Saga: s.Run, Node: node, Work: work, Note: kind})
		w.history.notices = append(w.history.notices, []store.Value{millis(w.now), store.String(kind), s.ID, store.String(work.Action.Name)})
	}
}

func millis(d scenarios.Duration) store.Value { return store.Int(d.Milliseconds()) }

// Query runs a SELECT over all services and the sim tables as they are now, and gives up to limit rows.
func (w *World) Query(sql string, limit int) (columns []string, rows [][]store.Value, err error) {
	var q *store.Query
	w.history.version++ // It may ask for more than outcomes.
	if err = w.openMirror(); err == nil {
		q, err = w.mirror.Compile(sql)
	}
	if err == nil {
		rows, err = w.ask(q, limit, false)
	}
	if err != nil {
		return nil, nil, plan.Blame("query", err, scenarios.SQL{Text: sql})
	}
	return q.Columns, rows, nil
}

func (w *World) openMirror() (err error) {
	if w.mirror == nil {
		if w.mirror, err = store.NewMirror(w.plan.Schemas()); err == nil {
			w.mirror.Charge(&w.budget)
		}
	}
	return err
}

func (w *World) ask(q *store.Query, limit int, often bool) ([][]store.Value, error) {
	if err := w.openMirror(); err != nil {
		return nil, err
	}
	return w.mirror.Run(q, w.now.Milliseconds(), limit, func(t *store.Table) store.Source {
		source := w.source(t)
		if source.Often = often; source.DB == nil {
			source.Rows = w.simRows(t)
		}
		return source
	})
}

// source says where a table's rows are, but leaves out the rows of a sim table.
func (w *World) source(t *store.Table) store.Source {
	if id := slices.IndexFunc(w.dbs, func(db *store.DB) bool { return db.Schema == t.Schema }); id >= 0 {
		return store.Source{DB: w.dbs[id], State: w.states[id]}
	}
	if !w.quiet {
		return store.Source{Version: store.Hash{A: w.history.version}}
	}
	version := w.inputs
	for run := range w.runs {
		version = version.Then(store.HashOf(w.Outcome(int32(run))))
	}
	return store.Source{Version: version}
}

func (w *World) simRows(t *store.Table) iter.Seq[[]store.Value] {
	switch t.Name {
	case "sagas":
		return w.sagaRows
	case "vars":
		return w.varRows
	case "commits":
		return w.commitRows
	}
	return slices.Values(w.history.notices)
}

func (w *World) sagaRows(yield func([]store.Value) bool) {
	var lastInput *plan.Vars
	var input store.Value
	for i := range w.runs {
		index, r := int32(i), &w.runs[i]
		if r.outcome == 0 {
			continue
		}
		if vars := w.plan.Input(index); vars != lastInput {
			object := map[string]json.RawMessage{}
			for name, v := range w.plan.Values(vars) {
				object[name] = jsonValue(v)
			}
			lastInput, input = vars, jsonText(json.Marshal(object))
		}
		var ended store.Value
		if r.hasEnded {
			ended = millis(r.ended)
		}
		if !yield([]store.Value{
			store.String(w.plan.ID(index)), store.String(w.plan.Group(index).Definition.Name), input, store.String(string(w.Outcome(index))),
			millis(r.started), ended, millis(r.waited), store.Int(int64(r.messages)),
		}) {
			return
		}
	}
}

func (w *World) varRows(yield func([]store.Value) bool) {
	for i := range w.runs {
		if w.runs[i].told == nil {
			continue
		}
		id := store.String(w.plan.ID(int32(i)))
		for name, v := range w.plan.Values(w.runs[i].told) {
			if !yield([]store.Value{id, store.String(name), v}) {
				return
			}
		}
	}
}

// jsonChange is one entry of sim.commits.changes. Old is null for an insert, and New for a delete.
type jsonChange struct {
	Table string                     `json:"table"`
	Old   map[string]json.RawMessage `json:"old"`
	New   map[string]json.RawMessage `json:"new"`
}

func (w *World) commitRows(yield func([]store.Value) bool) {
	for i, c := range w.history.commits {
		changes := make([]jsonChange, len(c.changes))
		for j, change := range c.changes {
			changes[j] = jsonChange{change.Table.Name, jsonRow(change.Table, change.Old), jsonRow(change.Table, change.New)}
		}
		a := c.work.Action
		if !yield([]store.Value{
			store.Int(int64(i + 1)), millis(c.at), store.String(a.Node.Name), store.String(w.plan.ID(c.run)),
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

// Save writes one database into an empty file: a service's, or with plan.Nowhere the sim tables.
func (w *World) Save(service plan.NodeID, path string) error {
	if service != plan.Nowhere {
		return w.dbs[service].Save(path, nil)
	}
	db, err := w.plan.Sim.Open()
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Save(path, w.simRows)
}
