package plan

import (
	"slices"
	"sort"

	"sagasim/scenarios"
	"sagasim/store"
)

// Group is one entry of the scenario's `start`. Its sagas have the indexes from Base on.
type Group struct {
	*scenarios.Start
	Definition *Definition
	Base       int32
	// input is what all its sagas share, and variables the place in it of each of Start.Input.
	input     *Vars
	variables []int
	drawn     bool
}

func (p *Plan) groups() {
	for i := range p.Scenario.Starts {
		start := &p.Scenario.Starts[i]
		g := Group{Start: start, Base: int32(p.Sagas), input: &Vars{cells: make([]cell, len(p.Vars))}}
		g.Definition = p.Definitions[slices.IndexFunc(p.Definitions, func(s *Definition) bool { return s.Name == start.Saga })]
		for _, input := range start.Input {
			v := store.IndexOfName(p.Vars, input.Name)
			g.variables, g.input.cells[v].value = append(g.variables, v), Value(input.Value)
			g.drawn = g.drawn || input.Drawn()
		}
		p.Groups, p.Sagas = append(p.Groups, g), p.Sagas+start.Count
	}
	p.indexSendings()
}

// Saga is one of the sagas that a scenario starts. It never changes.
type Saga struct {
	// Index is its place among the scenario's sagas, by which messages and events name it.
	Index      int32
	ID         store.Value
	Definition *Definition
	Input      *Vars

	key uint64
}

// NewSaga draws a saga's input.
func (p *Plan) NewSaga(index int32) *Saga {
	id := store.String(p.ID(index))
	return &Saga{Index: index, ID: id, Definition: p.Group(index).Definition, Input: p.Input(index), key: store.HashOf(id).A}
}

// Key stands for the saga in random draws.
func (s *Saga) Key() uint64 { return s.key }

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

// Group is the start that begins a saga.
func (p *Plan) Group(saga int32) *Group {
	return &p.Groups[sort.Search(len(p.Groups), func(i int) bool { return p.Groups[i].Base > saga })-1]
}

// ID is the id of a saga.
func (p *Plan) ID(saga int32) string {
	g := p.Group(saga)
	return g.ID(int(saga - g.Base))
}

// Whose names a saga in a sentence or, for a negative index, a job.
func (p *Plan) Whose(saga int32) string {
	if saga < 0 {
		return "a job"
	}
	return p.ID(saga)
}

// Saga finds the saga with an id, or gives -1.
func (p *Plan) Saga(id string) int32 {
	for i := range p.Groups {
		g := &p.Groups[i]
		if n := g.Place(id); n >= 0 {
			return g.Base + int32(n)
		}
	}
	return -1
}

// StartsAt is when the client begins a saga.
func (p *Plan) StartsAt(saga int32) scenarios.Duration {
	g := p.Group(saga)
	return g.At + scenarios.Duration(saga-g.Base)*g.Every
}

// Staggered says that some saga is planned to start later than another.
func (p *Plan) Staggered() bool {
	return slices.ContainsFunc(p.Groups, func(g Group) bool { return g.At != p.Groups[0].At || g.Count > 1 && g.Every > 0 })
}

// Input is the variables that a saga begins with.
func (p *Plan) Input(saga int32) *Vars {
	g := p.Group(saga)
	if !g.drawn {
		return g.input
	}
	vars := &Vars{cells: slices.Clone(g.input.cells)}
	for i, input := range g.Input {
		roll, value := p.Roll(store.HashOf(p.ID(saga)).A, store.HashOf(input.Name).A), &vars.cells[g.variables[i]].value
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

// Vary gives the plan of a scenario that differs from this one's in no more than its seed, faults and moves, or by leaving out
// sagas or expectations. It needs no Close. It is nil if the first rows depend on the seed, and the scenario must be compiled anew.
func (p *Plan) Vary(sc *scenarios.Scenario) *Plan {
	if p.seeded {
		return nil
	}
	return p.WithStarts(sc)
}

// WithStarts is Vary for a scenario with the same seed, which is never nil. Its sagas may have other inputs.
func (p *Plan) WithStarts(sc *scenarios.Scenario) *Plan {
	varied := *p
	varied.Scenario, varied.Groups, varied.Sagas, varied.Expected = sc, nil, 0, p.Expected[:len(sc.Expect.SQL)]
	varied.groups()
	return &varied
}
