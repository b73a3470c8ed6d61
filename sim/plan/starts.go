package plan

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// Group is one entry of the scenario's `start`. Its runs have the indexes from Base on.
type Group struct {
	*scenarios.Start
	Kind *Saga
	Base int32
	// input is what all its runs share, and variables the place in it of each of Start.Input.
	input     *Vars
	variables []int
	drawn     bool
}

func (c *compiler) groups() {
	for i := range c.Scenario.Starts {
		start := &c.Scenario.Starts[i]
		g := Group{Start: start, Base: int32(c.Runs), input: &Vars{cells: make([]cell, len(c.Vars))}}
		g.Kind = c.Sagas[slices.IndexFunc(c.Sagas, func(s *Saga) bool { return s.Name == start.Saga })]
		g.Kind.InPlay = true
		for _, input := range start.Input {
			v := c.variable(input.Name)
			g.variables, g.input.cells[v].value = append(g.variables, v), Value(input.Value)
			g.drawn = g.drawn || input.Ranged || len(input.Pick) > 0
		}
		c.Groups, c.Runs = append(c.Groups, g), c.Runs+start.Count
	}
}

// Value is a TOML value as SQL takes it.
func Value(v scenarios.Value) store.Value {
	switch v.Kind {
	case scenarios.Integer:
		return store.Int(v.Int)
	case scenarios.Real:
		return store.Float(v.Real)
	}
	return store.String(v.Text)
}

// Group is the start that begins a run of a saga.
func (p *Plan) Group(run int32) *Group {
	return &p.Groups[sort.Search(len(p.Groups), func(i int) bool { return p.Groups[i].Base > run })-1]
}

// ID is the id of a run.
func (p *Plan) ID(run int32) string {
	g := p.Group(run)
	return g.ID(int(run - g.Base))
}

// Run finds the run with an id, or gives -1.
func (p *Plan) Run(id string) int32 {
	for i := range p.Groups {
		g := &p.Groups[i]
		digits, _ := strings.CutPrefix(id, g.Prefix)
		n, _ := strconv.Atoi(digits)
		if n -= g.First; n >= 0 && n < g.Count && g.ID(n) == id {
			return g.Base + int32(n)
		}
	}
	return -1
}

// StartsAt is when the client begins a run.
func (p *Plan) StartsAt(run int32) scenarios.Duration {
	g := p.Group(run)
	return g.At + scenarios.Duration(run-g.Base)*g.Every
}

// Input is the variables that a run begins with.
func (p *Plan) Input(run int32) *Vars {
	g := p.Group(run)
	if !g.drawn {
		return g.input
	}
	vars := &Vars{cells: slices.Clone(g.input.cells)}
	for i, input := range g.Input {
		roll, value := p.Roll(store.HashOf(p.ID(run)).A, store.HashOf(input.Name).A), &vars.cells[g.variables[i]].value
		switch span := uint64(input.Max-input.Min) + 1; {
		case len(input.Pick) > 0:
			*value = Value(input.Pick[roll%uint64(len(input.Pick))])
		case input.Ranged && span == 0:
			*value = store.Int(int64(roll))
		case input.Ranged:
			*value = store.Int(input.Min + int64(roll%span))
		}
	}
	return vars
}

// Roll is the random number for these keys. It depends on nothing else but the seed, so every design is dealt the same.
func (p *Plan) Roll(keys ...uint64) uint64 {
	h := store.Hash{}.Mix(uint64(p.Scenario.Seed))
	for _, key := range keys {
		h = h.Mix(key)
	}
	return h.Mix(0).A
}
