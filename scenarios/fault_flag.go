package scenarios

import (
	"slices"
	"strings"
)

var faultFlag = Pos{File: "--fault"}

// flagDelay makes a bare delay:at outlast the default timeout.
const flagDelay = "1.5s"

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
	if kind == Delay && !slices.ContainsFunc(items, func(n *node) bool { return strings.EqualFold(n.key, "by") }) {
		items = append(items, textNode("by", flagDelay, faultFlag))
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
