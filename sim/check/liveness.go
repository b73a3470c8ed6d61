package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// liveness finds the sagas that are stuck or parked.
type liveness struct {
	*View
	findings *Findings
	ledgers  *ledgers
	// troubles has the last thing that went wrong for each saga, for its story.
	troubles map[int32]trouble
	// unfinished is filled in at the end of a run.
	unfinished map[int32]unfinished
	// cutOff marks the sagas for which the horizon has cut off one more event of a job that publishes without end.
	cutOff map[int32]bool
}

// trouble is something that went wrong for a saga: a work failed, or a message was lost.
type trouble struct {
	work    *plan.Work
	message *protocol.Message
	why     string
	trace.Moment
	// lasting says that it tells more than the timeouts that follow it.
	lasting bool
	// hung is the saga's last work to run out of attempts with nobody to act on that. It outlasts later troubles.
	hung *trouble
}

func (c *liveness) watch(e *trace.Event, at trace.Moment) {
	var t trouble
	switch e.Kind {
	case trace.Lost:
		t = trouble{message: e.Message, why: e.Note}
	case trace.Dropped:
		t = trouble{message: e.Message, why: "it never gets through"}
	case trace.Failed:
		t = trouble{work: e.Work, why: cmp.Or(e.Note, "it meets an error"), lasting: true}
	case trace.Forgotten:
		t = trouble{why: "the coordinator crashed without a saga log, and forgot it", lasting: true}
	case trace.Parked:
		t = c.troubles[e.Saga]
	case trace.Hung:
		t = c.troubles[e.Saga]
		t.hung = &trouble{work: e.Work, why: t.why, Moment: at}
	case trace.TimedOut:
		t = c.troubles[e.Saga]
		if !t.lasting || t.work != e.Work {
			t = trouble{work: e.Work, why: "no answer comes in time"}
		}
	default:
		return
	}
	t.Moment, t.hung = at, cmp.Or(t.hung, c.troubles[e.Saga].hung)
	c.troubles[e.Saga] = t
}

// retire gives a saga's last outcome.
func (c *liveness) retire(s *plan.Saga) scenarios.Outcome {
	u, isUnfinished := c.unfinished[s.Index]
	outcome := c.Registry.LastOutcome(s.Index, isUnfinished)
	prepared := slices.IndexFunc(s.Definition.Steps, func(a *plan.Action) bool { return c.ledgers.effect(s.Index, a.Do).prepared })
	switch {
	case isUnfinished:
		c.reportStuck(s, outcome, u.work, func() (string, []int) { return c.tellUnfinished(s, &u) })
	case outcome == scenarios.Stuck:
		c.reportStuck(s, outcome, c.owed(s), func() (string, []int) { return c.tellSilence(s) })
	case outcome == scenarios.Completed && prepared >= 0:
		do := s.Definition.Steps[prepared].Do
		c.reportStuck(s, outcome, do, func() (string, []int) {
			return fmt.Sprintf("its %s is prepared in %s, and waits for a decision that will not come", do.Role, do.Action.Node.Name), nil
		})
	case outcome == scenarios.Completed:
		c.reportUnheard(s)
	}
	for i := 0; outcome == scenarios.Parked && i < len(s.Definition.Works); i++ {
		if work := s.Definition.Works[i]; c.Registry.Parked(s.Index, work) {
			c.reportParked(s, work)
		}
	}
	delete(c.troubles, s.Index)
	delete(c.unfinished, s.Index)
	delete(c.cutOff, s.Index)
	return outcome
}

func (c *liveness) reportStuck(s *plan.Saga, outcome scenarios.Outcome, work *plan.Work, reason Story) {
	stuck := trace.Key{Kind: Stuck}
	if work != nil && !work.Action.Hidden() {
		stuck.Step = work.Action.Name
	}
	c.findings.Report(stuck, func() (string, []int) {
		why, events := reason()
		if outcome == scenarios.Stuck {
			return fmt.Sprintf("%s never ended: %s.", s.ID, why), events
		}
		return fmt.Sprintf("%s is %s, but %s.", s.ID, outcome, why), events
	}, s.Index)
}

func (c *liveness) reportParked(s *plan.Saga, work *plan.Work) {
	c.findings.Report(key(Parked, work), func() (string, []int) {
		t := c.troubles[s.Index]
		fate := "is in a person's hands, with a ticket"
		if work.Final() {
			fate = "has stopped for good, with no ticket, and nothing tries it again"
		}
		return fmt.Sprintf("%s %s: %s.", s.ID, fate, usedUp(work, t.why)), []int{t.Event}
	}, s.Index)
}

