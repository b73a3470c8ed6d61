package store

import "slices"

// tuning is what a database knows of the indexes that it has added.
type tuning struct {
	indexes []index
	// vetted is how many of the schema's statements there were when the indexes were chosen.
	vetted int
	// slowWork is the connection's at that time.
	slowWork int64
}

// firstTuning is the slow work at which indexes are first looked for. They are chosen again each time that it has doubled.
const firstTuning = 500_000

// inState runs users' SQL with the connection in state s. If the SQL has become slow, it first adds the indexes that it lacks.
func (db *DB) inState(s *State, run func() *Error) *Error {
	if err := db.seek(s); err != nil {
		return err
	}
	if db.conn.slowWork > firstTuning+2*db.tuning.slowWork {
		if _, err := db.tune(s); err != nil {
			return err
		}
	}
	err := run()
	if err == nil || !err.Limit {
		return err
	}
	// SQL that runs out of memory ends the transaction, even if it only reads.
	if err := db.abandon(); err != nil {
		return err
	}
	if changed, _ := db.tune(s); changed {
		return run()
	}
	return err
}

// vet chooses the indexes again for a transaction that was compiled after them, since they might change the order of its rows.
func (db *DB) vet(s *State, tx *Tx) (err *Error) {
	isNew := func(st *Statement) bool { return st.id >= db.tuning.vetted }
	if len(db.tuning.indexes) > 0 && slices.ContainsFunc(tx.Statements, isNew) {
		_, err = db.tune(s)
	}
	return err
}

// tune chooses the indexes for the rows of state s, and leaves the connection there.
func (db *DB) tune(s *State) (changed bool, err *Error) {
	if err := db.seek(s); err != nil {
		return false, err
	}
	loads, vetted := db.Schema.workloads()
	var indexes []index
	if len(loads) > 0 {
		if indexes, err = db.conn.chooseIndexes(loads); err != nil {
			return false, err
		}
	}
	changed = !sameIndexes(indexes, db.tuning.indexes)
	db.tuning = tuning{indexes, vetted, db.conn.slowWork}
	if !changed {
		return false, nil
	}
	// Within a savepoint, a rollback would take the indexes with it.
	if err := db.abandon(); err != nil {
		return false, err
	}
	if err := db.conn.setIndexes(indexes); err != nil {
		return false, err
	}
	return true, db.seek(s)
}

// workloads is all the SQL that may run in a database of the schema, and a count of the statements. It is empty if some SQL could see an index.
func (s *Schema) workloads() (loads []workload, statements int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A column's default throws only for the rows that are written, and a view or a trigger may for those that are passed over.
	schemaDice := s.traits.random && (s.hasTriggers || len(s.queries) > 0)
	for _, t := range s.Tables {
		if t.View {
			loads = append(loads, workload{sql: t.selectAll(), dice: schemaDice})
		}
	}
	sees := s.definitions.readsCatalog()
	for _, tx := range s.compiled {
		orderless := len(s.queries) == 0 && !s.collates() && tx.Orderless(s)
		for _, st := range tx.Statements {
			ts := lex(st.sql)
			sees = sees || ts.readsCatalog()
			loads = append(loads, workload{sql: st.sql, anyOrder: orderless && st.Verb == Select, dice: schemaDice || traitsOf(ts).random})
			if st.origin != nil {
				loads = append(loads, workload{sql: st.origin.sql, dice: tx.random})
			}
		}
	}
	if sees {
		return nil, s.statements
	}
	return loads, s.statements
}

func (ts tokens) readsCatalog() bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.spelling() == "sqlite_schema" || t.spelling() == "sqlite_master" })
}
