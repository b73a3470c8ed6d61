package scenarios

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// declaredInput reads an input of a saga, whose name SQL must be able to bind.
func (r *reader) declaredInput(n *node) Input {
	name := r.name(keyAsName(n))
	switch {
	case strings.EqualFold(name, "saga") || strings.EqualFold(name, "now"):
		r.fail(n.pos, "an input cannot be called %q, since every saga has :%s already", name, strings.ToLower(name))
	case strings.ContainsFunc(name, func(c rune) bool { return c != '_' && !unicode.In(c, unicode.L, unicode.M, unicode.N) }):
		r.fail(n.pos, "SQL cannot bind the input %q; use letters, digits and _", name)
	}
	return r.input(n)
}

func (r *reader) input(n *node) Input {
	in := Input{Name: n.key}
	if n.isList() {
		r.fail(n.pos, "the input %q cannot be a list; to draw one of its values, write { pick = [...] }", clip(n.key))
		return in
	}
	if !n.isTable() {
		in.Value = r.value(n)
		return in
	}
	f := r.fields(n, "a drawn input", "pick", "min", "max")
	if pick := f.get["pick"]; pick != nil {
		if in.Pick = each(pick.list(), r.value); len(in.Pick) == 0 || len(f.get) > 1 {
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

// override is a copy of a saga's inputs with one replaced.
func (r *reader) override(saga Saga, inputs []Input, in Input, pos Pos) []Input {
	i := slices.IndexFunc(saga.Input, func(own Input) bool { return loose(own.Name) == loose(in.Name) })
	if i < 0 {
		if !r.full() {
			names := each(saga.Input, func(own Input) string { return own.Name })
			r.fail(pos, "saga %q has no input %q%s", saga.Name, clip(in.Name), Suggest(in.Name, names))
		}
		return inputs
	}
	own := saga.Input[i]
	in.Name = own.Name
	// In SQL the text '3' is greater than any number, so quotes must not change the kind of an input.
	if typed := ParseValue(in.Value.Text); own.Pick == nil && own.Value.Kind != Text && in.Value.Kind == Text && typed.Kind != Text {
		in.Value = typed
	}
	inputs = slices.Clone(inputs)
	inputs[i] = in
	return inputs
}
