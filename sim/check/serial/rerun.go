package serial

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sagasim/sim/plan"
	"sagasim/store"
)

// numberShift is where the ids of a rerun begin. No real one is as large, so a value that is made from one can be told.
const numberShift = 1 << 40

// rerun is the transactions of a race, run whole in one order.
type rerun struct {
	*race
	data map[plan.NodeID]*store.State
	// results has one for each work that has gone through, and refused is the first that has not.
	results map[*Commit]*store.Result
	refused *Commit
	// waits says that it is its `wait` which has stopped that one.
	waits bool
	// numbers has, for each id that it has drawn, the one that the run drew in its place.
	numbers map[int64]int64
	// ownAgrees and rivalsAgree say that those have done what they did in the run, and answersAgree that all were told the same.
	ownAgrees, rivalsAgree, answersAgree bool
}

// shiftNumbers moves on the counter of each table in which SQLite has numbered a row.
func (r *race) shiftNumbers(all []*Commit) {
	shifted := map[*store.Table]bool{}
	for _, c := range all {
		for _, change := range numbered(c, c.Result) {
			if t := change.Table; !shifted[t] {
				shifted[t] = true
				id := store.Int(numberShift * int64(len(shifted)))
				row := change.New.With(0, id).WithCell(t.Serial, id)
				// A row that it clashes with would be gone for good.
				db, data := r.world.DB(c.service()), r.start[c.service()]
				if next := db.Patch(data, store.Change{Table: t, New: row}, store.Change{Table: t, Old: row}); next.SameRows(data) {
					r.start[c.service()] = next
				}
			}
		}
	}
}

// numbered lists the rows that a work has inserted under ids of SQLite's choosing.
func numbered(c *Commit, res *store.Result) (changes []store.Change) {
	for i, reply := range res.Replies {
		for _, change := range reply.Changes {
			if change.Old == "" && c.Work.SQL.Tx.Statements[i].Access[change.Table.Index].Numbered {
				changes = append(changes, change)
			}
		}
	}
	return changes
}

func (r *race) play(order []transaction) *rerun {
	p := &rerun{race: r, data: maps.Clone(r.start), results: map[*Commit]*store.Result{}, numbers: map[int64]int64{}}
	p.ownAgrees, p.rivalsAgree, p.answersAgree = true, true, true
	for _, t := range order {
		for i, c := range t {
			res := p.run(c, c.Work.SQL, p.argsOf(c, t[:i]))
			waits := c.wait() != nil && p.run(c, c.wait(), c.waited) == nil
			through := res != nil && !waits
			p.waits = p.waits || waits && p.refused == nil
			if through {
				p.keep(c, res)
			} else {
				p.refused = cmp.Or(p.refused, c)
			}
			told := through && p.sameAnswers(c, res)
			agrees := told && p.sameEffect(c, res)
			p.answersAgree = p.answersAgree && told
			if t[0] == r.own[0] {
				p.ownAgrees = p.ownAgrees && agrees
			} else {
				p.rivalsAgree = p.rivalsAgree && agrees
			}
		}
	}
	return p
}

// run gives nil for SQL that does not go through.
func (p *rerun) run(c *Commit, q *plan.SQL, args store.Args) *store.Result {
	if res := p.world.Suppose(p.world.DB(c.service()), p.data[c.service()], q.Tx, args); res != nil && !res.Refused() {
		return res
	}
	return nil
}

// argsOf gives a work what the earlier works of its transaction have returned here.
func (p *rerun) argsOf(c *Commit, earlier transaction) store.Args {
	args := c.Args
	for _, o := range earlier {
		for output, variable := range o.Work.SQL.Outputs() {
			i := slices.Index(c.Work.SQL.Params(), variable)
			if i >= 0 && p.results[o] != nil && c.Args.Values.At(i) == o.Result.Output(output) {
				args.Values = args.Values.With(i, p.results[o].Output(output))
			}
		}
	}
	return args
}

func (p *rerun) keep(c *Commit, res *store.Result) {
	p.results[c], p.data[c.service()] = res, res.Next
	real := numbered(c, c.Result)
	for i, change := range numbered(c, res) {
		if i < len(real) {
			p.numbers[change.New.At(0).Int()] = real[i].New.At(0).Int()
		}
	}
}

