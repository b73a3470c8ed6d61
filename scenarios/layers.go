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

// applyFirsts lays the first value of each choice over a scenario's design. Only the last preset counts.
func (r *reader) applyFirsts(sc *Scenario, design []choice) {
	for _, c := range design {
		r.applyChoice(sc, c, c.values[0])
	}
	for _, c := range slices.Backward(design) {
		if c.isPreset() {
			r.applyPreset(sc, c.values[0], c.pos, winsOver(c, design))
			return
		}
	}
}

func (c choice) isPreset() bool { return c.key == PresetKey }

// applyChoice leaves out a preset, which comes once all other keys are known.
func (r *reader) applyChoice(sc *Scenario, c choice, value string) {
	if !c.isPreset() {
		r.apply(sc, Setting{c.key, value}, c.pos)
	}
}

// winsOver says of a key whether a design has it beside its preset, or in a later layer.
func winsOver(preset choice, design []choice) func(key string) bool {
	return func(key string) bool {
		return slices.ContainsFunc(design, func(c choice) bool { return c.key == key && c.layer >= preset.layer })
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
	// The keys that have one value are applied once for all combinations.
	varying := slices.DeleteFunc(slices.Clone(design), func(c choice) bool { return !c.listed && !c.isPreset() })
	for _, c := range design {
		if !c.listed {
			r.applyChoice(&sc, c, c.values[0])
		}
	}
	preset := slices.IndexFunc(varying, choice.isPreset)
	all := make([]*Scenario, total)
	for i := range all {
		one, stride := sc.ownDesign(), total
		var values, listed []string
		for _, c := range varying {
			stride /= len(c.values)
			value := c.values[i/stride%len(c.values)]
			r.applyChoice(one, c, value)
			if values = append(values, value); c.listed {
				listed = append(listed, Setting{c.key, value}.String())
			}
		}
		if preset >= 0 {
			r.applyPreset(one, values[preset], varying[preset].pos, winsOver(varying[preset], design))
		}
		if listed != nil {
			one.Name += "[" + strings.Join(listed, ",") + "]"
		}
		all[i] = one
	}
	return all
}
