package store

import (
	"slices"
	"strings"
)

// compound is a query taken apart into its SELECTs, down to the places where it names tables. Expressions stay tokens.
type compound struct {
	text    tokens
	selects []*selection
	// compares says that UNION, EXCEPT or INTERSECT compares its rows, and subtracts that one of the last two does.
	compares, subtracts bool
	// limit is what follows LIMIT, if anything.
	limit tokens
}

// selection is one SELECT.
type selection struct {
	text tokens
	// outer is the SELECT whose columns it can name too, or nil.
	outer   *selection
	inputs  []*input
	results []result
	// conditions each hold of every row: the terms of its WHERE, and of its inner joins.
	conditions []tokens
	groups     []tokens
	// aggregates are its own calls of such functions, and afterGrouping the clauses in which they may stand.
	aggregates, afterGrouping []tokens
	subqueries                []subquery
	distinct, windowed        bool
}

// input is an entry of a FROM: a table, a subquery, or else a function such as json_each.
type input struct {
	in      *selection
	alias   string
	columns []result
	mention *mention
	query   *compound
	// optional says that it is on the right of a LEFT JOIN, whose terms are in on.
	optional bool
	on       []tokens
	using    []string
}

// subquery is one in an expression.
type subquery struct {
	*compound
	// operand is the column on the left of its IN, if it has one. filters says that this IN is one of the conditions, with no NOT.
	operand tokens
	filters bool
}

// selectParser reads the part of SQL's grammar that a Monitor can follow. It takes SQL that SQLite has accepted.
type selectParser struct {
	tables []*Table
	// with has the definitions of the query's WITH that have not been used yet. Each may be used once.
	with     map[string]definition
	mentions []*mention
	// declined says that it has met something else.
	declined bool
}

type definition struct{ columns, body tokens }

// parseSelect gives the query and the WITH before it, or nil for SQL that it cannot follow.
func parseSelect(q *Query) (query *compound, with tokens) {
	ts := lex(q.sql)
	if end := ts.outermost(";"); end >= 0 {
		ts = ts[:end]
	}
	start := ts.outermost("SELECT")
	if start < 0 || ts[1:].has("WITH") || ts.has("WINDOW", "RIGHT", "FULL", "NATURAL") || ts[:start].outermost("VALUES") >= 0 {
		return nil, nil
	}
	p := &selectParser{tables: q.Tables, with: map[string]definition{}}
	if start > 0 {
		p.define(ts[1:start])
	}
	query = p.compound(ts[start:], nil)
	for i, t := range ts {
		parsed := slices.ContainsFunc(p.mentions, func(m *mention) bool { return m.at == t })
		missed := p.table(t) != nil && !ts.at(i+1).is(".") && !parsed || t.is("IN") && !ts.at(i+1).is("(")
		// Quotes would hide a function from the tests for its name.
		hidden := t.kind == quotedName && ts.at(i+1).is("(")
		p.declined = p.declined || missed || hidden
	}
	if p.declined {
		return nil, nil
	}
	return query, ts[:start]
}

func (p *selectParser) define(with tokens) {
	if with[0].is("RECURSIVE") {
		with = with[1:]
	}
	for _, ts := range with.split(",") {
		var d definition
		if ts.at(1).is("(") {
			d.columns = ts.inside(1)
		}
		d.body = ts.inside(ts.opening(len(ts) - 2))
		p.with[ts[0].spelling()] = d
	}
}

func (p *selectParser) table(t token) *Table {
	for _, table := range p.tables {
		if t.kind == quotedName && t.name() == strings.ToLower(table.String()) {
			return table
		}
	}
	return nil
}

func (p *selectParser) compound(ts tokens, outer *selection) *compound {
	q := &compound{text: ts}
	for i := 0; i < len(ts); i++ {
		if !ts[i].is("SELECT") {
			p.declined = true
			return q
		}
		text := ts.core(i)
		q.selects, q.limit = append(q.selects, p.selection(text, outer)), text.section("LIMIT")
		i += len(text)
		q.subtracts = q.subtracts || ts.at(i).is("EXCEPT", "INTERSECT")
		if ts.at(i + 1).is("ALL") {
			i++
		} else if i < len(ts) {
			q.compares = true
		}
	}
	return q
}

func (p *selectParser) selection(ts tokens, outer *selection) *selection {
	s := &selection{text: ts, outer: outer, conditions: ts.section("WHERE").conjuncts()}
	expressions := []tokens{ts.section("WHERE"), ts.section("GROUP"), ts.section("LIMIT")}
	expressions = append(expressions, p.inputs(s, ts.section("FROM"))...)
	if p.declined {
		return s
	}
	results := ts.section("SELECT")
	if s.distinct = results[0].is("DISTINCT"); s.distinct || results[0].is("ALL") {
		results = results[1:]
	}
	for _, term := range results.split(",") {
		s.addResults(term)
	}
	if by := ts.section("GROUP"); by != nil {
		s.groups = by[1:].split(",")
	}
	s.afterGrouping = []tokens{results, ts.section("HAVING"), ts.section("ORDER")}
	for _, expression := range slices.Concat(expressions, s.afterGrouping) {
		p.expression(s, expression)
	}
	return s
}

