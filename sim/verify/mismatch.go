package verify

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// Mismatch is a sequence after whose last request the real service and the model differ.
type Mismatch struct {
	// Reset is the command that comes before the Exchanges. With none of those, the first rows differ.
	Reset     string
	Exchanges []Exchange
	// Answer says what is wrong with the last answer, if anything is, and Tables are the queries whose rows differ.
	Answer string
	Tables []Table
	// Raced says that the last two were sent at the same instant. The model's rows are then those of one order.
	Raced bool
	// Erratic says that the service has agreed with the model on the same requests before.
	Erratic bool
}

// Exchange is one request, and what each side has made of it.
type Exchange struct {
	Saga string
	Work *plan.Work
	// Command makes it again. It is empty if the request could not be made, for lack of the variable Missing.
	Command, Missing string
	Awaited          bool
	// Handling and Expected are the model's.
	Handling service.Handling
	Expected protocol.Verdict
	Answer
}

// Table is the rows of one `same`.
type Table struct {
	Same    *scenarios.Same
	Columns []string
	Rows    []Row
}

// Last is the exchange after which they differ, or nil.
func (m *Mismatch) Last() *Exchange {
	if len(m.Exchanges) == 0 {
		return nil
	}
	return &m.Exchanges[len(m.Exchanges)-1]
}

// Unsent is the first request that could not be made, or nil.
func (m *Mismatch) Unsent() *Exchange {
	if i := slices.IndexFunc(m.Exchanges, func(x Exchange) bool { return x.Missing != "" }); i >= 0 {
		return &m.Exchanges[i]
	}
	return nil
}

// like says that two mismatches have the same cause, as far as one can tell.
func (m *Mismatch) like(o *Mismatch) bool {
	a, b := m.Last(), o.Last()
	if a == nil || b == nil {
		return a == b
	}
	if x, y := m.Unsent(), o.Unsent(); x != nil || y != nil {
		return x != nil && y != nil && x.Missing == y.Missing
	}
	return a.Work.Action.Name == b.Work.Action.Name && a.Work.Phase == b.Work.Phase && a.Handling == b.Handling &&
		a.Expected == b.Expected && m.Raced == o.Raced
}

// add keeps the shortest of each kind, and those in order.
func (r *Result) add(m *Mismatch) {
	switch i := slices.IndexFunc(r.Mismatches, m.like); {
	case i < 0:
		r.Mismatches = append(r.Mismatches, m)
	case len(m.Exchanges) < len(r.Mismatches[i].Exchanges):
		r.Mismatches[i] = m
	}
	slices.SortStableFunc(r.Mismatches, func(a, b *Mismatch) int { return len(a.Exchanges) - len(b.Exchanges) })
}

// mismatch tells of the trial up to its i-th request.
func (t *trial) mismatch(i int) *Mismatch {
	m := &Mismatch{Reset: t.resetCommand(), Tables: t.tables(t.expected[i].data, t.seen[i].data)}
	if t.awaited[i] {
		m.Answer = t.wrongAnswer(i, t.expected, t.model)
	}
	var calls []Call
	for _, o := range t.seen[:i+1] {
		calls = append(calls, o.call)
	}
	for j, command := range t.real.Commands(calls) {
		r, e := t.requests[j], t.expected[j]
		x := Exchange{t.plan.ID(r.Saga), r.Work, command, calls[j].Missing(), t.awaited[j], e.Handling, e.Verdict, t.seen[j].Answer}
		if x.Missing != "" {
			x.Command = ""
		}
		m.Exchanges = append(m.Exchanges, x)
	}
	return m
}

func (p *player) tables(model, actual []rows) (tables []Table) {
	for i := range model {
		if slices.Equal(model[i], actual[i]) {
			continue
		}
		table := Table{&p.Live.Same[i], p.model.queries[i].Columns, sideBySide(model[i], actual[i])}
		for _, row := range table.Rows {
			for j, v := range row.Values {
				if v.Kind() == store.Text && row.Model == 0 {
					row.Values[j] = store.String(p.real.Hide(v.String()))
				}
			}
		}
		tables = append(tables, table)
	}
	return tables
}
