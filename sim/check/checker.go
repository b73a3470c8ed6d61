// Package check derives the findings of a run. It alone sees the whole world, and it changes nothing in it.
package check

import (
	"errors"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// The kinds of finding. An invariant's is Invariant followed by its name.
const (
	Invariant       = scenarios.InvariantPrefix
	Stuck           = "stuck"
	Parked          = "parked"
	SplitOutcome    = "split-outcome"
	DuplicateEffect = "duplicate-effect"
	Orphan          = "orphan"
	EmptyUndo       = "empty-undo"
	MissingEffect   = "missing-effect"
	Deadlock        = "deadlock"
	DirtyRead       = "dirty-read"
	LostUpdate      = "lost-update"
	FuzzyRead       = "fuzzy-read"
	ReadSkew        = "read-skew"
)

// Isolation says whether a kind of finding is one of the four isolation anomalies.
func Isolation(kind string) bool {
	return kind == DirtyRead || kind == LostUpdate || kind == FuzzyRead || kind == ReadSkew
}

// The isolation checks ask "what if?" of the database. These bound how often, for a run and for each of its commits.
const (
	MaxQuestions       = 2_000_000
	QuestionsPerCommit = 100
)

// Checker is the memory of the checks. It is plain data, like the world that holds it.
type Checker struct {
	*Findings
	rules *Rules
	// writers has, for each service, the commits that may yet be undone or confirmed, oldest first.
	writers    [][]*writer
	suspicions []suspicion
	backlogs   []*backlog
	hearings   []hearing
	cells      *cells
	// borrowed says that another checker shares cells.
	borrowed bool
	// seq counts transactions, and questions those that were only tried.
	seq, questions int
}

// Txn is a transaction that a service has run for a saga.
type Txn struct {
	Saga   *Saga
	Work   *plan.Work
	DB     *store.DB
	Before *store.State
	Args   store.Args
	// Result is nil for a work without SQL.
	Result *store.Result
	// Vars includes what it returned.
	Vars *plan.Vars
	Moment
	// Again says why the request came, if this was not its first delivery.
	Again string
}

// Moment is a time, and the index of the event that happened then.
type Moment struct {
	At    scenarios.Duration
	Event int
}

// New makes the checker of a new world.
func New(rules *Rules, findings *Findings) Checker {
	return Checker{Findings: findings, rules: rules, writers: make([][]*writer, rules.plan.Services)}
}

// CloneInto copies the checker, reusing the other's memory. Neither may have a backlog, which only long runs get.
func (c *Checker) CloneInto(o *Checker, findings *Findings) {
	writers, suspicions := slices.Grow(o.writers[:0], len(c.writers))[:len(c.writers)], o.suspicions
	for i := range writers {
		writers[i] = append(writers[i][:0], c.writers[i]...)
	}
	*o = Checker{
		Findings: findings, rules: c.rules, writers: writers, suspicions: append(suspicions[:0], c.suspicions...),
		hearings: slices.Clone(c.hearings), cells: c.cells, borrowed: true,
	}
}

// Committed takes a commit, before the database keeps it.
func (c *Checker) Committed(t *Txn) {
	c.seq++
	c.effect(t)
	if t.Result != nil {
		c.written(t)
	}
	c.log(t, c.tentative(t))
}

// Answered takes a do or a handler that is about to commit, to be prepared, or to be refused by its own SQL.
func (c *Checker) Answered(t *Txn) {
	if t.Result == nil || !c.rules.concurrent {
		return
	}
	if t.Work.Compensates() == nil && t.Work.Phase == scenarios.Do {
		c.read(t)
	}
	if !t.Result.Refused() {
		c.selected(t)
	}
}

// Retire judges a saga to which nothing more can happen.
func (c *Checker) Retire(s *Saga, outcome scenarios.Outcome) {
	c.atomicity(s, outcome)
	c.release(s, func(*plan.Action) bool { return true })
	c.retireCells(s, outcome)
}

// Close frees the databases of the backlogs.
func (c *Checker) Close() {
	for _, b := range c.backlogs {
		if b != nil {
			b.db.Close()
		}
	}
	c.backlogs = nil
}

// Hash adds to each saga's part what the checks remember of it beyond its ledger.
func (c *Checker) Hash(parts []store.Hash, n *plan.Namer) {
	// A read is judged by undos that take the writers' own variables, the latest first.
	for _, list := range c.writers {
		rank := uint64(0)
		for _, w := range list {
			h := store.Hash{}.Mix(uint64(w.action.Do.Index))
			if c.rules.of(w.action.Do).ordered {
				rank++
				h = h.Mix(rank)
			}
			n.Own = w.run
			parts[w.run] = parts[w.run].Plus(n.Vars(h, w.vars))
		}
	}
	for _, s := range c.suspicions {
		for _, w := range s.untried {
			h := store.Hash{}.Mix(s.work.ID())
			n.Own = w.run
			for _, other := range s.untried {
				h = h.Plus(n.Saga(store.Hash{}.Mix(uint64(other.action.Index)), other.run))
			}
			parts[w.run] = parts[w.run].Plus(h.Mix(1))
		}
	}
	for i := range c.hearings {
		h := &c.hearings[i]
		parts[h.run] = parts[h.run].Plus(h.hash(n))
	}
	if c.cells != nil {
		c.cells.hash(parts, n)
	}
}

// suppose tries a transaction that never happened. It gives nil if the SQL fails there, or the budget is spent.
func (c *Checker) suppose(db *store.DB, s *store.State, tx *store.Tx, args store.Args) *store.Result {
	if !c.spend(1) {
		return nil
	}
	res, err := db.Run(s, tx, args)
	if e, ok := errors.AsType[*store.Error](err); ok && e.Limit {
		c.Incomplete = "an isolation check had to stop short: " + e.Message
	}
	return res
}

func (c *Checker) spend(questions int) bool {
	if c.questions += questions; c.questions > MaxQuestions+QuestionsPerCommit*c.seq {
		c.Incomplete = "too many sagas meet on the same rows at once for the isolation and deadlock checks to finish; spread their starts out"
		return false
	}
	return true
}

func key(kind string, work *plan.Work) trace.Key {
	return trace.Key{Kind: kind, Step: work.Action.Name}
}
