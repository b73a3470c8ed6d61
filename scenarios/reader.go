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
	// presets holds those that designs have named. It is nil for a broken one.
	presets map[string]*Preset
	// checked holds the unpatched models that have been validated.
	checked map[*Model]bool
}

func newReader() *reader {
	return &reader{mistakes: map[Mistake]bool{}, models: map[string]*Model{}, presets: map[string]*Preset{}, checked: map[*Model]bool{}}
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

// fit is within for a list, and points at the first item too many.
func (r *reader) fit(items []*node, limit int, what string) bool {
	return len(items) <= limit || r.within(items[limit].pos, len(items), limit, what)
}

func (r *reader) result(sc *Scenario) (*Scenario, error) {
	if err := r.err(); err != nil {
		return nil, err
	}
	return sc, nil
}
