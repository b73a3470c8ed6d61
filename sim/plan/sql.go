package plan

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// SQL is a transaction, tied to the saga's variables.
type SQL struct {
	Tx *store.Tx
	// What names it in a mistake.
	What string
	// Used has, for each statement, the columns of its result that the saga goes on to use.
	Used [][]int

	texts [2]scenarios.SQL
	// params and outputs are the variables of Tx.Params and Tx.Outputs.
	params, outputs []int
	pure            bool
}

// The variables that every saga has.
const (
	sagaVar = -1 - iota
	nowVar
)

var builtIn = []string{"saga", "now"}

// Params numbers the variables of Tx.Params.
func (q *SQL) Params() []int { return q.params }

// Outputs numbers those of Tx.Outputs.
func (q *SQL) Outputs() []int { return q.outputs }

// Pos is where the SQL begins.
func (q *SQL) Pos() scenarios.Pos { return q.texts[q.Tx.Statements[0].Part].Pos }

// Text is the SQL as the user wrote it.
func (q *SQL) Text() string { return strings.TrimSpace(q.texts[0].Text + " " + q.texts[1].Text) }

// Blame turns a failure of this SQL into a mistake.
func (q *SQL) Blame(err error) scenarios.Mistake { return Blame(q.What, err, q.texts[:]...) }

// Clock says that the SQL depends on the time.
func (q *SQL) Clock() bool { return q.Tx.Clock() || slices.Contains(q.params, nowVar) }

// Pure says that the SQL is a `when`, which sees no tables.
func (q *SQL) Pure() bool { return q.pure }

// sql compiles a transaction, and gives nil for one with no statement.
func (c *compiler) sql(what string, schema *store.Schema, guard, body scenarios.SQL) *SQL {
	if guard.Text == "" && body.Text == "" {
		return nil
	}
	if schema == nil {
		c.unread = append(c.unread, body.Text)
		return nil
	}
	q := &SQL{What: what, pure: schema == c.pure, texts: [...]scenarios.SQL{store.GuardPart: guard, store.BodyPart: body}}
	var err error
	if q.Tx, err = schema.Compile(store.Script{Guard: guard.Text, Body: body.Text, Fixed: builtIn}); err != nil {
		c.mistakes, c.unread = append(c.mistakes, q.Blame(err)), append(c.unread, body.Text)
		return nil
	}
	if len(q.Tx.Statements) == 0 {
		return nil
	}
	for _, name := range q.Tx.Params {
		q.params = append(q.params, c.variable(name))
	}
	for _, name := range q.Tx.Outputs {
		q.outputs = append(q.outputs, c.variable(name))
	}
	return q
}

func (c *compiler) stepSQL(a *Action, step *scenarios.Step) {
	what, schema, none := "step "+step.Name, a.Node.Schema, scenarios.SQL{}
	a.Do.SQL = c.sql(what, schema, step.Require, step.Do)
	a.Undo.SQL = c.sql(what+", undo", schema, none, step.Undo)
	a.Confirm.SQL = c.sql(what+", confirm", schema, none, step.Confirm)
	a.Wait = c.sql(what+", wait", schema, step.Wait, none)
	if when := step.When; strings.TrimSpace(when.Text) != "" {
		when.Text = store.Expression(when.Text)
		a.When = c.sql(what+", when (which sees variables and no tables)", c.pure, when, none)
	}
}

func (c *compiler) variable(name string) int {
	if i := store.IndexOfName(builtIn, name); i >= 0 {
		return -1 - i
	}
	if store.IndexOfName(c.Vars, name) < 0 {
		c.Vars = append(c.Vars, name)
	}
	return store.IndexOfName(c.Vars, name)
}

// AllSQL lists the action's SQL.
func (a *Action) AllSQL() []*SQL {
	return slices.DeleteFunc([]*SQL{a.When, a.Wait, a.Do.SQL, a.Undo.SQL, a.Confirm.SQL}, func(q *SQL) bool { return q == nil })
}

// variables checks that something defines each variable, and works out which ones are used.
func (c *compiler) variables() {
	c.used = make([]bool, len(c.Vars))
	for _, s := range c.Definitions {
		var taken []string
		for _, a := range s.Actions {
			for _, q := range a.AllSQL() {
				c.checkDefined(a, q)
				taken = append(taken, q.Tx.Params...)
				c.Clock = c.Clock || s.InPlay && q.Clock()
				c.Random = c.Random || s.InPlay && q.Tx.Random()
			}
		}
		for _, name := range taken {
			if v := c.variable(name); v >= 0 {
				c.used[v] = true
			}
		}
		for _, a := range s.Actions {
			if q := a.Do.SQL; q != nil {
				q.Used = c.usedColumns(a)
			}
		}
	}
	for _, inv := range c.Invariants {
		c.Clock = c.Clock || inv.Query != nil && inv.Query.Clock()
	}
}

func (c *compiler) checkDefined(a *Action, q *SQL) {
	known := slices.Clone(builtIn)
	for _, s := range c.Definitions {
		// A handler can serve several sagas, of which only one may have the variable.
		shares := a.Handler != nil && slices.ContainsFunc(s.Actions, func(o *Action) bool { return o.Handler == a.Handler })
		if s == a.Definition || shares {
			known = append(known, s.visible(a, q)...)
		}
	}
	slices.Sort(known)
	for _, name := range q.Tx.Params {
		if store.IndexOfName(known, name) < 0 && !c.mayDefine(name) {
			part, offset := q.Tx.Locate(name)
			c.mistakes = append(c.mistakes, scenarios.Mistake{
				Pos: within(q.texts[part], offset),
				Cause: fmt.Sprintf("%s: no input and no earlier SELECT or RETURNING defines :%s%s",
					q.What, name, scenarios.Suggest(name, slices.Compact(known))),
			})
		}
	}
}

// mayDefine says that SQL which could not be compiled has a * or a word that could be this variable's column.
func (c *compiler) mayDefine(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(c.unread, func(text string) bool {
		return strings.Contains(text, "*") || strings.Contains(strings.ReplaceAll(strings.ToLower(text), ":"+name, ""), name)
	})
}

// visible lists the variables of this saga that can have reached an action's SQL.
func (s *Definition) visible(a *Action, q *SQL) []string {
	known := slices.Clone(s.Inputs)
	forward := q != a.Undo.SQL && q != a.Confirm.SQL
	for _, o := range s.Actions {
		switch {
		case a.Handler != nil && o.Handler == a.Handler:
		case a.Handler == nil && (!o.Step() || forward && (o == a || o.Follows&a.Bit() != 0)):
		default:
			for _, other := range o.AllSQL() {
				if other != q && (other == o.Do.SQL || !forward || a.Handler != nil) {
					known = append(known, other.Tx.Outputs...)
				}
			}
		}
	}
	return known
}
