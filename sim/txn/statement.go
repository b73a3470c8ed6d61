package txn

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/store"
)

// Deadlock is the error of the victim.
const Deadlock = "it waits in a circle with another transaction, and the database makes it the victim (a deadlock)"

// Progress is how an open transaction stands after a move.
type Progress struct {
	Status Status
	// Why is the reason for a refusal or a failure.
	Why string
	Conflict
	// ran is the event of the statement that it has run, if it has a Work.
	ran trace.Event
}

// Enter has a transaction go on with a work, and first opens it if it is new. A step that is prepared goes on from its saga's branch.
func (d *Databases) Enter(key Key, s *plan.Saga, work *plan.Work, vars *plan.Vars) {
	d.put(d.entered(key, s, work, vars))
	if d.log != nil {
		d.log.noteEntry(d.session(key))
	}
}

func (d *Databases) entered(key Key, saga *plan.Saga, work *plan.Work, vars *plan.Vars) *session {
	s := session{saga: saga, began: d.pools.Get(int32(key.Pool)).end(), snapshot: noSnapshot}
	if earlier := d.session(key); earlier != nil {
		s = *earlier
	} else if b := d.branchOf(saga, work); b != nil {
		s = *b.session
	}
	p := part{work: work, vars: vars}
	if work.SQL != nil {
		p.args = d.Bind(saga, work, work.SQL, vars)
	}
	s.Key, s.parts = key, append(slices.Clip(s.parts), p)
	s.savepoint = s.openIn(s.service())
	if wait := work.Action.Wait; wait != nil && work.Phase == scenarios.Do && (wait.Tx.Locks() || d.plan.OneTransaction()) {
		return s.begin(guarding, wait, d.Bind(saga, work, wait, vars))
	}
	return s.begin(running, work.SQL, p.args)
}

// branchOf gives the branch that a work goes on from, or nil.
func (d *Databases) branchOf(s *plan.Saga, work *plan.Work) *Branch {
	if !work.Action.Step() {
		return nil
	}
	return d.Locks(work.Action.Node.ID).Of(s.Index)
}

// begin is the session as it comes to some SQL, which may be nil.
func (s *session) begin(stage stage, q *plan.SQL, args store.Args) *session {
	o := s.openIn(s.service())
	if q != nil {
		o = o.Then(q.Tx, args)
	}
	next := s.with(s.service(), o)
	next.stage = stage
	return next
}

// rolledBack is the session at its savepoint, with the locks that it has taken since.
func (s *session) rolledBack() *session {
	return s.with(s.service(), s.openIn(s.service()).RolledBackTo(s.savepoint))
}

// done says that the work in hand has no statement left.
func (s *session) done() bool { return s.openIn(s.service()).Done() }

// Done gives the variables that the work in hand leaves, once it has no statement left, and else nil.
func (d *Databases) Done(key Key) *plan.Vars {
	if s := d.session(key); s != nil && s.done() {
		return s.vars()
	}
	return nil
}

func (s *session) vars() *plan.Vars {
	p := s.inHand()
	return p.vars.With(p.work.SQL, s.openIn(s.service()).Result())
}

// InHand is the work that an open transaction is running.
func (d *Databases) InHand(key Key) *plan.Work { return d.session(key).inHand().work }

// TakeBack rolls back the work in hand alone, whose refusal has been caught.
func (d *Databases) TakeBack(key Key) {
	s := d.session(key).rolledBack()
	if s.parts = s.parts[:len(s.parts)-1]; len(s.parts) == 0 {
		d.Release(key)
	} else {
		d.put(s)
	}
}

// Advance runs the next statement of an open transaction. With none left, it gets the transaction ready to commit.
func (d *Databases) Advance(key Key) Progress {
	if d.log != nil {
		d.log.noteMove(d.session(key))
	}
	s, progress := d.advance(d.session(key))
	d.put(s)
	d.Observer.Stepped(key, s.inHand().work, false)
	if progress.ran.Work != nil {
		d.kernel.Emit(progress.ran)
	}
	return progress
}

// advance changes nothing but the session that it gives.
func (d *Databases) advance(s *session) (*session, Progress) {
	switch blocked := len(d.blockers(s)) > 0; {
	case blocked && d.Deadlocked(s.Key):
		return s, Progress{Status: Failed, Why: Deadlock}
	case blocked:
		return s, Progress{Status: Blocked, Conflict: d.conflictOf(s)}
	case s.stage == guarding:
		return d.guard(s)
	case !s.done():
		return d.statement(s)
	}
	step := s.inHand().work.Action
	switch {
	case s.stage == trying:
		s = s.rolledBack()
		s.stage = tried
	case s.stage == running && step.Step() && step.Node.Prepares && step.Confirm.SQL != nil:
		trial := *s
		trial.savepoint = s.openIn(s.service())
		return d.statement(trial.begin(trying, step.Confirm.SQL, d.Bind(s.saga, step.Confirm, step.Confirm.SQL, s.vars())))
	}
	return d.seal(s)
}

