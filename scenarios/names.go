package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// name reads a name of the user's as it is written. It is empty only after a mistake.
func (r *reader) name(n *node) string {
	switch {
	case n.isTable() || n.isList() || strings.TrimSpace(n.text) == "":
		r.wrong(n, "a name")
	case utf8.RuneCountInString(n.text) > MaxName:
		r.fail(n.pos, "%s is longer than the limit of %d characters", clip(n.key), MaxName)
	default:
		return n.text
	}
	return ""
}

// plainName reads a name that becomes part of roles, events or moves.
func (r *reader) plainName(n *node) string {
	if r.name(n) == "" {
		return ""
	}
	return r.name(textNode(n.key, plain(n.text), n.pos))
}

// plain is a name as one can type it on a line: with single spaces, and with control characters spelt out.
func plain(name string) string { return printable(strings.Join(strings.Fields(name), " ")) }

// ambiguity is what a kind of name cannot hold, because it would be read as something else.
type ambiguity struct {
	pattern *regexp.Regexp
	why     string
}

var (
	colon      = ambiguity{regexp.MustCompile(`:`), `in a move such as "o1 charge: delay", a colon ends the name`}
	nth        = ambiguity{regexp.MustCompile(`(^| )#[1-9][0-9]*$`), `at the end of a move, it picks one of several messages`}
	leadingAt  = ambiguity{regexp.MustCompile(`^@`), `at the start of a move, it gives the time`}
	space      = ambiguity{regexp.MustCompile(` `), `in a move such as "o1 charge", a space ends the id`}
	roleEnding = ambiguity{regexp.MustCompile(`(?i)\.((undo|confirm)(\.reply)?|reply)$`), `at the end of a name, it means one of a step's messages`}
)

// nameKind is the rules for one kind of name.
type nameKind struct {
	what      string
	reserved  []string
	ambiguous []ambiguity
}

var (
	serviceName = nameKind{"service name", []string{"sim", OrchestratorNode, BrokerNode, ClientNode, Standalone}, []ambiguity{colon, nth, leadingAt}}
	stepName    = nameKind{"step name", []string{StartRole, AnyRole}, []ambiguity{colon, nth, roleEnding}}
	handlerName = nameKind{"handler name", stepName.reserved, stepName.ambiguous}
	jobName     = nameKind{"job name", stepName.reserved, stepName.ambiguous}
	signalName  = nameKind{"signal name", stepName.reserved, stepName.ambiguous}
	sagaIDName  = nameKind{"saga id", nil, []ambiguity{colon, space, leadingAt}}
)

// declared reads a new name of that kind.
func (r *reader) declared(kind nameKind) func(*node) string {
	return func(n *node) string {
		name := r.plainName(n)
		if slices.Contains(kind.reserved, strings.ToLower(name)) {
			r.fail(n.pos, "the %s %q is reserved; choose another", kind.what, name)
		}
		for _, a := range kind.ambiguous {
			if part := a.pattern.FindString(name); part != "" {
				r.fail(n.pos, "the %s %q cannot hold %q: %s", kind.what, name, part, a.why)
			}
		}
		return name
	}
}

// composed is the same however a name's accents were typed.
func composed(name string) string { return norm.NFC.String(name) }

// loose is the same for all spellings of a name.
func loose(name string) string { return strings.ToLower(norm.NFKC.String(plain(name))) }

// meant gives the declared names that a reference can mean: the one that is spelt so, or else those in another letter case.
func meant(name string, known []string) []string {
	if slices.Contains(known, name) {
		return []string{name}
	}
	key := loose(name)
	found := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return loose(k) != key })
	if i := slices.IndexFunc(found, func(k string) bool { return composed(k) == composed(name) }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

// spellings sorts many names by their loose spelling, so that meant need not look at them all.
func spellings(names []string) map[string][]string {
	all := map[string][]string{}
	seen := map[string]bool{}
	for _, name := range names {
		if key := loose(name); !seen[name] {
			all[key], seen[name] = append(all[key], name), true
		}
	}
	return all
}

// AsDeclared gives the one name that a reference means, or else the reference.
func AsDeclared(name string, known []string) string {
	if found := meant(name, known); len(found) == 1 {
		return found[0]
	}
	return name
}

// resolve turns a reference into the name as it was declared, and reports whether there is just one. If not, that is a mistake.
func (r *reader) resolve(pos Pos, what string, name *string, known []string) bool {
	if r.full() {
		return false
	}
	found := meant(*name, known)
	switch {
	case len(found) == 0:
		r.unknown(pos, what, *name, known)
	case len(found) > 1:
		r.fail(pos, "the %s %q could be %q or %q; write it in the same letter case", what, clip(*name), found[0], found[1])
	case *name != found[0]: // A model that is right already may be in use, and is never written to.
		*name = found[0]
	}
	return len(found) == 1
}

// respelt gives a list of references as they were declared. It leaves the list itself alone, since a patched model shares it.
func (r *reader) respelt(pos Pos, names *[]string, declared func(string) string) {
	found := each(*names, declared)
	if slices.Equal(found, *names) {
		return
	}
	for i, name := range found {
		if slices.Contains(found[:i], name) {
			r.fail(pos, "this lists %q twice", name)
		}
	}
	*names = found
}

// unique notes a name, which is a mistake if it is taken.
func (r *reader) unique(taken map[string]Pos, what, name string, pos Pos) {
	if earlier, ok := taken[composed(name)]; ok && name != "" {
		r.fail(pos, "the name %q is taken by the %s on line %d", name, what, earlier.Line)
		return
	}
	taken[composed(name)] = pos
}

// once reports whether an entry is the first of its table to mean that name. If not, that is a mistake.
func (r *reader) once(seen map[string]*node, name string, n *node) bool {
	if earlier := seen[name]; earlier != nil {
		r.fail(n.pos, "%q is given twice: it is the same as %q", clip(n.key), clip(earlier.key))
		return false
	}
	seen[name] = n
	return true
}
