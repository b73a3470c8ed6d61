package serial

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// mostRivals is how many are tried in every order. With more, only the transaction that is judged changes its place.
const mostRivals = 4

// transaction is the works that one session has committed.
type transaction []*Commit

// race is the judging of a transaction that was open while others committed. They should end as they could have one after another.
type race struct {
	world World
	names *plan.Plan
	own   transaction
	// rivals are those that conflict with it, in the order of their commits.
	rivals []transaction
	// start is the data without them all, and patches lead there from the data as it is.
	start   map[plan.NodeID]*store.State
	patches []patch
	// stamps are the columns that only record who wrote last, or when.
	stamps map[*store.Table]store.Columns
}

// Race judges a transaction that has just committed, with those that did while it was open. It gives nil if some order explains them.
func (j *Judge) Race(own *txn.Commit, others []*txn.Commit) *Anomaly {
	r := &race{world: j.World, names: j.plan, own: j.transaction(own, len(others))}
	for i, other := range others {
		if rival := j.transaction(other, i); rival.conflicts(r.own) {
			r.rivals = append(r.rivals, rival)
		}
	}
	if len(r.rivals) == 0 {
		return nil
	}
	r.open()
	last := r.play(r.orderAt(len(r.rivals)))
	// A rival that was itself out of date has been judged with others that are not here.
	if last.explains() || !last.rivalsAgree {
		return nil
	}
	consistent := last.ownAgrees
	for _, order := range r.orders() {
		other := r.play(order)
		if other.explains() {
			return nil
		}
		consistent = consistent || other.ownAgrees
	}
	return r.anomaly(last, consistent)
}

func (j *Judge) transaction(c *txn.Commit, place int) (works transaction) {
	for i := range c.Txns {
		t := &c.Txns[i]
		if t.Result == nil {
			continue
		}
		commit := &Commit{Saga: t.Saga.Index, Work: t.Work, Args: t.Args, Result: t.Result, Moment: t.Moment, Seq: place<<16 | i}
		if wait := commit.wait(); wait != nil {
			commit.waited = wait.Bind(t.Vars, t.Saga.ID, t.At, plan.NoDice)
		}
		commit.Footprint = j.footprint(t.Work, t.Args, commit.waited, t.Result, func(*scope) bool { return true })
		works = append(works, commit)
	}
	return works
}

// firstConflict finds works of two transactions whose order may matter.
func (t transaction) firstConflict(o transaction) (mine, theirs *Commit) {
	for _, mine := range t {
		if i := slices.IndexFunc(o, func(c *Commit) bool { return c.Footprint.Conflicts(&mine.Footprint) }); i >= 0 {
			return mine, o[i]
		}
	}
	return nil, nil
}

func (t transaction) conflicts(o transaction) bool {
	mine, _ := t.firstConflict(o)
	return mine != nil
}

func (r *race) open() {
	all := slices.Concat(append(slices.Clip(r.rivals), r.own)...)
	r.start, r.patches = takeBack(r.world, all)
	r.stamps = map[*store.Table]store.Columns{}
	for _, c := range all {
		for _, st := range c.Work.SQL.Tx.Statements {
			for _, table := range c.Work.Action.Node.Schema.Tables {
				r.stamps[table] = r.stamps[table].Or(st.Access[table.Index].Stamped.And(st.Access[table.Index].Set))
			}
		}
	}
	r.shiftNumbers(all)
}

// orderAt has the transaction after so many of its rivals.
func (r *race) orderAt(place int) []transaction {
	return slices.Insert(slices.Clone(r.rivals), place, r.own)
}

func (r *race) orders() (all [][]transaction) {
	if len(r.rivals) <= mostRivals {
		return permutations(r.orderAt(0))
	}
	for place := range r.rivals {
		all = append(all, r.orderAt(place))
	}
	return all
}

// anomaly names a race that no order explains. Last is the one with the transaction at its commit.
func (r *race) anomaly(last *rerun, consistent bool) *Anomaly {
	rival := r.rivals[len(r.rivals)-1]
	mine, theirs := r.own.firstConflict(rival)
	kind := WriteSkew
	if lost, by := r.overwritten(); lost != nil {
		kind, mine, theirs = LostUpdate, by, lost
	} else if last.missedRow() {
		kind = LostUpdate
	} else if !consistent {
		kind = ReadSkew
	}
	story := func() trace.Account { return r.tell(kind, mine, theirs, last) }
	return &Anomaly{Kind: kind, Work: mine.Work, Sagas: []int32{mine.Saga, theirs.Saga}, Story: story}
}

// overwritten finds a rival's write to a cell that the transaction then does more than add to.
func (r *race) overwritten() (lost, by *Commit) {
	for _, theirs := range slices.Concat(r.rivals...) {
		for _, mine := range r.own {
			for _, w := range mine.Footprint.writes {
				sameCell := func(o write) bool {
					return o.RowID() == w.RowID() && (!w.Updates() || w.set.Without(w.adds).And(o.Columns()).Any())
				}
				if slices.ContainsFunc(theirs.Footprint.writes, sameCell) {
					return theirs, mine
				}
			}
		}
	}
	return nil, nil
}

func (r *race) tell(kind Kind, mine, theirs *Commit, last *rerun) trace.Account {
	node := mine.Work.Action.Node
	sentences := []string{fmt.Sprintf("Under %s, %s was still open in %s when %s committed at %s%s.",
		node.Isolation, mine.whose(r.names.ID), node.Name, theirs.whose(r.names.ID), theirs.At, tellFirstChange(theirs))}
	went := " went on from what it had read before"
	if kind == ReadSkew {
		went = " read some rows before that and some after"
	}
	sentences = append(sentences, fmt.Sprintf("%s%s, and committed at %s%s.", mine.whose(r.names.ID), went, mine.At, tellFirstChange(mine)))
	a := trace.Account{Detail: strings.Join(sentences, " "), Events: []int{theirs.Event, mine.Event}}
	a.SetBeside(trace.Happened, "one after the other", last.differing())
	a.Retell(last.tell())
	return a
}

func tellFirstChange(c *Commit) string {
	if len(c.changes()) == 0 {
		return ""
	}
	return ": it " + c.changes()[0].String()
}
