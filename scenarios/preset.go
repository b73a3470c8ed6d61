package scenarios

import (
	"embed"
	"slices"
	"strings"
)

// PresetKey is the design key that names a preset, and NoPreset its default.
const (
	PresetKey = "preset"
	NoPreset  = "none"
)

//go:embed presets/*.toml
var presetFiles embed.FS

// BuiltInPresets names the presets that need no file.
var BuiltInPresets = func() (names []string) {
	files, _ := presetFiles.ReadDir("presets")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	return names
}()

// Preset is the design that a framework has out of the box.
type Preset struct {
	// Ref is the name of a built-in one, or the path of its file.
	Ref string
	// Title is the framework's name, and Version the one that the preset describes.
	Title, Version, About string
	// Assumes is how the framework is taken to be used, and Approximates where the keys only come near it.
	Assumes, Approximates, Sources []string
	Settings                       []Setting
	// Changes are those that a user of the framework can make.
	Changes []Change
}

// Change is one thing that a user of a framework can do, with the keys that stand for it.
type Change struct {
	How      string
	Settings []Setting
}

// LoadPreset reads a built-in preset by its name, or a team's own by its path. Its error is Mistakes.
func LoadPreset(ref string) (*Preset, error) {
	r := newReader()
	n := textNode(PresetKey, ref, Pos{})
	p := r.preset(r.presetRef(n), n.pos)
	return p, r.err()
}

// Path is the preset's file. It is empty for a built-in one, and for nil.
func (p *Preset) Path() string {
	if p == nil || slices.Contains(BuiltInPresets, p.Ref) {
		return ""
	}
	return p.Ref
}

// Usual is the value that a plain key has under the preset alone. For nil that is its default.
func (p *Preset) Usual(key string) string {
	d := p.design()
	return d.Get(key)
}

// states says that the preset gives a key its value. It may be nil.
func (p *Preset) states(key string) bool {
	return p != nil && slices.ContainsFunc(p.Settings, func(s Setting) bool { return s.Key == key })
}

// design is the default one with the preset's keys. It may be nil.
func (p *Preset) design() Design {
	d := defaultDesign
	if p == nil {
		return d
	}
	for _, s := range p.Settings {
		key, _ := keyNamed(s.Key)
		key.read(newReader(), &d, textNode(s.Key, s.Value, Pos{}))
	}
	return d
}

// applyPreset puts a preset in the place of the scenario's last. Settings of the keys that it states give way to it, unless they win.
func (r *reader) applyPreset(sc *Scenario, ref string, pos Pos, wins func(key string) bool) {
	p, settings := r.preset(ref, pos), slices.Concat(sc.beneath, sc.Settings)
	sc.Preset, sc.Design, sc.Settings, sc.beneath = p, p.design(), nil, nil
	sc.Design.Preset, sc.places = ref, withEntry(sc.places, PresetKey, pos)
	for _, s := range settings {
		if p.states(s.Key) && !wins(s.Key) {
			sc.beneath = append(sc.beneath, s)
		} else {
			r.apply(sc, s, sc.places[s.Key])
		}
	}
}
