package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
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
	all := check.SettingsOf(check.Together(slices.Concat(likely, others)))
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

// safeguardsFor names each change that cures a finding alone, or else a few that do together. It gives "" if it finds none.
func (a *adviser) safeguardsFor(f *trace.Finding) string {
	sc := a.result.Plan.Scenario
	likely, others := check.Safeguards(a.result.Plan, f.Key)
	likely, others = check.Ours(sc, likely), check.Ours(sc, others)
	if alone := slices.DeleteFunc(slices.Clone(likely), func(c scenarios.Change) bool { return !a.cures(f, c.Settings...) }); len(alone) > 0 {
		if check.Framework(sc) != nil {
			// Each is a sentence or two, and the preset lists the usual ones first.
			return a.tell(alone[:1])
		}
		return "Try " + tellSettings(check.SettingsOf(alone), ", or ") + a.keeping(check.SettingsOf(alone)) + "."
	}
	// The likely ones come last, and so are the last to be spared.
	if needed := a.fewest(f, slices.Concat(others, likely)); needed != nil {
		return a.tell(check.Together(needed))
	}
	return ""
}

// fewest finds changes that cure a finding together, and spares those that it can. It gives nil if it finds none.
func (a *adviser) fewest(f *trace.Finding, all []scenarios.Change) []scenarios.Change {
	cure := func(changes []scenarios.Change) bool {
		return len(changes) > 0 && a.cures(f, check.SettingsOf(check.Together(changes))...)
	}
	without := func(changes []scenarios.Change, i int) []scenarios.Change {
		return slices.Concat(changes[:i], changes[i+1:])
	}
	// One change may spoil what the others do.
	needed := all
	for i := 0; !cure(needed); i++ {
		if i == len(all) {
			return nil
		}
		needed = without(all, i)
	}
	for i := 0; i < len(needed); {
		if fewer := without(needed, i); cure(fewer) {
			needed = fewer
		} else {
			i++
		}
	}
	return needed
}

// tell words changes that must all be made.
func (a *adviser) tell(changes []scenarios.Change) string {
	settings, framework := check.SettingsOf(changes), check.Framework(a.result.Plan.Scenario)
	together := ""
	if len(changes) > 1 {
		together = " together"
	}
	if framework == nil {
		return "Try " + tellSettings(settings, " and ") + together + a.keeping(settings) + "."
	}
	var told []string
	for _, c := range changes {
		told = append(told, strings.TrimSuffix(c.How, ".")+" ("+tellSettings(c.Settings, ", ")+")")
	}
	if together != "" {
		together = fmt.Sprintf(", %d changes together", len(changes))
	}
	return "With " + framework.Title + together + ": " + strings.Join(told, ". ") + a.keeping(settings) + "."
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
	// To trade one finding for another is no cure.
	return r != nil && !slices.ContainsFunc(r.Findings, func(o *trace.Finding) bool {
		had := slices.ContainsFunc(a.result.Findings, func(old *trace.Finding) bool { return old.Key == o.Key })
		return o.Key == f.Key || !had && !a.result.Foresees(o)
	})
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
		if _, err := strconv.Atoi(s.Value); err == nil || s.Value == "true" || s.Value == "false" {
			value = s.Value
		}
		told = append(told, s.Key+" = "+value)
	}
	return strings.Join(told, between)
}
