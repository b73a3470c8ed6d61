package serial

import (
	"cmp"
	"slices"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// World is what a judge asks its questions of.
type World interface {
	DB(plan.NodeID) *store.DB
	// Data is what a service has committed.
	Data(plan.NodeID) *store.State
	// Suppose tries a transaction, and gives nil if it fails or the budget is spent.
	Suppose(*store.DB, *store.State, *store.Tx, store.Args) *store.Result
	// True works out a `when`.
	True(*plan.SQL, store.Args) bool
	// Rows works out a `for_each`.
	Rows(*plan.SQL, store.Args) []store.Row
	// Spend draws on the budget of questions, and says whether there was enough.
	Spend(questions int) bool
}

// Kind is the name of an anomaly.
type Kind string

// The anomalies that a judge names.
const (
	LostUpdate    Kind = "lost-update"
	FuzzyRead     Kind = "fuzzy-read"
	ReadSkew      Kind = "read-skew"
	WriteSkew     Kind = "write-skew"
	CrossedWrites Kind = "crossed-writes"
)

// Anomaly is something that sagas have done to each other.
type Anomaly struct {
	Kind Kind
	Work *plan.Work
	// Harmless says that some serial order explains the run all the same.
	Harmless bool
	// Sagas has the one that was misled first.
	Sagas []int32
	// Story may be called at any time.
	Story func() trace.Account
}

// Judge judges sagas that have retired.
type Judge struct {
	*Contention
	World World
}

// trial is the judging of some sagas together.
type trial struct {
	world      World
	plan       *plan.Plan
	contention *Contention
	sagas      []*Saga
	// all are their commits in the order of the run, and commits those of them that are not granted.
	all, commits []*Commit
	// given are taken to go as in the run, and not run again. So is each that wanted turns down, unless that is nil.
	given    []*Commit
	wanted   func(*Commit) bool
	standIns map[standInKey]*Commit
	start    map[plan.NodeID]*store.State
	// actual is the replay of that order. It differs from the run by what other sagas did meanwhile.
	actual *replay
	// doubtful says that a commit has been left out, as only another saga let it through.
	doubtful bool
	// selects and flows are worked out on demand.
	selects []*selection
	flows   []*flow
}

func (j *Judge) open(sagas, bystanders []*Saga, strict bool) *trial {
	t := &trial{world: j.World, plan: j.plan, contention: j.Contention, sagas: slices.Clone(sagas)}
	for _, s := range sagas {
		t.all = append(t.all, s.Commits...)
	}
	slices.SortFunc(t.all, func(a, b *Commit) int { return cmp.Compare(a.Seq, b.Seq) })
	slices.SortFunc(t.sagas, func(a, b *Saga) int { return cmp.Compare(a.Commits[0].Seq, b.Commits[0].Seq) })
	t.start = t.base(bystanders)
	t.grantRefusals(strict)
	t.keep(nil)
	return t
}

// keep narrows the trial to some of its commits, and replays them.
func (t *trial) keep(wanted func(*Commit) bool) {
	t.wanted = wanted
	t.actual = t.play(script{commits: t.all, real: true})
	t.doubtful = t.doubtful || len(t.actual.refused) > 0
	t.given = append(t.given, t.actual.refused...)
	t.commits = slices.DeleteFunc(slices.Clone(t.all), t.granted)
}

// granted says that replays take a commit to go as in the run, and do not run it.
func (t *trial) granted(c *Commit) bool {
	return c.Rejected || slices.Contains(t.given, c) || t.wanted != nil && !t.wanted(c)
}

// Pair judges two sagas that cross. Bystanders are the others that they may have met.
func (j *Judge) Pair(a, b *Saga, bystanders []*Saga) []Anomaly {
	t := j.open([]*Saga{a, b}, bystanders, false)
	named := slices.Concat(t.lostUpdates(func(a, b *turn) bool { return a.Saga != b.Saga }, false), t.misreads())
	if len(named) == 0 && a.Ordinary() && b.Ordinary() {
		return j.unnamed(t)
	}
	if len(named) == 0 {
		return nil
	}
	objections := t.objections(false)
	for i := range named {
		t.conclude(&named[i], objections)
	}
	return named
}

// Circle judges several ordinary sagas that have no one order among them, though any two may.
func (j *Judge) Circle(sagas, bystanders []*Saga) []Anomaly {
	return j.unnamed(j.open(sagas, bystanders, false))
}

// mistakesRow says that a commit has gone by the number of a row of its own, which SQLite had since given to another saga's.
func (t *trial) mistakesRow(c *Commit) bool {
	u := t.actual.turnOf(c)
	return u != nil && slices.ContainsFunc(t.actual.written(), func(f *fate) bool {
		byNumber := func(a *answer) bool { return a != nil && a.generated && a.value == f.edits[0].Row().At(0) }
		wrote := slices.ContainsFunc(f.edits, func(e edit) bool { return e.turn == u })
		return f.numbered && wrote && f.edits[0].turn.Saga != c.Saga && slices.ContainsFunc(u.takes, byNumber)
	})
}

// unnamed finds the write skew or the crossed writes of a trial.
func (j *Judge) unnamed(t *trial) []Anomaly {
	objections := t.objections(false)
	// A timer is meant to act on the world as it is by then, so others may come between it and its saga.
	timed := func(c *Commit) bool { return j.orders[c.Work.Action.Definition.Index].timed(c.Work) }
	prompt := func(c *Commit) bool { return !timed(c) || t.mistakesRow(c) }
	if objections != nil && slices.ContainsFunc(t.commits, func(c *Commit) bool { return !prompt(c) }) {
		kept := slices.DeleteFunc(slices.Clone(t.all), func(c *Commit) bool { return !prompt(c) })
		t.keep(func(c *Commit) bool { return slices.Contains(kept, c) || c.standsIn && !timed(c) })
		objections = t.objections(false)
	}
	return t.unexplained(objections)
}

// Alone judges the branches and handlers of one saga against each other.
func (j *Judge) Alone(s *Saga) []Anomaly {
	if !j.racing[s.Definition.Index] || len(s.Commits) < 2 {
		return nil
	}
	order := j.orders[s.Definition.Index]
	return j.open([]*Saga{s}, nil, false).lostUpdates(func(a, b *turn) bool { return order.concurrent(a.Work, b.Work) }, true)
}

// Polled finds where a saga has written a cell from a value of it that a job had since changed.
func (j *Judge) Polled(s *Saga) []Anomaly {
	if len(s.Polls) == 0 {
		return nil
	}
	jobs := &Saga{Saga: j.plan.JobSaga(), Commits: s.Polls}
	return j.open([]*Saga{s, jobs}, nil, false).lostUpdates(func(theirs, _ *turn) bool { return theirs.Saga == jobs.Index }, true)
}

// Explains says that some order of two sagas leaves exactly what they did.
func (j *Judge) Explains(a, b *Saga) bool {
	if !a.Crosses(b) {
		return false
	}
	t := j.open([]*Saga{a, b}, nil, true)
	return !t.doubtful && t.objections(true) == nil
}

func permutations[T *Saga | transaction](items []T) (all [][]T) {
	if len(items) == 1 {
		return [][]T{items}
	}
	for i, first := range items {
		for _, rest := range permutations(slices.Concat(items[:i], items[i+1:])) {
			all = append(all, append([]T{first}, rest...))
		}
	}
	return all
}

// unexplained names what no order explains, and no older anomaly accounts for.
func (t *trial) unexplained(objections []*objection) []Anomaly {
	if objections == nil {
		return nil
	}
	o, kind := strongest(objections), WriteSkew
	dependent := slices.ContainsFunc(objections, func(o *objection) bool { return o.ground == onDependence })
	switch {
	case o.ground == onData:
		kind = CrossedWrites
	case o.ground != onAnswer && dependent:
		// Sagas that work together, such as an auction and its bids, have no serial order to differ from.
		return nil
	}
	sagas := []int32{o.commit.Saga}
	for _, s := range t.sagas {
		if s.Index != o.commit.Saga {
			sagas = append(sagas, s.Index)
		}
	}
	return []Anomaly{{Kind: kind, Work: o.commit.Work, Sagas: sagas, Story: func() trace.Account { return t.tellUnexplained(o) }}}
}

// strongest is the objection to the order that comes nearest to the run.
func strongest(objections []*objection) *objection {
	return slices.MaxFunc(objections, func(a, b *objection) int { return cmp.Compare(a.ground, b.ground) })
}

func (t *trial) saga(index int32) *Saga {
	return t.sagas[slices.IndexFunc(t.sagas, func(s *Saga) bool { return s.Index == index })]
}

// ask runs a transaction in the service of a commit.
func (t *trial) ask(c *Commit, state *store.State, tx *store.Tx, args store.Args) *store.Result {
	return t.world.Suppose(t.world.DB(c.service()), state, tx, args)
}

func (t *trial) patch(c *Commit, state *store.State, changes ...store.Change) *store.State {
	t.world.Spend(len(changes))
	return t.world.DB(c.service()).Patch(state, changes...)
}
