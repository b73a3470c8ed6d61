package store

import (
	"slices"
	"strconv"
	"strings"
)

// A query is cut into units: single rows of a table, or the rows that it groups together. It returns a row if it does for some unit.
// For one unit it needs only a slice of each table: the rows that its equalities lead to from the unit's own.

// mention is a place where a query names a table.
type mention struct {
	table   *Table
	at      token
	aliased bool
	// sliced says that only some of its rows matter to a unit: those whose key is that of a row in a parent's slice,
	// or with no parents the unit's own. The key is the values of some columns, or else the rowid.
	sliced  bool
	key     []int
	parents []place
	// summary stands in for the table, unless it is nil.
	summary *summary
}

// place is columns of a mention, from which the values of some input's columns come unchanged.
type place struct {
	mention *mention
	columns []int
	// neverNull says that no NULL gets through.
	neverNull bool
}

// slicing is how a query is cut.
type slicing struct {
	text tokens
	// mentions has each parent before its children.
	mentions []*mention
	// roots are those whose keys are the units. Without any, the whole query is one unit.
	roots []*mention
	// strict are the places of an IN, to which a NULL makes every row matter.
	strict  []place
	selects []*selection
}

// slicings cuts a query, or each side of its UNIONs.
func slicings(q *compound) (all []*slicing) {
	// Only whether there is a row matters.
	if n, err := strconv.Atoi(strings.TrimSpace(q.limit.sql())); err == nil && n > 0 {
		q.limit = nil
	}
	if q.subtracts || q.limit != nil || len(q.selects) == 1 {
		return []*slicing{slice(q)}
	}
	for _, s := range q.selects {
		text := s.text
		if end := text.outermostOf("ORDER", "LIMIT"); end >= 0 {
			text = text[:end]
		}
		all = append(all, slice(&compound{text: text, selects: []*selection{s}}))
	}
	return all
}

func slice(q *compound) *slicing {
	if len(q.selects) == 1 {
		q.selects[0].distinct = false
	}
	z := &slicing{text: q.text}
	z.restrict(q.units(), nil)
	z.roots = slices.Clone(z.mentions)
	z.follow(q)
	return z
}

// units gives the places whose keys cut a query's rows into sets that do not depend on each other, or nil.
func (q *compound) units() (places []place) {
	if q.limit != nil {
		return nil
	}
	if q.compares || slices.ContainsFunc(q.selects, func(s *selection) bool { return s.distinct }) {
		var positions []int
		for i := range q.selects[0].results {
			positions = append(positions, i)
		}
		return widest(positions, q.places)
	}
	for _, s := range q.selects {
		more := s.units()
		if more == nil {
			return nil
		}
		places = append(places, more...)
	}
	return places
}

func (s *selection) units() []place {
	// A table that is joined by its primary key is likely to be shared by many rows of the other, so it goes last.
	var first, last []*input
	for _, in := range s.inputs {
		switch {
		case in.optional || s.windowed:
		case in.joinedByKey():
			last = append(last, in)
		default:
			first = append(first, in)
		}
	}
	for _, in := range append(first, last...) {
		if places := in.units(); places != nil {
			return places
		}
	}
	return nil
}

func (in *input) units() []place {
	switch {
	case in.in.gathers():
		var columns []int
		for _, c := range in.in.grouped() {
			if c.input == in {
				columns = append(columns, c.index)
			}
		}
		return widest(columns, in.places)
	case in.query != nil:
		return in.query.units()
	case in.mention == nil:
		return nil
	case in.mention.table.rowid == "NULL":
		return in.places(in.mention.table.Key)
	}
	return []place{{mention: in.mention}}
}

func (in *input) joinedByKey() bool {
	return in.mention != nil && slices.ContainsFunc(in.equalities(), func(pair [2]column) bool {
		return slices.Equal(in.mention.table.Key, []int{pair[0].index})
	})
}

// widest gives the places of as many of the columns as have any together, since more columns make smaller units.
func widest(columns []int, places func([]int) []place) (found []place) {
	var taken []int
	for _, c := range columns {
		if more := places(append(taken, c)); more != nil {
			taken, found = append(taken, c), more
		}
	}
	return found
}

