package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/trace"
)

// advisedSagas is the most sagas in a run that is played again for advice on a finding that it expects.
const advisedSagas = 1000

// adviser plays a run again with safeguards put back, so that no advice is given that would not have cured it.
type adviser struct {
	result    *Result
	interrupt func() error
	// tried has the findings of each set of safeguards.
	tried map[string]*Result
}

func (r *Result) advise(interrupt func() error) {
	a := adviser{r, interrupt, map[string]*Result{}}
	for _, f := range r.Findings {
		switch {
		case r.Plan.Sagas > advisedSagas && r.Foresees(f):
		case f.Raced:
			f.Advice += a.isolationFor(f)
		default:
			f.Advice = cmp.Or(a.safeguardsFor(f), a.externalFor(f), f.Advice)
		}
	}
}

// isolationFor names the weakest level that cures a race, in a sentence to add. It gives "" if none does.
func (a *adviser) isolationFor(f *trace.Finding) string {
	for _, settings := range check.StrongerIsolation(a.result.Plan, f.Step) {
		if a.cures(f, settings...) {
			return " Or try " + tellSettings(settings, " and ") + a.keeping(settings) + "."
		}
	}
	return ""
}

// externalFor is the advice for a finding that the safeguards would cure if external services had them too, and else "".
func (a *adviser) externalFor(f *trace.Finding) string {
	likely, others := check.Safeguards(a.result.Plan, f.Key)
	all := slices.Concat(likely, others)
	lacking := check.Lacking(a.result.Plan.Scenario, all)
	if len(lacking) == 0 || !a.goneWith(f, all) {
		return ""
	}
	return check.OnOurSide(lacking...)
}

// keeping tells the overrides that must go with some settings, so that external services stay as they are.
func (a *adviser) keeping(settings []scenarios.Setting) string {
	kept := check.Keeping(a.result.Plan.Scenario, settings)
	if kept == nil {
		return ""
	}
	return " (with " + tellSettings(kept, " and ") + ", as what is external stays as it is)"
}

// safeguardsFor names each safeguard that cures a finding alone, or else a few that do together. It gives "" if all of them would not.
func (a *adviser) safeguardsFor(f *trace.Finding) string {
	likely, others := check.Safeguards(a.result.Plan, f.Key)
	likely, others = check.Ours(a.result.Plan.Scenario, likely), check.Ours(a.result.Plan.Scenario, others)
	alone := slices.DeleteFunc(slices.Clone(likely), func(s scenarios.Setting) bool { return !a.cures(f, s) })
	if len(alone) > 0 {
		return "Try " + tellSettings(alone, ", or ") + a.keeping(alone) + "."
	}
	// The likely ones come last, and so are the last to be spared.
	needed := slices.Concat(others, likely)
	if len(needed) == 0 || !a.cures(f, needed...) {
		return ""
	}
	for i := 0; i < len(needed); {
		if fewer := slices.Concat(needed[:i], needed[i+1:]); len(fewer) > 0 && a.cures(f, fewer...) {
			needed = fewer
		} else {
			i++
		}
	}
	if len(needed) == 1 {
		return "Try " + tellSettings(needed, "") + a.keeping(needed) + "."
	}
	return "Try " + tellSettings(needed, " and ") + " together" + a.keeping(needed) + "."
}

// cures says that a finding is gone with some settings, which leave the external services as they are.
func (a *adviser) cures(f *trace.Finding, settings ...scenarios.Setting) bool {
	return a.goneWith(f, slices.Concat(settings, check.Keeping(a.result.Plan.Scenario, settings)))
}

func (a *adviser) goneWith(f *trace.Finding, settings []scenarios.Setting) bool {
	name := fmt.Sprint(settings)
	r, known := a.tried[name]
	if !known {
		r = a.play(settings)
		a.tried[name] = r
	}
	return r != nil && !slices.ContainsFunc(r.Findings, func(o *trace.Finding) bool { return o.Key == f.Key })
}

// play gives nil for a run without a verdict.
func (a *adviser) play(settings []scenarios.Setting) *Result {
	sc, err := a.result.Plan.Scenario.With(settings...)
	if err != nil {
		return nil
	}
	r, err := Run(sc, Options{Interrupt: a.interrupt})
	if err != nil || r.Incomplete != "" {
		return nil
	}
	return &Result{Findings: r.Findings}
}

// tellSettings spells settings as TOML.
func tellSettings(settings []scenarios.Setting, between string) string {
	var told []string
	for _, s := range settings {
		value := `"` + s.Value + `"`
		if s.Value == "true" || s.Value == "false" {
			value = s.Value
		}
		told = append(told, s.Key+" = "+value)
	}
	return strings.Join(told, between)
}
