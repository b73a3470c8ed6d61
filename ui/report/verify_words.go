package report

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/sim/verify"
)

func whose(x *verify.Exchange) string { return x.Saga + "'s " + roleOf(x) }

func roleOf(x *verify.Exchange) string {
	if a := x.Work.Action; a.Each != nil {
		return fmt.Sprintf("%s row %d", x.Work.Role, a.Row+1)
	}
	return x.Work.Role
}

// what names a mismatch in a few words.
func (v *Verification) what(m *verify.Mismatch) string {
	name, last := v.Live.Service, m.Last()
	if last == nil {
		return name + " does not have the model's first rows after its reset"
	}
	if x := m.Unsent(); x != nil {
		return fmt.Sprintf("%s cannot be sent to %s when an earlier answer is lost", whose(x), name)
	}
	switch first := &m.Exchanges[max(0, len(m.Exchanges)-2)]; {
	case m.Raced && first.Work == last.Work && first.Saga == last.Saga:
		return fmt.Sprintf("%s has a race between two copies of %s", name, whose(last))
	case m.Raced:
		return fmt.Sprintf("%s has a race between %s and %s", name, whose(first), whose(last))
	}
	return fmt.Sprintf("%s differs from the model %s", name, occasion(last))
}

func occasion(x *verify.Exchange) string {
	switch {
	case x.Handling == service.Repeated && x.Expected == protocol.Refused:
		return fmt.Sprintf("when %s, which was refused, comes again", whose(x))
	case x.Handling == service.Repeated:
		return fmt.Sprintf("when %s comes again", whose(x))
	case x.Handling == service.Barred && x.Expected == protocol.Refused:
		return fmt.Sprintf("when %s comes after its undo", whose(x))
	case x.Handling == service.Barred:
		return fmt.Sprintf("when %s comes with nothing to undo", whose(x))
	}
	return "at " + whose(x)
}

// why explains a mismatch, and says what a service needs so as not to have it.
func (v *Verification) why(m *verify.Mismatch) string {
	name, x := v.Live.Service, m.Last()
	switch {
	case x == nil && m.Erratic:
		return "It had them at first, so the reset leaves some of what the requests have done."
	case x == nil:
		return "The reset must leave the rows that the model's schema and the scenario's setup do, and each `same` must ask both sides for the same thing."
	case m.Erratic:
		return "The same requests were right before. So the reset leaves something behind, such as the rows of an inbox or a barrier, or " + name +
			" answers before it has committed, or something else changes the data."
	case m.Unsent() != nil:
		return fmt.Sprintf("This request needs {%s}, which its sender does not have: the answer that held it never arrived. "+
			"The model acts on it all the same. Let %s find the work by something that the sender always has, such as {saga}.", m.Unsent().Missing, name)
	case m.Raced:
		return "One after the other these requests are right. Together they end as neither order does, so one looks before the other has written. " +
			raceCure(&m.Exchanges[len(m.Exchanges)-2], x)
	case len(m.Tables) == 0:
		return "The data is right, but " + m.Answer + ". " + answerCure(x)
	case x.Handling == service.Ran && slices.ContainsFunc(m.Exchanges, func(o verify.Exchange) bool {
		return o.Saga == x.Saga && o.Work != x.Work && o.Work.Role == x.Work.Role
	}):
		return handling(x) + " " + cure(name, x) + " If it takes this row for a copy of another, put {row} in the request's key."
	}
	return handling(x) + " " + cure(name, x)
}

// answerCure is for an answer that its caller awaits, and would act on.
func answerCure(x *verify.Exchange) string {
	switch {
	case x.Expected == protocol.Refused && x.Verdict == protocol.Failed:
		return "If that status means no, add it to `refused`."
	case x.Handling == service.Repeated:
		return "A copy must get the first answer again, as its caller may never have had that. Store the answer in the inbox."
	case x.Handling == service.Barred && x.Expected == protocol.Succeeded:
		return "An undo with nothing to undo must succeed, or it is tried for ever. Answer 2xx, or add that status to `accepted` if your caller takes it for a yes."
	case x.Verdict == x.Expected:
		return "Mend the pointer, or the answer."
	}
	return handling(x)
}

// handling says what the model does with a request.
func handling(x *verify.Exchange) string {
	switch {
	case x.Handling == service.Repeated:
		return fmt.Sprintf("The model's inbox answers %s, as it did the first time, and changes nothing.", verify.Word(x.Expected))
	case x.Handling == service.Barred && x.Expected == protocol.Refused:
		return "The model's barrier refuses it, as nobody would undo it again."
	case x.Handling == service.Barred:
		return "The model's barrier answers yes and changes nothing, as the do has not committed."
	case x.Work.SQL == nil:
		return "The model has no SQL to run for it."
	case x.Expected != protocol.Succeeded:
		return fmt.Sprintf("The model's SQL at %s refuses it.", x.Work.SQL.Pos())
	}
	return fmt.Sprintf("The model runs its SQL at %s.", x.Work.SQL.Pos())
}

func cure(name string, x *verify.Exchange) string {
	switch {
	case x.Handling == service.Repeated && x.Expected == protocol.Refused:
		return "But " + name + " has forgotten its refusal, and does the work for a saga that has given up. Store a no in the inbox too."
	case x.Handling == service.Repeated:
		return "But " + name + " does the work again. Store each request's key and answer in the transaction that does the work, and look there first."
	case x.Handling == service.Barred && x.Expected == protocol.Refused:
		return "But " + name + " does the work. Have each undo leave a record, even with nothing to undo, and refuse a do that finds one."
	case x.Handling == service.Barred:
		return "But " + name + " takes back what was never done. Have the undo look for its do first."
	}
	return "The code of " + name + " does something else, or has answered before it committed."
}

func raceCure(a, b *verify.Exchange) string {
	switch {
	case a.Saga == b.Saga && a.Work == b.Work:
		return "Let the insert be the check: write the request's key first, in the transaction that does the work, into a table where it is unique."
	case a.Saga == b.Saga && (a.Work.Compensates() == b.Work.Action || b.Work.Compensates() == a.Work.Action):
		return "Have the do and its undo lock one row of the barrier first, in the transaction that does the work."
	}
	return "The model's transactions are serializable. Lock what they read, or check and write in one statement; or else give the design the `isolation` that the service has."
}

// modelSays is the model's part in an exchange, in a few words.
func modelSays(x *verify.Exchange) string {
	how := map[service.Handling]string{service.Repeated: ", from its inbox", service.Barred: ", from its barrier"}[x.Handling]
	return "the model answers " + verify.Word(x.Expected) + how
}

// asWritten gives settings as a design would have them for one service: dedup = "none".
func asWritten(settings []scenarios.Setting) string {
	var keys []string
	for _, s := range settings {
		keys = append(keys, scenarios.PlainKey(s.Key)+" = "+string(typed(s.Key, s.Value)))
	}
	return together(keys)
}

// consequences are the simplest runs in which the design that a service follows does harm.
func consequences(d *verify.Diagnosis) []Example {
	if d.Search == nil {
		return nil
	}
	return Examples(d.Search, func(c sim.Counterexample) bool {
		return slices.ContainsFunc(d.New, func(o sim.Counterexample) bool { return o.Finding == c.Finding })
	})
}

// cause says what it takes to bring an example about: 1 fault (o1 charge: duplicate).
func (e Example) cause() string {
	if injected := e.injected(); injected != nil {
		return faults(e.Faults) + " (" + strings.Join(injected, "; ") + ")"
	}
	return faults(e.Faults)
}
