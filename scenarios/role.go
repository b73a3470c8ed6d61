package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Phase is which of a step's transactions is meant.
type Phase uint8

// The phases. A handler has only Do. The last two run no SQL, and only a protocol that pre-commits has them.
const (
	Do Phase = iota
	Undo
	Confirm
	Precommit
	// Status is one service asking another how it stands.
	Status
)

func (p Phase) String() string { return [...]string{"do", "undo", "confirm", "precommit", "status"}[p] }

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
	// Name is a step, a handler, a signal, StartRole or AnyRole.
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
	var roles []Role
	for phase := Do; phase <= Status; phase++ {
		roles = append(roles, Role{name, phase, false}, Role{name, phase, true})
	}
	if handler {
		return roles[:2]
	}
	return roles
}

// unreservedEnding is an ending of a role that a step's own name may have too. Such a step wins.
var unreservedEnding = regexp.MustCompile(`(?i)\.(precommit|status)$`)

// withoutEnding is the name in a role: charge, in charge.undo.reply.
func withoutEnding(role string) string { return roleEnding.pattern.ReplaceAllString(role, "") }

func (s scope) role(n *node) Role {
	const longestEnding = len(".precommit.reply")
	if n.isTable() || n.isList() || plain(n.text) == "" || utf8.RuneCountInString(n.text) > MaxName+longestEnding {
		return Role{Name: s.name(n)}
	}
	text, words := plain(n.text), []string{StartRole, AnyRole}
	if word, ok := spelled(text, words); ok {
		return Role{Name: word}
	}
	name := withoutEnding(text)
	if signals := meant(text, s.model.signalNames()); len(signals) > 0 && len(meant(name, s.steps)) == 0 {
		return Role{Name: signals[0]}
	}
	if len(meant(name, s.steps)) == 0 {
		name = unreservedEnding.ReplaceAllString(name, "")
	}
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
