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
	// blame is nil unless it can change what is found.
	blame *blame
}

type involvement struct {
	finding *trace.Finding
	saga    int32
}

// Story makes the sentence of a finding, and names its events. It is called only if somebody will read it.
type Story func() (detail string, events []int)

// account is a Story that may also have a contrast.
type account func() trace.Account

func newFindings(p *plan.Plan, quiet bool) *Findings {
	return &Findings{plan: p, quiet: quiet, involved: map[involvement]bool{}}
}

// Report adds one case of a finding, in which these sagas are involved.
func (f *Findings) Report(key trace.Key, story Story, sagas ...int32) {
	f.reportAccount(key, func() (a trace.Account) {
		a.Detail, a.Events = story()
		return a
	}, sagas...)
}

func (f *Findings) reportAccount(key trace.Key, story account, sagas ...int32) {
	f.add(key, false, story, sagas)
}

func (f *Findings) add(key trace.Key, raced bool, story account, sagas []int32) {
	found := f.of(key)
	if found == nil {
		found = &trace.Finding{Key: key, Raced: raced}
		f.List = append(f.List, found)
	}
	if f.blame != nil && !key.Harmless {
		f.fail(sagas)
	}
	if f.quiet {
		return
	}
	found.Cases++
	if found.Cases == 1 {
		told := story()
		found.Detail, found.Events, found.Contrast = told.Detail, told.Events, told.Contrast
		slices.Sort(found.Events)
		found.Events, found.Advice = slices.Compact(found.Events), advise(f.plan, found)
	}
	for _, saga := range sagas {
		if !f.involved[involvement{found, saga}] {
			f.involved[involvement{found, saga}] = true
			found.Sagas = append(found.Sagas, f.plan.ID(saga))
		}
	}
}

// Has says whether there is a finding of a kind that names no step.
func (f *Findings) Has(kind string) bool { return f.of(trace.Key{Kind: kind}) != nil }

// Involves says whether a saga has been reported in such a finding.
func (f *Findings) Involves(kind string, saga int32) bool {
	found := f.of(trace.Key{Kind: kind})
	return found != nil && f.involved[involvement{found, saga}]
}

func (f *Findings) of(key trace.Key) *trace.Finding {
	if i := slices.IndexFunc(f.List, func(found *trace.Finding) bool { return found.Key == key }); i >= 0 {
		return f.List[i]
	}
	return nil
}

// Take gives the keys of what has been found since it was last called, which is all that a search wants.
func (f *Findings) Take() (keys []trace.Key) {
	for _, found := range f.List {
		keys = append(keys, found.Key)
	}
	f.List = f.List[:0]
	return keys
}

func key(kind string, work *plan.Work) trace.Key {
	return trace.Key{Kind: kind, Step: work.Action.Name}
}

// whose names a saga's work in a sentence: o1's charge.
func (f *Findings) whose(saga int32, work *plan.Work) string {
	return f.plan.ID(saga) + "'s " + work.Role
}

// beforeAndAfter sets the rows that a transaction has left beside those that it met.
func beforeAndAfter(res *store.Result) (all []trace.Difference) {
	for _, c := range trace.NetChanges(res.Changes) {
		all = append(all, trace.RowDifferences(c.Table, c.New, c.Old, store.Columns{})...)
	}
	return all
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
