package serial

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Contention is where a model's sagas can meet, so that a run records nothing else.
type Contention struct {
	// Possible says that there is anything to judge.
	Possible bool
	// Polls says that a job can change what a saga selects in one step and uses in another.
	Polls bool

	plan *plan.Plan
	// scopes is indexed by definition, and then by work.
	scopes [][][]*scope
	// sought has, for each table, the columns by which its rows are looked for. Column -1 stands for a look at all of them.
	sought map[*store.Table][]int
	// orders has one for each definition, and racing says whether its own works can lose each other's updates.
	orders []order
	racing []bool
}

// scope is what one statement of a work does to one table.
type scope struct {
	store.Access
	work      *plan.Work
	statement *store.Statement
	// index is the statement's place in the work's transaction, or -1 for its `wait`.
	index int
	table *store.Table
	// rekeys says that its statement can bear on a key, in this table or another.
	rekeys bool
	// linked says that a foreign key of its schema may set one saga's rows against another's.
	linked bool
	// renumbered says that nothing can tell which numbers the new rows of its table have. Only the analysis of private services sets it.
	renumbered bool
	// bounded has the columns that it adds to, and that a constraint may look at. It is empty for an undo, which only gives back.
	bounded store.Columns
	// refusal says that it is what the statement can have looked at if its work is refused.
	refusal   bool
	owners    []owner
	contended bool
}

// NewContention analyses a plan.
func NewContention(p *plan.Plan) *Contention {
	c := &Contention{plan: p, sought: map[*store.Table][]int{}, racing: make([]bool, len(p.AllDefinitions()))}
	for _, def := range p.AllDefinitions() {
		c.scopes, c.orders = append(c.scopes, make([][]*scope, len(def.Works))), append(c.orders, nil)
		if def.InPlay {
			c.orders[def.Index] = orderOf(def)
		}
	}
	all := allScopes(p)
	all = append(all, c.refusalScopes(all)...)
	for _, s := range all {
		own := &c.scopes[s.work.Action.Definition.Index][s.work.Index]
		*own = append(*own, s)
	}
	tables := byTable(all)
	for _, scopes := range tables {
		c.weigh(scopes, p.Sagas > 1)
	}
	// To come both before and after another, some saga must meet others twice.
	c.Possible = c.Polls || slices.ContainsFunc(c.scopes, meetsTwice)
	// Sagas that cross by these alone can only need each other, which is no anomaly.
	if c.Possible && p.Sagas > 1 {
		for _, scopes := range tables {
			c.weighBounded(scopes)
		}
	}
	return c
}

// meetsTwice takes the scopes of each of a saga's works.
func meetsTwice(works [][]*scope) bool {
	met := slices.DeleteFunc(slices.Concat(works...), func(s *scope) bool { return !s.contended })
	return slices.ContainsFunc(met, func(s *scope) bool { return s.work != met[0].work || s.work.Action.Repeats() })
}

// allScopes lists those of a plan's works.
func allScopes(p *plan.Plan) (all []*scope) {
	for _, w := range p.Works() {
		all = append(all, scopesOf(w)...)
	}
	for _, scopes := range byTable(all) {
		keepLastingPins(scopes)
	}
	untie(all)
	all = slices.DeleteFunc(all, (*scope).onlyChecksKeys)
	findOwners(p, all)
	return all
}

func byTable(all []*scope) map[*store.Table][]*scope {
	tables := map[*store.Table][]*scope{}
	for _, s := range all {
		tables[s.table] = append(tables[s.table], s)
	}
	return tables
}

func scopesOf(w *plan.Work) (scopes []*scope) {
	for i := 0; w.SQL != nil && i < len(w.SQL.Tx.Statements); i++ {
		scopes = append(scopes, statementScopes(w, w.SQL.Tx.Statements[i], i)...)
	}
	if w == w.Action.Do && w.Action.Wait != nil {
		scopes = append(scopes, statementScopes(w, w.Action.Wait.Tx.Statements[0], -1)...)
	}
	return scopes
}

func statementScopes(w *plan.Work, st *store.Statement, index int) (scopes []*scope) {
	for _, table := range w.Action.Node.Schema.Tables {
		if a := st.Access[table.Index]; !table.View && (a.Scans || a.Writes()) {
			scopes = append(scopes, &scope{Access: a, work: w, statement: st, index: index, table: table, linked: table.Schema.Linked})
		}
	}
	rekeys := slices.ContainsFunc(scopes, (*scope).changesKeys)
	for _, s := range scopes {
		s.rekeys = rekeys
		if s.Adds.Any() && w.Compensates() == nil {
			s.bounded = s.Adds.And(s.table.Constrained())
		}
	}
	return scopes
}

// keepLastingPins drops the pins of columns that some work sets, since a row that was read may have another value there when it is written.
func keepLastingPins(scopes []*scope) {
	var set store.Columns
	for _, s := range scopes {
		set = set.Or(s.Set)
	}
	for _, s := range scopes {
		s.Pins = slices.DeleteFunc(slices.Clone(s.Pins), func(p store.Pin) bool { return set.Has(p.Column) })
	}
}

// weigh marks those of one table's scopes that can disturb each other: in two sagas, or in works of one that run side by side.
func (c *Contention) weigh(scopes []*scope, several bool) {
	for _, writer := range scopes {
		for _, reader := range scopes {
			if !reader.Scans || !writer.Inserts && !writer.Deletes && !overlap(writer.Set, writer.Adds, &reader.Scope) {
				continue
			}
			// A refusal for the sake of what is then undone is a dirty read.
			if reader.refusal && writer.work.Compensates() != nil {
				continue
			}
			def := writer.work.Action.Definition
			races := def == reader.work.Action.Definition && c.orders[def.Index].concurrent(writer.work, reader.work) && takesSelected(reader.work)
			polls := writer.work.Action.Job != nil && slices.ContainsFunc(reader.work.Action.Definition.Works, takesSelected)
			c.Polls = c.Polls || polls
			if races || polls || several && !writer.apart(reader) {
				c.contend(writer)
				c.contend(reader)
				c.racing[def.Index] = c.racing[def.Index] || races
			}
		}
	}
}

// weighBounded marks those of one table's scopes in which one work may add to a number what another needs in order to pass a constraint.
func (c *Contention) weighBounded(scopes []*scope) {
	for _, a := range scopes {
		for _, b := range scopes {
			if a.statement != b.statement && a.bounded.And(b.bounded).Any() && !a.apart(b) {
				c.contend(a)
			}
		}
	}
}

func (c *Contention) contend(s *scope) {
	s.contended = true
	column := -1
	if len(s.Pins) > 0 {
		column = s.Pins[0].Column
	}
	if s.Scans && !slices.Contains(c.sought[s.table], column) {
		c.sought[s.table] = append(c.sought[s.table], column)
	}
}

// takesSelected says that a work takes a variable which another of its saga has selected in the same service.
func takesSelected(w *plan.Work) bool {
	for _, o := range w.Action.Definition.Works {
		if w.SQL == nil || o == w || o.SQL == nil || o.Action.Node != w.Action.Node {
			continue
		}
		for i, variable := range o.SQL.Outputs() {
			statement, _ := o.SQL.Tx.Source(i)
			if st := o.SQL.Tx.Statements[statement]; st.Verb == store.Select && st.FromTable && slices.Contains(w.SQL.Params(), variable) {
				return true
			}
		}
	}
	return false
}
