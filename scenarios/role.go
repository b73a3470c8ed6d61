package scenarios

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Phase is which of a step's transactions is meant.
type Phase uint8

// The phases. A handler has only Do.
const (
	Do Phase = iota
	Undo
	Confirm
)

func (p Phase) String() string { return [...]string{"do", "undo", "confirm"}[p] }

// BeforeDecision says that a saga can still go either way in this phase.
func (p Phase) BeforeDecision() bool { return p != Undo && p != Confirm }

// The names that a role or a node can have besides the model's own.
const (
	StartRole        = "start"
	AnyRole          = "*"
	OrchestratorNode = "orchestrator"
	BrokerNode       = "broker"
	ClientNode       = "client"
)

// Role names a message by what it is for: start, *, charge, charge.reply, charge.undo.reply.
type Role struct {
	// Name is a step, a handler, StartRole or AnyRole.
	Name  string
	Phase Phase
	Reply bool
}

func (r Role) String() string {
	s := r.Name
	if r.Phase != Do {
		s += "." + r.Phase.String()
	}
	if r.Reply {
		s += ".reply"
	}
	return s
}

// rolesOf lists the messages of a step or a handler.
func rolesOf(name string, handler bool) []Role {
	roles := []Role{{name, Do, false}, {name, Do, true}, {name, Undo, false}, {name, Undo, true}, {name, Confirm, false}, {name, Confirm, true}}
	if handler {
		return roles[:2]
	}
	return roles
}

// withoutEnding is the name in a role: charge, in charge.undo.reply.
func withoutEnding(role string) string { return roleEnding.pattern.ReplaceAllString(role, "") }

func (s scope) role(n *node) Role {
	const longestEnding = len(".confirm.reply")
	if n.isTable() || n.isList() || plain(n.text) == "" || utf8.RuneCountInString(n.text) > MaxName+longestEnding {
		return Role{Name: s.name(n)}
	}
	text, words := plain(n.text), []string{StartRole, AnyRole}
	if word, ok := spelled(text, words); ok {
		return Role{Name: word}
	}
	name := withoutEnding(text)
	// A misspelt ending is told as that, and not as an unknown step.
	if first, _, _ := strings.Cut(text, "."); len(meant(name, s.steps)) == 0 && len(meant(first, slices.Concat(s.steps, words))) > 0 {
		name = first
	}
	ending := text[len(name):]
	if _, ok := spelled(name, words); ok {
		s.fail(n.pos, "unknown role %q; nothing can follow %q", text, name)
		return Role{}
	}
	if !s.resolve(n.pos, "step or handler", &name, append(slices.Clip(s.steps), StartRole)) {
		return Role{}
	}
	roles := rolesOf(name, slices.ContainsFunc(s.model.Handlers, func(h Handler) bool { return h.Name == name }))
	for _, role := range roles {
		if strings.EqualFold(role.String(), name+ending) {
			return role
		}
	}
	s.unknown(n.pos, "role", text, each(roles, Role.String))
	return Role{}
}
