package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
)

// trouble is something that went wrong for a saga: a work failed, or a message was lost.
type trouble struct {
	work    *plan.Work
	message *protocol.Message
	why     string
	check.Moment
	// lasting says that it tells more than the timeouts that follow it, and parked that it is only the moment of parking.
	lasting, parked bool
}

func (w *World) blame(s *saga, t trouble) {
	if w.quiet {
		return
	}
	if old := s.trouble; old != nil && (t.parked || old.lasting && !t.lasting && t.message == nil && old.work == t.work) {
		t.work, t.message, t.why, t.lasting = old.work, old.message, old.why, old.lasting
	}
	kept := t
	s.trouble = &kept
}

// debt is work that was still failing or waiting when the run ended.
type debt struct {
	work *plan.Work
	// waiter and down say where it waits, if it does. Otherwise it keeps failing.
	waiter *waiter
	down   plan.NodeID
	behind bool
}

// debts finds, for each saga, the first of its works that somebody is still waiting for.
func (w *World) debts() map[int32]*debt {
	debts := map[int32]*debt{}
	add := func(run int32, d debt) {
		if old := debts[run]; old == nil || d.work.Index < old.work.Index {
			debts[run] = &d
		}
	}
	owe := func(it *item, d debt) {
		if it.kind != message || it.is(sweep|relayed) || it.msg.Kind == protocol.Cancel || !w.awaited(it.msg) {
			return
		}
		d.work = cmp.Or(d.work, it.msg.Work, it.msg.Cause)
		// A repeat of work that is done matters only once its service has taken it up, and cannot finish it.
		matters := it.msg.Attempt > 0 || it.is(local) || d.waiter != nil
		if s := w.runs[it.run].live; d.work != nil && !s.works[d.work.Index].parked && (matters || !s.works[d.work.Index].answered) {
			add(it.run, d)
		}
	}
	all := func(items []item, d debt) {
		for i := range items {
			owe(&items[i], d)
		}
	}
	for id, n := range w.nodes {
		for i := range n.waiting {
			owe(&n.waiting[i].item, debt{work: n.waiting[i].work, waiter: &n.waiting[i], down: plan.Nowhere})
		}
		all(n.stalled, debt{down: plan.NodeID(id)})
		if n.down > 0 {
			all(n.outbox, debt{down: plan.NodeID(id)})
		}
		all(n.outbox, debt{down: w.plan.Broker})
	}
	all(w.agenda, debt{down: plan.Nowhere})
	for _, n := range w.nodes {
		all(n.line.blocked(), debt{down: plan.Nowhere, behind: true})
	}
	for run := range w.underWay() {
		s := w.runs[run].live
		all(s.line.blocked(), debt{down: plan.Nowhere, behind: true})
		for _, step := range s.Kind.Steps {
			if work := s.log.Busy(step); work != nil && !s.works[work.Index].parked {
				add(run, w.unanswered(s, work))
			}
		}
	}
	return debts
}

// unanswered finds what holds up a coordinator's call, which may be an earlier attempt than its last.
func (w *World) unanswered(s *saga, work *plan.Work) debt {
	d := debt{work: work, down: plan.Nowhere}
	n := w.nodes[work.Action.Node.ID]
	if i := slices.IndexFunc(n.waiting, func(e waiter) bool { return e.run == s.Run && e.work == work }); s.waiting > 0 && i >= 0 {
		d.waiter = &n.waiting[i]
	}
	for _, id := range [...]plan.NodeID{work.Action.Node.ID, w.plan.Broker, w.plan.Coordinator} {
		if w.nodes[id].down > 0 {
			d.down = id
		}
	}
	return d
}

func (w *World) reportStuck(s *saga, outcome scenarios.Outcome, work *plan.Work, reason check.Story) {
	key := trace.Key{Kind: check.Stuck}
	if work != nil && work.Action != s.Kind.Finish {
		key.Step = work.Action.Name
	}
	w.findings.Report(key, func() (string, []int) {
		why, events := reason()
		if outcome == scenarios.Stuck {
			return fmt.Sprintf("%s never ended: %s.", s.ID, why), events
		}
		return fmt.Sprintf("%s is %s, but %s.", s.ID, outcome, why), events
	}, s.Run)
}

func (w *World) reportParked(s *saga, work *plan.Work) {
	w.findings.Report(trace.Key{Kind: check.Parked, Step: work.Action.Name}, func() (string, []int) {
		return fmt.Sprintf("%s is in a person's hands, with a ticket: its %s used up its attempts in %s (%s).",
			s.ID, work.Role, work.Action.Node.Name, cmp.Or(s.trouble.why, "none succeeded")), []int{s.trouble.Event}
	}, s.Run)
}

func (w *World) tellDebt(s *saga, d *debt) (string, []int) {
	its := fmt.Sprintf("its %s", d.work.Role)
	service := d.work.Action.Node.Name
	switch {
	case d.waiter != nil && len(d.waiter.blockers) > 0:
		return fmt.Sprintf("%s waits in %s for a lock that %s holds", its, service, w.plan.ID(d.waiter.blockers[0])), []int{d.waiter.since.Event}
	case d.waiter != nil:
		condition := strings.Join(strings.Fields(d.work.Action.Wait.Text()), " ")
		return fmt.Sprintf("%s waits in %s for `%s` to be true", its, service, condition), []int{d.waiter.since.Event}
	case d.down != plan.Nowhere:
		return fmt.Sprintf("%s waits for %s, which is down", its, w.plan.Nodes[d.down].Name), nil
	case d.behind:
		return fmt.Sprintf("%s waits in the queue of %s, behind a message that never gets through", its, service), nil
	case s.trouble != nil:
		return fmt.Sprintf("%s is still being retried in %s, and each time %s", its, service, s.trouble.why), []int{s.trouble.Event}
	}
	return its + " is still being retried in " + service, nil
}

// tellSilence says why nothing more happens to a saga that has not ended.
func (w *World) tellSilence(s *saga) (string, []int) {
	var reasons []string
	var events []int
	if t := s.trouble; t != nil && t.work == nil {
		reason := t.why
		if t.message != nil {
			reason = fmt.Sprintf("%s was lost at %s (%s), and nothing sends it again", t.message.Role(), t.At, t.why)
		}
		reasons, events = []string{reason}, []int{t.Event}
	}
	for _, a := range s.Kind.Actions {
		if j := s.works[a.Do.Index].join; j != nil && j.missing(a) != "" {
			reasons = append(reasons, fmt.Sprintf("%s waits in %s for %s", a.Name, a.Node.Name, j.missing(a)))
		}
		if a.Handler != nil && s.works[a.Do.Index].answered && !s.Committed(a.Do) && len(a.Handler.Refused) == 0 {
			reasons = append(reasons, fmt.Sprintf("%s did not go through, and tells nobody", a.Name))
		}
	}
	if len(reasons) == 0 {
		return "nothing is left to happen, and nothing has ended it", nil
	}
	return strings.Join(reasons, "; "), events
}
