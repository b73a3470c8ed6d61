package check

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/trace"
	"sagasim/store"
)

// report is a case of a finding that has not been made known yet.
type report struct {
	kind  string
	work  *plan.Work
	sagas []int32
	story account `hash:"-"`
	// vanishes says that a dirty read leaves no trace if its reader aborts.
	vanishes bool
	// unlessLeftover says that it is a refusal, and that this holds only if the reader has none. That of a step then leaves no trace however its saga ends.
	unlessLeftover bool
}

// verdictState is the findings that wait for more of the run.
type verdictState struct {
	// dirty are dirty reads, which wait for their sagas to retire. Only then is it known whether they have done harm.
	dirty []report
	// unexplained wait for the end, as they are reported only where nothing else fails their sagas.
	unexplained []report
	leftovers   state.Table[leftover, *leftover]
}

func (s *verdictState) CopyFrom(from *verdictState) {
	s.dirty, s.unexplained = state.Copy(s.dirty, from.dirty), state.Copy(s.unexplained, from.unexplained)
	s.leftovers.CopyFrom(&from.leftovers)
}

var reportTag = state.Tag("report")

func (r *report) harm() uint64 { return state.Bits(r.vanishes, r.unlessLeftover) }

func (s *verdictState) hash(h *state.Hasher) {
	s.leftovers.HashSagas(h, hashLeftover)
	for _, list := range [...][]report{s.dirty, s.unexplained} {
		for _, r := range list {
			h.Own = r.sagas[0]
			sum := reportTag.Then(store.HashOf(r.kind)).Mix(r.work.ID()).Mix(r.harm())
			for _, saga := range r.sagas {
				sum = h.Saga(sum, saga)
			}
			h.Add(h.Own, sum)
		}
	}
}

// verdicts decides when a finding of isolation is reported, and whether as harmless.
type verdicts struct {
	*verdictState
	*Findings
	registry *saga.Registry
	// explains says that some order of a reader and a writer leaves what they did.
	explains func(reader, writer int32) bool
	// waiting has the dirty reads of a crowd, by a saga that each waits for.
	waiting map[int32][]report
}

// outcome is that of a saga that has retired, and else empty.
func (v *verdicts) outcome(saga int32) scenarios.Outcome {
	if v.registry.Get(saga) != nil {
		return ""
	}
	return v.registry.Records()[saga].Outcome(true)
}

func (v *verdicts) hold(list *[]report, r report) {
	alike := func(o report) bool {
		return o.kind == r.kind && o.work == r.work && o.harm() == r.harm() && slices.Equal(o.sagas, r.sagas)
	}
	if !v.quiet || !slices.ContainsFunc(*list, alike) {
		*list = append(*list, r)
	}
}

// holdToTheEnd takes a write skew or crossed writes.
func (v *verdicts) holdToTheEnd(r report) {
	if v.failed(r.sagas) {
		return
	}
	// The story holds on to whole replays, and only the first few can come to be told.
	const told = 100
	if len(v.unexplained) >= told {
		a := r.story()
		r.story = func() trace.Account { return a }
	}
	v.hold(&v.unexplained, r)
}

// end reports what has been held to the end.
func (v *verdicts) end() {
	left := slices.DeleteFunc(v.unexplained, func(r report) bool { return v.failed(r.sagas) })
	for _, r := range left {
		v.reportAccount(key(r.kind, r.work), r.story, r.sagas...)
	}
	v.unexplained = nil
}

// dirtyRead takes one whose reader is the first of its sagas. It is harmless if that aborts with no leftover, or if the two end as they could have anyway.
func (v *verdicts) dirtyRead(r report) {
	underWay := slices.IndexFunc(r.sagas, func(saga int32) bool { return v.outcome(saga) == "" })
	outcome, left := v.outcome(r.sagas[0]), *v.leftovers.Get(r.sagas[0])
	switch {
	case r.unlessLeftover && left.left && outcome == scenarios.Aborted:
		told := r.story
		r.story = func() trace.Account { return left.add(told()) }
		v.tell(r, false)
	case r.vanishes && outcome == scenarios.Aborted, r.unlessLeftover && r.work.Action.Step() && outcome != "":
		v.tell(r, true)
	case underWay < 0:
		v.tell(r, len(r.sagas) == 2 && v.explains(r.sagas[0], r.sagas[1]))
	case v.waiting != nil:
		v.waiting[r.sagas[underWay]] = append(v.waiting[r.sagas[underWay]], r)
	default:
		v.hold(&v.dirty, r)
	}
}

// tell reports a dirty read.
func (v *verdicts) tell(r report, harmless bool) {
	found := key(r.kind, r.work)
	found.Harmless = harmless
	v.reportAccount(found, func() trace.Account {
		a := r.story()
		if harmless {
			a.Detail, a.Contrast = a.Detail+" No data is wrong for it.", nil
		}
		return a
	}, r.sagas...)
}

// retired takes up the dirty reads again that may have waited for a saga.
func (v *verdicts) retired(saga int32) {
	waited := slices.Concat(v.dirty, v.waiting[saga])
	v.dirty = v.dirty[:0]
	delete(v.waiting, saga)
	for _, r := range waited {
		v.dirtyRead(r)
	}
}
