package plan

import (
	"iter"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// Vars is a saga's variables as one node knows them. It never changes, so messages share it.
type Vars struct {
	cells []cell
	told  bool
}

type cell struct {
	value store.Value
	// version counts the answers that have set it, so that the later one wins where two branches meet.
	version uint16
}

// Bind makes the arguments of a transaction. The id is the saga's, and dice seeds random().
func (q *SQL) Bind(vars *Vars, id store.Value, now scenarios.Duration, dice func() uint64) store.Args {
	var room [128]byte
	row := room[:0]
	for _, v := range q.slots {
		switch v {
		case sagaVar:
			row = store.Append(row, id)
		case nowVar:
			row = store.AppendInt(row, now.Milliseconds())
		default:
			row = store.Append(row, vars.cells[v].value)
		}
	}
	args := store.Args{Values: store.Row(row)}
	if q.Tx.Clock() {
		args.Now = now.Milliseconds()
	}
	if q.Tx.Random() {
		args.Seed = dice()
	}
	return args
}

// At is the same arguments at another time.
func (q *SQL) At(args store.Args, now scenarios.Duration) store.Args {
	if i := slices.Index(q.params, nowVar); i >= 0 {
		args.Values = args.Values.With(i, store.Int(now.Milliseconds()))
	}
	if q.Tx.Clock() {
		args.Now = now.Milliseconds()
	}
	return args
}

// Informs says whether q returns a variable that o takes.
func (q *SQL) Informs(o *SQL) bool {
	return slices.ContainsFunc(q.outputs, func(v int) bool { return slices.Contains(o.params, v) })
}

// Passes is Informs that also counts the variables of a `for_each`'s row, which go on with its answer.
func (q *SQL) Passes(o *SQL) bool {
	return q.Informs(o) || slices.ContainsFunc(q.copies, func(c copying) bool { return slices.Contains(o.params, c.to) })
}

// With adds the outputs of a transaction.
func (v *Vars) With(q *SQL, res *store.Result) *Vars {
	if q == nil || len(q.outputs)+len(q.copies) == 0 || res.Refused() {
		return v
	}
	next := v.clone()
	for i, variable := range q.outputs {
		next.set(variable, res.Output(i))
	}
	for _, c := range q.copies {
		next.set(c.to, next.cells[c.from].value)
	}
	return next
}

// Told says that some variable comes from an answer, and not from the input. The variables may be nil.
func (v *Vars) Told() bool { return v != nil && v.told }

// Value is that of a variable, which is empty if nothing has defined it.
func (v *Vars) Value(variable int) store.Value { return v.cells[variable].value }

// Agrees says that another node has a variable from the same answer. Either may be nil.
func (v *Vars) Agrees(o *Vars, variable int) bool {
	return v != nil && o != nil && v.cells[variable] == o.cells[variable]
}

// clone is a copy that may be changed until it is shared.
func (v *Vars) clone() *Vars { return &Vars{cells: slices.Clone(v.cells), told: true} }

func (v *Vars) set(variable int, value store.Value) {
	v.cells[variable] = cell{value, v.cells[variable].version + 1}
}

// Merge adds what another node knows. Either may be nil.
func (v *Vars) Merge(o *Vars) *Vars {
	switch {
	case v == nil || o != nil && !v.told:
		return o
	case o == nil || o == v || !o.told:
		return v
	}
	next := v.clone()
	for i, c := range o.cells {
		if c.version >= next.cells[i].version {
			next.cells[i] = c
		}
	}
	return next
}

// Restore merges the variables that were kept when q ran. Those that q defined win, though a later step may have used their names.
func (v *Vars) Restore(q *SQL, kept *Vars) *Vars {
	merged := v.Merge(kept)
	if q == nil || kept == nil || !slices.ContainsFunc(q.outputs, func(i int) bool { return merged.cells[i] != kept.cells[i] }) {
		return merged
	}
	next := merged.clone()
	for _, i := range q.outputs {
		next.cells[i] = kept.cells[i]
	}
	return next
}

// Values lists the variables that have one, by name.
func (p *Plan) Values(v *Vars) iter.Seq2[string, store.Value] {
	return func(yield func(string, store.Value) bool) {
		for i, c := range v.cells {
			if c.value != "" && !strings.HasPrefix(p.Vars[i], privateMark) && !yield(p.Vars[i], c.value) {
				return
			}
		}
	}
}

// NoDice stands for the dice of Bind where SQL is only asked about, and no run depends on what it draws.
func NoDice() uint64 { return 0 }
