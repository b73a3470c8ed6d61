package verify

import (
	"context"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// trial is one playing of some requests to the real service, from its reset on.
type trial struct {
	*player
	path []*sequence
	// The rest has an entry for each request.
	requests []*Request
	awaited  []bool
	expected []expectation
	sources  [][]source
	seen     []observation
}

// observation is what the real service has made of a request.
type observation struct {
	call Call
	Answer
	data []rows
}

// newTrial works out what the model makes of a sequence.
func (p *player) newTrial(path []*sequence) (t *trial, err error) {
	t = &trial{player: p, path: path, seen: make([]observation, len(path))}
	for _, s := range path {
		t.requests, t.awaited = append(t.requests, s.Request), append(t.awaited, s.awaited)
	}
	if t.expected, err = p.model.play(t.requests, nil); err == nil {
		t.sources = p.model.sources(t.requests, t.expected)
	}
	return t, err
}

// playable counts the requests before the first that the real service cannot be given. That one rests on what a trial leaves out,
// such as a job or a crash: the model has it wait, or it has an id that no answer here has given.
func (t *trial) playable() int {
	for i, r := range t.requests {
		unknown := func(name string) bool {
			sourced := slices.ContainsFunc(t.sources[i], func(s source) bool { return store.SameName(s.variable, name) })
			return !sourced && t.takes(r.Work.Action.Definition, name) && t.value(r, name) != (Value{})
		}
		if t.expected[i].Handling == service.Unanswered || slices.ContainsFunc(t.request(r.Work).Variables(), unknown) {
			return i
		}
	}
	return len(t.requests)
}

// send makes the i-th request. One that lacks a variable cannot be made, and its caller can only go on as if it had been.
func (t *trial) send(ctx context.Context, i int, insists bool) (err error) {
	o := &t.seen[i]
	o.call, o.Answer = t.call(i), Answer{}
	if o.call.Insists = insists; o.call.Missing() == "" {
		o.Answer, err = t.real.Send(ctx, o.call)
	}
	return err
}

// matters says that the i-th request must get through, as its answer or its effect is compared.
func (t *trial) matters(i int) bool {
	e := t.expected[i]
	idle := e.ran != i || e.Handling == service.Barred && e.Verdict == protocol.Refused
	return e.Verdict != protocol.Failed && (t.awaited[i] || !idle)
}

func (t *trial) call(i int) Call {
	r := t.requests[i]
	c := Call{Request: t.request(r.Work), Values: map[string]Value{}}
	for _, name := range c.Variables() {
		c.Values[name] = t.value(r, name)
		for _, s := range t.sources[i] {
			if !store.SameName(s.variable, name) {
				continue
			}
			if taken, takes := t.taken(s); takes {
				c.Values[name] = taken
			}
		}
	}
	return c
}

// taken is the real service's own value for a variable, if the mapping takes that from its answer.
func (t *trial) taken(s source) (v Value, takes bool) {
	o := t.seen[s.request]
	i := slices.IndexFunc(o.call.Take, func(take scenarios.Take) bool { return store.SameName(take.Variable, s.variable) })
	if i >= 0 && i < len(o.Taken) {
		v = o.Taken[i]
	}
	if v != (Value{}) {
		v.From = &Origin{s.request, i}
	}
	return v, i >= 0
}

// wrongAnswer says how the answer to the i-th request differs from what a model expects, or is empty.
func (t *trial) wrongAnswer(i int, expected []expectation, m *model) string {
	e, o, work := expected[i], t.seen[i], t.requests[i].Work
	if o.call.Missing() != "" {
		return ""
	}
	// Where a no is not allowed, it is one more error.
	if o.Verdict != e.Verdict && (!work.MustSucceed || o.Verdict == protocol.Succeeded || e.Verdict == protocol.Succeeded) {
		return fmt.Sprintf("the model answers %s, and %s answers %s", Word(e.Verdict), t.Live.Service, Word(o.Verdict))
	}
	for j := 0; j < len(o.Taken) && e.Verdict == protocol.Succeeded; j++ {
		take, first := o.call.Take[j], t.seen[e.ran].Taken
		switch {
		case o.Taken[j] == (Value{}) && m.returned(expected, source{take.Variable, i}).Kind() != store.Null:
			return fmt.Sprintf("the answer has nothing at %s, where %s takes %s from", take.Pointer, take.Pos, take.Variable)
		case j < len(first) && first[j] != o.Taken[j]:
			return t.real.Hide(fmt.Sprintf("the answer has %s for %s, where the first had %s", o.Taken[j].JSON, take.Variable, first[j].JSON))
		}
	}
	return ""
}

// agrees says that the real service has done with the i-th request what a model expects.
func (t *trial) agrees(i int, expected []expectation, m *model) bool {
	return sameData(expected[i].data, t.seen[i].data) && (!t.awaited[i] || t.wrongAnswer(i, expected, m) == "")
}

// Word is a verdict as a sentence has it.
func Word(v protocol.Verdict) string { return [...]string{"yes", "no", "with an error"}[v] }
