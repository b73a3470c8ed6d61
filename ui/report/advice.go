package report

import (
	"cmp"
	"context"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/compare"
	"sagasim/sim/search"
	"sagasim/sim/trace"
)

// Advice is all that `advise` has to say.
type Advice struct {
	*search.Advice
	// Flags has the shell words that apply each cure.
	Flags []string
	// Costs has a column for the design as it is, and then one for each cure. It is nil if there is none.
	Costs *compare.Comparison
	// Explore is the command that tells the stories of the findings.
	Explore string
}

// NewAdvice measures what each cure of a scenario costs. flags words a cure's settings, each of which is key=value.
func NewAdvice(ctx context.Context, sc *scenarios.Scenario, found *search.Advice, explore string, flags func([]string) string) (a *Advice, err error) {
	a = &Advice{Advice: found, Explore: explore}
	designs := []compare.Design{nil}
	for _, cure := range found.Cures {
		designs, a.Flags = append(designs, cure.Settings), append(a.Flags, flags(settingWords(cure.Settings)))
	}
	if len(found.Cures) > 0 {
		a.Costs, err = compare.Run(ctx, sc, designs...)
	}
	return a, err
}

func settingWords(settings []scenarios.Setting) (words []string) {
	for _, s := range settings {
		words = append(words, s.String())
	}
	return words
}

// Status puts Incomplete first: a search that was cut short cannot tell what is incurable.
func (a *Advice) Status() Status {
	switch {
	case a.Incomplete != "":
		return Incomplete
	case len(a.Incurable) > 0:
		return Failed
	}
	return Passed
}

func (a *Advice) incurable() []*trace.Finding {
	if a.Status() != Failed {
		return nil
	}
	return a.Incurable
}

// countermeasure is what is left to try when no change of design helps.
func (a *Advice) countermeasure(f *trace.Finding) string {
	invariant := strings.HasPrefix(f.Kind, check.Invariant)
	switch {
	case a.External[f.Key] != nil:
		return check.OnOurSide(a.External[f.Key]...)
	case a.Broken.Plan.Abandons() && check.Framework(a.Broken.Plan.Scenario) == nil && (invariant || f.Kind == check.Orphan):
		return "The protocol was kept, and `direct` never undoes a step. Try --set protocol=orchestration."
	case invariant:
		advice := "Unless another finding causes it, try a semantic lock, or a `require` that rereads what the invariant rests on"
		if check.AnyMovable(a.Broken.Plan) {
			advice += ", or moving the step that breaks it past the pivot"
		}
		return advice + "."
	}
	return cmp.Or(check.Countermeasure(a.Broken.Plan, f), f.Advice)
}
