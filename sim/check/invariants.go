package check

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

const (
	// shownRows is how many of an invariant's rows its finding shows.
	shownRows = 3
	// maxAnswers bounds the answers that a search remembers, since each random run can bring new ones. Past it, it starts afresh.
	maxAnswers = 1 << 20
)

// To time an invariant may take FreeTimingWork steps after each change, and MaxTimingWork more in all.
// Only one that must be asked again of tables that grow needs more.
const (
	FreeTimingWork = 20_000
	MaxTimingWork  = 100_000_000
)

// Invariants checks the model's own.
type Invariants struct {
	// Timed says that every invariant is asked after each commit, to time how long it is false. It ends if that is too slow.
	Timed bool

	view     *View
	findings *Findings
	ledgers  *ledgers
	watches  []watch
	// answers is nil unless they are remembered, by the versions of what they come from.
	answers map[store.Hash][][]store.Value
}

// watch times one invariant, in a run that records.
type watch struct {
	broken       bool
	since, total scenarios.Duration
	// work is the steps that it has taken, beyond the free ones.
	work int64
}

func newInvariants(view *View, findings *Findings, l *ledgers) *Invariants {
	return &Invariants{view: view, findings: findings, ledgers: l, watches: make([]watch, len(view.Plan.Invariants))}
}

// Remember answers an invariant from memory where the data has been seen before.
func (c *Invariants) Remember() { c.answers = map[store.Hash][][]store.Value{} }

// AfterChange looks at the invariants once data or an outcome has changed.
func (c *Invariants) AfterChange() {
	for i, inv := range c.view.Plan.Invariants {
		w := &c.watches[i]
		// One case tells the story, and asking again after every commit is slow.
		wanted := c.Timed || inv.Always && !w.broken
		if !wanted || c.halfCommitted(inv.Query) {
			continue
		}
		if !c.view.Kernel.Recording() {
			c.report(inv, c.violations(i, inv))
			continue
		}
		broken := c.monitor(inv, w)
		if broken && inv.Always && !w.broken {
			rows := c.violations(i, inv)
			c.report(inv, rows)
			broken = len(rows) > 0
		}
		w.set(broken, c.view.Kernel.Now())
	}
}

// monitor says whether an invariant is broken. If that has become too slow, it ends the timing.
func (c *Invariants) monitor(inv *plan.Invariant, w *watch) bool {
	broken, steps, err := c.view.Tables.Any(inv.Query)
	c.blame(inv, err)
	if w.work += max(0, steps-FreeTimingWork); w.work > MaxTimingWork {
		c.Timed = false
	}
	return broken
}

// AtEnd looks at the invariants once the run is over.
func (c *Invariants) AtEnd() {
	for i, inv := range c.view.Plan.Invariants {
		w := &c.watches[i]
		if !inv.Always || !w.broken {
			c.report(inv, c.violations(i, inv))
		}
		w.set(false, c.view.Kernel.Now())
	}
}

// FalseFor is how long each invariant was false, in a run that is over. It is nil unless they are still Timed.
func (c *Invariants) FalseFor() (totals []scenarios.Duration) {
	if !c.Timed {
		return nil
	}
	for _, w := range c.watches {
		totals = append(totals, w.total)
	}
	return totals
}

func (w *watch) set(broken bool, now scenarios.Duration) {
	switch {
	case broken && !w.broken:
		w.since = now
	case w.broken && !broken:
		w.total += now - w.since
	}
	w.broken = broken
}

// halfCommitted says that a saga has committed somewhere, and still holds locks in one of the services that a query names.
func (c *Invariants) halfCommitted(q *store.Query) bool {
	p := c.view.Plan
	for _, n := range p.Nodes[:p.Services] {
		for _, b := range c.view.Databases.Locks(n.ID).Branches {
			committed := func(a *plan.Action) bool { return a.Node.Prepares && c.ledgers.effect(b.Saga, a.Do).committed }
			if slices.ContainsFunc(p.Group(b.Saga).Definition.Steps, committed) && q.Spans(n.Schema) {
				return true
			}
		}
	}
	return false
}

// violations is an invariant's first rows.
func (c *Invariants) violations(i int, inv *plan.Invariant) [][]store.Value {
	if c.answers == nil {
		return c.ask(inv)
	}
	version := c.view.Tables.Version(inv.Query).Mix(uint64(i))
	rows, known := c.answers[version]
	if !known {
		if len(c.answers) >= maxAnswers {
			clear(c.answers)
		}
		rows = c.ask(inv)
		c.answers[version] = rows
	}
	return rows
}

func (c *Invariants) ask(inv *plan.Invariant) [][]store.Value {
	rows, err := c.view.Tables.Ask(inv.Query, shownRows+1)
	c.blame(inv, err)
	return rows
}

// blame stops the run if an invariant's SQL has failed.
func (c *Invariants) blame(inv *plan.Invariant, err error) {
	if err != nil {
		c.view.Kernel.Fail(scenarios.Mistakes{plan.Blame("invariant "+inv.Name, err, inv.Never)})
	}
}

func (c *Invariants) report(inv *plan.Invariant, rows [][]store.Value) {
	if len(rows) == 0 {
		return
	}
	var sagas []int32
	for _, v := range slices.Concat(rows...) {
		if saga := c.view.Plan.Saga(v.String()); v.Kind() == store.Text && saga >= 0 {
			sagas = append(sagas, saga)
		}
	}
	c.findings.Report(trace.Key{Kind: Invariant + inv.Name}, func() (string, []int) {
		var shown []string
		for _, row := range rows[:min(len(rows), shownRows)] {
			shown = append(shown, store.Describe(inv.Query.Columns, row))
		}
		if len(rows) > shownRows {
			shown = append(shown, "and more")
		}
		if at := c.view.Kernel.Moment(); inv.Always {
			return fmt.Sprintf("At %s %s does not hold: %s.", at.At, inv.Name, strings.Join(shown, "; ")), []int{at.Event}
		}
		return fmt.Sprintf("At the end %s does not hold: %s.", inv.Name, strings.Join(shown, "; ")), nil
	}, sagas...)
	// The rows that were not asked for may name any saga.
	if len(rows) > shownRows && c.findings.blame != nil {
		c.findings.fail(nil)
	}
}
