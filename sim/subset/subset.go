// Package subset chooses which sets of transactions to try together, where there may be too many to try all.
package subset

import (
	"cmp"
	"slices"

	"sagasim/store"
)

// Few is the most transactions of which every subset is tried.
const Few = 4

const maxGroups = 6

// Groups sorts transactions into those that are tried as one: a few each alone, and more by the way that they pull.
// It is nil if they pull in too many ways.
func Groups[T any](all []T, wayOf func(T) store.Hash) (groups [][]T) {
	if len(all) <= Few {
		return slices.Collect(slices.Chunk(all, 1))
	}
	var ways []store.Hash
	for _, member := range all {
		way := wayOf(member)
		if !slices.Contains(ways, way) {
			ways, groups = append(ways, way), append(groups, nil)
			if len(ways) > maxGroups {
				return nil
			}
		}
		i := slices.Index(ways, way)
		groups[i] = append(groups[i], member)
	}
	return groups
}

// Way is the same for two lists of changes that move each number up or down alike.
func Way(changes []store.Change) (h store.Hash) {
	for _, c := range changes {
		h = h.Mix(uint64(c.Table.Index)).Mix(uint64(cmp.Compare(min(len(c.New), 1), min(len(c.Old), 1))))
		for i := range c.Table.Columns {
			h = h.Mix(uint64(cmp.Compare(numberAt(c.New, i), numberAt(c.Old, i))))
		}
	}
	return h
}

func numberAt(row store.Row, column int) float64 {
	if row == "" {
		return 0
	}
	if v := row.Cell(column); v.Numeric() {
		return v.Number()
	}
	return 0
}

// Some gives a union of groups that is enough, or nil. It passes over single members and the union of all, which callers try first.
func Some[T any](groups [][]T, enough func([]T) bool) []T {
	for chosen := 1; chosen < 1<<len(groups)-1; chosen++ {
		var union []T
		for i, group := range groups {
			if chosen&(1<<i) != 0 {
				union = append(union, group...)
			}
		}
		if len(union) > 1 && enough(union) {
			return union
		}
	}
	return nil
}

// Needed gives those of a set that are enough together, and none that could be spared. It is nil if even all are not enough.
func Needed[T any](all []T, enough func([]T) bool) []T {
	if !enough(all) {
		return nil
	}
	for i := 0; i < len(all); {
		if rest := slices.Delete(slices.Clone(all), i, i+1); enough(rest) {
			all = rest
		} else {
			i++
		}
	}
	return all
}
