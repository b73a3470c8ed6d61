package scenarios

import (
	"slices"
	"strconv"
)

func startTexts(sc *Scenario) []string {
	var all []string
	runs := 0
	for _, s := range sc.Starts {
		var ps pairs
		switch {
		case s.Prefix == defaultPrefix && s.First == runs+1:
		case s.Count == 1:
			ps.add("id", quote(s.ID(0)))
		default:
			ps.add("id", quote(s.Prefix))
			ps.addIf(s.First != 1, "first", strconv.Itoa(s.First))
		}
		ps.addIf(s.Saga != sc.Model.Sagas[0].Name, "saga", quote(s.Saga))
		ps.addIf(s.At != 0, "at", s.At.toml())
		ps.addIf(s.Count != 1, "count", strconv.Itoa(s.Count))
		ps.addIf(s.Count != 1 && s.Every != 0, "every", s.Every.toml())
		input := each(s.Input, inputPair)
		if i := slices.Index(sc.Model.SagaNames(), s.Saga); i >= 0 {
			usual := each(sc.Model.Sagas[i].Input, inputPair)
			input = slices.DeleteFunc(input, func(p pair) bool { return slices.Contains(usual, p) })
		}
		ps.addIf(len(input) > 0, "input", pairs(input).inline())
		all = append(all, ps.inline())
		runs += s.Count
	}
	return all
}

func inputPair(in Input) pair {
	value := in.Value.toml()
	switch {
	case len(in.Pick) > 0:
		value = pairs{{"pick", inlineList(each(in.Pick, Value.toml))}}.inline()
	case in.Ranged:
		value = pairs{{"min", strconv.FormatInt(in.Min, 10)}, {"max", strconv.FormatInt(in.Max, 10)}}.inline()
	}
	return pair{dotted(in.Name), value}
}

func sendingText(s Sending) string {
	ps := pairs{{"name", quote(s.Name)}}
	ps.addIf(s.Saga != "", "saga", quote(s.Saga))
	ps.addIf(s.At != 0, "at", s.At.toml())
	// Sagas may spell one input differently, and a file can give it only once.
	input := slices.CompactFunc(slices.Clone(s.Input), func(a, b Input) bool { return loose(a.Name) == loose(b.Name) })
	ps.addIf(len(input) > 0, "input", pairs(each(input, inputPair)).inline())
	return ps.inline()
}

func faultText(f Fault) string {
	usual := NewFault(f.Kind)
	if f.Random {
		usual.Times = Endless
	}
	times := strconv.Itoa(f.Times)
	if f.Times == Endless {
		times = quote("always")
	}
	ps := pairs{{"kind", quote(string(f.Kind))}}
	add := func(wanted bool, key, value string) {
		ps.addIf(wanted && slices.Contains(faultKeys(f.Kind), key), key, value)
	}
	add(true, "at", quote(f.At.String()))
	add(true, "node", quote(f.Node))
	add(true, "between", quotedList(f.Between[:]))
	add(f.Saga != "", "saga", quote(f.Saga))
	add(f.By != usual.By || f.Kind == Delay, "by", f.By.toml())
	add(f.Point != usual.Point, "point", quote(string(f.Point)))
	add(f.Both != usual.Both, "both", strconv.FormatBool(f.Both))
	add(f.From != 0, "from", f.From.toml())
	add(f.For != usual.For, "for", f.For.toml())
	add(f.Times != usual.Times, "times", times)
	add(f.Skip != 0, "skip", strconv.Itoa(f.Skip))
	add(f.Random, "chance", Value{Kind: Real, Real: f.Chance}.toml())
	return ps.inline()
}

func exploreText(e *Explore) string {
	var ps pairs
	ps.addIf(e.Runs == 0, "faults", strconv.Itoa(e.Faults))
	ps.addIf(e.Runs != 0, "runs", strconv.Itoa(e.Runs))
	ps.addIf(len(e.Kinds) > 0, "kinds", quotedList(texts(e.Kinds)))
	return ps.inline()
}

func expectPairs(e Expect) pairs {
	var ps pairs
	outcomes := each(e.Outcomes, func(o ExpectedOutcome) pair { return pair{dotted(o.Saga), quote(string(o.Outcome))} })
	ps.addIf(len(outcomes) > 0, "expect.outcomes", pairs(outcomes).inline())
	ps.addIf(len(e.Findings) > 0, "expect.findings", quotedList(e.Findings))
	ps.addIf(len(e.Allow) > 0, "expect.allow", quotedList(e.Allow))
	ps.addIf(len(e.Forbid) > 0, "expect.forbid", quotedList(e.Forbid))
	for _, want := range e.SQL {
		rows := inlineList(each(want.Rows, func(row []Value) string { return inlineList(each(row, Value.toml)) }))
		if len(want.Rows) == 1 && len(want.Rows[0]) == 1 {
			rows = want.Rows[0][0].toml()
		}
		ps.add("expect.sql."+quote(want.Query.Text), rows)
	}
	return ps
}
