package store

import (
	"cmp"
	"slices"
)

// Held lists the rows that it has locked against writers. A lock that only keeps a key from changing is left out.
func (o *Open) Held() (rows []RowID) {
	for r, mode := range o.locks {
		if r.index == nil && mode >= forShare {
			rows = append(rows, RowID{r.table, r.key})
		}
	}
	slices.SortFunc(rows, func(a, b RowID) int { return cmp.Or(a.Table.Index-b.Table.Index, cmp.Compare(a.Key, b.Key)) })
	return rows
}
