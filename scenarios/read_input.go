package scenarios

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

var drawKeys = []string{"pick", "min", "max"}

// variable reads a new name that SQL must be able to bind.
func (r *reader) variable(what string) func(*node) string {
	return func(n *node) string {
		name := r.name(n)
		switch {
		case strings.EqualFold(name, "saga") || strings.EqualFold(name, "now"):
			r.fail(n.pos, "no %s can be called %q, since every saga has :%s already", what, name, strings.ToLower(name))
		case strings.ContainsFunc(name, func(c rune) bool { return c != '_' && !unicode.In(c, unicode.L, unicode.M, unicode.N) }):
			r.fail(n.pos, "SQL cannot bind the %s %q; use letters, digits and _", what, name)
		}
		return name
	}
}

// declaredInput reads an input of a saga or a signal.
func (r *reader) declaredInput(n *node) Input {
	r.variable("input")(keyAsName(n))
	return r.input(n)
}

func (r *reader) input(n *node) Input {
	in := Input{Name: n.key}
	if !draws(n) {
		in.Value, in.Nested, in.Boolean = r.inputValue(n), nested(n), isBoolean(n)
		return in
	}
	f := r.fields(n, "a drawn input", drawKeys...)
	if pick := f.get["pick"]; pick != nil {
		in.Nested, in.Boolean = slices.ContainsFunc(pick.list(), nested), slices.ContainsFunc(pick.list(), isBoolean)
		if in.Pick = each(pick.list(), r.inputValue); len(in.Pick) == 0 || len(f.get) > 1 {
			r.fail(n.pos, "a drawn input takes either pick, with at least one value, or min and max")
		}
		return in
	}
	r.need(f, "min", "max")
	// Half the range of a number keeps max - min + 1 inside it.
	bound := func(n *node) int64 { return r.whole(n, math.MinInt64/2+1, math.MaxInt64/2, "") }
	in.Ranged = true
	set(&in.Min, f.get["min"], bound)
	set(&in.Max, f.get["max"], bound)
	if len(f.get) == 2 && in.Min > in.Max {
		r.fail(n.pos, "min is above max")
	}
	return in
}

// draws says that a value is a table with no keys but those of a draw.
func draws(n *node) bool {
	return n.isTable() && len(n.items) > 0 && !slices.ContainsFunc(n.items, func(e *node) bool { return !slices.Contains(drawKeys, fold(e.key)) })
}

func nested(n *node) bool { return n.isList() || n.isTable() }

func isBoolean(n *node) bool { return n.kind == unstable.Bool }

// inputValue gives a list or a table as the JSON that SQL sees.
func (r *reader) inputValue(n *node) Value {
	if nested(n) {
		return Value{Kind: Text, Text: r.json(n)}
	}
	return r.value(n)
}

// json keeps the keys of a table in file order, which json_each shows and a map would lose.
func (r *reader) json(n *node) string {
	switch n.kind {
	case unstable.Array:
		return "[" + strings.Join(each(n.items, r.json), ",") + "]"
	case unstable.Table:
		return "{" + strings.Join(each(n.items, func(e *node) string { return jsonText(e.key) + ":" + r.json(e) }), ",") + "}"
	case unstable.Bool:
		return n.text
	}
	v := r.value(n)
	if v.Kind == Text {
		return jsonText(v.Text)
	}
	return v.String()
}

func jsonText(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any text can be encoded.
	return strings.TrimSpace(b.String())
}

// override gives an input that replaces one of those that a saga or a signal declares, and its place among them or -1.
func (r *reader) override(what, owner string, declared []Input, in Input, pos Pos) (Input, int) {
	i := slices.IndexFunc(declared, func(own Input) bool { return loose(own.Name) == loose(in.Name) })
	if i < 0 {
		if !r.full() {
			names := each(declared, func(own Input) string { return own.Name })
			r.fail(pos, "%s %q has no input %q%s", what, owner, clip(in.Name), Suggest(in.Name, names))
		}
		return in, -1
	}
	own := declared[i]
	if in.Nested && !slices.ContainsFunc(append([]Value{own.Value}, own.Pick...), Value.holdsJSON) {
		r.fail(pos, "the input %q is no list or table in the %s; to draw a value, write { pick = [...] } or { min = 1, max = 5 }", own.Name, what)
	}
	in.Name, in.Nested, in.Boolean = own.Name, own.Nested, own.Boolean
	// In SQL the text '3' is greater than any number, so quotes must not change the kind of an input.
	if typed := ParseValue(in.Value.Text); own.Pick == nil && own.Value.Kind != Text && in.Value.Kind == Text && typed.Kind != Text {
		in.Value = typed
	}
	return in, i
}

// withInput is a copy of the inputs of a saga's start, with one replaced.
func (r *reader) withInput(saga Saga, inputs []Input, in Input, pos Pos) []Input {
	in, i := r.override("saga", saga.Name, saga.Input, in, pos)
	if i >= 0 {
		inputs = slices.Clone(inputs)
		inputs[i] = in
	}
	return inputs
}

func (v Value) holdsJSON() bool {
	text := strings.TrimSpace(v.Text)
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}