func usedUp(work *plan.Work, why string) string {
	return fmt.Sprintf("its %s used up its attempts in %s (%s)", work.Role, work.Action.Node.Name, cmp.Or(why, "none succeeded"))
}

// tellHanging tells of a step that has failed, and is waited for all the same. It gives "" if the saga has none.
func (c *liveness) tellHanging(s *plan.Saga) (string, []int) {
	t := c.troubles[s.Index].hung
	if t == nil {
		return "", nil
	}
	hangs := !c.Services.Answered(s.Index, t.work)
	if c.Plan.Coordinated() {
		hangs = c.Coordinator.Log(s.Index).Hanging(t.work.Action)
	}
	switch {
	case !hangs:
		return "", nil
	case c.Plan.Coordinated() && c.Plan.Design.Reconcile != scenarios.Forever:
		return usedUp(t.work, t.why) + ", and only the sweep tries it again, in vain", []int{t.Event}
	}
	return usedUp(t.work, t.why) + ", and nobody acts on that: there is no undo, no ticket and no further attempt", []int{t.Event}
}

func (c *liveness) tellUnfinished(s *plan.Saga, u *unfinished) (string, []int) {
	its, at := "its "+u.work.Role, u.work.Action.Node.Name
	hanging, events := c.tellHanging(s)
	switch t, troubled := c.troubles[s.Index]; {
	case u.waiter != nil && len(u.waiter.Blockers) > 0 && u.waiter.Wanted != "":
		lock := (&trace.Trace{Plan: c.Plan}).TellLock(s.Index, u.waiter.Wanted, u.waiter.Blockers)
		return fmt.Sprintf("%s waits in %s for %s", its, at, lock), []int{u.waiter.Since.Event}
	case u.waiter != nil && len(u.waiter.Blockers) > 0:
		return fmt.Sprintf("%s waits in %s for a lock that %s holds", its, at, c.Plan.ID(u.waiter.Blockers[0])), []int{u.waiter.Since.Event}
	case u.waiter != nil:
		condition := strings.Join(strings.Fields(u.work.Action.Wait.Text()), " ")
		return fmt.Sprintf("%s waits in %s for `%s` to be true", its, at, condition), []int{u.waiter.Since.Event}
	case hanging != "" && t.hung.work == u.work:
		return hanging, events
	case u.down != plan.Nowhere:
		return fmt.Sprintf("%s waits for %s, which is down", its, c.Plan.Nodes[u.down].Name), nil
	case u.queued:
		return fmt.Sprintf("%s waits in the queue of %s, behind a message that never gets through", its, at), nil
	case troubled && u.work.Action.Step() && u.work.Action.Node.Called:
		return fmt.Sprintf("the coordinator is still calling %s for %s, and each time %s", at, its, t.why), []int{t.Event}
	case troubled:
		return fmt.Sprintf("%s is still being retried in %s, and each time %s", its, at, t.why), []int{t.Event}
	}
	return its + " is still being retried in " + at, nil
}

// tellSilence says why nothing more happens to a saga that has not ended.
func (c *liveness) tellSilence(s *plan.Saga) (string, []int) {
	var reasons []string
	hanging, events := c.tellHanging(s)
	if t, troubled := c.troubles[s.Index]; hanging != "" {
		reasons = []string{hanging}
	} else if troubled && t.work == nil {
		reason := t.why
		if t.message != nil {
			reason = fmt.Sprintf("%s was lost at %s (%s), and nothing sends it again", t.message.Role(), t.At, t.why)
		}
		reasons, events = []string{reason}, []int{t.Event}
	}
	for _, a := range s.Definition.Actions {
		if missing := c.Services.MissingEvents(s.Index, a); missing != "" {
			reasons = append(reasons, fmt.Sprintf("%s waits in %s for %s", a.Name, a.Node.Name, missing))
		}
		if c.awaits(s.Index, a) {
			reasons = append(reasons, fmt.Sprintf("%s waits for the signal %s, which never comes, and has no await_for", a.Name, a.Await.Name))
		}
		refused := c.Services.Answered(s.Index, a.Do) && !c.ledgers.effect(s.Index, a.Do).committed
		if a.Handler != nil && refused && len(a.Handler.Refused) == 0 {
			reasons = append(reasons, a.Name+" did not go through, and tells nobody")
		}
	}
	if len(reasons) == 0 {
		reasons = []string{"nothing is left to happen, and nothing has ended it"}
	}
	if work := c.owed(s); work != nil && !work.Action.Hidden() && !strings.Contains(strings.Join(reasons, " "), work.Action.Name) {
		reasons = append(reasons, "its "+work.Role+" is still to come")
	}
	return strings.Join(reasons, "; "), events
}
