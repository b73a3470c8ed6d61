package check

import (
	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// ledgers has, for each saga under way, what has really happened to it.
type ledgers struct {
	ledgerTable
	// private has the effects in the services that apart marks, while a saga is searched alone. That search saves and hashes them itself.
	private ledgerTable `hash:"-" copy:"-"`
	apart   []bool      `hash:"-" copy:"-"`
}

type ledgerTable = state.Table[ledger, *ledger]

func (l *ledgers) CopyFrom(from *ledgers) { l.ledgerTable.CopyFrom(&from.ledgerTable) }

type ledger struct {
	// effects has an entry for each work, by rank.
	effects []effect
	// changedOn has, for each handler that repeats, the events on which it has changed data. Most models leave it empty.
	changedOn []state.IDs
	// moments has an entry for each work, but only where somebody reads the stories.
	moments []moments `hash:"-"`
	// skipped has a bit for each step that was passed over, and caught for those of them that were refused.
	skipped, caught    uint64
	completed, aborted bool
	// ended is for the stories.
	ended trace.Moment `hash:"-"`
}

func (l *ledger) CopyFrom(from *ledger) {
	effects, changedOn, moments := state.Copy(l.effects, from.effects), state.Copy(l.changedOn, from.changedOn), state.Copy(l.moments, from.moments)
	*l = *from
	l.effects, l.changedOn, l.moments = effects, changedOn, moments
}

// effect is what one work has done.
type effect struct {
	committed, prepared bool
	// changed says that a commit has changed data, and standing that no undo has followed.
	changed, standing bool
	// listed says that its commit is among the writers that may yet be undone.
	listed bool
	// result is that of the last commit that changed data, or of the prepare. See standing.go for how much of it is hashed.
	result *store.Result `hash:"-"`
	// undos are those that have changed data since, where more than one can run.
	undos *undoing
}

// moments is when a work had that result, and when its undo last ran.
type moments struct{ result, undo trace.Moment }

var ledgerTag, effectTag, rowsTag = state.Tag("ledger"), state.Tag("effect"), state.Tag("rows left")

func hashLedger(h *state.Hasher, saga int32, l *ledger) (sum store.Hash) {
	if ends := state.Bits(l.completed, l.aborted); ends|l.skipped != 0 {
		sum = ledgerTag.Mix(ends).Mix(l.skipped).Mix(l.caught)
	}
	works := h.Plan.Group(saga).Definition.ByRank
	for i := range l.effects {
		e, a := &l.effects[i], works[i].Action
		// Whether a work has changed data matters only if it can run again, or must be undone.
		changed, standing := e.changed && !a.Node.Absorbs(), e.standing && works[i] == a.Do && owesUndo(a)
		if bits := state.Bits(e.committed, e.prepared, changed, standing, e.listed); bits != 0 {
			sum = sum.Plus(state.At(l.changedOn, i).Hash(effectTag.Mix(uint64(i)<<16 | bits)))
		}
		if standing && !h.Forgotten.Has(works[i]) {
			sum = sum.Plus(e.hashRows(h, rowsTag.Mix(uint64(i))))
		}
		if e.committed && works[i] == a.Do && severalUndos(a) {
			sum = sum.Plus(e.hashUndos(h, undosTag.Mix(uint64(i))))
		}
	}
	return sum
}

// progress is the hash of what has happened, whatever that did to the data.
func (l *ledger) progress() (sum store.Hash) {
	sum = ledgerTag.Mix(state.Bits(l.completed, l.aborted)).Mix(l.skipped)
	for i := range l.effects {
		if bits := state.Bits(l.effects[i].committed, l.effects[i].prepared); bits != 0 {
			sum = sum.Mix(uint64(i)<<16 | bits)
		}
	}
	return sum
}

// tableOf is where a work's effect is kept.
func (l *ledgers) tableOf(work *plan.Work) *ledgerTable {
	if l.apart != nil && l.apart[work.Action.Node.ID] {
		return &l.private
	}
	return &l.ledgerTable
}

var noEffect effect

// effect gives that of a saga's work, to read. It is out of date once the ledger has been edited.
func (l *ledgers) effect(saga int32, work *plan.Work) *effect {
	return state.Peek(l.tableOf(work).Get(saga).effects, work.Rank, &noEffect)
}

// editEffect gives the same, to change. It is good until that of another work is edited.
func (l *ledgers) editEffect(s *plan.Saga, work *plan.Work) *effect {
	return state.Edit(&l.tableOf(work).Edit(s.Index).effects, work.Rank)
}

// changeOn notes that a handler which repeats has changed data on an event, and says whether it had already.
func (l *ledgers) changeOn(s *plan.Saga, work *plan.Work, event int32) (again bool) {
	events := state.Edit(&l.tableOf(work).Edit(s.Index).changedOn, work.Rank)
	again = events.Has(event)
	*events = events.With(event)
	return again
}
