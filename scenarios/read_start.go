package scenarios

import (
	"slices"
)

// defaultPrefix begins the ids that a scenario leaves out.
const defaultPrefix = "o"

// starts reads the `start` key. Without one, the first saga runs once.
func (r *reader) starts(m *Model, n *node, scenario Pos) []Start {
	if n == nil {
		n = tableNode(nil, scenario)
	}
	if len(n.list()) == 0 {
		r.fail(n.pos, "start is empty, so nothing would run")
	}
	if !r.fit(n.list(), MaxStarts, "entries in one start (repeat an entry with count)") {
		return nil
	}
	var starts []Start
	runs := 0
	for _, item := range n.list() {
		s := r.start(m, item, runs)
		if runs += s.Count; !r.within(item.pos, runs, MaxSagas, "sagas in one scenario") {
			return nil
		}
		starts = append(starts, s)
	}
	return starts
}

func (r *reader) start(m *Model, n *node, earlierRuns int) Start {
	f := r.fields(n, "a start", "id", "saga", "at", "input", "count", "every", "first")
	s := Start{Prefix: defaultPrefix, First: earlierRuns + 1, Saga: m.Sagas[0].Name, Count: 1, Pos: n.pos}
	set(&s.At, f.get["at"], r.duration)
	set(&s.Every, f.get["every"], r.duration)
	if count := f.get["count"]; count != nil {
		s.Count = r.count(1, MaxSagas)(count)
	} else if !f.doubtful && (f.get["every"] != nil || f.get["first"] != nil) {
		r.fail(n.pos, "a start with every or first needs a count")
	}
	if id := f.get["id"]; id != nil {
		s.Prefix, s.First = r.declared(sagaIDName)(id), 0
		if f.get["count"] != nil {
			s.First = 1
		}
	}
	set(&s.First, f.get["first"], r.count(1, MaxCount))
	if s.Every > 0 && Duration(s.Count-1) > (MaxDuration-s.At)/s.Every {
		r.fail(n.pos, "the last of these sagas would start later than the limit of %s", MaxDuration)
	}
	pos := n.pos
	if saga := f.get["saga"]; saga != nil {
		s.Saga, pos = r.name(saga), saga.pos
	}
	if saga, ok := r.sagaNamed(m, s.Saga, pos); ok {
		s.Saga, s.Input = saga.Name, saga.Input
		for _, e := range r.distinct(f.get["input"], "input") {
			s.Input = r.withInput(saga, s.Input, r.input(e), e.pos)
		}
	}
	return s
}

func (r *reader) sagaNamed(m *Model, name string, pos Pos) (Saga, bool) {
	if !r.resolve(pos, "saga", &name, m.SagaNames()) {
		return Saga{}, false
	}
	return m.Sagas[slices.Index(m.SagaNames(), name)], true
}

// WithStart is a copy of the scenario with one more run of a saga, which gets the next free id.
// The inputs replace those of the saga that have the same names.
func (sc *Scenario) WithStart(saga string, at Duration, input ...Input) (*Scenario, error) {
	r, changed := newReader(), *sc
	s := Start{Prefix: defaultPrefix, First: sc.Sagas() + 1, Saga: saga, At: at, Count: 1}
	for ids := r.idRanges(sc.Starts); hasID(ids, s.ID(0)); {
		s.First++
	}
	r.within(s.Pos, sc.Sagas()+1, MaxSagas, "sagas in one scenario")
	if at < 0 || at > MaxDuration {
		r.fail(s.Pos, "a saga must start between 0ms and the limit of %s", MaxDuration)
	}
	if own, ok := r.sagaNamed(sc.Model, saga, s.Pos); ok {
		s.Saga, s.Input = own.Name, own.Input
		for _, in := range input {
			s.Input = r.withInput(own, s.Input, in, s.Pos)
		}
	}
	changed.Starts = append(slices.Clip(sc.Starts), s)
	return r.result(&changed)
}
