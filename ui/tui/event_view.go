package tui

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// tell has what has come of a work and why, and then each of its statements with what that did.
func (s subject) tell(r *moment.Run, width int) []ink.Line {
	lines := append(ink.Wrap(width, s.heading(r)), ink.Plain.Wrap(s.why(r), width)...)
	if !s.decisive || s.Kind == trace.Repeated || s.Kind == trace.Barred {
		lines = append(lines, carried(r, s.Event, width)...)
	}
	list := listing{width: width}
	for _, c := range s.work.Clauses() {
		x := s.evidence.Of(c)
		for i, quote := range c.Quotes() {
			list.add(quote, s.Kind == trace.Executed && c.Kind == plan.WorkClause && i == int(s.Attempt))
			if x != nil {
				list.lines = append(list.lines, s.facts(c, x, i, width)...)
			}
		}
	}
	if s.work.SQL == nil {
		list.lines = append(list.lines, ink.Dim.Wrap(s.work.Role+" has no SQL of its own.", width)...)
	}
	if s.decisive && s.evidence.Work == nil {
		list.lines = append(list.lines, changeFacts(s.Changes, "changed", width)...)
	}
	return paragraphs(lines, list.lines)
}

func (s subject) heading(r *moment.Run) ink.Line {
	outcomes := map[trace.Kind]moment.Tag{
		trace.Committed: {Look: moment.Done, Word: "committed"}, trace.Prepared: {Look: moment.Prepared, Word: "prepared"},
		trace.Executed: {Look: moment.Statement, Word: "not yet committed"}, trace.Polled: {Look: moment.Signalled, Word: "emits"},
		trace.Refused: {Look: moment.Refused, Word: "refused"}, trace.Failed: {Look: moment.Failed, Word: "failed"},
		trace.Waiting: {Look: moment.Waiting, Word: "waits"}, trace.Locked: {Look: moment.Waiting, Word: "waits"},
		trace.Skipped: {Look: moment.Skipped, Word: "skipped"}, trace.Barred: {Look: moment.Skipped, Word: "barred"},
		trace.Repeated: {Look: moment.Copy, Word: "seen before"},
	}
	named := trace.Event{Saga: s.Saga, Work: s.work}
	line := ink.Strong.Text(r.Role(&named))
	if s.Saga != trace.NoSaga {
		line = ink.Join(line, ink.Plain.Text(" of "+r.Plan.ID(s.Saga)))
	}
	line = ink.Join(line, ink.Plain.Text(", in "+r.Title(s.work.Action.Node.ID)))
	if s.decisive {
		return ink.Join(line, ink.Space(2), tag(outcomes[s.Kind].Look, outcomes[s.Kind].Word))
	}
	return ink.Join(ink.Dim.Text("This event is about "), line)
}

func (s subject) why(r *moment.Run) string {
	if !s.decisive {
		return sentence(r)
	}
	told := r.Tell(s.Event)
	if s.Kind != trace.Barred && !strings.HasPrefix(told, r.Role(s.Event)+" ") {
		told = r.Name(s.Node) + " " + told
	}
	switch {
	case s.Kind == trace.Committed && len(s.Changes) == 0:
		return "It changes nothing."
	case s.Kind == trace.Committed:
		return "It writes " + report.Count(max(1, len(trace.NetChanges(s.Changes))), "row") + "."
	case s.Kind == trace.Prepared:
		return "It holds its locks, and nobody sees its changes until it commits."
	case s.Kind == trace.Executed:
		return fmt.Sprintf("It has run statement %d of %d, and its transaction stays open.", s.Attempt+1, len(s.work.SQL.Tx.Statements))
	case s.Kind == trace.Repeated, s.Kind == trace.Barred, s.Kind == trace.Skipped, s.Kind == trace.Waiting, s.Kind == trace.Refused && s.Fault != "":
		return "The SQL did not run: " + told + "."
	}
	return told + "."
}

// carried lists the variables in an event's message.
func carried(r *moment.Run, e *trace.Event, width int) []ink.Line {
	if e.Message == nil || e.Message.Vars == nil {
		return nil
	}
	var names []string
	var values []store.Value
	for name, value := range r.Plan.Values(e.Message.Vars) {
		names, values = append(names, name), append(values, value)
	}
	if names == nil {
		return nil
	}
	return ink.Wrap(width, ink.Join(ink.Plain.Text("The message carries "), variables(names, values)))
}

// facts tells what statement i of a clause took, read and did.
func (s subject) facts(c plan.Clause, x *txn.Execution, i, width int) (lines []ink.Line) {
	st := c.Tx.Statements[i]
	if i >= len(x.Statements) {
		return notRunFacts(c, x, st, width)
	}
	seen := x.Statements[i]
	if len(st.Params) > 0 {
		lines = fact("with", variables(st.Params, seen.Args.Values()), width)
	}
	for _, read := range seen.Read {
		lines = append(lines, readFacts(read, width)...)
	}
	switch {
	case seen.Wanted != "":
		return append(lines, fact("waits", ink.Warn.Text("for "+seen.Wanted), width)...)
	case seen.Refusal == store.FalseGuard:
		return append(lines, fact("is", tag(moment.Refused, "not true"), width)...)
	case seen.Refusal != "":
		return append(lines, fact("refused", tag(moment.Refused, seen.Refusal), width)...)
	case seen.Failure != "":
		return append(lines, fact("failed", tag(moment.Failed, seen.Failure), width)...)
	case st.Guard:
		return append(lines, fact("is", tag(moment.Done, "true"), width)...)
	}
	label := "changed"
	if s.Kind == trace.Refused || s.Kind == trace.Failed {
		label = "not kept"
	}
	if st.Verb != store.Select && len(seen.Changes) == 0 {
		lines = append(lines, fact("changed", ink.Warn.Text("no row"), width)...)
	}
	return slices.Concat(lines, changeFacts(seen.Changes, label, width), resultFacts(st, seen, width))
}

// notRunFacts has the variables that a statement was given, unless an earlier statement was to set them.
func notRunFacts(c plan.Clause, x *txn.Execution, st *store.Statement, width int) (lines []ink.Line) {
	var names []string
	var values []store.Value
	for _, name := range st.Params {
		if at := store.IndexOfName(c.Tx.Params, name); x.Args != "" && at >= 0 && store.IndexOfName(c.Tx.Outputs, name) < 0 {
			names, values = append(names, name), append(values, x.Args.At(at))
		}
	}
	if names != nil {
		lines = fact("with", variables(names, values), width)
	}
	if len(x.Statements) > 0 {
		lines = append(lines, fact("", ink.Dim.Text("has not run"), width)...)
	}
	return lines
}
