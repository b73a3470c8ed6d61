package scenarios

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var faultFlag = Pos{File: "--fault"}

// faultKeys lists the keys of a kind of fault. The first is its target, which it cannot do without.
func faultKeys(kind FaultKind) []string {
	aimed := []string{"at", "times", "skip", "saga", "chance"}
	switch kind {
	case Duplicate, Delay, Timeout:
		return append(aimed, "by")
	case Crash:
		return append(aimed, "point", "for")
	case Outage:
		return []string{"node", "from", "for"}
	case Partition:
		return []string{"between", "both", "from", "for"}
	}
	return aimed
}

func (s scope) fault(n *node) Fault {
	f := s.fields(n, "a fault", "kind", "at", "times", "skip", "saga", "chance", "by", "point", "for", "node", "from", "between", "both")
	s.need(f, "kind")
	var kind FaultKind
	if set(&kind, f.get["kind"], oneOf(s.reader, "fault kind", FaultKinds...)); kind == "" {
		return Fault{}
	}
	keys := faultKeys(kind)
	for key, value := range f.get {
		if key != "kind" && !slices.Contains(keys, key) {
			s.fail(value.pos, "the key %q does not belong to the fault kind %q, which takes %s", key, kind, strings.Join(keys, ", "))
			f.doubtful = true
			delete(f.get, key)
		}
	}
	f.what = "the " + string(kind)
	s.need(f, keys[0])
	if kind == Delay {
		s.need(f, "by")
	}

	fault := newFault(kind)
	fault.Pos = n.pos
	if chance := f.get["chance"]; chance != nil {
		fault.Random, fault.Chance, fault.Times = true, s.chance(chance), Endless
	}
	set(&fault.At, f.get["at"], s.role)
	set(&fault.Times, f.get["times"], s.countOr("always", 1, MaxCount))
	set(&fault.Skip, f.get["skip"], s.count(0, MaxCount))
	set(&fault.Saga, f.get["saga"], s.sagaID)
	set(&fault.By, f.get["by"], s.duration)
	set(&fault.Point, f.get["point"], oneOf(s.reader, "crash point", BeforeCommit, AfterCommit, AfterPublish))
	set(&fault.Node, f.get["node"], s.node(OrchestratorNode, BrokerNode))
	set(&fault.Between, f.get["between"], s.between)
	set(&fault.Both, f.get["both"], s.boolean)
	set(&fault.From, f.get["from"], s.duration)
	set(&fault.For, f.get["for"], s.span)
	return fault
}

func (r *reader) chance(n *node) float64 {
	v, ok := number(n)
	chance := v.Real + float64(v.Int)
	if !ok || chance < 0 || chance > 1 {
		r.wrong(n, "a number from 0 to 1")
	}
	return chance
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

// node reads the name of a service, or of one of the other nodes given.
func (s scope) node(others ...string) func(*node) string {
	return func(n *node) string {
		if word, ok := spelled(n.text, others); ok {
			return word
		}
		name := s.name(n)
		if name != "" {
			s.resolve(n.pos, "node", &name, append(s.model.ServiceNames(), others...))
		}
		return name
	}
}

func (s scope) between(n *node) [2]string {
	if len(n.list()) != 2 {
		s.fail(n.pos, "between must list two nodes")
		return [2]string{}
	}
	nodes := [2]string(each(n.list(), s.node(OrchestratorNode, BrokerNode, ClientNode)))
	if nodes[0] == nodes[1] {
		s.fail(n.pos, "between must list two different nodes")
	}
	return nodes
}

// WithFault is a copy of the scenario with one more fault, written as for --fault:
// kind:at, outage:node or partition:a,b, and then any other keys as ,key=value.
func (sc *Scenario) WithFault(text string) (*Scenario, error) {
	r, changed := newReader(), *sc
	kindText, rest, ok := strings.Cut(text, ":")
	if !ok {
		r.fail(faultFlag, "%q is not kind:at, as in timeout:charge or delay:charge,by=3s", clip(text))
		return nil, r.err()
	}
	kind, _ := spelled(kindText, FaultKinds)
	target := faultKeys(kind)[0]
	items := []*node{textNode("kind", kindText, faultFlag)}
	var targets []*node
	names := spellings(slices.Concat(sc.Model.StepNames(), sc.Model.ServiceNames()))
	for parts := strings.Split(rest, ","); len(parts) > 0; {
		part, taken := leadingName(parts, names)
		parts = parts[max(1, taken):]
		if key, value, ok := strings.Cut(part, "="); taken > 0 {
			targets = append(targets, textNode(target, part, faultFlag))
		} else if ok {
			items = append(items, textNode(strings.TrimSpace(key), unquoted(value), faultFlag))
		} else {
			targets = append(targets, textNode(target, unquoted(part), faultFlag))
		}
	}
	switch {
	case kind == Partition:
		items = append(items, listNode(target, targets, faultFlag))
	case len(targets) > 1:
		r.fail(faultFlag, "%q is not key=value, as in times=2", clip(targets[1].text))
		return nil, r.err()
	default:
		items = append(items, targets...)
	}
	changed.Faults = append(slices.Clip(sc.Faults), r.scopeOf(sc).fault(tableNode(items, faultFlag)))
	return r.result(&changed)
}

// leadingName joins the first parts of a flag if they spell a name, which may hold commas, "=" and quotes.
// Otherwise it gives the first part, and takes none.
func leadingName(parts []string, spelt map[string][]string) (text string, taken int) {
	for taken = min(len(parts), MaxName); taken > 0; taken-- {
		if text = strings.Join(parts[:taken], ","); spelt[loose(text)] != nil || spelt[loose(withoutEnding(text))] != nil {
			break
		}
	}
	return text, taken
}
