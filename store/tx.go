package store

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Tx is a compiled local transaction. Any database of its schema can run it.
type Tx struct {
	Statements []*Statement
	// Params are the variables that it takes, and Outputs those that it defines.
	Params, Outputs []string
	Writes          bool

	traits
	// outputs says where each of Outputs is last defined.
	outputs []source
	// raw says that it sets rows as they are given, past triggers and foreign keys.
	raw bool
	// patches says that it has no statements, and stores the changes that its arguments spell.
	patches bool
}

// source is where a statement finds a value: in a column of an earlier statement, or with statement -1 in the arguments.
type source struct{ statement, index int }

// Verb is what a statement does.
type Verb uint8

// The verbs.
const (
	Select Verb = iota
	Insert
	Update
	Delete
)

// Statement is one statement of a transaction, and what can be told about it without running it.
type Statement struct {
	Verb Verb
	// Guard says that the transaction is refused unless this statement's first value is true.
	Guard bool
	// Part and Offset say where the statement begins.
	Part, Offset int
	// Params are its variables, and Columns the names in its result.
	Params, Columns []string
	// Access has an entry for each table of the schema.
	Access []Access
	// FromTable says that it reads a table, and for an Insert that it copies from one.
	FromTable bool
	// Alone is a Select as a transaction of its own, which takes the Args of its Reply.
	Alone *Tx

	id      int
	sql     string
	sources []source
	// blind says that its triggers can miss a row that REPLACE deletes.
	blind bool
	// keepsRows says that its reply has all its rows.
	keepsRows bool
	// anyOrder says that nothing goes by the order of those.
	anyOrder bool
	// origin is the query of an INSERT ... SELECT whose changes are more than the rows that it copies: an upsert's, or a trigger's.
	origin *Statement
	// text is sql with its locking clauses.
	text string
	// stepping is nil unless the schema is concurrent.
	stepping *stepping
}

// Given says that one of the statement's Params comes from the arguments, and not from an earlier statement.
func (st *Statement) Given(param int) bool { return st.sources[param].statement < 0 }

// Script is the parts of a transaction, any of which may be empty.
type Script struct {
	// Guard is a query that runs first, and Body any number of statements.
	Guard, Body string
	// Fixed are the variables that a column of the same name does not replace. Setting a cell to one of them stamps it.
	Fixed []string
	// KeepRows asks for all the rows that each statement returns, and not only the first.
	KeepRows bool
	// AnyOrder says that those of the last statement are taken as a set.
	AnyOrder bool
}

// The Part of a Statement or an Error from Compile.
const (
	GuardPart = iota
	BodyPart
)

// Source is the statement and the column of its result that define the i-th of Outputs.
func (tx *Tx) Source(i int) (statement, column int) {
	return tx.outputs[i].statement, tx.outputs[i].index
}

// AsksRowid says that the transaction asks for the number of the row that it has inserted.
func (tx *Tx) AsksRowid() bool { return tx.rowid }

// Clock says that the transaction asks for the time, through datetime('now') or the like.
func (tx *Tx) Clock() bool { return tx.clock }

// Random says that the transaction throws dice.
func (tx *Tx) Random() bool { return tx.random }

// Combines says that changes to several rows may alter what the transaction does, though none of them would alone.
func (tx *Tx) Combines() bool { return tx.combines }

