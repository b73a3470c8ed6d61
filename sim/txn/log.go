package txn

import (
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Execution is one run of some SQL, as far as it has got. It never changes.
type Execution struct {
	// Args has a value for each of the SQL's parameters.
	Args store.Row
	// Statements ends with the one that was refused, has failed or waits, if any.
	Statements []store.Observation
}

// Log keeps the latest execution of some actions' SQL. It runs that SQL twice, so it is only for a replay.
type Log struct {
	wants  func(saga int32, a *plan.Action) bool
	latest map[logKey]*Execution
	open   map[openKey]*Execution
	// fresh has those that the move in hand has had to do with.
	fresh map[logKey]bool
}

type logKey struct {
	saga int32
	sql  *plan.SQL
}

type openKey struct {
	Key
	sql *plan.SQL
}

// KeepLog begins a log of the actions that are wanted.
func (d *Databases) KeepLog(wants func(saga int32, a *plan.Action) bool) *Log {
	d.log = &Log{wants, map[logKey]*Execution{}, map[openKey]*Execution{}, map[logKey]bool{}}
	return d.log
}

// Latest is nil if the saga has not run the SQL. Fresh says that it has in the move in hand.
func (l *Log) Latest(saga int32, q *plan.SQL) (_ *Execution, fresh bool) {
	return l.latest[logKey{saga, q}], l.fresh[logKey{saga, q}]
}

func (l *Log) keep(saga int32, q *plan.SQL, x *Execution) {
	l.latest[logKey{saga, q}], l.fresh[logKey{saga, q}] = x, true
}

// noteRun takes SQL that runs at one go. If that cannot be observed, only its arguments are known.
func (l *Log) noteRun(s *plan.Saga, a *plan.Action, q *plan.SQL, db *store.DB, data *store.State, args store.Args) {
	if q != nil && l.wants(s.Index, a) {
		statements, _ := db.Observe(data, q.Tx, args)
		l.keep(s.Index, q, &Execution{args.Values, statements})
	}
}

// noteEntry takes a session that has come to a work, and has run none of it.
func (l *Log) noteEntry(s *session) {
	if p := s.inHand(); p.work.SQL != nil && l.wants(s.Saga, p.work.Action) {
		l.open[openKey{s.Key, p.work.SQL}] = &Execution{Args: p.args.Values}
	}
}

// noteMove takes a session that is about to move, since a copy of its request may have moved last.
func (l *Log) noteMove(s *session) {
	for _, p := range s.parts {
		if x := l.open[openKey{s.Key, p.work.SQL}]; x != nil && (p.work == s.inHand().work || !p.work.Action.Node.Prepares) {
			l.keep(s.Saga, p.work.SQL, x)
		}
	}
}

// noteStatement takes the statement that a session is about to try. That replaces an earlier try, which had to wait.
func (l *Log) noteStatement(s *session, q *plan.SQL, db *store.DB, data *store.State, around store.Around) {
	if q == nil || !l.wants(s.Saga, s.inHand().work.Action) {
		return
	}
	open, key := s.openIn(s.service()), openKey{s.Key, q}
	var x Execution
	if before := l.open[key]; before != nil {
		x = Execution{before.Args, slices.Clip(before.Statements[:min(open.Next(), len(before.Statements))])}
	}
	if seen, err := db.ObserveStep(data, open, around); err == nil && len(x.Statements) == open.Next() {
		x.Statements = append(x.Statements, seen)
	}
	l.open[key] = &x
	l.keep(s.Saga, q, &x)
}