var joinWords = []string{"LEFT", "OUTER", "INNER", "CROSS"}

// inputs reads a FROM, and gives the expressions in it.
func (p *selectParser) inputs(s *selection, from tokens) (expressions []tokens) {
	optional := false
	for _, ts := range from.split(",", "JOIN") {
		in := &input{in: s, optional: optional}
		for optional = false; ts.at(len(ts) - 1).is(joinWords...); ts = ts[:len(ts)-1] {
			// These words can be names too.
			before := ts.at(len(ts) - 2)
			p.declined = p.declined || before.kind == symbol && !before.is(")") || before.is(keywords...) && !before.is("NULL", "END")
			optional = optional || ts[len(ts)-1].is("LEFT")
		}
		if p.declined {
			return nil
		}
		if on := ts.outermostOf("ON"); on >= 0 {
			in.on, expressions, ts = ts[on+1:].conjuncts(), append(expressions, ts[on+1:]), ts[:on]
		}
		if using := ts.outermostOf("USING"); using >= 0 {
			in.using, ts = ts.inside(using+1).names(), ts[:using]
		}
		if !in.optional {
			s.conditions, in.on = append(s.conditions, in.on...), nil
		}
		expressions = append(expressions, p.input(in, ts))
		s.inputs = append(s.inputs, in)
	}
	return expressions
}

var jsonColumns = []string{"key", "value", "type", "atom", "id", "parent", "fullkey", "path"}

// input reads one entry of a FROM with its alias, and gives the arguments of a function.
func (p *selectParser) input(in *input, ts tokens) (arguments tokens) {
	head, rest := ts[0], ts[1:]
	in.alias = head.name()
	d, defined := p.with[head.spelling()]
	switch table := p.table(head); {
	case head.is("("):
		body := ts.inside(0)
		rest = ts[len(body)+2:]
		p.derive(in, definition{body: body})
	case defined:
		delete(p.with, head.spelling())
		p.derive(in, d)
	case table != nil:
		in.mention = &mention{table: table, at: head, aliased: len(rest) > 0}
		in.columns, p.mentions = named(table.Columns), append(p.mentions, in.mention)
	case head.is("json_each", "json_tree") && ts.at(1).is("("):
		arguments = ts.inside(1)
		in.columns, rest = named(jsonColumns), ts[len(arguments)+3:]
	default:
		p.declined = true
	}
	if rest.at(0).is("AS") {
		rest = rest[1:]
	}
	if len(rest) > 0 {
		in.alias = rest[0].spelling()
	}
	p.declined = p.declined || len(rest) > 1
	return arguments
}

func (p *selectParser) derive(in *input, d definition) {
	if in.query = p.compound(d.body, in.in.outer); p.declined {
		return
	}
	in.columns = in.query.selects[0].results
	if d.columns != nil {
		in.columns = named(d.columns.names())
	}
}

// expression finds the subqueries and aggregates of a SELECT in one of its expressions.
func (p *selectParser) expression(s *selection, ts tokens) {
	for i := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case t.is("(") && ts.at(i+1).is("SELECT"):
			sub := subquery{compound: p.compound(ts.inside(i), s), operand: ts.operandOfIn(i - 1)}
			sub.filters = sub.operand != nil && slices.ContainsFunc(s.conditions, func(c tokens) bool {
				return c[0] == sub.operand[0] && len(c) == len(sub.operand)+len(sub.text)+3
			})
			s.subqueries = append(s.subqueries, sub)
			i += len(sub.text) + 1
		case t.is("SELECT"):
			p.declined = true
		case t.is("OVER"):
			s.windowed = true
		case ts.gathers(i):
			call := ts[i : i+len(ts.inside(i+1))+3]
			s.aggregates = append(s.aggregates, call)
			p.declined = p.declined || s.outer != nil && s.mayBeOuters(ts, i)
		}
	}
}

// operandOfIn is the left side of the IN or NOT IN at i, if that is a bare column.
func (ts tokens) operandOfIn(i int) tokens {
	if !ts.at(i).is("IN") {
		return nil
	}
	if ts.at(i - 1).is("NOT") {
		i--
	}
	start := i - 1
	if ts.at(start - 1).is(".") {
		start -= 2
	}
	// Any other word before it may bind more tightly than the IN.
	before := ts.at(start - 1)
	free := start == 0 || before.is("(", ",", "OR", "WHEN", "THEN", "ELSE") ||
		before.is("AND") && !ts[:start].has("BETWEEN") || before.is("NOT") && !ts.at(start-2).is("IS")
	if start < 0 || !free || !ts[start:i].isReference() {
		return nil
	}
	return ts[start:i]
}
