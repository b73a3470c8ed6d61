package txn

import (
	"fmt"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Private is what one saga has made of the services in which no other can notice it. It never changes, and is nil before the first commit.
type Private struct {
	// data has an entry for each service, which is nil until the saga changes something there.
	data []*store.State
	rows rowSums
	// work, args and result are those of its last commit, and earlier is what it had made before.
	work    *plan.Work
	args    store.Args
	result  *store.Result
	earlier *Private
}

// KeepApart has the commits in some services go to Private, and no longer to the State.
func (d *Databases) KeepApart(services []bool) { d.apart = services }

// Apart says that a service is one of those.
func (d *Databases) Apart(service plan.NodeID) bool { return state.At(d.apart, int(service)) }

func (d *Databases) keepPrivate(t *Txn) {
	next := &Private{data: make([]*store.State, len(d.committed)), work: t.Work, args: t.Args, result: t.Result, earlier: d.Private}
	if next.earlier != nil {
		copy(next.data, next.earlier.data)
		next.rows.CopyFrom(&next.earlier.rows)
	}
	next.data[t.Work.Action.Node.ID] = t.After()
	if d.rowNamer != nil {
		next.rows.owned = state.Filled(next.rows.owned, d.plan.Sagas)
		next.rows.add(d.rowNamer, t.Result.Changes)
	}
	d.Private = next
}

// HashPrivate adds the private data in hand.
func (d *Databases) HashPrivate(h *state.Hasher) {
	switch {
	case d.Private == nil:
	case d.rowNamer != nil:
		d.Private.rows.hash(h)
	default:
		h.Add(trace.NoSaga, d.Private.HashOf(d.apart))
	}
}

// HashOf names what it has made of some services.
func (p *Private) HashOf(services []bool) (sum store.Hash) {
	for i := 0; p != nil && i < len(services); i++ {
		if services[i] && p.data[i] != nil {
			sum = sum.Plus(p.data[i].Hash.Mix(uint64(i)))
		}
	}
	return sum
}

// Join makes the services' data what several sagas have made of it, as if those had come one after another.
func (d *Databases) Join(all []*Private) {
	d.Private = nil
	for _, p := range all {
		d.replayPrivate(p)
	}
}

// renaming is a value that a variable has taken in a saga's own copy, and the one that it has taken among the rows of others.
type renaming struct {
	variable string
	from, to store.Value
}

func (d *Databases) replayPrivate(p *Private) (renamed []renaming) {
	if p == nil {
		return nil
	}
	renamed = d.replayPrivate(p.earlier)
	service, tx, args := p.work.Action.Node.ID, p.work.SQL.Tx, p.args
	for i, name := range tx.Params {
		if j := slices.IndexFunc(renamed, func(r renaming) bool { return store.SameName(r.variable, name) && r.from == p.args.Values.At(i) }); j >= 0 {
			args.Values = args.Values.With(i, renamed[j].to)
		}
	}
	res := d.execute(d.dbs[service], d.committed[service], p.work.SQL, args)
	if res.Refused() || len(res.Changes) != len(p.result.Changes) {
		d.kernel.Fail(fmt.Errorf("internal error: %s does not keep to its saga's rows", p.work.Role))
		return renamed
	}
	d.committed[service] = res.Next
	for i, name := range tx.Outputs {
		if from, to := p.result.Output(i), res.Output(i); from != to {
			renamed = append(renamed, renaming{name, from, to})
		}
	}
	return renamed
}
