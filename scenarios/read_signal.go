package scenarios

import (
	"cmp"
	"slices"
)

// signal reads one that a saga declares.
func (r *reader) signal(n *node) Signal {
	f := r.fields(n, "a signal", "input", "cancels")
	s := Signal{Name: r.declared(signalName)(keyAsName(n)), Pos: n.pos}
	set(&s.Cancels, f.get["cancels"], r.boolean)
	if inputs := r.distinct(f.get["input"], "input"); r.fit(inputs, MaxInputs, "inputs of one signal") {
		s.Input = each(inputs, r.declaredInput)
	}
	r.undrawn(s.Input, n.pos)
	return s
}

func (r *reader) undrawn(inputs []Input, pos Pos) {
	if i := slices.IndexFunc(inputs, Input.Drawn); i >= 0 {
		r.fail(pos, "the input %q of a signal cannot be drawn; write a scenario for each value", inputs[i].Name)
	}
}

// sending reads an entry of a scenario's `signals`.
func (s scope) sending(n *node) Sending {
	f := s.fields(n, "a signal to send", "name", "saga", "at", "input")
	s.need(f, "name")
	sent := Sending{Pos: n.pos}
	set(&sent.Name, f.get["name"], s.name)
	set(&sent.Saga, f.get["saga"], s.sagaID)
	set(&sent.At, f.get["at"], s.duration)
	declared := s.signalsFor(sent.Saga)
	if sent.Name == "" || declared == nil {
		s.checkReceiver(sent)
		return sent
	}
	names := each(declared, func(own Signal) string { return own.Name })
	if !s.resolve(n.pos, "signal", &sent.Name, slices.Compact(slices.Sorted(slices.Values(names)))) {
		return sent
	}
	for _, e := range s.distinct(f.get["input"], "input") {
		for _, own := range declared {
			if own.Name == sent.Name {
				in, _ := s.override("signal", own.Name, own.Input, s.input(e), e.pos)
				sent.Input = append(sent.Input, in)
			}
		}
	}
	sent.Input = slices.CompactFunc(sent.Input, func(a, b Input) bool { return a.Name == b.Name })
	s.undrawn(sent.Input, n.pos)
	return sent
}

// checkReceiver takes a signal for sagas that declare none.
func (s scope) checkReceiver(sent Sending) {
	if sent.Name != "" && (sent.Saga == "" || hasID(s.ids, sent.Saga)) {
		s.fail(sent.Pos, "%s has no signal %q; declare it as saga.NAME.signal.%s = {}", cmp.Or(sent.Saga, "the scenario's saga"), sent.Name, dotted(sent.Name))
	}
}

// signalsFor lists those that the saga with an id declares or, with no id, any that the scenario starts.
func (s scope) signalsFor(id string) (signals []Signal) {
	for _, saga := range s.model.Sagas {
		started := func(start Start) bool { return start.Saga == saga.Name && (id == "" || start.Place(id) >= 0) }
		if len(saga.Signals) > 0 && slices.ContainsFunc(s.starts, started) {
			signals = append(signals, saga.Signals...)
		}
	}
	return signals
}

// WithSignal is a copy of the scenario that sends one more signal. The inputs replace those of the signal that have the same names.
func (sc *Scenario) WithSignal(name, saga string, at Duration, input ...Input) (*Scenario, error) {
	r, changed := newReader(), *sc
	values := each(input, func(in Input) *node { return textNode(in.Name, in.Value.String(), Pos{}) })
	inputs := tableNode(values, Pos{})
	inputs.key = "input"
	entry := tableNode([]*node{textNode("name", name, Pos{}), textNode("saga", saga, Pos{}), textNode("at", at.String(), Pos{}), inputs}, Pos{})
	r.within(Pos{}, len(sc.Signals)+1, MaxSignals, "signals in one scenario")
	changed.Signals = append(slices.Clip(sc.Signals), r.scopeOf(sc).sending(entry))
	return r.result(&changed)
}

// SignalsLeft lists the scenario's signals that some saga gets, for a copy that starts fewer.
func (sc *Scenario) SignalsLeft() []Sending {
	names := scope{model: sc.Model, starts: sc.Starts}
	return slices.DeleteFunc(slices.Clone(sc.Signals), func(sent Sending) bool {
		return !slices.ContainsFunc(names.signalsFor(sent.Saga), func(own Signal) bool { return own.Name == sent.Name })
	})
}