// places gives those from which some columns of the input come, or nil. To keep only the rows with certain keys there
// is to keep just the input's rows with those keys, unchanged.
func (in *input) places(columns []int) []place {
	switch {
	case in.mention != nil:
		return []place{{mention: in.mention, columns: slices.Clone(columns)}}
	case in.query != nil:
		return in.query.places(columns)
	}
	return nil
}

func (q *compound) places(positions []int) (places []place) {
	for _, s := range q.selects {
		more := s.places(positions)
		if more == nil || q.limit != nil {
			return nil
		}
		places = append(places, more...)
	}
	return places
}

func (s *selection) places(positions []int) []place {
	if s.windowed || slices.Max(positions) >= len(s.results) {
		return nil
	}
	first := s.results[positions[0]].column
	var columns []int
	for _, i := range positions {
		c := s.results[i].column
		if c.input == nil || c.input != first.input || c.input.optional || s.gathers() && !slices.Contains(s.grouped(), c) {
			return nil
		}
		columns = append(columns, c.index)
	}
	return first.marked(first.input.places(columns))
}

// marked notes of the column's places whether its SELECT lets a NULL through.
func (c column) marked(places []place) []place {
	for i := range places {
		places[i].neverNull = places[i].neverNull || c.neverNull()
	}
	return places
}

func (z *slicing) restrict(places, parents []place) {
	for _, p := range places {
		p.mention.sliced, p.mention.key, p.mention.parents = true, p.columns, parents
		z.mentions = append(z.mentions, p.mention)
	}
}

// follow slices what can be reached in a query from the mentions that are sliced already.
func (z *slicing) follow(q *compound) {
	for _, s := range q.selects {
		z.selects = append(z.selects, s)
		for left := slices.Clone(s.inputs); len(left) > 0; {
			i := slices.IndexFunc(left, (*input).sliced)
			if i < 0 {
				i = max(0, slices.IndexFunc(left, z.link))
			}
			z.enter(left[i])
			left = slices.Delete(left, i, i+1)
		}
		for _, sub := range s.subqueries {
			z.linkIn(s, sub)
			z.follow(sub.compound)
		}
	}
}

func (z *slicing) enter(in *input) {
	if in.query != nil {
		z.follow(in.query)
	}
	if in.mention != nil && !in.mention.sliced {
		z.mentions = append(z.mentions, in.mention)
	}
}

func (in *input) sliced() bool {
	if in.query == nil {
		return in.mention != nil && in.mention.sliced
	}
	return slices.ContainsFunc(in.query.selects, func(s *selection) bool { return slices.ContainsFunc(s.inputs, (*input).sliced) })
}

func allSliced(places []place) bool {
	return places != nil && !slices.ContainsFunc(places, func(p place) bool { return !p.mention.sliced })
}

// link slices an input by its equalities with one that is sliced, and says whether it has any.
func (z *slicing) link(in *input) bool {
	var parent *input
	var own, theirs []int
	for _, pair := range in.equalities() {
		other := pair[1].input
		moreOwn, moreTheirs := append(own, pair[0].index), append(theirs, pair[1].index)
		if (parent == nil || parent == other) && in.places(moreOwn) != nil && allSliced(other.places(moreTheirs)) {
			parent, own, theirs = other, moreOwn, moreTheirs
		}
	}
	if parent != nil {
		z.restrict(in.places(own), parent.places(theirs))
	}
	return parent != nil
}

// linkIn slices the subquery of an IN by the column on its left.
func (z *slicing) linkIn(s *selection, sub subquery) {
	left := s.resolve(sub.operand)
	if left.input == nil {
		return
	}
	parents, own := left.marked(left.input.places([]int{left.index})), sub.places([]int{0})
	if own == nil || !allSliced(parents) {
		return
	}
	// Where an IN only filters, NULL is as good as false. Elsewhere a NULL that no table holds would go unseen.
	if !sub.filters {
		if from := left.input.in; left.input.optional || from.gathers() && len(from.groups) == 0 {
			return
		}
		z.strict = append(z.strict, slices.DeleteFunc(slices.Concat(parents, own), func(p place) bool { return p.neverNull })...)
	}
	z.restrict(own, parents)
}
