package scenarios

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// describe shows a value in a message.
func describe(n *node) string {
	switch n.kind {
	case unstable.Table:
		return "a table"
	case unstable.Array:
		return "a list"
	case unstable.String:
		return strconv.Quote(clip(n.text))
	}
	return clip(n.text)
}

func (r *reader) wrong(n *node, wanted string) {
	r.fail(n.pos, "%s must be %s, not %s", clip(n.key), wanted, describe(n))
}

func (r *reader) text(n *node) string {
	if n.kind != unstable.String {
		r.wrong(n, "text in quotes")
		return ""
	}
	return n.text
}

func (r *reader) sql(n *node) SQL { return SQL{Text: r.text(n), Set: true, Pos: n.textPos} }

func (r *reader) boolean(n *node) bool {
	word, ok := spelled(n.text, []string{"true", "false"})
	if !ok {
		r.wrong(n, "true or false")
	}
	return word == "true"
}

// oneOf reads one of the language's own words. It gives "" after a mistake.
func oneOf[T ~string](r *reader, what string, words ...T) func(*node) T {
	return func(n *node) T {
		word, ok := spelled(n.text, words)
		switch {
		case n.isTable() || n.isList():
			r.wrong(n, "one of "+strings.Join(texts(words), ", "))
		case !ok:
			r.unknown(n.pos, what, n.text, texts(words))
		}
		return word
	}
}

// number reads a number, with or without quotes.
func number(n *node) (Value, bool) {
	if n.kind == unstable.Integer {
		i, err := strconv.ParseInt(n.text, 0, 64)
		return Value{Int: i}, err == nil
	}
	if n.kind == unstable.Float {
		f, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
		return Value{Kind: Real, Real: f}, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
	}
	return parseNumber(strings.TrimSpace(n.text))
}

// whole reads a whole number in a range. It gives the least after a mistake.
func (r *reader) whole(n *node, least, most int64, orElse string) int64 {
	v, ok := number(n)
	if v.Kind == Real && v.Real == math.Trunc(v.Real) && math.Abs(v.Real) < 1<<53 {
		v = Value{Int: int64(v.Real)}
	}
	switch {
	case !ok && n.kind == unstable.Integer:
		r.fail(n.pos, "%s does not fit in 64 bits", describe(n))
	case !ok || v.Kind != Integer:
		r.wrong(n, "a whole number"+orElse)
	case v.Int < least:
		r.wrong(n, fmt.Sprintf("at least %d", least))
	case v.Int > most:
		r.fail(n.pos, "%s is %d, above the limit of %d", clip(n.key), v.Int, most)
	default:
		return v.Int
	}
	return least
}

func (r *reader) count(least, most int64) func(*node) int {
	return func(n *node) int { return int(r.whole(n, least, most, "")) }
}

// countOr also takes a word for Endless. `forever` and `always` stand for each other.
func (r *reader) countOr(endless string, least, most int64) func(*node) int {
	return func(n *node) int {
		if _, ok := spelled(n.text, []string{"forever", "always"}); ok {
			return Endless
		}
		return int(r.whole(n, least, most, fmt.Sprintf(" or %q", endless)))
	}
}

// span is a duration that may be Forever. It gives a millisecond after a mistake, which breaks no further rule.
func (r *reader) span(n *node) Duration {
	if n.isTable() || n.isList() {
		r.wrong(n, `a duration, such as "250ms"`)
		return Millisecond
	}
	d, err := ParseDuration(n.text)
	if err != nil {
		r.fail(n.pos, "%s: %v", clip(n.key), err)
		return Millisecond
	}
	return d
}

func (r *reader) duration(n *node) Duration {
	d := r.span(n)
	if d == Forever {
		r.wrong(n, `a duration that ends, such as "30s"`)
		return Millisecond
	}
	return d
}

func (r *reader) positive(read func(*node) Duration) func(*node) Duration {
	return func(n *node) Duration {
		d := read(n)
		if d == 0 {
			r.wrong(n, "above 0")
		}
		return d
	}
}

// value reads what SQL can take or give. A date stays the text that was written, as SQLite keeps dates.
func (r *reader) value(n *node) Value {
	switch n.kind {
	case unstable.Table, unstable.Array:
		r.wrong(n, "a number, text, true or false")
		return Value{}
	case unstable.Bool:
		return ParseValue(n.text)
	case unstable.Integer, unstable.Float:
		v, ok := number(n)
		if !ok {
			r.wrong(n, "a finite number that fits in 64 bits")
		}
		return v
	}
	return Value{Kind: Text, Text: n.text}
}
