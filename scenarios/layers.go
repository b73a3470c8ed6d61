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
	for _, c := range slices.Concat(layers...) {
		c.key = m.keyAsDeclared(c.key)
		if i, ok := index[c.key]; ok {
			won[i] = c
			continue
		}
		index[c.key] = len(won)
		won = append(won, c)
	}
	return won
}

// expand gives the scenario once for each combination of the values in its design.
func (r *reader) expand(sc Scenario, design []choice) []*Scenario {
	total := 1
	for _, c := range design {
		if total *= len(c.values); !r.within(c.pos, total, MaxCombinations, "combinations of design values") {
			return nil
		}
	}
	var lists []choice
	for _, c := range design {
		if c.listed {
			lists = append(lists, c)
		} else {
			r.apply(&sc, Setting{c.key, c.values[0]}, c.pos)
		}
	}
	all := make([]*Scenario, total)
	for i := range all {
		one, stride := sc.ownDesign(), total
		var listed []string
		for _, c := range lists {
			stride /= len(c.values)
			s := Setting{c.key, c.values[i/stride%len(c.values)]}
			r.apply(one, s, c.pos)
			listed = append(listed, s.String())
		}
		if listed != nil {
			one.Name += "[" + strings.Join(listed, ",") + "]"
		}
		all[i] = one
	}
	return all
}
