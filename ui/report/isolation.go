package report

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// levels has the weakest first.
var levels = []scenarios.Isolation{scenarios.ReadCommitted, scenarios.RepeatableRead, scenarios.Serializable}

// Isolation names the level of a plan's services or, if they differ, each: read-committed in till, serializable elsewhere.
func Isolation(p *plan.Plan) string {
	services := map[scenarios.Isolation][]string{}
	for _, n := range p.Nodes[:p.Services] {
		services[n.Isolation] = append(services[n.Isolation], n.Name)
	}
	usual := levels[0]
	for _, level := range levels {
		if len(services[level]) >= len(services[usual]) {
			usual = level
		}
	}
	var exceptions []string
	for _, level := range levels {
		if level != usual && services[level] != nil {
			exceptions = append(exceptions, string(level)+" in "+firstFew(services[level]))
		}
	}
	if exceptions == nil {
		return string(usual)
	}
	return strings.Join(exceptions, ", ") + ", " + string(usual) + " elsewhere"
}

// Assuming is what a pass rests on, to follow a comma.
func Assuming(p *plan.Plan) string { return "assuming " + Isolation(p) }

// assumed has a text report name the level that its passes share once, and any other beside its pass.
type assumed struct {
	// usual is empty until the first pass, if that sets it.
	usual          string
	met, exception bool
}

// newAssumed takes the default for usual, unless all scenarios set the same levels.
func newAssumed(all []*scenarios.Scenario) assumed {
	differs := func(sc *scenarios.Scenario) bool {
		return !slices.Equal(isolationSettings(sc), isolationSettings(all[0]))
	}
	if slices.ContainsFunc(all, differs) {
		return assumed{usual: string(scenarios.Serializable)}
	}
	return assumed{}
}

func isolationSettings(sc *scenarios.Scenario) []scenarios.Setting {
	overrides := slices.DeleteFunc(sc.Changed(), func(s scenarios.Setting) bool { return !strings.HasSuffix(s.Key, "."+scenarios.IsolationKey) })
	return append(overrides, scenarios.Setting{Key: scenarios.IsolationKey, Value: string(sc.Design.Isolation)})
}

// beside takes a pass, and gives what its own line must say.
func (a *assumed) beside(p *plan.Plan) string {
	level := Isolation(p)
	if a.usual == "" {
		a.usual = level
	}
	if level == a.usual {
		a.met = true
		return ""
	}
	a.exception = true
	return "; " + Assuming(p)
}

// footnote is empty if no pass has had the usual level.
func (a *assumed) footnote() string {
	switch {
	case !a.met:
		return ""
	case a.exception:
		return "isolation assumed, where a pass names none: " + a.usual
	}
	return "isolation assumed: " + a.usual
}
