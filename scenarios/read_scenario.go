package scenarios

import "math"

// The defaults of a scenario.
const (
	defaultSeed    = 1
	defaultHorizon = Hour
	// DefaultSearchFaults is how many faults a search adds unless it is told.
	DefaultSearchFaults = 2
)

// scenario reads one scenario, which a list in its design makes several.
func (r *reader) scenario(doc *document, n *node) []*Scenario {
	f := r.fields(n, "a scenario", "name", "about", "topic", "model", "seed", horizonKey,
		"design", "setup", "patch", "start", "signals", "faults", "moves", "explore", "expect")
	r.need(f, "name")
	sc := Scenario{Pos: n.pos, Design: defaultDesign, Seed: defaultSeed, Horizon: defaultHorizon}
	set(&sc.Name, f.get["name"], r.name)
	sc.Base = sc.Name
	set(&sc.About, f.get["about"], r.text)
	set(&sc.Topic, f.get["topic"], orNothing(r.name))
	set(&sc.Seed, f.get["seed"], func(n *node) int64 { return r.whole(n, 0, math.MaxInt64, "") })
	set(&sc.Explore, f.get["explore"], r.explore)
	sc.Moves = each(f.get["moves"].list(), func(n *node) Move { return Move{r.text(n), n.pos} })
	design := r.layer(f.get["design"])
	if horizon := f.get[horizonKey]; horizon != nil {
		design = append(design, choice{key: horizonKey, values: []string{r.pause(horizon).String()}, pos: horizon.pos})
	}

	model := r.modelOf(doc, f.get["model"])
	if model == nil || len(model.Sagas) == 0 {
		return nil
	}
	sc.Model = r.patched(model, f.get["patch"])
	for _, e := range r.distinct(f.get["setup"], "setup") {
		setup := Setup{e.key, r.sql(e)}
		r.resolve(e.pos, "service", &setup.Service, model.ServiceNames())
		sc.Setup = append(sc.Setup, setup)
	}
	sc.Starts = r.starts(sc.Model, f.get["start"], n.pos)
	names := r.scopeOf(&sc)
	if signals := f.get["signals"].list(); r.fit(signals, MaxSignals, "signals in one scenario") {
		sc.Signals = each(signals, names.sending)
	}
	if faults := f.get["faults"].list(); r.fit(faults, MaxFaults, "faults in one scenario") {
		sc.Faults = each(faults, names.fault)
	}
	sc.Expect.Pos = n.pos
	set(&sc.Expect, f.get["expect"], names.expect)
	return r.expand(sc, winners(model, model.design, doc.design, design))
}

// scope reads the parts of a scenario that refer to its steps, services and sagas.
type scope struct {
	*reader
	model  *Model
	steps  []string
	starts []Start
	ids    []idRange
	// stems has what comes before the digits of each id, by its loose spelling.
	stems map[string][]string
}

// scopeOf also reports ids that are used twice.
func (r *reader) scopeOf(sc *Scenario) scope {
	ids := r.idRanges(sc.Starts)
	return scope{r, sc.Model, sc.Model.StepNames(), sc.Starts, ids, spellings(each(ids, func(r idRange) string { return stem(r.low) }))}
}
