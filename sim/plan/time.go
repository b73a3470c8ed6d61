package plan

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/store"
)

// ComparesTime says that the time may do more than be stored in columns that nothing reads.
func (p *Plan) ComparesTime() bool { return p.TimeReader != nil }

// Stamps lists the columns of a service in which its SQL stores the time.
func (p *Plan) Stamps(service *Node) (all []store.Column) {
	for _, a := range p.Actions() {
		for _, q := range a.AllSQL() {
			if a.Node == service && q.Clock() && !q.Pure() {
				columns, _ := q.Tx.TimeColumns(service.Schema, builtIn[-1-nowVar])
				all = append(all, columns...)
			}
		}
	}
	return all
}

// timeReader finds SQL that depends on the time, or on a time that other SQL has stored. It gives nil if there is none.
func (p *Plan) timeReader() *Source {
	if found := p.FindInvariant(func(inv *Invariant) bool { return inv.Query.Clock() }); found != nil {
		return found
	}
	for _, a := range p.Actions() {
		for _, q := range a.AllSQL() {
			if !q.Clock() {
				continue
			}
			if q.Pure() {
				return q.Source()
			}
			columns, onlyStored := q.Tx.TimeColumns(a.Node.Schema, builtIn[-1-nowVar])
			if !onlyStored {
				return q.Source()
			}
			if found := p.readerOf(a.Node, columns); found != nil {
				return found
			}
		}
	}
	return nil
}

// readerOf finds what may look at some columns of a service, or gives nil.
func (p *Plan) readerOf(service *Node, columns []store.Column) *Source {
	if slices.ContainsFunc(columns, store.Column.Constrained) {
		return p.SchemaSource(service)
	}
	found := p.FindSQL(func(q *SQL, n *Node) bool {
		// The checks ask what such a write has changed, and whose change it has lost.
		looks := func(c store.Column) bool { return q.Tx.Reads(c) || q.Tx.Overwrites(c, builtIn[-1-nowVar]) }
		return n == service && !q.Pure() && slices.ContainsFunc(columns, looks)
	})
	if found != nil {
		return found
	}
	return p.FindInvariant(func(inv *Invariant) bool { return slices.ContainsFunc(columns, inv.Query.Reads) })
}

// Timer is a kind that outlasts the call or the retry with which it was set.
type Timer struct {
	Length scenarios.Duration
	// Coordinators says that it is a coordinator's, and goes once the saga is past it.
	Coordinators bool
	// Marks says that it only forgets a mark, and so sets nothing going.
	Marks bool
	*Source
}

// Timers lists those of a saga. Marks that live equally long count as one.
func (p *Plan) Timers(def *Definition) (timers []Timer) {
	add := func(t Timer, source func() *Source) {
		if t.Length != 0 && t.Length != scenarios.Forever {
			t.Source = source()
			timers = append(timers, t)
		}
	}
	add(Timer{Length: p.Design.Deadline, Coordinators: p.Coordinated()}, func() *Source { return p.Setting("deadline") })
	if p.Precommits {
		add(Timer{Length: p.Design.Patience}, func() *Source { return p.Setting("patience") })
	}
	var lives []scenarios.Duration
	for _, a := range def.Actions {
		if ttl := a.Node.DedupTTL; !slices.Contains(lives, ttl) {
			lives = append(lives, ttl)
			add(Timer{Length: ttl, Marks: true}, func() *Source { return p.Setting(scenarios.ServiceKey(a.Node.Name, "dedup_ttl")) })
		}
		add(Timer{Length: a.AwaitFor, Coordinators: p.Coordinated()}, func() *Source { return &Source{a.Await.Pos, "the await_for of step " + a.Name} })
		if a.Handler != nil {
			add(Timer{Length: a.Handler.Delay}, func() *Source { return &Source{a.Handler.Pos, "the delay of handler " + a.Name} })
		}
	}
	return timers
}

// TimersInPlay lists those of the sagas that the scenario starts.
func (p *Plan) TimersInPlay() (timers []Timer) {
	for _, def := range p.Definitions {
		if def.InPlay {
			timers = append(timers, p.Timers(def)...)
		}
	}
	return timers
}

// AnyTimer says that one of those matches.
func (p *Plan) AnyTimer(match func(Timer) bool) bool {
	return slices.ContainsFunc(p.TimersInPlay(), match)
}

// LastingTimers says that there is a job, or that some saga can have such a timer.
func (p *Plan) LastingTimers() bool {
	return len(p.Jobs) > 0 || p.Design.Deadline != scenarios.Forever || p.AnyTimer(func(Timer) bool { return true })
}
