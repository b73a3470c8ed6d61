package store

import (
	"slices"
)

// Open is a database transaction that has begun and not ended. It never changes, and any DB of its schema can go on with it.
// A nil *Open has done nothing.
type Open struct {
	// legs has one entry for each Then. The last is the current one.
	legs  []leg
	locks lockSet
	// drawn is the ids that it has taken, even for rows that it has rolled back.
	drawn counters
	// wait is nil unless it is blocked.
	wait *wait
}

// leg is one Tx of a database transaction, as far as it has run.
type leg struct {
	tx      *Tx
	args    Args
	replies []Reply
	drawn   counters
	session session
	// exclusive are the rows that it has updated while it held them FOR UPDATE.
	exclusive []RowID
}

// session is what a connection carries from one statement to the next.
type session struct {
	dice               uint64
	lastRowid, changed int64
}

// wait is a statement that is blocked part of the way.
type wait struct {
	wanted lock
	// locks and drawn are what it has taken so far. It takes them again when it goes on.
	locks lockSet
	drawn counters
	// floor is where the counters stood before it drew.
	floor counters
	// picks are the rows of the locking SELECTs that it has finished.
	picks [][]Row
	// newer says that the wanted row had already changed since the snapshot.
	newer bool
}

func (o *Open) clone() *Open {
	if o == nil {
		return &Open{}
	}
	twin := *o
	twin.legs = slices.Clone(o.legs)
	return &twin
}

// current is nil before the first Then.
func (o *Open) current() *leg {
	if o == nil || len(o.legs) == 0 {
		return nil
	}
	return &o.legs[len(o.legs)-1]
}

// Then goes on with a further Tx in the same database transaction, which keeps its locks and its writes.
func (o *Open) Then(tx *Tx, args Args) *Open {
	next := o.clone()
	next.legs = append(next.legs, leg{tx: tx, args: args, session: session{dice: args.Seed}})
	next.wait = nil
	return next
}

// Next is the index of the next statement of the current Tx, and the number of its statements once all have run.
func (o *Open) Next() int {
	if l := o.current(); l != nil {
		return len(l.replies)
	}
	return 0
}

// Done says that all the statements of the current Tx have run.
func (o *Open) Done() bool {
	l := o.current()
	return l == nil || len(l.replies) == len(l.tx.Statements)
}

// Result is that of the current Tx so far. It has no Next, and blank Replies for the statements that have yet to run.
func (o *Open) Result() *Result {
	if l := o.current(); l != nil {
		return l.result()
	}
	return &Result{}
}

func (l *leg) result() *Result {
	res := newResult(nil, l.tx)
	copy(res.Replies, l.replies)
	res.Changes = l.appendChanges(nil)
	return res
}

func (l *leg) appendChanges(changes []Change) []Change {
	for i := range l.replies {
		changes = append(changes, l.replies[i].Changes...)
	}
	return changes
}

// changes is all that it has written.
func (o *Open) changes() (changes []Change) {
	for i := 0; o != nil && i < len(o.legs); i++ {
		changes = o.legs[i].appendChanges(changes)
	}
	return changes
}

// Exclusive lists the rows that it has updated while it held them FOR UPDATE. PostgreSQL takes those for rows whose keys have changed.
func (o *Open) Exclusive() (rows []RowID) {
	for i := 0; o != nil && i < len(o.legs); i++ {
		rows = append(rows, o.legs[i].exclusive...)
	}
	return rows
}

// Waits says that its next statement, or its commit, is blocked on a lock.
func (o *Open) Waits() bool { return o != nil && o.wait != nil }

// WaitsFor says that other holds a lock which conflicts with the one that o wants.
func (o *Open) WaitsFor(other *Open) bool {
	return o.Waits() && o != other && other.blocks(o.wait.wanted)
}

func (o *Open) blocks(l lock) bool {
	if o == nil {
		return false
	}
	return o.locks[l.resource].conflicts(l.mode) || o.wait != nil && o.wait.locks[l.resource].conflicts(l.mode)
}

// Wanted names the row or the unique key that it waits for: stock.items (sku = 'book').
func (o *Open) Wanted() string {
	if !o.Waits() {
		return ""
	}
	return o.wait.wanted.String()
}

// RolledBackTo has the writes and results of an earlier stage of the transaction, and the locks of this one.
func (o *Open) RolledBackTo(earlier *Open) *Open {
	if o == nil {
		return earlier
	}
	back := earlier.clone()
	back.locks, back.drawn, back.wait = o.locks, o.drawn, nil
	if o.wait != nil {
		back.locks, back.drawn = o.locks.with(o.wait.locks), o.drawn.raised(o.wait.drawn)
	}
	return back
}