// guard runs a `wait`, and if that is true the first statement in the same moment.
func (d *Databases) guard(s *session) (*session, Progress) {
	s, progress := d.step(s, s.service(), d.dbs[s.service()].Step, s.inHand().work.Action.Wait)
	switch progress.Status {
	case Refused:
		return s, Progress{Status: Waiting}
	case Running:
		p := s.inHand()
		if s = s.rolledBack().begin(running, p.work.SQL, p.args); !s.done() {
			return d.statement(s)
		}
	}
	return s, progress
}

func (d *Databases) statement(s *session) (*session, Progress) {
	work, service := s.inHand().work, s.service()
	if s.stage == trying {
		work = work.Action.Confirm
	}
	index := s.openIn(service).Next()
	s, progress := d.step(s, service, d.dbs[service].Step, work.SQL)
	switch {
	case progress.Status == Refused && s.stage == trying:
		progress.Why = confirmWouldFail + progress.Why
	case progress.Status == Running && d.kernel.Recording():
		reply := s.openIn(service).Result().Replies[index]
		progress.ran = trace.Event{
			Kind: trace.Executed, Saga: s.Saga, Node: service, Work: work, Attempt: int32(index),
			Changes: reply.Changes, Note: tellReply(work.SQL.Tx.Statements[index], reply),
		}
		if work.SQL.Tx.Locks() {
			progress.ran.Locks = s.openIn(service).Held()
		}
	}
	return s, progress
}

func tellReply(st *store.Statement, reply store.Reply) string {
	switch {
	case st.Guard || st.Verb != store.Select:
		return ""
	case reply.First == "":
		return trace.NoRow
	}
	return store.Describe(st.Columns, reply.First.Values())
}

// seal checks what a commit does.
func (d *Databases) seal(s *session) (*session, Progress) {
	for _, o := range s.opens {
		if o.Open == nil {
			continue
		}
		var progress Progress
		if s, progress = d.step(s, o.service, d.dbs[o.service].Seal, nil); progress.Status != Running {
			return s, progress
		}
	}
	return s, Progress{Status: Ready}
}

type stepper func(*store.State, *store.Open, store.Around) (store.Progress, error)

// step has a database go on with a session. Under read committed, a statement's snapshot lasts only while it waits.
func (d *Databases) step(before *session, service plan.NodeID, run stepper, q *plan.SQL) (*session, Progress) {
	repeatable := d.plan.Nodes[service].Isolation == scenarios.RepeatableRead
	snapshot := before.snapshot
	if snapshot == noSnapshot {
		snapshot = d.pools.Get(int32(before.Pool)).end()
	}
	around := d.around(before, service, snapshot, repeatable)
	if d.log != nil {
		d.log.noteStatement(before, q, d.dbs[service], d.committed[service], around)
	}
	got, err := run(d.committed[service], before.openIn(service), around)
	switch {
	case err != nil && q != nil:
		d.kernel.Fail(scenarios.Mistakes{q.Blame(err)})
		return before, Progress{Status: Refused, Why: err.Error()}
	case err != nil:
		d.kernel.Fail(err)
		return before, Progress{Status: Refused, Why: err.Error()}
	case got.Refusal != "":
		return before, Progress{Status: Refused, Why: got.Refusal}
	case got.Failure != "":
		return before, Progress{Status: Failed, Why: got.Failure}
	}
	s := before.with(service, got.Open)
	if s.snapshot = noSnapshot; repeatable || got.Open.Waits() {
		s.snapshot = snapshot
	}
	if got.Open.Waits() {
		return s, Progress{Status: Blocked, Conflict: d.conflictOf(s)}
	}
	return s, Progress{Status: Running}
}

func (d *Databases) around(s *session, service plan.NodeID, snapshot int, repeatable bool) store.Around {
	around := store.Around{Repeatable: repeatable}
	for _, c := range d.pools.Get(int32(s.Pool)).since(snapshot) {
		for i := range c.Txns {
			if t := &c.Txns[i]; t.Work.Action.Node.ID == service {
				around.Unseen = append(around.Unseen, t.Changes()...)
			}
		}
		around.Exclusive = append(around.Exclusive, c.exclusive...)
	}
	for _, other := range d.others(s) {
		if o := other.openIn(service); o != nil {
			around.Others = append(around.Others, o)
		}
	}
	return around
}
