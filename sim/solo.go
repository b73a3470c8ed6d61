package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/kernel"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/state"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Own is the state of one saga, as it would be with no other: its traffic, its part of the registry, and what it has done in private services.
type Own struct {
	saga     int32
	registry saga.State
	traffic  traffic
	data     *txn.Private
	checks   check.Private
}

// Solo makes an explorer's world that of one saga at a time, on data that all of them share.
// It notes all that a move asks of that data, and all that it tells the checks.
type Solo struct {
	x *Explorer
	// saga is the one in hand.
	saga int32
	// watched says that an invariant sees each change of an outcome, and staggered that some sagas wait for others to be launched.
	watched, staggered bool
	namer              *plan.Namer
	spy                spy
	// before is what the others saw of its outcome as it was loaded.
	before scenarios.Outcome
	// unwelcome says that its start is to be turned away.
	unwelcome bool
}

// NewSolo takes an explorer over for good. Each saga has its own copy of the services that private marks.
// With loosens, its far timers can come loose.
func NewSolo(x *Explorer, private []bool, loosens bool) *Solo {
	p := x.plan
	s := &Solo{x: x, namer: p.NewNamer(false), watched: p.OutcomeWatcher() != nil, staggered: p.Staggered()}
	s.spy = spy{Checks: x.checks, namer: s.namer, databases: x.databases}
	x.kernel.Loosens = loosens
	x.databases.KeepApart(private)
	x.checks.KeepApart(private)
	x.solo, x.services.OnQuestion = s, s.spy.asked
	x.registry.Observer, x.databases.Observer, x.services.Observer = &s.spy, &s.spy, &s.spy
	x.nodes.TurnsAway = func(*plan.Definition) bool { return s.unwelcome }
	if p.Interleaves() {
		x.kernel.Busy = x.services.WaitsForOpen
	}
	return s
}

// Begin starts the untimed run again, with no saga but one.
func (s *Solo) Begin(index int32) {
	s.loadPrivate(new(Own))
	s.x.Begin()
	s.x.kernel.Extract(func(e *kernel.Entry) bool { return e.Saga != index || e.Kind == s.x.client.planned })
	s.x.faults.Confine(index)
	s.saga = index
}

// Save copies the state of the saga in hand into one whose memory it reuses.
func (s *Solo) Save(own *Own) {
	own.saga, own.data = s.saga, s.Data()
	s.x.checks.SavePrivate(&own.checks)
	own.registry.CopyFrom(&s.x.registry.State)
	s.x.saveTraffic(&own.traffic)
}

// Load puts a saga into a world. The saga must have done just what the common parts have seen of it.
func (s *Solo) Load(common *Common, own *Own) {
	s.x.LoadCommon(common)
	s.x.registry.Adopt(&own.registry, own.saga)
	s.x.loadTraffic(&own.traffic)
	s.loadPrivate(own)
	s.saga, s.before, s.unwelcome = own.saga, s.shown(own.saga), false
	s.spy.Deed = Deed{}
}

func (s *Solo) loadPrivate(own *Own) {
	s.x.databases.Private = own.data
	s.x.checks.LoadPrivate(&own.checks)
}

// Private says that each saga has its own copy of a work's service.
func (s *Solo) Private(work *plan.Work) bool { return !s.spy.shared(work) }

// Data is what the saga in hand has made of the private services.
func (s *Solo) Data() *txn.Private { return s.x.databases.Private }

// Hash is the same for two states of sagas that are alike, and have the same futures. Tangled says that it mentions another saga.
func (s *Solo) Hash(spent bool) (sum store.Hash, tangled bool) {
	h := s.x.hasher
	h.Reset()
	h.Spent = spent && s.x.Quiet()
	s.x.registry.Hash(h)
	s.x.hashTraffic(h)
	s.x.databases.HashBranches(h, s.saga)
	s.x.databases.HashPrivate(h)
	s.x.checks.HashPrivate(h)
	h.Add(s.saga, s.Progress())
	return h.Share(s.saga), h.Tangled
}

// Progress names what the common parts have seen the saga in hand do.
func (s *Solo) Progress() store.Hash { return s.x.checks.Progress(s.saga) }

// HashCommon begins the hash of a world with its common parts. The hasher is good until the next hash.
func (s *Solo) HashCommon() *state.Hasher {
	h := s.x.hasher
	h.Reset()
	for index := range int32(s.x.plan.Sagas) {
		if shown := s.shown(index); shown != "" {
			h.Add(index, store.HashOf(shown).Mix(state.Bits(s.x.registry.Retired(index))))
		}
	}
	s.x.databases.Hash(h)
	s.x.checks.Hash(h)
	return h
}

// Hasher is the one that HashCommon gives.
func (s *Solo) Hasher() *state.Hasher { return s.x.hasher }

// shown is as much of a saga's outcome as can matter to the others.
func (s *Solo) shown(index int32) scenarios.Outcome {
	switch outcome := s.x.Outcome(index); {
	case s.watched || s.x.registry.Retired(index):
		return outcome
	case s.staggered && outcome != "":
		return scenarios.Running
	}
	return ""
}

// Deed gives what the saga has asked and told since it was loaded, and takes its findings.
func (s *Solo) Deed() Deed {
	d := s.spy.Deed
	d.Findings = s.x.checks.Findings.Take()
	d.Retires = s.Retired()
	if shown := s.shown(s.saga); shown != s.before || d.Retires {
		d.Label = d.Label.Then(store.HashOf(shown)).Mix(state.Bits(d.Retires))
		d.Shows = d.Shows || s.watched || s.staggered && s.before == ""
	}
	// These go by the saga's own state, where all other findings follow from the common parts.
	for _, key := range d.Findings {
		if check.Liveness(key.Kind) {
			d.Label = d.Label.Then(store.HashOf(key.String()))
		}
	}
	return d
}

// Ask tries a question on the common parts that are loaded.
func (s *Solo) Ask(q txn.Question) txn.Answer { return s.x.databases.Ask(q, s.namer) }

// Retired says that nothing more can happen to the saga in hand.
func (s *Solo) Retired() bool { return s.x.registry.Retired(s.saga) }

// Early says that a saga must wait for one that is planned to start before it.
func (s *Solo) Early(common *Common, index int32) bool {
	for other := int32(0); s.staggered && int(other) < s.x.plan.Sagas; other++ {
		if common.registry.Records()[other].Outcome(false) == "" && s.x.plan.StartsAt(other) < s.x.plan.StartsAt(index) {
			return true
		}
	}
	return false
}

// Holds says that a saga has something in a service for which another could wait.
func (s *Solo) Holds(index int32, service plan.NodeID) bool { return s.x.checks.Holds(index, service) }

// Finish plays the rest of a saga that has no move left as a timed run, and retires it. It does not if a waiting request could go on.
func (s *Solo) Finish() (finished bool) {
	listener := s.x.services.OnQuestion
	s.x.services.OnQuestion = nil
	defer func() { s.x.services.OnQuestion = listener }()
	if s.x.services.AnyReady() {
		return false
	}
	for moved := true; moved; {
		moved, _ = s.x.advance()
	}
	if left := s.x.registry.Get(s.saga); left != nil {
		s.x.retireAll([]*plan.Saga{left})
	}
	return true
}

// Conclude judges the run as a whole, once every saga has retired with this data.
func (s *Solo) Conclude(data []*txn.Private) {
	s.x.databases.Join(data)
	s.x.conclude()
}