// Compile checks a transaction against the schema. The error is an *Error.
func (s *Schema) Compile(text Script) (*Tx, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	guard, _ := cutLockClauses(text.Guard)
	body, _ := cutLockClauses(text.Body)
	written := [...]string{GuardPart: text.Guard, BodyPart: text.Body}
	tx := &Tx{traits: traitsOf(lex(guard)).or(traitsOf(lex(body))).or(s.traits)}
	for part, sql := range [...]string{GuardPart: guard, BodyPart: body} {
		err := s.origin.each(sql, transactionRights, true, func(prepared stmt, sql string, offset int) *Error {
			st := &Statement{Guard: part == GuardPart, Part: part, Offset: offset, Columns: prepared.columns(), sql: sql}
			if st.Guard && (!prepared.readOnly() || len(tx.Statements) > 0) {
				return &Error{Message: "this must be one query that only selects"}
			}
			st.keepsRows = text.KeepRows
			st.text = written[part][offset : offset+len(sql)]
			tx.combines = tx.combines || st.Guard && lex(sql).mayMatchMany(s)
			if err := tx.link(st, prepared.parameters(), text.Fixed); err != nil {
				return err
			}
			if err := s.analyse(tx, st, text.Fixed); err != nil {
				return err
			}
			return s.planSteps(st)
		})
		if err != nil {
			return nil, suggest(err, s).at(part, 0)
		}
	}
	if n := len(tx.Statements); n > 0 {
		tx.Statements[n-1].anyOrder = text.AnyOrder
	}
	s.compiled = append(s.compiled, tx)
	return tx, nil
}

// link adds a statement, and ties its variables to the arguments and to earlier results.
func (tx *Tx) link(st *Statement, parameters, fixed []string) *Error {
	for _, spelt := range parameters {
		name, ok := strings.CutPrefix(spelt, ":")
		if !ok {
			return &Error{Message: "a variable is written :name, not ?, @name or $name", Offset: max(0, strings.IndexAny(st.sql, "?@$"))}
		}
		st.Params = append(st.Params, name)
		if i := IndexOfName(tx.Outputs, name); i >= 0 {
			st.sources = append(st.sources, tx.outputs[i])
			continue
		}
		if IndexOfName(tx.Params, name) < 0 {
			tx.Params = append(tx.Params, name)
		}
		st.sources = append(st.sources, source{-1, IndexOfName(tx.Params, name)})
	}
	for column, name := range st.Columns {
		if st.Guard || name == "" || wordLen(name) < len(name) || IndexOfName(fixed, name) >= 0 {
			continue
		}
		if IndexOfName(tx.Outputs, name) < 0 {
			tx.Outputs, tx.outputs = append(tx.Outputs, name), append(tx.outputs, source{})
		}
		tx.outputs[IndexOfName(tx.Outputs, name)] = source{len(tx.Statements), column}
	}
	tx.Statements = append(tx.Statements, st)
	return nil
}

// IndexOfName finds a name as SQL does, in any letter case, and however its accents were typed.
func IndexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return SameName(n, name) })
}

// SameName says that two names are one to SQL.
func SameName(a, b string) bool { return strings.EqualFold(norm.NFC.String(a), norm.NFC.String(b)) }

// Locate finds the first statement that takes a variable from the arguments, and the offset of the variable.
func (tx *Tx) Locate(param string) (part, offset int) {
	for _, st := range tx.Statements {
		for t := range scan(st.sql) {
			if t.kind == parameter && strings.EqualFold(t.text[1:], param) {
				return st.Part, st.Offset + t.offset
			}
		}
	}
	return BodyPart, 0
}

// alone makes a transaction of statements that each take all of its n arguments.
func (s *Schema) alone(n int, statements ...Statement) *Tx {
	tx := &Tx{}
	for _, st := range statements {
		st.sources = nil
		for i := range n {
			st.sources = append(st.sources, source{-1, i})
		}
		st.id = s.statements
		s.statements++
		tx.Statements = append(tx.Statements, &st)
	}
	return tx
}

// rawTx makes a transaction that takes a whole row of t.
func (s *Schema) rawTx(t *Table, sqls ...string) *Tx {
	statements := make([]Statement, len(sqls))
	for i, sql := range sqls {
		statements[i] = Statement{Verb: Insert, sql: sql}
	}
	tx := s.alone(len(t.Columns)+1, statements...)
	tx.Writes, tx.raw = true, true
	return tx
}

// Expression turns an SQL expression into a guard. The line break ends a trailing comment.
func Expression(sql string) string {
	// Left bare, such a statement is refused by name, and not as bad syntax.
	if refusedVerb(lex(sql).at(0), queryRights) != "" {
		return sql
	}
	return fmt.Sprintf("SELECT (%s\n)", strings.TrimRight(sql, "; \t\n"))
}
