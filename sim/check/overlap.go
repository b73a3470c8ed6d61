package check

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// One of a crowd is replayed with up to judgedInACrowd of the sagas that it crosses. Once two kinds of saga have done harm
// casesInACrowd times by crossing in one way, more of that would only add to a count.
const judgedInACrowd, casesInACrowd = 2, 1000

// oracle answers the judge's questions.
type oracle struct {
	*txn.Databases
	*isolation
}

// overlaps records what sagas commit, and has those that cross judged once they have retired.
type overlaps struct {
	*View
	judge    serial.Judge
	history  history
	verdicts *verdicts
	// harms counts, in a crowd, the harm that each way of crossing has done.
	harms map[store.Hash]int
}

func (c *overlaps) committed(t *txn.Txn) {
	a := t.Work.Action
	// Even without SQL, a step can call for other work.
	leads := a.Step() && (len(t.Work.Done) > 0 || t.Work == a.Do && a.Conditional())
	if c.judge.Possible && (t.Result != nil || t.Work == a.Do && a.Wait != nil || leads) {
		c.record(t)
	}
}

// answered takes a transaction that has run. If it is refused, another order might have let it through. A copy's refusal decides nothing.
func (c *overlaps) answered(t *txn.Txn) {
	if !c.judge.Possible || t.Status() != txn.Refused || !c.judge.GoesOn(t.Work) {
		return
	}
	if !c.recorded(t.Saga, t.Work) || t.Work.Action.Repeats() {
		c.record(t)
	}
}

func (c *overlaps) recorded(s *plan.Saga, w *plan.Work) bool {
	own := c.history.of(s.Index)
	return own != nil && own.Has(w)
}

func (c *overlaps) record(t *txn.Txn) {
	commit := &serial.Commit{Saga: t.Saga.Index, Work: t.Work, Args: t.Args, Result: t.Result, Vars: t.Vars, Moment: t.Moment}
	var waitArgs store.Args
	if a := t.Work.Action; t.Work == a.Do && a.Wait != nil {
		waitArgs = c.Databases.Bind(t.Saga, t.Work, a.Wait, t.Vars)
	}
	commit.Footprint = c.judge.Footprint(t.Work, t.Args, waitArgs, t.Result)
	c.history.add(t.Saga, commit)
}

// polled takes the commit of a job.
func (c *overlaps) polled(t *txn.Txn) {
	if c.judge.Polls {
		commit := &serial.Commit{Saga: trace.NoSaga, Work: t.Work, Args: t.Args, Result: t.Result, Moment: t.Moment}
		commit.Footprint = c.judge.Footprint(t.Work, t.Args, store.Args{}, t.Result)
		c.history.poll(commit)
	}
}

// skipped takes a step that was passed over. In another order, its `when` might have held.
func (c *overlaps) skipped(s *plan.Saga, step *plan.Action, vars *plan.Vars) {
	if c.judge.Possible {
		c.history.add(s, &serial.Commit{Saga: s.Index, Work: step.Do, Skipped: true, Vars: vars, Moment: c.Kernel.Moment()})
	}
}

// caught takes a step whose refusal its saga has gone on from. Even if its SQL had no say, another order might not have asked for it.
func (c *overlaps) caught(s *plan.Saga, step *plan.Action, vars *plan.Vars) {
	if c.judge.Possible && !c.recorded(s, step.Do) {
		c.history.add(s, &serial.Commit{Saga: s.Index, Work: step.Do, Rejected: true, Vars: vars, Moment: c.Kernel.Moment()})
	}
}

func (c *overlaps) retire(s *plan.Saga, outcome scenarios.Outcome, summons []plan.Listener) {
	live := c.history.of(s.Index)
	if live == nil {
		return
	}
	own := &serial.Saga{Saga: s, Outcome: outcome, Commits: live.Commits, Polls: live.Polls, Summons: summons}
	near := c.history.retire(own)
	c.report(c.judge.Alone(own))
	c.report(c.judge.Polled(own))

	left := len(near)
	if c.Plan.Sagas > FewSagas {
		left = judgedInACrowd
	}
	for _, o := range near {
		if left > 0 && o.Retired() && own.Crosses(o) {
			left--
			c.judgePair(own, o, near)
		}
	}
	if left > 0 || c.Plan.Sagas <= FewSagas {
		c.judgeCircle(own, near)
	}
}

func (c *overlaps) judgePair(a, b *serial.Saga, near []*serial.Saga) {
	var way store.Hash
	if c.harms != nil {
		way = a.Crossing(b)
	}
	if c.harms[way] >= casesInACrowd {
		return
	}
	found := c.judge.Pair(a, b, near)
	if c.harms != nil && slices.ContainsFunc(found, func(a serial.Anomaly) bool { return !a.Harmless }) {
		c.harms[way]++
	}
	c.report(found)
}

// explains says that a dirty read has left nothing that some order of its two sagas would not.
func (c *overlaps) explains(reader, writer int32) bool {
	a, b := c.history.of(reader), c.history.of(writer)
	return a != nil && b != nil && c.judge.Explains(a, b)
}

// raced judges a transaction with those that committed while it was open.
func (c *overlaps) raced(own *txn.Commit, rivals []*txn.Commit) {
	if a := c.judge.Race(own, rivals); a != nil {
		c.verdicts.add(key(string(a.Kind), a.Work), true, a.Story, involved(a))
	}
}

func (c *overlaps) report(anomalies []serial.Anomaly) {
	for _, a := range anomalies {
		kind, sagas := string(a.Kind), involved(&a)
		if a.Kind == serial.WriteSkew || a.Kind == serial.CrossedWrites {
			c.verdicts.holdToTheEnd(report{kind: kind, work: a.Work, sagas: sagas, story: a.Story})
		} else {
			c.verdicts.reportAccount(trace.Key{Kind: kind, Step: a.Work.Action.Name, Harmless: a.Harmless}, a.Story, sagas...)
		}
	}
}

// involved lists the sagas of an anomaly. A job belongs to none.
func involved(a *serial.Anomaly) []int32 {
	return slices.DeleteFunc(slices.Compact(a.Sagas), func(saga int32) bool { return saga == trace.NoSaga })
}
