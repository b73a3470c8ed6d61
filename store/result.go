package store

import "slices"

// Args is all that a transaction takes besides the data.
type Args struct {
	// Values has one value for each of the transaction's Params.
	Values Row
	// Now is the milliseconds on the clock, and Seed throws the dice. Leave them zero unless the transaction asks.
	Now  int64
	Seed uint64
}

// Result is what a transaction did. It is shared, so nobody changes it.
type Result struct {
	Next *State
	// Refusal is the constraint that failed, or FalseGuard. A refused transaction has changed nothing.
	Refusal string
	// Altered says that some stored value is not what it was.
	Altered bool
	// Changes has every row that was written, even to the values that it had.
	Changes []Change
	// Replies has an entry for each statement, unless the transaction was refused.
	Replies []Reply

	tx *Tx
	// room is for Next, and may be nil.
	room *State
}

// newResult allocates the parts of a small transaction's result in one piece.
func newResult(s *State, tx *Tx) (r *Result) {
	switch n := len(tx.Statements); {
	case n == 1 && !tx.Writes:
		all := new(struct {
			Result
			replies [1]Reply
		})
		r, all.Replies = &all.Result, all.replies[:]
	case n == 1:
		all := new(write[[1]Reply, [1]Change])
		r = all.result(all.replies[:], all.changes[:])
	case n == 2 && tx.Writes:
		all := new(write[[2]Reply, [2]Change])
		r = all.result(all.replies[:], all.changes[:])
	default:
		r = &Result{Replies: make([]Reply, n)}
	}
	r.Next, r.tx = s, tx
	return r
}

// write is the result of a transaction that changes about a row with each statement.
type write[Replies [1]Reply | [2]Reply, Changes [1]Change | [2]Change] struct {
	Result
	next    State
	replies Replies
	changes Changes
}

func (w *write[_, _]) result(replies []Reply, changes []Change) *Result {
	w.Replies, w.Changes, w.room = replies, changes[:0], &w.next
	return &w.Result
}

// FalseGuard is the Refusal of a transaction whose guard did not hold.
const FalseGuard = "its `require` is not met"

// Reply is what one statement did.
type Reply struct {
	// First is its first row, and All the hash of all of them.
	First Row
	All   Hash
	// Args is the values that a Select took.
	Args Row
	// Matched says that a write met a row.
	Matched bool
	Changes []Change

	// copied is the hash of the rows of the statement's origin.
	copied Hash
	// rows are all of them, one after another, if the script asked for that.
	rows Row
}

// Refused says whether a guard or a constraint said no.
func (r *Result) Refused() bool { return r.Refusal != "" }

// Rows lists those that statement i has returned, if the script asked to keep them.
func (r *Result) Rows(i int) (rows []Row) {
	for rest := r.Replies[i].rows; rest != ""; {
		var row Row
		row, rest = rest.cut(len(r.tx.Statements[i].Columns))
		rows = append(rows, row)
	}
	return rows
}

// Output is the value of the transaction's i-th output.
func (r *Result) Output(i int) Value {
	from := r.tx.outputs[i]
	return r.Replies[from.statement].First.At(from.index)
}

// Param is the value that a statement took for one of its Params.
func (r *Result) Param(st *Statement, param int, args Args) Value {
	from := st.sources[param]
	if from.statement < 0 {
		return args.Values.At(from.index)
	}
	return r.Replies[from.statement].First.At(from.index)
}

// Copied is the hash of the rows that statement i inserted, leaving aside the numbers that SQLite gave them.
func (r *Result) Copied(i int) Hash {
	if r.tx.Statements[i].origin != nil {
		return r.Replies[i].copied
	}
	var sum Hash
	for _, c := range r.Replies[i].Changes {
		if c.New != "" {
			sum = sum.Plus(c.Table.content(c.New, r.tx.Statements[i].Access[c.Table.Index].Numbered))
		}
	}
	return sum
}

// Delta is the hash of an update or a delete, leaving aside the number that SQLite gave to the row. Those of several add up.
func (c Change) Delta() Hash { return c.Table.content(c.New, true).Minus(c.Table.content(c.Old, true)) }

// content hashes a row without its rowid, and if it is numbered without the column that holds it.
func (t *Table) content(row Row, numbered bool) Hash {
	if row == "" {
		return Hash{}
	}
	cells := row.Cells()
	if numbered && t.Serial >= 0 {
		cells = RowOf(slices.Delete(cells.Values(), t.Serial, t.Serial+1)...)
	}
	return HashOf(cells).Mix(uint64(t.Index))
}
