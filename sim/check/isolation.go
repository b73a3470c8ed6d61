package check

import (
	"errors"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/txn"
	"sagasim/store"
)

// The isolation checks ask "what if?" of the database. These bound how often, for a run and for each of its commits.
const (
	MaxQuestions       = 2_000_000
	QuestionsPerCommit = 100
)

// isolationState is what the isolation checks remember.
type isolationState struct {
	// writers has, for each service, the commits that may yet be undone or confirmed, oldest first.
	writers  state.Table[writerList, *writerList]
	suspects []suspectRead
	deferred []deferredRead
	// seq counts transactions, and questions those that were only tried. A search gives each move a budget of its own.
	seq, questions int `hash:"-" copy:"-"`
}

func (s *isolationState) CopyFrom(from *isolationState) {
	s.writers.CopyFrom(&from.writers)
	s.suspects = state.Copy(s.suspects, from.suspects)
	s.deferred = state.Copy(s.deferred, from.deferred)
	s.seq, s.questions = 0, 0
}

var writerTag, suspectTag = state.Tag("writer"), state.Tag("suspect read")

func (c *isolation) hash(h *state.Hasher) {
	// A read is judged by undos that take the writers' own variables, the latest first.
	for _, writers := range c.writers.All() {
		rank := uint64(0)
		for i, w := range writers.list {
			sum := writerTag.Mix(uint64(w.action.Do.Index))
			for _, earlier := range writers.list[:i] {
				if earlier.saga == w.saga {
					sum = sum.Mix(uint64(earlier.action.Index))
				}
			}
			if c.rules.of(w.action.Do).ordered {
				rank++
				sum = sum.Mix(rank)
			}
			h.Own = w.saga
			h.Add(w.saga, h.Vars(sum, w.vars))
		}
	}
	for _, s := range c.suspects {
		for _, w := range s.untried {
			h.Own = w.saga
			sum := suspectTag.Mix(s.work.ID()).Mix(s.harm())
			if !c.harmless(&s.pastRead) {
				sum = h.Saga(sum, s.saga)
			}
			for _, other := range s.untried {
				sum = sum.Plus(h.Saga(store.Hash{}.Mix(uint64(other.action.Index)), other.saga))
			}
			h.Add(w.saga, sum.Mix(1))
		}
	}
	for i := range c.deferred {
		read := &c.deferred[i]
		h.Add(read.saga, read.hash(h.Namer))
	}
}

// isolation finds dirty reads, and keeps the budget of all that ask "what if?".
type isolation struct {
	*isolationState
	*verdicts
	rules   *rules
	ledgers *ledgers
	// backlogs has one for each service whose reads are judged in arrears, which a search never does.
	backlogs []*backlog
}

func (c *isolation) answered(t *txn.Txn) {
	if t.Result == nil || t.Work.SQL == nil || !c.rules.concurrent {
		return
	}
	if t.Work.Compensates() == nil && t.Work.Phase == scenarios.Do {
		c.read(t)
	}
}

func (c *isolation) committed(t *txn.Txn) {
	c.seq++
	c.noteLeftover(t)
	c.log(t, c.tentative(t))
}

func (c *isolation) retire(s *plan.Saga) { c.release(s, func(*plan.Action) bool { return true }) }

func (c *isolation) close() {
	for _, b := range slices.DeleteFunc(c.backlogs, func(b *backlog) bool { return b == nil }) {
		b.db.Close()
	}
	c.backlogs = nil
}

// Suppose tries a transaction that never happened. It gives nil if the SQL fails there, or the budget is spent.
func (c *isolation) Suppose(db *store.DB, s *store.State, tx *store.Tx, args store.Args) *store.Result {
	if !c.Spend(1) {
		return nil
	}
	res, err := db.Run(s, tx, args)
	if e, ok := errors.AsType[*store.Error](err); ok && e.Limit {
		c.Incomplete = "an isolation check had to stop short: " + e.Message
	}
	return res
}

// cheapVisits is how many looks at a writer cost as much as one question to the database.
const cheapVisits = 20

// Spend draws on the budget, and says whether there was enough.
func (c *isolation) Spend(questions int) bool {
	c.questions += questions
	if c.questions > MaxQuestions+QuestionsPerCommit*c.seq {
		c.Incomplete = "too many sagas meet on the same rows at once for the isolation and deadlock checks to finish; spread their starts out"
		return false
	}
	return true
}