// real is a value with the ids that the run drew.
func (p *rerun) real(v store.Value) store.Value {
	for drawn, real := range p.numbers {
		switch {
		case v == store.Int(drawn):
			return store.Int(real)
		case v.Kind() == store.Text:
			v = store.String(strings.ReplaceAll(v.String(), strconv.FormatInt(drawn, 10), strconv.FormatInt(real, 10)))
		}
	}
	return v
}

// sameAnswers compares what a work lets out of its transaction: all that a reader shows, and the variables that its saga goes on with.
func (p *rerun) sameAnswers(c *Commit, res *store.Result) bool {
	def := c.Work.Action.Definition
	if def.Reader && c.Work.Action.Step() {
		return slices.EqualFunc(c.Result.Replies, res.Replies, func(a, b store.Reply) bool { return a.All == b.All })
	}
	// Within one transaction a variable shows in the data, unless it decides which steps run.
	if p.names.OneTransaction() && c.Work.Action.Step() && !slices.ContainsFunc(def.Steps, (*plan.Action).Conditional) {
		return true
	}
	return !slices.ContainsFunc(c.Work.SQL.Passed, func(i int) bool { return !same(c.Result.Output(i), p.real(res.Output(i))) })
}

// sameEffect says that a work has written the same rows alike. A number that it only adds to may have begun elsewhere.
func (p *rerun) sameEffect(c *Commit, res *store.Result) bool {
	effect := func(res *store.Result) (sum store.Hash) {
		for i, reply := range res.Replies {
			for _, change := range reply.Changes {
				access := &c.Work.SQL.Tx.Statements[i].Access[change.Table.Index]
				var aside store.Columns
				if change.Updates() {
					aside = store.AllColumns.Without(access.Set).Or(access.Adds)
				}
				sum = sum.Plus(p.hash(change.Table, change.New, aside))
			}
		}
		return sum
	}
	return effect(c.Result) == effect(res)
}

// hash is that of a row, less its stamps and some more columns.
func (p *rerun) hash(t *store.Table, row store.Row, aside store.Columns) store.Hash {
	if row == "" {
		return store.Hash{}
	}
	h := store.HashOf(t.String())
	for column, v := range row.Cells().Values() {
		if !aside.Or(p.stamps[t]).Has(column) {
			// Sums of fractions may differ by their rounding, which this spelling leaves out.
			h = h.Mix(uint64(column)).Then(store.HashOf(p.real(v).String()))
		}
	}
	return h
}

// changes lists those that lead from the data as the run left it to the data as this rerun does.
func (p *rerun) changes() (all []store.Change) {
	for _, taken := range p.patches {
		all = append(all, taken.Change)
	}
	for _, t := range p.orderAt(len(p.rivals)) {
		for _, c := range t {
			if res := p.results[c]; res != nil {
				all = append(all, res.Changes...)
			}
		}
	}
	return all
}

// explains says that all go through, are told the same, and leave the data as the run did.
func (p *rerun) explains() bool {
	var sum store.Hash
	for _, c := range p.changes() {
		sum = sum.Plus(p.hash(c.Table, c.New, store.Columns{})).Minus(p.hash(c.Table, c.Old, store.Columns{}))
	}
	return p.answersAgree && sum == store.Hash{}
}

// missedRow says that the transaction has an UPDATE which finds a row here, and found none in the run.
func (p *rerun) missedRow() bool {
	return slices.ContainsFunc(p.own, func(c *Commit) bool {
		for i, st := range c.Work.SQL.Tx.Statements {
			if res := p.results[c]; res != nil && st.Verb == store.Update && res.Replies[i].Matched && !c.Result.Replies[i].Matched {
				return true
			}
		}
		return false
	})
}

// tell says what the transaction would have done, had it run after its rivals.
func (p *rerun) tell() string {
	const after = "One after the other, it "
	if p.waits {
		return after + "would have had to wait."
	}
	if p.refused != nil {
		return after + "would have been refused."
	}
	for _, c := range p.own {
		res := p.results[c]
		for i, change := range res.Changes {
			if i >= len(c.changes()) || p.hash(change.Table, change.New, store.Columns{}) != p.hash(change.Table, c.changes()[i].New, store.Columns{}) {
				return after + "would have " + p.realChange(change).String() + "."
			}
		}
		if len(res.Changes) < len(c.changes()) {
			return after + "would not have " + c.changes()[len(res.Changes)].String() + "."
		}
	}
	return after + "would have been told something else."
}

func (p *rerun) realChange(c store.Change) store.Change {
	for i, v := range c.New.Values() {
		c.New = c.New.With(i, p.real(v))
	}
	return c
}
