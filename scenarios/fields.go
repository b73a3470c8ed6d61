package scenarios

// fields is a table whose keys are the language's own.
type fields struct {
	what string
	pos  Pos
	get  map[string]*node
	// doubtful is set after a mistake that may explain why a key is missing.
	doubtful bool
}

// entries gives the values of a table, in file order.
func (r *reader) entries(n *node, what string) []*node {
	if n == nil {
		return nil
	}
	if !n.isTable() {
		r.fail(n.pos, "%s must be a table of keys and values, not %s", what, describe(n))
		return nil
	}
	return n.items
}

// distinct is entries for a table whose keys must differ in more than letter case.
func (r *reader) distinct(n *node, what string) []*node {
	var kept []*node
	seen := map[string]*node{}
	for _, e := range r.entries(n, what) {
		if r.once(seen, loose(e.key), e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (r *reader) fields(n *node, what string, keys ...string) fields {
	f := fields{what: what, pos: n.pos, get: map[string]*node{}, doubtful: !n.isTable()}
	for _, e := range r.entries(n, what) {
		key, ok := spelled(e.key, keys)
		switch {
		case r.full():
			return f
		case !ok:
			f.doubtful = true
			r.fail(e.pos, "unknown key %q in %s%s", clip(e.key), what, Suggest(e.key, keys))
		default:
			r.once(f.get, key, e)
		}
	}
	return f
}

func (r *reader) need(f fields, keys ...string) {
	for _, key := range keys {
		if f.get[key] == nil && !f.doubtful {
			r.fail(f.pos, "%s needs the key %q", f.what, key)
		}
	}
}

// set reads a key into its field, and leaves the field alone if the key is missing.
func set[T any](field *T, n *node, read func(*node) T) {
	if n != nil {
		*field = read(n)
	}
}

// keyAsName is the key of an entry, to be read as a name.
func keyAsName(n *node) *node { return textNode("the key", n.key, n.pos) }

// orNothing lets a patch take a key away with "".
func orNothing[T any](read func(*node) T) func(*node) T {
	return func(n *node) (nothing T) {
		if n.text == "" && !n.isList() && !n.isTable() {
			return nothing
		}
		return read(n)
	}
}
