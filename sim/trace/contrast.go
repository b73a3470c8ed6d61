package trace

import (
	"cmp"
	"slices"
	"strings"

	"sagasim/store"
)

// Account is what a check has to tell of a finding.
type Account struct {
	Detail   string
	Events   []int
	Contrast *Contrast
}

// Contrast sets what happened beside what should have.
type Contrast struct {
	// Actual and Expected head the two columns. Expected says what its values assume, such as an order of the sagas.
	Actual, Expected string
	// Differences has the most telling first.
	Differences []Difference
	// Retold is the end of the finding's Detail, where that says the same in words.
	Retold string
}

// Difference is a cell, a row or an answer, with its value in each column.
type Difference struct{ What, Actual, Expected string }

// Happened is the usual head of the first column.
const Happened = "happened"

// mostDifferences keeps a contrast small enough to take in at a glance.
const mostDifferences = 3

// SetBeside gives an account a contrast of the first few differences, if there are any.
func (a *Account) SetBeside(actual, expected string, differences []Difference) {
	var few []Difference
	for _, d := range differences {
		if len(few) < mostDifferences && d.Actual != d.Expected && !slices.Contains(few, d) {
			few = append(few, d)
		}
	}
	if few != nil {
		a.Contrast = &Contrast{Actual: actual, Expected: expected, Differences: few}
	}
}

// Retell ends the detail with a sentence that says what the contrast shows.
func (a *Account) Retell(sentence string) {
	a.Detail += " " + sentence
	if a.Contrast != nil {
		a.Contrast.Retold = " " + sentence
	}
}

// CellDifference is that of one column in two versions of a row.
func CellDifference(t *store.Table, column int, actual, expected store.Row) Difference {
	return Difference{t.Columns[column] + " in " + t.DescribeKey(t.KeyOf(actual)), actual.Cell(column).Literal(), expected.Cell(column).Literal()}
}

// RowDifferences lists those between two versions of a row, but for some columns. One version may be empty.
func RowDifferences(t *store.Table, actual, expected store.Row, aside store.Columns) (all []Difference) {
	switch {
	case actual == expected:
		return nil
	case expected == "":
		return []Difference{{"extra row in " + t.String(), tuple(actual), "none"}}
	case actual == "":
		return []Difference{{"missing row in " + t.String(), "none", tuple(expected)}}
	}
	for column := range t.Columns {
		if !aside.Has(column) && actual.Cell(column) != expected.Cell(column) {
			all = append(all, CellDifference(t, column, actual, expected))
		}
	}
	return all
}

func tuple(row store.Row) string {
	var values []string
	for _, v := range row.Cells().Values() {
		values = append(values, v.Literal())
	}
	return "(" + strings.Join(values, ", ") + ")"
}

// NetChanges has one change for each row, from its first version to its last. Updates come first, as they have two values to show.
func NetChanges(changes []store.Change) []store.Change {
	var net []store.Change
	places := map[store.RowID]int{}
	for _, c := range changes {
		// An update may change the key, so a row is looked up as it was.
		i, known := places[store.RowID{Table: c.Table, Key: c.Table.KeyOf(cmp.Or(c.Old, c.New))}]
		if !known {
			i, net = len(net), append(net, c)
		}
		net[i].New, places[c.RowID()] = c.New, i
	}
	updates := slices.DeleteFunc(slices.Clone(net), func(c store.Change) bool { return !c.Updates() })
	return append(updates, slices.DeleteFunc(net, store.Change.Updates)...)
}
