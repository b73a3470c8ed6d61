package check

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Findings collects what the checks find.
type Findings struct {
	List []*trace.Finding
	// Incomplete says why a check had to stop short, if one did.
	Incomplete string

	plan *plan.Plan
	// quiet leaves out everything but the keys, which is all that a search wants.
	quiet    bool
	involved map[involvement]bool
}

type involvement struct {
	finding *trace.Finding
	run     int32
}

// Story makes the sentence of a finding, and names its events. It is called only if somebody will read it.
type Story func() (detail string, events []int)

// NewFindings makes an empty collection.
func NewFindings(p *plan.Plan, quiet bool) *Findings {
	return &Findings{plan: p, quiet: quiet, involved: map[involvement]bool{}}
}

// Report adds one case of a finding, in which these sagas are involved.
func (f *Findings) Report(key trace.Key, story Story, runs ...int32) {
	found := f.of(key)
	if found == nil {
		found = &trace.Finding{Key: key}
		f.List = append(f.List, found)
	}
	if f.quiet {
		return
	}
	if found.Cases++; found.Cases == 1 {
		found.Detail, found.Events = story()
		slices.Sort(found.Events)
		found.Events, found.Advice = slices.Compact(found.Events), advise(f.plan, key)
	}
	for _, run := range runs {
		if !f.involved[involvement{found, run}] {
			f.involved[involvement{found, run}] = true
			found.Sagas = append(found.Sagas, f.plan.ID(run))
		}
	}
}

// Has says whether there is a finding of a kind that names no step.
func (f *Findings) Has(kind string) bool { return f.of(trace.Key{Kind: kind}) != nil }

// Involves says whether a saga has been reported in such a finding.
func (f *Findings) Involves(kind string, run int32) bool {
	found := f.of(trace.Key{Kind: kind})
	return found != nil && f.involved[involvement{found, run}]
}

func (f *Findings) of(key trace.Key) *trace.Finding {
	if i := slices.IndexFunc(f.List, func(found *trace.Finding) bool { return found.Key == key }); i >= 0 {
		return f.List[i]
	}
	return nil
}

// ShownRows is how many of an invariant's rows its finding needs. It shows one fewer, and says that there are more.
const ShownRows = 4

// Violated reports the rows that an invariant has returned.
func (f *Findings) Violated(inv *plan.Invariant, rows [][]store.Value, at Moment) {
	var runs []int32
	for _, v := range slices.Concat(rows...) {
		if run := f.plan.Saga(v.String()); v.Kind() == store.Text && run >= 0 && !f.quiet {
			runs = append(runs, run)
		}
	}
	f.Report(trace.Key{Kind: Invariant + inv.Name}, func() (string, []int) {
		var shown []string
		for _, row := range rows[:min(len(rows), ShownRows-1)] {
			shown = append(shown, store.Describe(inv.Query.Columns, row))
		}
		if len(rows) >= ShownRows {
			shown = append(shown, "and more")
		}
		if inv.Always {
			return fmt.Sprintf("At %s %s does not hold: %s.", at.At, inv.Name, strings.Join(shown, "; ")), []int{at.Event}
		}
		return fmt.Sprintf("At the end %s does not hold: %s.", inv.Name, strings.Join(shown, "; ")), nil
	}, runs...)
}

// whose names a saga's work in a sentence: o1's charge.
func (f *Findings) whose(run int32, work *plan.Work) string {
	return f.plan.ID(run) + "'s " + work.Role
}

// did tells what a transaction changed.
func did(res *store.Result) string {
	const shown = 2
	var told []string
	for _, c := range res.Changes {
		if c.Old != c.New {
			told = append(told, c.String())
		}
	}
	if len(told) > shown {
		return fmt.Sprintf("%s, and made %d more changes", strings.Join(told[:shown], ", "), len(told)-shown)
	}
	return strings.Join(told, " and ")
}
