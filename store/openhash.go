package store

// Hash goes on from h with all that can change the transaction's future. Every Row of values passes through row.
func (o *Open) Hash(h Hash, row func(Hash, Row) Hash) Hash {
	if o == nil {
		return h.Mix(0)
	}
	h = h.Mix(uint64(len(o.legs)))
	for i := range o.legs {
		h = o.legs[i].hash(h, row)
	}
	h = h.Then(o.locks.hash(row)).Then(o.drawn.hash())
	if o.wait == nil {
		return h
	}
	h = h.Then(o.wait.wanted.hash(row)).Then(o.wait.locks.hash(row)).Then(o.wait.drawn.hash()).Then(o.wait.floor.hash())
	if o.wait.newer {
		h = h.Mix(1)
	}
	for _, keys := range o.wait.picks {
		h = h.Mix(uint64(len(keys)))
		for _, key := range keys {
			h = row(h, key)
		}
	}
	return h
}

func (l *leg) hash(h Hash, row func(Hash, Row) Hash) Hash {
	if len(l.tx.Statements) > 0 {
		h = h.Mix(uint64(l.tx.Statements[0].id))
	}
	h = row(h, l.args.Values).Mix(uint64(l.args.Now)).Mix(l.args.Seed).Then(l.drawn.hash())
	h = h.Mix(l.session.dice).Mix(uint64(l.session.lastRowid)).Mix(uint64(l.session.changed))
	h = hashRowIDs(h, l.exclusive, row).Mix(uint64(len(l.replies)))
	for i := range l.replies {
		h = l.replies[i].hash(h, row)
	}
	return h
}

func (r *Reply) hash(h Hash, row func(Hash, Row) Hash) Hash {
	switch {
	case r.rows != "":
		h = row(h, r.rows)
	case r.First == "" || r.All == HashOf(r.First):
		h = row(h, r.First)
	default:
		h = row(h, r.First).Then(r.All)
	}
	if r.Matched {
		h = h.Mix(1)
	}
	return hashChanges(h, r.Changes, row)
}

func hashChanges(h Hash, changes []Change, row func(Hash, Row) Hash) Hash {
	h = h.Mix(uint64(len(changes)))
	for _, c := range changes {
		h = h.Mix(uint64(c.Table.Index)).Mix(uint64(min(len(c.Old), 1))).Mix(uint64(min(len(c.New), 1)))
		h = row(row(h, c.Old), c.New)
	}
	return h
}

func hashRowIDs(h Hash, ids []RowID, row func(Hash, Row) Hash) Hash {
	for _, id := range ids {
		h = row(h.Mix(uint64(id.Table.Index)), id.Key)
	}
	return h.Mix(uint64(len(ids)))
}

// stepQuestion is all that decides a step, by which a database remembers it.
type stepQuestion struct {
	state, open, unseen, others Hash
	st                          *Statement
	repeatable                  bool
}

func newStepQuestion(committed *State, o *Open, around Around, st *Statement) stepQuestion {
	plain := func(h Hash, row Row) Hash { return h.Then(HashOf(row)) }
	q := stepQuestion{state: committed.Hash, open: o.Hash(Hash{}, plain), st: st, repeatable: around.Repeatable}
	q.unseen = hashRowIDs(hashChanges(Hash{}, around.Unseen, plain), around.Exclusive, plain)
	// A plain SELECT is the same whatever the others hold.
	if st != nil && st.Verb == Select && len(st.stepping.selects) == 0 {
		return q
	}
	for _, other := range around.Others {
		q.others = q.others.Plus(other.Hash(Hash{}, plain))
	}
	return q
}

func (db *DB) memorizeStep(q stepQuestion, p Progress) {
	if db.steps == nil || len(db.steps) >= maxRemembered {
		db.steps = map[stepQuestion]Progress{}
	}
	db.steps[q] = p
}
