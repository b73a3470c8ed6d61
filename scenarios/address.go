package scenarios

import (
	"slices"
	"strings"
)

// The first part of a key that overrides another.
const (
	serviceScope = "service"
	stepScope    = "step"
)

// address is a design key taken apart. Scope and owner are empty for a plain key.
type address struct {
	scope, owner string
	key          Key
}

func (a address) parts() []string {
	if a.scope == "" {
		return []string{a.key.Name}
	}
	return []string{a.scope, a.owner, a.key.Name}
}

func (a address) String() string { return strings.Join(a.parts(), ".") }

// owners lists the names that an override in that scope can have.
func (m *Model) owners(scope string) []string {
	switch scope {
	case serviceScope:
		return m.ServiceNames()
	case stepScope:
		return m.StepNames()
	}
	return nil
}

// keyAsDeclared spells the service or step in a key as the model does.
func (m *Model) keyAsDeclared(key string) string {
	a, _ := newReader().address(key, Pos{})
	if a.scope == "" {
		return key
	}
	a.owner = AsDeclared(a.owner, m.owners(a.scope))
	return a.String()
}

func (k Key) fits(scope string) bool {
	return scope == "" || scope == serviceScope && k.PerService || scope == stepScope && k.PerStep
}

func keyNames(scope string) []string {
	fitting := slices.DeleteFunc(Keys(), func(k Key) bool { return !k.fits(scope) })
	return each(fitting, func(k Key) string { return k.Name })
}

func (r *reader) address(text string, pos Pos) (a address, ok bool) {
	parts := strings.Split(strings.TrimSpace(text), ".")
	scope, scoped := spelled(parts[0], []string{serviceScope, stepScope})
	switch {
	case scoped && len(parts) >= 3:
		a.scope, a.owner = scope, strings.Join(parts[1:len(parts)-1], ".")
	case scoped || len(parts) > 1:
		r.fail(pos, "unknown design key %q; an override is written service.NAME.KEY or step.NAME.KEY", clip(text))
		return a, false
	}
	name := parts[len(parts)-1]
	switch a.key, ok = keyNamed(name); {
	case !ok && scoped:
		r.unknown(pos, "design key", name, keyNames(a.scope))
	case !ok:
		r.unknown(pos, "design key", name, append(keyNames(""), horizonKey))
	case !a.key.fits(a.scope):
		r.fail(pos, "%s cannot be set for one %s, as only %s can", a.key.Name, a.scope, strings.Join(keyNames(a.scope), ", "))
		return a, false
	}
	return a, ok
}
