package plan

import (
	"slices"
	"strings"

	"sagasim/store"
)

// Slot is the place among a saga's variables at which a work finds one, or -1 if the model has none of that name.
func (p *Plan) Slot(w *Work, name string) int {
	v := store.IndexOfName(p.Vars, name)
	if own, ok := w.slots[v]; ok {
		return own
	}
	return v
}

// Names lists the variables that SQL can name, but for the built-in ones.
func (p *Plan) Names() []string {
	return slices.DeleteFunc(slices.Clone(p.Vars), func(name string) bool { return strings.HasPrefix(name, privateMark) })
}

// Using is the plan in which some variables count as used, though no SQL may take them. It needs no Close.
func (p *Plan) Using(names []string) *Plan {
	using := *p
	using.used, using.sendsVars = slices.Clone(p.used), true
	for _, name := range names {
		if v := store.IndexOfName(p.Vars, name); v >= 0 {
			using.used[v] = true
		}
	}
	return &using
}

// At is the value at a Slot.
func (v *Vars) At(slot int) store.Value { return v.cells[slot].value }

// Replace is the variables with another value at a Slot.
func (v *Vars) Replace(slot int, value store.Value) *Vars {
	next := v.clone()
	next.cells[slot].value = value
	return next
}
