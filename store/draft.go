package store

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// draft is a statement being rewritten: the text to put for each of its tokens.
type draft []string

// span is the tokens from one place up to another.
type span struct{ from, to int }

func (s span) empty() bool { return s.from >= s.to }

// newDraft numbers the variables, so that any part of the statement takes the same arguments.
// It drops what would tie a name to the real table, since a WITH may have to stand in for that.
func newDraft(ts tokens, params []string) draft {
	d := make(draft, len(ts))
	for i, t := range ts {
		d[i] = t.text
		if t.kind == parameter {
			d[i] = fmt.Sprint("?", slices.Index(params, t.text[1:])+1)
		}
		if ts.at(i-1).end() != t.offset {
			d[i] = " " + d[i]
		}
	}
	for i, t := range ts {
		switch {
		case t.name() == "main" && ts.at(i+1).is(".") && (ts.at(i+3).is(".") || ts.at(i-1).is("FROM", "JOIN")):
			d[i], d[i+1] = " ", ""
		case ts.spells(i, "INDEXED", "BY"):
			clear(d[i : i+3])
		}
	}
	return d
}

func (d draft) sql(s span) string { return strings.Join(d[s.from:s.to], "") + " " }

// restrict adds a condition to a WHERE. An empty one is where the clause would begin.
func (d draft) restrict(where span, condition string) {
	if where.empty() {
		d[where.to-1] += " WHERE " + condition + " "
		return
	}
	d[where.from] = " (" + d[where.from]
	d[where.to-1] += ") AND " + condition + " "
}

// inScope puts a query within the WITH clauses that token i can see.
func (d draft) inScope(ts tokens, i int, query string) string {
	for depth := ts[i].depth; i >= 0; i-- {
		depth = min(depth, ts[i].depth)
		if ts[i].depth == depth && ts[i].is("WITH") {
			end := ts.next(i, len(ts), verbs...)
			query = d.sql(span{i, end}) + "SELECT * FROM (" + query + ")"
		}
	}
	return query
}

var verbs = []string{"SELECT", "VALUES", "INSERT", "REPLACE", "UPDATE", "DELETE"}

// next is the place of the first of these words at the depth of token from, or else end.
func (ts tokens) next(from, end int, words ...string) int {
	for i := from; i < end; i++ {
		distinctFrom := ts[i].is("FROM") && ts.at(i-1).is("DISTINCT")
		if ts[i].depth == ts[from].depth && ts[i].is(words...) && !distinctFrom {
			return i
		}
	}
	return end
}

// after is what follows a keyword within a span, up to one of the closers. Without the keyword it is empty, and lies where that would.
func (ts tokens) after(within span, keyword string, closers ...string) span {
	end := ts.next(within.from, within.to, closers...)
	return span{min(ts.next(within.from, end, keyword)+1, end), end}
}

// locator is SQL for the values that find a row again: those of its primary key, and its rowid.
func (t *Table) locator(alias string) string {
	var list []string
	for _, name := range t.names(t.Key) {
		list = append(list, quote(alias)+"."+quote(name))
	}
	if t.rowid == "NULL" {
		return strings.Join(append(list, t.rowid), ", ")
	}
	return strings.Join(append(list, quote(alias)+"."+t.rowid), ", ")
}

// cutLocator splits off those values, and gives what KeyOf would.
func (t *Table) cutLocator(values Row) (key, rest Row) {
	primary, _ := values.cut(len(t.Key))
	whole, rest := values.cut(len(t.Key) + 1)
	if len(t.Key) == 0 || slices.Contains(primary.Values(), null) {
		return whole, rest
	}
	return primary, rest
}

// among is SQL for the place of a locator in the list that a variable holds, from 1, or else 0.
func among(variable int, locator string) string {
	return fmt.Sprintf("%samong(?%d, %s)", ownPrefix, variable, locator)
}

// keyList is a blob to search in: a count, then each key's offset, length and place in sorted order, and then the keys.
func keyList(keys []Row) Value {
	const countLen, entryLen = 4, 12
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(string(keys[a]), string(keys[b])) })
	list := binary.LittleEndian.AppendUint32(nil, uint32(len(keys)))
	var bytes []byte
	for _, i := range order {
		for _, n := range [...]int{countLen + entryLen*len(keys) + len(bytes), len(keys[i]), i + 1} {
			list = binary.LittleEndian.AppendUint32(list, uint32(n))
		}
		bytes = append(bytes, keys[i]...)
	}
	return blobOf(Row(append(list, bytes...)))
}

func blobOf(bytes Row) Value { return Value(rune(Blob)) + String(string(bytes))[1:] }
