package scenarios

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

var setFlag = Pos{File: "--set"}

// Setting is one design key with its value, as `--set` writes it: dedup=none, service.stock.barrier=false.
type Setting struct{ Key, Value string }

func (s Setting) String() string { return s.Key + "=" + s.Value }

// ServiceKey is the override of a plain key for one service.
func ServiceKey(service, key string) string { return "service." + service + "." + key }

// PlainKey is the key that an override overrides: dedup for service.stock.dedup. A plain key is its own.
func PlainKey(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// setting reads one value of a design key, and gives both in their canonical spelling.
func (r *reader) setting(n *node) (Setting, bool) {
	if fold(n.key) == horizonKey {
		return Setting{horizonKey, r.pause(n).String()}, true
	}
	a, ok := r.address(n.key, n.pos)
	if !ok {
		return Setting{}, false
	}
	// A reader of its own tells whether this value is bad, even if the same mistake is already known.
	var d Design
	own := newReader()
	a.key.read(own, &d, n)
	for m := range own.mistakes {
		r.fail(m.Pos, "%s", m.Cause)
	}
	return Setting{a.String(), a.key.show(&d)}, len(own.mistakes) == 0
}

// CutSetting takes key=value apart. The name in an override may itself hold a "=", and so may the orchestrator's.
func CutSetting(text string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(text, "=")
	if last := strings.LastIndex(text, "="); ok && strings.Contains(key, ".") {
		key, value = text[:last], text[last+1:]
	}
	return key, value, ok
}

// ParseSetting reads key=value, and gives both in their canonical spelling. With checks the names in it against a model.
func ParseSetting(text string) (Setting, error) {
	r := newReader()
	key, value, ok := CutSetting(text)
	if !ok {
		r.fail(setFlag, "%q is not key=value, as in dedup=none", clip(text))
		return Setting{}, r.err()
	}
	s, _ := r.setting(textNode(strings.TrimSpace(key), unquoted(value), setFlag))
	return s, r.err()
}

// unquoted drops the quotes of a value that was copied from a file to a flag.
func unquoted(value string) string { return strings.Trim(strings.TrimSpace(value), `"'`) }

// defaultDesign has every safeguard on.
var defaultDesign = func() (d Design) {
	for _, k := range designKeys {
		k.read(newReader(), &d, textNode(k.Name, k.Default, Pos{}))
	}
	return d
}()

// seenBy is the design with the overrides of one service or step in place of the plain keys.
func (d *Design) seenBy(a address) *Design {
	view := *d
	switch a.scope {
	case serviceScope:
		view.ServiceDesign = d.Service(a.owner)
	case stepScope:
		view.StepDesign = d.Step(a.owner)
	}
	return &view
}

// Get is the canonical value of a key such as dedup or service.stock.dedup, or "" if there is no such key.
func (d *Design) Get(key string) string {
	a, ok := newReader().address(key, Pos{})
	if !ok {
		return ""
	}
	a.owner = AsDeclared(a.owner, each(d.overrides(a.key), func(own address) string { return own.owner }))
	return a.key.show(d.seenBy(a))
}

// overrides lists each place where a service or a step has its own copy of a key.
func (d *Design) overrides(k Key) []address {
	var scope string
	var owners []string
	switch {
	case k.PerService:
		scope, owners = serviceScope, slices.Sorted(maps.Keys(d.Services))
	case k.PerStep:
		scope, owners = stepScope, slices.Sorted(maps.Keys(d.Steps))
	}
	return each(owners, func(owner string) address { return address{scope, owner, k} })
}

func (d *Design) put(r *reader, a address, n *node) {
	view := d.seenBy(a)
	a.key.read(r, view, n)
	switch a.scope {
	case serviceScope:
		d.Services = withEntry(d.Services, a.owner, view.ServiceDesign)
	case stepScope:
		d.Steps = withEntry(d.Steps, a.owner, view.StepDesign)
	default:
		*d = *view
	}
}

func withEntry[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// ownDesign is a copy of the scenario whose design can be changed in place.
func (sc *Scenario) ownDesign() *Scenario {
	copied := *sc
	copied.Settings, copied.places = slices.Clone(sc.Settings), maps.Clone(sc.places)
	copied.Design.Services, copied.Design.Steps = maps.Clone(sc.Design.Services), maps.Clone(sc.Design.Steps)
	return &copied
}

func (sc *Scenario) sets(key string) bool {
	return slices.ContainsFunc(sc.Settings, func(s Setting) bool { return s.Key == key })
}

// apply lays a canonical setting, other than a preset, over a design that no other scenario shares.
func (r *reader) apply(sc *Scenario, s Setting, pos Pos) {
	if s.Key == horizonKey {
		sc.Horizon = r.pause(textNode(s.Key, s.Value, pos))
		return
	}
	a, _ := r.address(s.Key, pos)
	switch {
	case a.scope == serviceScope && !r.resolve(pos, "service", &a.owner, sc.Model.ServiceNames()),
		a.scope == stepScope && !r.resolve(pos, "step or handler", &a.owner, sc.Model.StepNames()),
		s.Key == orchestratorKey && !r.resolve(pos, "service", &s.Value, sc.Model.hosts()):
		return
	}
	s.Key = a.String()
	n := textNode(s.Key, s.Value, pos)
	sc.Design.put(r, a, n)
	if a.scope == "" {
		for _, own := range sc.Design.overrides(a.key) {
			if !sc.sets(own.String()) {
				sc.Design.put(r, own, n)
			}
		}
	}
	sc.Settings = append(slices.DeleteFunc(sc.Settings, func(old Setting) bool { return old.Key == s.Key }), s)
	sc.places = withEntry(sc.places, s.Key, pos)
}

// Place finds the setting that gives a key its value, and where that stands. For a service's or a step's key it may be the plain one.
func (sc *Scenario) Place(key string) (Setting, Pos) {
	if !sc.sets(key) {
		key = PlainKey(key)
	}
	if !sc.sets(key) && sc.Preset.states(key) {
		return Setting{key, sc.Design.Get(key)}, sc.places[PresetKey]
	}
	return Setting{key, sc.Design.Get(key)}, cmp.Or(sc.places[key], sc.Pos)
}

// With is a copy of the scenario with one more layer of design. A plain key leaves the overrides of services and steps alone.
func (sc *Scenario) With(settings ...Setting) (*Scenario, error) {
	r, changed := newReader(), sc.ownDesign()
	var layer []choice
	for _, s := range settings {
		if s, ok := r.setting(textNode(s.Key, s.Value, setFlag)); ok {
			layer = append(layer, choice{key: s.Key, values: []string{s.Value}, pos: setFlag})
		}
	}
	r.applyFirsts(changed, layer)
	return r.result(changed)
}

// Changed lists the preset, and what sets the design apart from that or else from the default one, in the order of Keys.
// That includes an override which gives one service or step the default back.
func (sc *Scenario) Changed() []Setting {
	var changed []Setting
	base := sc.Preset.design()
	for _, k := range designKeys {
		plain, usual := k.show(&sc.Design), k.show(&base)
		if plain != usual {
			changed = append(changed, Setting{k.Name, plain})
		}
		for _, a := range sc.Design.overrides(k) {
			if own := k.show(sc.Design.seenBy(a)); own != plain || own != usual && sc.sets(a.String()) {
				changed = append(changed, Setting{a.String(), own})
			}
		}
	}
	return changed
}
