// Package graph lays a model out from the top down: each saga's steps, the events and handlers around them, and the invariants.
package graph

import (
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Part is one drawing.
type Part struct {
	Title string
	// Saga is the one whose steps or handlers it has, if any.
	Saga *plan.Definition
	Rows []Row
}

// Node is an action, an invariant or, with neither, an event.
type Node struct {
	Name      string
	Action    *plan.Action
	Invariant *plan.Invariant
	Notes     []Note

	next []*Node
}

// Note is a word or two on a node.
type Note struct {
	Kind NoteKind
	Text string
}

// NoteKind is what a note is about.
type NoteKind uint8

// The kinds.
const (
	Remark NoteKind = iota
	Undo
	Pivot
	Signal
	Again
)

func (n *Node) note(kind NoteKind, text string) { n.Notes = append(n.Notes, Note{kind, text}) }

func (n *Node) noteIf(holds bool, kind NoteKind, text string) {
	if holds {
		n.note(kind, text)
	}
}

func (n *Node) leadTo(next *Node) {
	if !slices.Contains(n.next, next) {
		n.next = append(n.next, next)
	}
}

// Of lays out the sagas that the scenario starts, the jobs and the invariants.
func Of(p *plan.Plan) (parts []Part) {
	add := func(title string, def *plan.Definition, nodes []*Node) {
		if len(nodes) > 0 {
			parts = append(parts, Part{title, def, draw(ordered(nodes))})
		}
	}
	for _, def := range p.Definitions {
		if def.InPlay {
			add("Steps of "+def.Name, def, steps(p, def))
			add("Events of "+def.Name, def, events(def))
		}
	}
	add("Jobs", nil, jobs(p))
	add("Invariants", nil, invariants(p))
	return parts
}

func steps(p *plan.Plan, def *plan.Definition) []*Node {
	if len(def.Steps) == 0 {
		return nil
	}
	start, end := &Node{Name: "start"}, &Node{Name: "end"}
	for _, signal := range def.Signals {
		start.noteIf(signal.Cancels, Signal, "the signal "+signal.Name+" aborts it")
	}
	nodes, byName := []*Node{start}, map[string]*Node{}
	for _, a := range def.Steps {
		if a.Row > 0 {
			continue
		}
		n := step(a, p.Step(a))
		nodes, byName[a.Name] = append(nodes, n), n
		if len(a.After) == 0 {
			start.leadTo(n)
		}
		for _, before := range a.After {
			byName[before.Name].leadTo(n)
		}
	}
	for _, n := range nodes {
		if len(n.next) == 0 {
			n.leadTo(end)
		}
	}
	return append(nodes, end)
}

func step(a *plan.Action, written *scenarios.Step) *Node {
	n := &Node{Name: a.Name, Action: a}
	n.noteIf(written.Pivot, Pivot, "pivot")
	n.noteIf(a.Undo.SQL != nil, Undo, "has an undo")
	n.noteIf(a.MayStay, Remark, "may stay")
	n.noteIf(a.Undo.SQL == nil && a.UndoneByHandler(), Undo, "undone by a handler")
	n.noteIf(a.Await != nil, Signal, "awaits "+written.Await)
	n.noteIf(a.Confirm.SQL != nil, Remark, "has a confirm")
	noteConditions(n)
	n.noteIf(a.Catch != "", Remark, "its refusal is caught")
	return n
}

func noteConditions(n *Node) {
	for _, c := range n.Action.Do.Clauses() {
		if key := c.Quotes()[0].Key; key != "do" {
			n.note(Remark, "has a `"+key+"`")
		}
	}
}

// events has a saga's handlers, and the events that they hear. One that nobody hears is a note on its handler.
func events(def *plan.Definition) []*Node {
	var heard, handlers []*Node
	byName := map[string]*Node{}
	for _, a := range def.Actions {
		if a.Handler == nil {
			continue
		}
		n := handler(a)
		handlers = append(handlers, n)
		for _, event := range a.Handler.On {
			if byName[event] == nil {
				byName[event] = &Node{Name: event}
				heard = append(heard, byName[event])
			}
			byName[event].leadTo(n)
		}
	}
	for _, n := range handlers {
		h := n.Action.Handler
		for _, event := range slices.Concat(h.Emit, h.Refused) {
			refusal := !slices.Contains(h.Emit, event)
			switch to := byName[event]; {
			case to != nil:
				n.leadTo(to)
				to.noteIf(refusal, Remark, "if "+n.Name+" refuses")
			case refusal:
				n.note(Remark, "if refused: "+event)
			default:
				n.note(Remark, "emits "+event)
			}
		}
	}
	for _, n := range heard {
		signal := def.Signal(n.Name) != nil
		n.noteIf(signal, Signal, "a signal")
		n.noteIf(!signal && def.FromOutside(n.Name), Signal, "from a job")
	}
	// The story begins with the start, wherever the file has its handler.
	if i := slices.Index(heard, byName[def.Name+".started"]); i > 0 {
		heard = slices.Concat(heard[i:i+1], heard[:i], heard[i+1:])
	}
	return append(heard, handlers...)
}

func handler(a *plan.Action) *Node {
	n, h := &Node{Name: a.Name, Action: a}, a.Handler
	n.noteIf(h.Undoes != "", Undo, "undoes "+h.Undoes)
	n.noteIf(h.End != "", Remark, "ends "+string(h.End))
	n.noteIf(len(h.On) > 1, Remark, "needs all")
	n.noteIf(h.Delay > 0, Remark, "after "+h.Delay.String())
	n.noteIf(h.Repeats, Remark, "repeats")
	noteConditions(n)
	return n
}

func jobs(p *plan.Plan) (nodes []*Node) {
	for _, a := range p.Jobs {
		n := &Node{Name: a.Name, Action: a}
		n.note(Remark, "every "+a.Job.Every.String())
		n.noteIf(len(a.Job.Emit) > 0, Signal, "emits "+strings.Join(a.Job.Emit, ", "))
		nodes = append(nodes, n)
	}
	return nodes
}

func invariants(p *plan.Plan) (nodes []*Node) {
	for _, inv := range p.Invariants {
		n := &Node{Name: inv.Name, Invariant: inv}
		n.noteIf(inv.Always, Remark, "checked after each commit")
		n.noteIf(!inv.Always, Remark, "checked at the end")
		nodes = append(nodes, n)
	}
	return nodes
}
