package scenarios

import (
	"slices"
	"strings"
)

// faultKeys lists the keys of a kind of fault. The first is its target, which it cannot do without.
func faultKeys(kind FaultKind) []string {
	aimed := []string{"at", "times", "skip", "saga", "chance"}
	switch kind {
	case Duplicate, Delay, Timeout:
		return append(aimed, "by")
	case Crash:
		return append(aimed, "point", "for")
	case Outage:
		return []string{"node", "from", "for", "chance"}
	case Partition:
		return []string{"between", "both", "from", "for", "chance"}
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

	fault := NewFault(kind)
	fault.Pos = n.pos
	if chance := f.get["chance"]; chance != nil {
		if fault.Random, fault.Chance = true, s.chance(chance); !fault.Window() {
			fault.Times = Endless
		} else if fault.Chance >= 0 && fault.Chance < 1 {
			s.fail(chance.pos, "the chance of the %s can only be 1, which says that it need not strike", kind)
		}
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
