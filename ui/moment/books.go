package moment

import (
	"cmp"
	"fmt"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// TableKind tells a service's own tables from the books. The kinds are in the order of their interest.
type TableKind uint8

// The kinds of table.
const (
	Service TableKind = iota
	Locks
	Notices
	EventLog
	Inbox
	SagaLog
	Outbox
)

var bookForms = [...]struct {
	name    string
	columns []string
}{
	Locks:    {"locks", []string{"saga", "state"}},
	Notices:  {"tickets, emails", []string{"saga", "kind", "about"}},
	EventLog: {"event log", []string{"saga", "event", "at"}},
	Inbox:    {"inbox", []string{"saga", "request", "answer"}},
	SagaLog:  {"saga log", []string{"saga", "last entry"}},
	Outbox:   {"outbox", []string{"saga", "message"}},
}

type book struct {
	kind TableKind
	node plan.NodeID
}

type holder struct {
	node plan.NodeID
	saga int32
}

// note writes an event's saga and some words in a book of its node, or with no words strikes the entry out.
func (f *folder) note(kind TableKind, e *trace.Event, key store.Row, words ...string) {
	id := book{kind, e.Node}
	t := f.books[id]
	if t == nil {
		t = &Table{Name: f.Name(e.Node) + " " + bookForms[kind].name, Kind: kind, Columns: bookForms[kind].columns}
		if kind == SagaLog && !f.Plan.Design.SagaLog {
			t.Name = f.Name(e.Node) + " memory"
		}
		f.books[id], f.Tables = t, append(f.Tables, t)
	}
	var cells []byte
	if len(words) > 0 {
		cells = store.Append(cells, store.String(f.Plan.Whose(e.Saga)))
	}
	for _, word := range words {
		cells = store.Append(cells, store.String(word))
	}
	f.put(t, key, store.Row(cells), nil)
}

func keyOf(numbers ...int64) store.Row {
	var key []byte
	for _, n := range numbers {
		key = store.AppendInt(key, n)
	}
	return store.Row(key)
}

func (f *folder) foldBooks(e *trace.Event) {
	flight, saga, fresh := keyOf(int64(e.Flight)), keyOf(int64(e.Saga)), keyOf(-1, int64(len(f.journal)))
	switch e.Kind {
	case trace.Queued:
		f.note(Outbox, e, flight, f.Label(e.Message))
	case trace.Cleared:
		f.note(Outbox, e, flight)
	case trace.Marked:
		if f.Unused(e) {
			return
		}
		answer := e.Verdict.String()
		if e.Note != "" {
			answer = "none yet"
		}
		f.note(Inbox, e, keyOf(int64(e.Saga), int64(e.Work.Index), int64(e.Attempt)), f.role(e), answer)
	case trace.Expired:
		f.note(Inbox, e, keyOf(int64(e.Saga), int64(e.Work.Index), int64(e.Attempt)))
	case trace.Noticed:
		f.note(Notices, e, fresh, e.Note, e.Work.Role)
	case trace.Committed:
		if f.Plan.Nodes[e.Node].Publish == scenarios.EventStore && len(e.Changes) > 0 {
			f.note(EventLog, e, fresh, e.Work.Role, e.At.String())
		}
	case trace.Forgotten:
		f.note(SagaLog, e, saga)
	case trace.Asked, trace.Answered, trace.Abandoned, trace.Hung, trace.Parked, trace.Awaiting, trace.Ended:
		if e.Node == f.Plan.Coordinator && f.Plan.Coordinated() {
			f.note(SagaLog, e, saga, f.logEntry(e))
		}
	default:
		f.foldLocks(e, flight)
	}
}

func (f *folder) logEntry(e *trace.Event) string {
	if e.Kind == trace.Ended {
		return string(e.Outcome)
	}
	what := map[trace.Kind]string{trace.Asked: "asked", trace.Answered: e.Verdict.String()}
	return f.role(e) + " " + cmp.Or(what[e.Kind], f.tag(e).Word)
}

func (f *folder) foldLocks(e *trace.Event, flight store.Row) {
	who := holder{e.Node, e.Saga}
	switch e.Kind {
	case trace.Prepared:
		for _, row := range lockedRows(e) {
			key := keyOf(int64(e.Saga)) + store.Row(store.String(row))
			f.locks[who] = append(f.locks[who], key)
			f.note(Locks, e, key, "holds "+row)
		}
	case trace.Released:
		for _, key := range f.locks[who] {
			f.note(Locks, e, key)
		}
		delete(f.locks, who)
	case trace.Waiting:
		f.note(Locks, e, flight, f.role(e)+" "+f.tag(e).Word)
	case trace.Resumed, trace.Dropped, trace.Lost:
		f.note(Locks, e, flight)
	}
}

func lockedRows(e *trace.Event) []string {
	var rows []string
	for _, c := range e.Changes {
		if c.Old == "" {
			rows = append(rows, "a new row in "+c.Table.Name)
			continue
		}
		var key []string
		for _, v := range c.Key().Values() {
			key = append(key, v.String())
		}
		rows = append(rows, fmt.Sprintf("%s (%s)", c.Table.Name, strings.Join(key, ", ")))
	}
	if rows == nil {
		return []string{"what " + e.Work.Role + " read"}
	}
	return rows
}
