package scenarios

func (r *reader) explore(n *node) *Explore {
	f := r.fields(n, "explore", "faults", "runs", "kinds")
	e := &Explore{Faults: DefaultSearchFaults}
	set(&e.Faults, f.get["faults"], r.count(0, MaxSearchFaults))
	set(&e.Runs, f.get["runs"], r.count(1, MaxCount))
	if e.Runs > 0 && f.get["faults"] != nil {
		r.fail(n.pos, "explore takes either faults, to try every run, or runs, to try random ones")
	}
	kinds := f.get["kinds"]
	if kinds != nil && len(kinds.list()) == 0 {
		r.fail(kinds.pos, "kinds is empty; for a search without faults, write faults = 0")
	}
	for _, item := range kinds.list() {
		kind := oneOf(r, "fault kind", FaultKinds...)(item)
		switch {
		case kind == Timeout:
			r.fail(item.pos, `a search makes timeouts by delaying replies; write "delay"`)
		case e.Runs == 0 && kind == Partition:
			r.fail(item.pos, `only a search of random runs tries the kind %q; give explore a number of runs, or write "outage"`, kind)
		}
		e.Kinds = append(e.Kinds, kind)
	}
	return e
}

// Searchable says why a search, of random runs or of every run, cannot inject this kind of fault. It gives nil if it can.
func (kind FaultKind) Searchable(random bool) error {
	r, keys := newReader(), []*node{textNode("kinds", string(kind), Pos{})}
	if random {
		keys = append(keys, textNode("runs", "1", Pos{}))
	}
	r.explore(tableNode(keys, Pos{}))
	return r.err()
}
