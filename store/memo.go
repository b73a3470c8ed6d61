package store

import "slices"

// maxRemembered bounds the answers that a database keeps. Past that, it starts afresh.
// One that does not branch keeps minRecalled, and one more for each that it has recalled, up to maxRecalled.
const maxRemembered, minRecalled, maxRecalled = 1 << 18, 1 << 7, 1 << 12

type question struct {
	state Hash
	tx    *Tx
	args  Args
}

// Remember makes the database branch, and answer a repeated question from memory.
func (db *DB) Remember() {
	db.Branch()
	db.Recall()
}

// Recall makes the database answer a repeated question from memory, whether or not it branches.
func (db *DB) Recall() { db.memo = map[question]*Result{} }

// recall gives nil for a question that is new.
func (db *DB) recall(s *State, tx *Tx, args Args) *Result {
	if len(db.memo) == 0 {
		return nil
	}
	q := question{s.Hash, tx, args}
	res := db.memo[q]
	if res == nil || db.branching {
		return res
	}
	db.recalled++
	if res.Next != s && res.Next.parent != s {
		res = res.from(s, args)
		db.memo[q] = res
	}
	return res
}

func (db *DB) memorize(s *State, args Args, res *Result) {
	if db.memo == nil {
		return
	}
	limit := maxRemembered
	if !db.branching {
		// Data that only moves on seldom comes back to a state once rows have been added.
		if slices.ContainsFunc(res.Changes, func(c Change) bool { return c.Old == "" }) {
			return
		}
		limit = min(minRecalled+db.recalled, maxRecalled)
	}
	if len(db.memo) >= limit {
		clear(db.memo)
	}
	db.memo[question{s.Hash, res.tx, args}] = res
}

// from is the same result, with a way to its next state that begins at s. Its own may begin at a state that has been left behind.
func (r *Result) from(s *State, args Args) *Result {
	same := *r
	if same.Next = s; r.Next.Hash != s.Hash {
		same.Next = &State{Hash: r.Next.Hash, parent: s, depth: s.depth + 1, tx: r.tx, args: args, sequences: r.Next.sequences, changes: r.Changes}
	}
	return &same
}
