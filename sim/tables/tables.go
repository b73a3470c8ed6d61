// Package tables answers queries over all the services at once, and over the sim tables, which it fills from a run's events.
package tables

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Counts is how much a run has had to do.
type Counts struct{ Retries, Undos int }

// Tables is a view of a world for SQL. It changes nothing in that world.
type Tables struct {
	Counts
	// Over says that the run has ended, so that a saga which never did is stuck.
	Over bool

	plan      *plan.Plan
	kernel    *kernel.Kernel
	registry  *saga.Registry
	databases *txn.Databases
	// mirror and monitors are opened on demand.
	mirror   *store.Mirror
	monitors map[*store.Query]*store.Monitor
	// audit says that commits are kept.
	audit            bool
	commits, notices []record
	// fills counts the times that the sim tables have had to be filled again for more than an outcome.
	fills uint64
	// inputs is the hash of what the seed has drawn for the sagas.
	inputs store.Hash
	// lastJSON is lastInput as sim.sagas shows it.
	lastInput *plan.Vars
	lastJSON  store.Value
}

// record is an event that a sim table shows.
type record struct {
	at      scenarios.Duration
	saga    int32
	work    *plan.Work
	changes []store.Change
	note    string
}

// New makes the tables of a world. With audit, sim.commits is kept even if no expectation asks for it.
func New(p *plan.Plan, k *kernel.Kernel, registry *saga.Registry, databases *txn.Databases, audit bool) *Tables {
	expected := slices.ContainsFunc(p.Expected, func(q *store.Query) bool { return slices.Contains(q.Tables, p.Sim.Table("commits")) })
	return &Tables{plan: p, kernel: k, registry: registry, databases: databases, audit: audit || expected}
}

// Close frees the tables.
func (t *Tables) Close() {
	for _, m := range t.monitors {
		m.Close()
	}
	if t.mirror != nil {
		t.mirror.Close()
	}
}

// Reseed says that the plan has another seed, and so perhaps other inputs.
func (t *Tables) Reseed() {
	namer := t.plan.NewNamer(false)
	t.inputs = store.Hash{}
	for saga := range int32(t.plan.Sagas) {
		t.inputs = t.inputs.Then(namer.Input(saga))
	}
}

// Watch takes an event of the run.
func (t *Tables) Watch(e *trace.Event, _ trace.Moment) {
	switch {
	case e.Kind == trace.Pausing:
		t.Retries++
	case e.Kind == trace.Noticed:
		t.notices = append(t.notices, record{at: e.At, saga: e.Saga, work: e.Work, note: e.Note})
	case e.Kind == trace.Committed && e.Work.SQL != nil:
		if e.Work.Compensates() != nil {
			t.Undos++
		}
		if t.audit {
			t.commits = append(t.commits, record{at: e.At, saga: e.Saga, work: e.Work, changes: e.Changes})
		}
	}
}

// Refill says that the next query may see more of the sim tables than outcomes, or see them once the run is over.
func (t *Tables) Refill() { t.fills++ }

// Query runs a SELECT on the data as it is now, and gives up to limit rows.
func (t *Tables) Query(sql string, limit int) (columns []string, rows [][]store.Value, err error) {
	if err := t.open(); err != nil {
		return nil, nil, err
	}
	q, err := t.mirror.Compile(sql)
	if err != nil {
		return nil, nil, err
	}
	t.Refill()
	rows, err = t.Ask(q, limit)
	return q.Columns, rows, err
}

// Ask is Query for one that has been compiled.
func (t *Tables) Ask(q *store.Query, limit int) ([][]store.Value, error) {
	if err := t.open(); err != nil {
		return nil, err
	}
	return t.mirror.Run(q, t.kernel.Now().Milliseconds(), limit, t.sources(false))
}

// Any says whether a query returns a row, and how many steps it took to tell. It is for one that a recorded run asks after every change.
func (t *Tables) Any(q *store.Query) (found bool, steps int64, err error) {
	if err := t.open(); err != nil {
		return false, 0, err
	}
	if t.monitors[q] == nil {
		t.monitors[q] = t.mirror.Monitor(q)
	}
	return t.monitors[q].Any(t.kernel.Now().Milliseconds(), t.sources(true))
}

func (t *Tables) sources(often bool) func(*store.Table) store.Source {
	return func(table *store.Table) store.Source {
		source := t.source(table)
		source.Often = often
		if source.DB == nil {
			source.Rows = t.simRows(table)
		}
		if source.DB == nil && table.Name == "sagas" && t.kernel.Recording() {
			source.Since = t.sagasSince
		}
		return source
	}
}

// Version is the same whenever an invariant's answer is.
func (t *Tables) Version(q *store.Query) store.Hash {
	return q.Version(int64(t.kernel.Now()), t.source)
}

// Save writes one database into an empty file: a service's, or with plan.Nowhere the sim tables.
func (t *Tables) Save(service plan.NodeID, path string) error {
	if service != plan.Nowhere {
		return t.databases.DB(service).Save(path, nil)
	}
	db, err := t.plan.Sim.Open()
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Save(path, t.simRows)
}

func (t *Tables) open() error {
	if t.mirror != nil {
		return nil
	}
	mirror, err := store.NewMirror(t.plan.Schemas())
	if err != nil {
		return err
	}
	mirror.Charge(&t.databases.Budget)
	t.mirror, t.monitors = mirror, map[*store.Query]*store.Monitor{}
	return nil
}

// source says where a table's rows are, but leaves out the rows of a sim table.
func (t *Tables) source(table *store.Table) store.Source {
	for _, n := range t.plan.Nodes[:t.plan.Services] {
		if n.Schema == table.Schema {
			return store.Source{DB: t.databases.DB(n.ID), State: t.databases.Data(n.ID)}
		}
	}
	if t.kernel.Recording() {
		return store.Source{Version: store.Hash{A: t.registry.Version(), B: t.fills}}
	}
	// A search goes back and forth, and its invariants see only inputs and outcomes.
	version, records := t.inputs, t.registry.Records()
	for i := range records {
		version = version.Then(store.HashOf(records[i].Outcome(t.Over)))
	}
	return store.Source{Version: version}
}
