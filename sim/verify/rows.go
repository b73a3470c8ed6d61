package verify

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"sagasim/store"
)

// rows is the result of a query in one order, and with one form for each number.
type rows []store.Row

// digits is how many of a fraction's count. Sums of floats and of decimals differ in those after.
const digits = 12

func rowsOf(found [][]store.Value) rows {
	all := make(rows, len(found))
	for i, values := range found {
		for _, v := range values {
			all[i] += store.RowOf(plainNumber(v))
		}
	}
	slices.Sort(all)
	return all
}

func plainNumber(v store.Value) store.Value {
	if v.Kind() != store.Real {
		return v
	}
	f := v.Float()
	if f != math.Trunc(f) && math.Abs(f) < 1e9 {
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', digits, 64), 64) // It reads what it has written.
	}
	if f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return store.Int(int64(f))
	}
	return store.Float(f)
}

func sameData(a, b []rows) bool { return slices.EqualFunc(a, b, slices.Equal) }

// Row is one that the model or the real service has, and how many times each has it.
type Row struct {
	Values      []store.Value
	Model, Real int
}

// sideBySide lists the rows of both, in the order of their values.
func sideBySide(model, actual rows) []Row {
	counts := map[store.Row]*Row{}
	var all []*Row
	count := func(r store.Row) *Row {
		if counts[r] == nil {
			counts[r] = &Row{Values: r.Values()}
			all = append(all, counts[r])
		}
		return counts[r]
	}
	for _, r := range model {
		count(r).Model++
	}
	for _, r := range actual {
		count(r).Real++
	}
	listed := make([]Row, len(all))
	for i, r := range all {
		listed[i] = *r
	}
	slices.SortStableFunc(listed, func(a, b Row) int { return slices.CompareFunc(a.Values, b.Values, compareValues) })
	return listed
}

func compareValues(a, b store.Value) int {
	if a.Numeric() && b.Numeric() {
		return cmp.Compare(a.Number(), b.Number())
	}
	return cmp.Compare(a.String(), b.String())
}
