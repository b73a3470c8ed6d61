package plan

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// ClauseKind is the part that some SQL has in a work.
type ClauseKind uint8

// The kinds, in the order in which they run.
const (
	EachClause ClauseKind = iota
	WhenClause
	WaitClause
	WorkClause
)

// Clause is a piece of SQL that a work runs, or that decides whether it does.
type Clause struct {
	*SQL
	Kind ClauseKind
	work *Work
}

// Clauses lists those that a work has. Only a do has conditions.
func (w *Work) Clauses() []Clause {
	a, all := w.Action, []Clause{{w.SQL, WorkClause, w}}
	if w.Phase == scenarios.Do {
		all = slices.Insert(all, 0, Clause{a.When, WhenClause, w}, Clause{a.Wait, WaitClause, w})
		if a.Each != nil {
			all = slices.Insert(all, 0, Clause{a.Each.Query, EachClause, w})
		}
	}
	return slices.DeleteFunc(all, func(c Clause) bool { return c.SQL == nil })
}

// Quote is a statement as its file has it, and the key that it stands under.
type Quote struct {
	Key, Text string
	Pos       scenarios.Pos
}

// Quotes has one for each statement. Each includes the comments before it.
func (c Clause) Quotes() (quotes []Quote) {
	var ends [len(c.texts)]int
	for _, st := range c.Tx.Statements {
		written := c.texts[st.Part]
		text := written.Text[ends[st.Part]:st.End()]
		ends[st.Part] = st.End()
		if inner, ok := strings.CutPrefix(text, "SELECT ("); ok && c.Kind == WhenClause {
			text = strings.TrimSuffix(inner, "\n)")
		}
		quotes = append(quotes, Quote{c.key(st), text, within(written, st.Offset)})
	}
	return quotes
}

func (c Clause) key(st *store.Statement) string {
	switch {
	case c.Kind != WorkClause:
		return [...]string{EachClause: "for_each", WhenClause: "when", WaitClause: "wait"}[c.Kind]
	case st.Guard:
		return "require"
	}
	return [...]string{scenarios.Do: "do", scenarios.Undo: "undo", scenarios.Confirm: "confirm"}[c.work.Phase]
}
