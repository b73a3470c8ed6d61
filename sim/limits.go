package sim

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/clock"
	"sagasim/sim/plan"
	"sagasim/store"
)

// timeLimits knows when the SQL that the sagas have yet to run would begin to behave otherwise.
type timeLimits struct {
	world *World
	known map[timeQuestion][]scenarios.Duration
	// windows are the limits that are only guessed at.
	windows []scenarios.Duration
	// room is for the answer in hand.
	room []scenarios.Duration
}

type timeQuestion struct {
	data store.Hash
	sql  *plan.SQL
	args store.Args
	near scenarios.Duration
}

const (
	// watchedSagas is how many sagas are asked about. No search of every run has more.
	watchedSagas = MaxExploredSagas
	// maxKnownLimits bounds the answers that a world remembers. Past it, it starts afresh.
	maxKnownLimits = 1 << 16
)

func (l *timeLimits) define(w *World) {
	l.world = w
	if !w.plan.ComparesTime() {
		return
	}
	for _, inv := range w.plan.Invariants {
		l.windows = append(l.windows, clock.Windows(store.Constants(inv.Never.Text))...)
	}
	for _, a := range w.plan.Actions() {
		for _, q := range a.AllSQL() {
			if !q.Clock() && a.Definition.InPlay && q.Tx.Statements[0].Guard {
				l.windows = append(l.windows, clock.Windows(store.Constants(q.Text()))...)
			}
		}
	}
}

// next is the first limit after now, or Forever.
func (l *timeLimits) next() scenarios.Duration {
	return slices.Min(append(l.ahead(), scenarios.Forever))
}

// ahead lists the limits after now. The list is good until the next call.
func (l *timeLimits) ahead() []scenarios.Duration {
	w := l.world
	l.room = append(l.room[:0], l.windows...)
	for index := range int32(min(w.plan.Sagas, watchedSagas)) {
		s := w.registry.Get(index)
		if s == nil && w.Outcome(index) != "" {
			continue
		}
		vars := l.variables(index)
		for _, a := range w.plan.Group(index).Definition.Actions {
			for _, q := range a.AllSQL() {
				if q.Clock() {
					l.room = append(l.room, l.of(a, q, q.Bind(vars, store.String(w.plan.ID(index)), 0, plan.NoDice))...)
				}
			}
		}
	}
	for _, job := range w.plan.Jobs {
		l.room = append(l.room, l.ofJob(job)...)
	}
	l.room = slices.DeleteFunc(l.room, func(at scenarios.Duration) bool { return at <= w.kernel.Now() })
	return l.room
}

// nextOf is the first limit of a job after now, or Forever.
func (l *timeLimits) nextOf(job *plan.Action) scenarios.Duration {
	limits := l.ofJob(job)
	if i := slices.IndexFunc(limits, func(at scenarios.Duration) bool { return at > l.world.kernel.Now() }); i >= 0 {
		return limits[i]
	}
	return scenarios.Forever
}

func (l *timeLimits) ofJob(job *plan.Action) []scenarios.Duration {
	q := job.Do.SQL
	if !q.Clock() {
		return nil
	}
	return l.of(job, q, q.Bind(nil, "", 0, plan.NoDice))
}

// variables is all that any node or message knows of a saga.
func (l *timeLimits) variables(saga int32) *plan.Vars {
	w := l.world
	vars := w.plan.Input(saga).Merge(w.coordinator.Log(saga).Vars)
	for e := range w.kernel.Pending {
		if e.Saga == saga && e.Message != nil {
			vars = vars.Merge(e.Message.Vars)
		}
	}
	for _, i := range w.plan.Sendings(saga) {
		vars = vars.Signalled(w.plan.Sent(saga, i))
	}
	for _, n := range w.plan.Nodes {
		for e := range w.nodes.Unsent(n.ID) {
			if e.Saga == saga {
				vars = vars.Merge(e.Message.Vars)
			}
		}
	}
	return vars
}

func (l *timeLimits) of(a *plan.Action, q *plan.SQL, args store.Args) []scenarios.Duration {
	d := l.world.databases
	question := clock.Question{DB: d.DB(a.Node.ID), Data: d.Data(a.Node.ID), SQL: q, Args: args}
	if q.Pure() {
		if question.DB = d.Pure(); question.DB == nil {
			return nil
		}
		question.Data = question.DB.Root()
	}
	const grain = 10 * scenarios.Second
	key := timeQuestion{question.Data.Hash, q, args, l.world.kernel.Now() / grain * grain}
	limits, ok := l.known[key]
	if !ok {
		if l.known == nil || len(l.known) >= maxKnownLimits {
			l.known = map[timeQuestion][]scenarios.Duration{}
		}
		limits = question.Limits(key.near)
		l.known[key] = limits
	}
	return limits
}

// TimeLimits plays the start of a plan's timed run, and lists how far ahead the limits lay that its SQL compares the clock with.
func TimeLimits(p *plan.Plan) (spans []scenarios.Duration, err error) {
	const watchedMoves, alike = 200, 16
	if !p.ComparesTime() {
		return nil, nil
	}
	w, err := New(p, Options{})
	if err != nil {
		return nil, err
	}
	defer w.Close()
	for moves := 0; moves < watchedMoves && w.Step(); moves++ {
		for _, at := range w.limits.ahead() {
			span := at - w.kernel.Now()
			if !slices.ContainsFunc(spans, func(o scenarios.Duration) bool { return max(o, span)-min(o, span) < max(span/alike, scenarios.Second) }) {
				spans = append(spans, span)
			}
		}
	}
	return spans, nil
}
