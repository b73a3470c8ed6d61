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
	// Schema is that of its service, or one with no tables.
	Schema *store.Schema
	// What names it in a mistake.
	What string
	// Used has, for each statement, the columns of its result that the saga goes on to use.
	Used [][]int
	// Passed are the outputs that it uses after this transaction.
	Passed []int

	texts [2]scenarios.SQL
	// params and outputs are the variables of Tx.Params and Tx.Outputs.
	params, outputs []int
	// slots are where the params are kept: the same variables, but for those of which each row of a `for_each` has its own.
	slots []int
	// copies follow its outputs.
	copies []copying
	pure   bool
}

// copying gives one variable the value of another.
type copying struct{ from, to int }

// privateMark begins the name of a variable that no SQL can name.
const privateMark = "#"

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

// Pure says that the SQL is a `when` or a `for_each`, which sees no tables.
func (q *SQL) Pure() bool { return q.pure }

// sql compiles a transaction, and gives nil for one with no statement.
func (c *compiler) sql(what string, schema *store.Schema, guard, body scenarios.SQL) *SQL {
	return c.compile(what, schema, guard, body, false)
}

func (c *compiler) compile(what string, schema *store.Schema, guard, body scenarios.SQL, keepRows bool) *SQL {
	if guard.Text == "" && body.Text == "" {
		return nil
	}
	if schema == nil {
		c.unread = append(c.unread, body.Text)
		return nil
	}
	q := &SQL{Schema: schema, What: what, pure: schema == c.pure, texts: [...]scenarios.SQL{store.GuardPart: guard, store.BodyPart: body}}
	var err error
	script := store.Script{Guard: guard.Text, Body: body.Text, Fixed: builtIn, KeepRows: keepRows}
	// The events of a job's rows arrive in any order, unless they queue.
	script.AnyOrder = keepRows && !q.pure && c.Design.Ordering == scenarios.Unordered
	if q.Tx, err = schema.Compile(script); err != nil {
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
	q.slots = q.params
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
	return slices.DeleteFunc([]*SQL{a.eachQuery(), a.When, a.Wait, a.Do.SQL, a.Undo.SQL, a.Confirm.SQL}, func(q *SQL) bool { return q == nil })
}

// eachQuery is the `for_each` of a step's first row, or nil.
func (a *Action) eachQuery() *SQL {
	if a.Each == nil || a.Row > 0 {
		return nil
	}
	return a.Each.Query
}

// Brings names the variables that an action gets other than from its SQL's tables: from its signal, its row and its `catch`.
func (a *Action) Brings() (names []string) {
	if a.Await != nil {
		names = append(names, a.Await.Inputs...)
	}
	if a.Each != nil {
		names = append(names, a.Each.Query.Tx.Outputs...)
	}
	if a.Catch != "" {
		names = append(names, a.Catch)
	}
	return names
}

// variables checks that something defines each variable, and works out which ones are used.
func (c *compiler) variables() {
	c.used = make([]bool, len(c.Vars))
	for v, name := range c.Vars {
		c.used[v] = strings.HasPrefix(name, privateMark)
	}
	for _, s := range c.AllDefinitions() {
		var taken []string
		for _, a := range s.Actions {
			for _, q := range a.AllSQL() {
				if a.Row == 0 && a.Job == nil {
					c.checkDefined(a, q)
				}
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
				q.Used, q.Passed = c.usedColumns(a), c.passedOutputs(a)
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
	if a.Handler != nil {
		known = append(known, c.fromOutside()...)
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

// fromOutside lists the variables that signals and jobs bring to handlers.
func (c *compiler) fromOutside() (names []string) {
	for _, s := range c.Definitions {
		names = append(names, s.SignalInputs()...)
	}
	for _, job := range c.Jobs {
		if q := job.Do.SQL; q != nil && len(job.Job.Emit) > 0 {
			names = append(names, q.Tx.Outputs...)
		}
	}
	return names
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
	if a.Await != nil {
		known = append(known, a.Await.Inputs...)
	}
	if each := a.eachQuery(); each != nil && q != each {
		known = append(known, each.Tx.Outputs...)
	}
	for _, o := range s.Actions {
		switch {
		case a.Handler != nil && o.Handler == a.Handler:
		case a.Handler == nil && (!o.Step() || forward && (o == a || o.Follows&a.Bit() != 0)):
		default:
			known = append(known, o.Brings()...)
			for _, other := range o.AllSQL() {
				if other != q && (other == o.Do.SQL || !forward || a.Handler != nil) {
					known = append(known, other.Tx.Outputs...)
				}
			}
		}
	}
	return known
}
