package scenarios

import (
	"fmt"
	"strings"
)

// reader turns nodes into the language's types. It notes each mistake and goes on, so that all are reported at once.
type reader struct {
	mistakes map[Mistake]bool
	// models holds those that scenarios have named, by built-in name or absolute path. It is nil for a broken one.
	models map[string]*Model
	// checked holds the unpatched models that have been validated.
	checked map[*Model]bool
}

func newReader() *reader {
	return &reader{mistakes: map[Mistake]bool{}, models: map[string]*Model{}, checked: map[*Model]bool{}}
}

func (r *reader) full() bool { return len(r.mistakes) >= MaxMistakes }

func (r *reader) fail(pos Pos, format string, args ...any) {
	if r.full() {
		return
	}
	r.mistakes[Mistake{pos, printable(fmt.Sprintf(format, args...))}] = true
	if r.full() {
		r.mistakes[Mistake{pos, fmt.Sprintf("reading stopped here, at the limit of %d mistakes", MaxMistakes)}] = true
	}
}

func (r *reader) err() error {
	if len(r.mistakes) == 0 {
		return nil
	}
	var all Mistakes
	for m := range r.mistakes {
		all = append(all, m)
	}
	return all.Sorted()
}

func (r *reader) unknown(pos Pos, what, name string, known []string) {
	if !r.full() {
		r.fail(pos, "unknown %s %q%s", what, clip(name), Suggest(name, known))
	}
}

// within reports whether a count keeps to its limit. If not, that is a mistake.
func (r *reader) within(pos Pos, count, limit int, what string) bool {
	if count > limit {
		r.fail(pos, "too many %s: the limit is %d", what, limit)
	}
	return count <= limit
}

// fold gives all spellings of one of the language's own words the same form.
func fold(word string) string {
	return strings.Map(func(c rune) rune {
		if c == '-' || c == ' ' {
			return '_'
		}
		return c
	}, strings.ToLower(strings.TrimSpace(word)))
}

// spelled finds the word that a text is a spelling of.
func spelled[T ~string](text string, words []T) (T, bool) {
	text = fold(text)
	for _, word := range words {
		if fold(string(word)) == text {
			return word, true
		}
	}
	return "", false
}

func texts[T ~string](words []T) []string { return each(words, func(w T) string { return string(w) }) }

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
