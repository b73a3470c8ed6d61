package store

import (
	"slices"
	"strings"
)

// lockClause is a FOR UPDATE or one of its kin, which SQLite does not know.
type lockClause struct {
	mode lockMode
	// of names the tables that it locks. Without any it locks all.
	of                 []string
	skipLocked, noWait bool
	// first is its first word.
	first token
}

var lockPhrases = []struct {
	words []string
	mode  lockMode
}{
	{[]string{"FOR", "UPDATE"}, forUpdate},
	{[]string{"FOR", "NO", "KEY", "UPDATE"}, forNoKeyUpdate},
	{[]string{"FOR", "SHARE"}, forShare},
	{[]string{"FOR", "KEY", "SHARE"}, forKeyShare},
	{[]string{"LOCK", "IN", "SHARE", "MODE"}, forShare},
}

// spells says that these words stand from i on.
func (ts tokens) spells(i int, words ...string) bool {
	for j, w := range words {
		if !ts.at(i + j).is(w) {
			return false
		}
	}
	return true
}

// cutLockClauses puts spaces in place of the locking clauses, so that all else keeps its offset.
func cutLockClauses(sql string) (plain string, clauses []lockClause) {
	ts, text := lex(sql), []byte(sql)
	for i := 0; i < len(ts); i++ {
		clause, end := ts.lockClauseAt(i)
		// One that belongs to no statement is left for SQLite to refuse.
		if end == i || i == 0 || ts[i-1].is(";") {
			continue
		}
		for _, t := range ts[i:end] {
			copy(text[t.offset:], strings.Repeat(" ", len(t.text)))
		}
		clauses = append(clauses, clause)
		i = end - 1
	}
	return string(text), clauses
}

// lockClauseAt gives the clause that begins at i and the place after it, which is i if there is none.
func (ts tokens) lockClauseAt(i int) (clause lockClause, end int) {
	end = i
	for _, phrase := range lockPhrases {
		if ts.spells(i, phrase.words...) {
			clause, end = lockClause{mode: phrase.mode, first: ts[i]}, i+len(phrase.words)
		}
	}
	if end == i {
		return clause, end
	}
	for before := "OF"; ts.at(end).is(before) && ts.at(end+1).name() != ""; before = "," {
		clause.of = append(clause.of, ts[end+1].name())
		end += 2
	}
	switch {
	case ts.spells(end, "NOWAIT"):
		clause.noWait, end = true, end+1
	case ts.spells(end, "SKIP", "LOCKED"):
		clause.skipLocked, end = true, end+2
	}
	return clause, end
}

// Locks says that the transaction has a locking clause, such as FOR UPDATE.
func (tx *Tx) Locks() bool { return slices.ContainsFunc(tx.Statements, (*Statement).Locks) }

// Locks says that the statement has a locking clause.
func (st *Statement) Locks() bool { return st.text != st.sql }

// Text is the statement as the user wrote it, on one line and without comments.
func (st *Statement) Text() string {
	text := st.text
	if inner, ok := strings.CutPrefix(text, "SELECT ("); ok && st.Guard && strings.HasSuffix(inner, "\n)") {
		text = strings.TrimSuffix(inner, "\n)") // Expression has added the rest.
	}
	ts := lex(text)
	if ts.at(len(ts) - 1).is(";") {
		ts = ts[:len(ts)-1]
	}
	return strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ").Replace(ts.sql()))
}
