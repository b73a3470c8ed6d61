package serial

import (
	"iter"
	"slices"

	"sagasim/sim/plan"
	"sagasim/store"
)

// Footprint is what a commit looked at and what it wrote. It only picks the sagas to replay, so it may be too wide.
type Footprint struct {
	looks  []look
	writes []write
}

// look is a scope, with the values of its pins.
type look struct {
	*scope
	values []store.Value
}

// write is a changed row, with the columns that its statement assigns and those of them that it only adds to.
type write struct {
	store.Change
	set, adds, bounded store.Columns
}

// Footprint is that of a work, on the tables where it is contended. Waited is the arguments of its `wait`, if it has one.
func (c *Contention) Footprint(w *plan.Work, args, waited store.Args, res *store.Result) Footprint {
	return c.footprint(w, args, waited, res, func(s *scope) bool { return s.contended })
}

func (c *Contention) footprint(w *plan.Work, args, waited store.Args, res *store.Result, counts func(*scope) bool) (f Footprint) {
	refusal := res != nil && res.Refused()
	for _, s := range c.scopes[w.Action.Definition.Index][w.Index] {
		switch {
		case !counts(s) || s.refusal != refusal:
			continue
		case refusal:
			f.looks = append(f.looks, look{s, s.pinned(args, res)})
			continue
		case s.index < 0:
			f.looks = append(f.looks, look{s, s.pinned(waited, nil)})
			continue
		case s.Scans:
			f.looks = append(f.looks, look{s, s.pinned(args, res)})
		}
		for _, change := range res.Replies[s.index].Changes {
			if change.Table == s.table {
				f.writes = append(f.writes, write{change, s.Set, s.Adds, s.bounded})
			}
		}
	}
	return f
}

func (s *scope) pinned(args store.Args, res *store.Result) []store.Value {
	values := make([]store.Value, len(s.Pins))
	for i, pin := range s.Pins {
		v := pin.Constant
		if pin.Param >= 0 {
			v = res.Param(s.statement, pin.Param, args)
		}
		values[i] = v
	}
	return values
}

// Empty says that the commit can conflict with no other.
func (f *Footprint) Empty() bool { return len(f.looks)+len(f.writes) == 0 }

// Conflicts says that it may matter which of two commits came first.
func (f *Footprint) Conflicts(o *Footprint) bool {
	return f.disturbs(o) || o.disturbs(f) || f.offsets(o)
}

// offsets says that two commits move a bounded number in opposite ways, so that one may have made room for the other.
func (f *Footprint) offsets(o *Footprint) bool {
	for i := range f.writes {
		for j := range o.writes {
			if a, b := &f.writes[i], &o.writes[j]; a.bounded.And(b.bounded).Any() && a.RowID() == b.RowID() && a.opposes(b) {
				return true
			}
		}
	}
	return false
}

func (w *write) opposes(o *write) bool {
	for column := range w.Table.Columns {
		if w.bounded.Has(column) && o.bounded.Has(column) && w.added(column)*o.added(column) < 0 {
			return true
		}
	}
	return false
}

func (w *write) added(column int) float64 {
	was, is := w.Old.Cell(column), w.New.Cell(column)
	if !was.Numeric() || !is.Numeric() {
		return 0
	}
	return is.Number() - was.Number()
}

func (f *Footprint) disturbs(o *Footprint) bool {
	for i := range o.looks {
		for j := range f.writes {
			if o.looks[i].sees(&f.writes[j]) {
				return true
			}
		}
	}
	return false
}

// overwrites says that a commit does more than add to something that another has looked at.
func (f *Footprint) overwrites(o *Footprint) bool {
	blind := Footprint{writes: slices.Clone(f.writes)}
	for i := range blind.writes {
		w := &blind.writes[i]
		w.set, w.adds = w.set.Without(w.adds), store.Columns{}
	}
	blind.writes = slices.DeleteFunc(blind.writes, func(w write) bool { return w.Old == "" })
	return blind.disturbs(o)
}

func (l *look) sees(w *write) bool {
	if l.table != w.Table || w.Updates() && !overlap(w.set, w.adds, &l.Scope) {
		return false
	}
	return l.covers(w.Old) || l.covers(w.New)
}

// overlap says that an update of these columns bears on a scope. Two additions do not bear on each other.
func overlap(set, adds store.Columns, scope *store.Scope) bool {
	return set.And(scope.Depends).Any() || set.Without(adds).And(scope.Adds).Any()
}

func (l *look) covers(row store.Row) bool {
	for i, pin := range l.Pins {
		if row == "" || !row.Cell(pin.Column).Like(l.values[i]) {
			return false
		}
	}
	return row != ""
}

// Shelf is a place in an index of commits: those that wrote, or looked for, rows with one value in one column.
// With Column -1 it is all of the table's rows.
type Shelf struct {
	Table   *store.Table
	Column  int
	Value   store.Value
	Written bool
}

// Opposite is where the commits are that those on this shelf may conflict with.
func (s Shelf) Opposite() Shelf {
	s.Written = !s.Written
	return s
}

// Shelves yields the places of a commit, some of them more than once.
func (f *Footprint) Shelves(c *Contention) iter.Seq[Shelf] {
	return func(yield func(Shelf) bool) {
		for _, l := range f.looks {
			shelf := Shelf{Table: l.table, Column: -1}
			if len(l.values) > 0 {
				shelf.Column, shelf.Value = l.Pins[0].Column, l.values[0].Loose()
			}
			if !yield(shelf) {
				return
			}
		}
		for _, w := range f.writes {
			for _, column := range c.sought[w.Table] {
				if !yield(w.shelf(w.Row(), column)) {
					return
				}
				if column >= 0 && w.Updates() && w.Old.Cell(column) != w.New.Cell(column) && !yield(w.shelf(w.Old, column)) {
					return
				}
			}
		}
	}
}

func (w *write) shelf(row store.Row, column int) Shelf {
	shelf := Shelf{Table: w.Table, Column: column, Written: true}
	if column >= 0 {
		shelf.Value = row.Cell(column).Loose()
	}
	return shelf
}
