package scenarios

import (
	"slices"
	"strings"
)

// choice is one key of a design layer, with its value or its list of values.
type choice struct {
	key    string
	values []string
	listed bool
	pos    Pos
	// layer counts those that come before its own.
	layer int
}

// layer reads one design table.
func (r *reader) layer(n *node) []choice {
	var layer []choice
	seen := map[string]*node{}
	entries := flatten("", r.entries(n, "design"))
	if !r.fit(entries, MaxDesignKeys, "keys in one design") {
		return nil
	}
	for _, e := range entries {
		c := choice{listed: e.isList(), pos: e.pos}
		switch {
		case len(e.list()) == 0:
			r.fail(e.pos, "%s is an empty list, so nothing would run", clip(e.key))
		case !r.within(e.pos, len(e.list()), MaxCombinations, "combinations of design values"):
			continue
		}
		for _, item := range e.list() {
			value := *item
			value.key = e.key
			switch s, ok := r.setting(&value); {
			case !ok:
			case slices.Contains(c.values, s.Value):
				r.fail(item.pos, "%s lists %s twice", s.Key, s.Value)
			default:
				c.key, c.values = s.Key, append(c.values, s.Value)
			}
		}
		if c.key != "" && r.once(seen, c.key, e) {
			layer = append(layer, c)
		}
	}
	return layer
}

// flatten turns the tables of service.NAME.KEY into dotted keys, as --set writes them.
func flatten(prefix string, entries []*node) []*node {
	var flat []*node
	for _, e := range entries {
		if e.isTable() && len(e.items) > 0 {
			flat = append(flat, flatten(prefix+clip(e.key)+".", e.items)...)
			continue
		}
		leaf := *e
		leaf.key = prefix + e.key
		flat = append(flat, &leaf)
	}
	return flat
}

// winners keeps the last choice of each key, however each layer spells the model's names.
func winners(m *Model, layers ...[]choice) []choice {
	var won []choice
	index := map[string]int{}
	for number, layer := range layers {
		for _, c := range layer {
			c.key, c.layer = m.keyAsDeclared(c.key), number
			if i, ok := index[c.key]; ok {
				won[i] = c
				continue
			}
			index[c.key] = len(won)
			won = append(won, c)
		}
	}
	return won
}

// applyFirsts lays the first value of each choice over a scenario's design.
func (r *reader) applyFirsts(sc *Scenario, design []choice) {
	var preset *choice
	for i, c := range design {
		if c.key == PresetKey {
			preset = &design[i]
		} else {
			r.apply(sc, Setting{c.key, c.values[0]}, c.pos)
		}
	}
	if preset != nil {
		r.applyPreset(sc, preset.values[0], preset.pos, func(key string) bool {
			return slices.ContainsFunc(design, func(c choice) bool { return c.key == key && c.layer >= preset.layer })
		})
	}
}

// expand gives the scenario once for each combination of the values in its design.
func (r *reader) expand(sc Scenario, design []choice) []*Scenario {
	total := 1
	for _, c := range design {
		if total *= len(c.values); !r.within(c.pos, total, MaxCombinations, "combinations of design values") {
			return nil
		}
	}
	all := make([]*Scenario, total)
	for i := range all {
		one, stride, picked := sc.ownDesign(), total, slices.Clone(design)
		var listed []string
		for j, c := range design {
			stride /= len(c.values)
			picked[j].values = c.values[i/stride%len(c.values):]
			if c.listed {
				listed = append(listed, Setting{c.key, picked[j].values[0]}.String())
			}
		}
		r.applyFirsts(one, picked)
		if listed != nil {
			one.Name += "[" + strings.Join(listed, ",") + "]"
		}
		all[i] = one
	}
	return all
}
