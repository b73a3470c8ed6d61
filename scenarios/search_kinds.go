package scenarios

// Searchable says why a search, of random runs or of every run, cannot inject this kind of fault. It gives nil if it can.
func (kind FaultKind) Searchable(random bool) error {
	r, keys := newReader(), []*node{textNode("kinds", string(kind), Pos{})}
	if random {
		keys = append(keys, textNode("runs", "1", Pos{}))
	}
	r.explore(tableNode(keys, Pos{}))
	return r.err()
}
