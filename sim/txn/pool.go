package txn

import (
	"iter"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/store"
)

// pool is the transactions that are open in one database, and what has been committed there since the oldest began.
type pool struct {
	sessions []*session
	log      []*Commit
	// first is the place of the log's first entry, which only distances from matter.
	first int `hash:"-"`
}

func (p *pool) CopyFrom(from *pool) {
	p.sessions, p.log, p.first = state.Copy(p.sessions, from.sessions), state.Copy(p.log, from.log), from.first
}

func (p *pool) end() int { return p.first + len(p.log) }

func (p *pool) since(place int) []*Commit { return p.log[place-p.first:] }

// Commit is a transaction that has committed while others were open. It never changes.
type Commit struct {
	saga int32
	// Txns has one for each of its works. What they did is hashed by their arguments and their changes.
	Txns []Txn `hash:"-"`
	// exclusive follows from them.
	exclusive []store.RowID `hash:"-"`
}

var loggedTag = state.Tag("logged commit")

func (c *Commit) hash(h *state.Hasher, pool int32, fromEnd int) {
	h.Own = c.saga
	sum := loggedTag.Mix(uint64(pool)<<32 | uint64(fromEnd))
	for i := range c.Txns {
		t := &c.Txns[i]
		sum = part{t.Work, t.Args, t.Vars}.hash(sum, h)
		for _, change := range t.Changes() {
			sum = h.Row(h.Row(sum.Mix(uint64(change.Table.Index)), change.Old), change.New)
		}
	}
	h.Add(h.Own, sum)
}

func (d *Databases) hashPools(h *state.Hasher) {
	for id, p := range d.pools.All() {
		for s := range d.holders(plan.NodeID(id)) {
			s.hash(h, p.end())
		}
		log := p.since(d.oldest(plan.NodeID(id)))
		for i, c := range log {
			c.hash(h, id, len(log)-i)
		}
	}
}

// Interleaves says that a node's transactions run a statement at a time.
func (d *Databases) Interleaves(n *plan.Node) bool {
	return n.Interleaves() && !state.At(d.Whole, int(n.ID))
}

// PoolOf is the node whose connections a node's transactions use: itself, unless it is one of the services that are one database.
func (d *Databases) PoolOf(id plan.NodeID) plan.NodeID {
	if d.plan.OneTransaction() && !d.plan.Nodes[id].External {
		return d.plan.Coordinator
	}
	return id
}

// Busy says that a pool has no connection left.
func (d *Databases) Busy(id plan.NodeID) bool {
	return len(d.pools.Get(int32(id)).sessions) >= MaxConnections
}

// holders yields all who can hold locks in a pool: its open transactions, and the prepared ones.
func (d *Databases) holders(id plan.NodeID) iter.Seq[*session] {
	return func(yield func(*session) bool) {
		for _, s := range d.pools.Get(int32(id)).sessions {
			if !yield(s) {
				return
			}
		}
		for _, b := range d.prepared.Get(int32(id)).list {
			if b.session != nil && !yield(b.session) {
				return
			}
		}
	}
}

// others lists the holders that a session can meet. One that goes on from its saga's branch has that branch's locks.
func (d *Databases) others(s *session) (others []*session) {
	for o := range d.holders(s.Pool) {
		ownBranch := o.Saga == s.Saga && o.ID == branchID && s.parts[0].work.Action.Step()
		if o.Key != s.Key && !ownBranch {
			others = append(others, o)
		}
	}
	return others
}

// oldest is the first place in a pool's log that anybody needs.
func (d *Databases) oldest(id plan.NodeID) int {
	oldest := d.pools.Get(int32(id)).end()
	for s := range d.holders(id) {
		oldest = min(oldest, s.began)
	}
	return oldest
}

func (d *Databases) session(key Key) *session {
	sessions := d.pools.Get(int32(key.Pool)).sessions
	if i := slices.IndexFunc(sessions, func(s *session) bool { return s.Key == key }); i >= 0 {
		return sessions[i]
	}
	return nil
}

func (d *Databases) put(s *session) {
	p := d.pools.Edit(int32(s.Pool))
	if i := slices.IndexFunc(p.sessions, func(o *session) bool { return o.Key == s.Key }); i >= 0 {
		p.sessions[i] = s
	} else {
		p.sessions = append(p.sessions, s)
	}
}

// IsOpen says that a transaction has begun, and not ended.
func (d *Databases) IsOpen(key Key) bool { return d.session(key) != nil }

// Release takes an open transaction out of its pool, and with it its locks. Unless its Txns commit in this move, it is rolled back.
func (d *Databases) Release(key Key) {
	s := d.session(key)
	if s == nil {
		return
	}
	p := d.pools.Edit(int32(key.Pool))
	p.sessions = slices.DeleteFunc(p.sessions, func(o *session) bool { return o == s })
	d.Observer.Stepped(key, s.inHand().work, true)
}

// logCommit takes a session whose transactions have all been kept.
func (d *Databases) logCommit(s *session, txns []Txn) {
	c := &Commit{saga: s.Saga, Txns: slices.Clone(txns)}
	// A commit outlasts its move, and must not keep old states or sessions alive.
	for i := range c.Txns {
		c.Txns[i].Before, c.Txns[i].ends = nil, nil
	}
	for _, o := range s.opens {
		c.exclusive = append(c.exclusive, o.Exclusive()...)
	}
	p := d.pools.Edit(int32(s.Pool))
	if rivals := p.since(s.began); len(rivals) > 0 {
		d.Observer.Raced(c, rivals)
	}
	if slices.ContainsFunc(txns, func(t Txn) bool { return t.Result != nil }) {
		// The oldest of those that are left may be the last to need this.
		oldest := d.oldest(s.Pool)
		p.log, p.first = append(p.since(oldest), c), oldest
	}
}

// blockers lists the sessions that hold a lock which one wants.
func (d *Databases) blockers(s *session) []*session {
	if !s.waits() {
		return nil
	}
	return slices.DeleteFunc(d.others(s), func(o *session) bool { return !s.waitsFor(o) })
}

// Blocked says what an open transaction waits for. Without Blockers it can go on.
func (d *Databases) Blocked(key Key) Conflict {
	if s := d.session(key); s != nil {
		return d.conflictOf(s)
	}
	return Conflict{}
}

func (d *Databases) conflictOf(s *session) Conflict {
	conflict := Conflict{Rows: true, Wanted: s.wanted()}
	for _, o := range d.blockers(s) {
		conflict.Blockers = append(conflict.Blockers, o.Saga)
	}
	return conflict
}

// Deadlocked says that an open transaction waits, through others, for itself.
func (d *Databases) Deadlocked(key Key) bool {
	s := d.session(key)
	if s == nil {
		return false
	}
	reached := d.blockers(s)
	for i := 0; i < len(reached); i++ {
		if reached[i] == s {
			return true
		}
		for _, o := range d.blockers(reached[i]) {
			if !slices.Contains(reached, o) {
				reached = append(reached, o)
			}
		}
	}
	return false
}
