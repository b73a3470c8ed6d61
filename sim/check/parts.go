package check

import (
	"math"

	"sagasim/sim/state"
	"sagasim/store"
)

// part is something in a column that a commit can change, and an undo take back.
// With a row it is a cell, and with a value the rows that come or go with it. With neither it is the total of the new rows, as in a ledger.
type part struct {
	table  *store.Table
	column int
	row    store.Row
	value  store.Value
}

// parts has those that some commits have changed, and by how much. That is zero for what is no number.
type parts map[part]float64

func (p parts) add(res *store.Result) parts {
	for _, c := range res.Changes {
		for column, value := range c.Row().Cells().Values() {
			was, is := c.Old.Cell(column), c.New.Cell(column)
			if was == is {
				continue
			}
			p[part{table: c.Table, column: column, row: c.Key()}] += amount(is) - amount(was)
			if !c.Updates() {
				p[part{table: c.Table, column: column, value: value}] = 0
			}
			if c.Old == "" && is.Numeric() {
				p[part{table: c.Table, column: column}] += is.Number()
			}
		}
	}
	return p
}

func amount(v store.Value) float64 {
	if !v.Numeric() {
		return 0
	}
	return v.Number()
}

// share judges two undos of the do that has these parts. Excess says that together they take back more of a number than it changed.
// Divided says that each has something of its own: a part that the other leaves alone, or a share of a number.
func (p parts) share(first, second parts) (excess, divided bool) {
	const rounding = 1e-9
	var firstOwn, secondOwn bool
	for at, done := range p {
		x, inFirst := first[at]
		y, inSecond := second[at]
		bothBack := x*done < 0 && y*done < 0
		excess = excess || bothBack && math.Abs(x+y) > math.Abs(done)*(1+rounding)
		firstOwn = firstOwn || bothBack || inFirst && !inSecond
		secondOwn = secondOwn || bothBack || inSecond && !inFirst
	}
	return excess, firstOwn && secondOwn
}

func (p parts) hash(h *state.Hasher, tag store.Hash) (sum store.Hash) {
	for at, by := range p {
		one := tag.Mix(uint64(at.table.Index)<<32 | uint64(at.column)).Mix(math.Float64bits(by))
		sum = sum.Plus(h.Row(h.Row(one, at.row), store.Row(at.value)))
	}
	return sum
}
