package txn

import (
	"slices"

	"sagasim/sim/subset"
	"sagasim/store"
)

// jointly finds prepared branches whose commits would change a newcomer's answer, or with its commit another's,
// though neither one alone nor all together would: two debits, say, without the credit that covers them.
func (l Locks) jointly(b *Branch, others []*Branch) []*Branch {
	if !b.combines() && !slices.ContainsFunc(others, (*Branch).combines) {
		return nil
	}
	groups := subset.Groups(others, (*Branch).way)
	if found := l.affecting(l.base, b, groups); found != nil {
		return found
	}
	after, _ := l.replay(l.db, l.base, b.parts())
	for i, group := range groups {
		rest := slices.Clone(groups)
		rest[i] = group[1:]
		if found := l.affecting(after, group[0], rest); found != nil {
			return append(found, group[0])
		}
	}
	return nil
}

// affecting gives some groups after whose commits a reader would not answer as it did, or nil.
func (l Locks) affecting(data *store.State, reader *Branch, groups [][]*Branch) []*Branch {
	if !reader.combines() {
		return nil
	}
	parts := reader.parts()
	for i, group := range groups {
		next, _ := l.replay(l.db, data, partsOf(group))
		if next.Hash == data.Hash {
			continue
		}
		_, results := l.replay(l.db, next, parts)
		if !sameAnswers(parts, reader.results, results) {
			return slices.Clip(group)
		}
		if more := l.affecting(next, reader, groups[i+1:]); more != nil {
			return slices.Concat(group, more)
		}
	}
	return nil
}
