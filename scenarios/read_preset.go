package scenarios

import (
	"path/filepath"
	"slices"
	"strings"
)

// presetRef reads the value of `preset`: the name of a built-in one, or a path beside the file that it stands in.
func (r *reader) presetRef(n *node) string {
	names := append([]string{NoPreset}, BuiltInPresets...)
	if name, ok := spelled(n.text, names); ok {
		return name
	}
	if !isTOML(n.text) {
		r.unknown(n.pos, "preset", n.text, names)
		return NoPreset
	}
	return beside(n.pos.File, n.text)
}

// preset reads the one that presetRef has named. It gives nil for none, and after a mistake.
func (r *reader) preset(ref string, pos Pos) *Preset {
	if p, known := r.presets[ref]; known || ref == NoPreset {
		return p
	}
	r.presets[ref] = nil
	path, data, err := presetFile(ref)
	if err != nil {
		r.fail(pos, "cannot use %q as a preset: %v", clip(ref), reason(err))
		return nil
	}
	root := r.tree(path, data)
	if root == nil {
		return nil
	}
	return r.presetOf(ref, root)
}

// presetOf reads the top table of a preset's file.
func (r *reader) presetOf(ref string, root *node) *Preset {
	f := r.fields(root, "a preset", "title", "version", "about", "assumes", "approximates", "sources", "design", "change")
	r.need(f, "design")
	p := &Preset{Ref: ref, Title: filepath.Base(ref), Settings: r.plainSettings(f.get["design"])}
	set(&p.Title, f.get["title"], r.name)
	set(&p.Version, f.get["version"], r.text)
	set(&p.About, f.get["about"], r.text)
	p.Assumes = each(f.get["assumes"].list(), r.text)
	p.Approximates = each(f.get["approximates"].list(), r.text)
	p.Sources = each(f.get["sources"].list(), r.text)
	if changes := f.get["change"].list(); r.fit(changes, MaxPresetChanges, "changes in one preset") {
		p.Changes = each(changes, r.change)
	}
	r.presets[ref] = p
	return p
}

func isTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// isPreset says that a file has a key which only a preset takes, and none which only a file of scenarios does.
func isPreset(path string, root *node) bool {
	fits := func(n *node, table *shape) bool {
		return slices.ContainsFunc(table.Properties, func(p property) bool { return p.key == fold(n.key) })
	}
	only := func(one, other *shape) bool {
		return slices.ContainsFunc(root.items, func(n *node) bool { return fits(n, one) && !fits(n, other) })
	}
	preset, file := presetShape(), fileShape()
	return isTOML(path) && only(preset, file) && !only(file, preset)
}

// presetDocument lets a preset's file lie in a folder of scenarios: as a model's file does, it has one of its own.
func (r *reader) presetDocument(path string, root *node) *document {
	p := r.presetOf(filepath.Clean(path), root)
	return &document{path: path, design: []choice{{key: PresetKey, values: []string{p.Ref}, pos: root.pos}}, top: fields{pos: root.pos}}
}

func presetFile(ref string) (path string, data []byte, err error) {
	if slices.Contains(BuiltInPresets, ref) {
		data, err = presetFiles.ReadFile("presets/" + ref + ".toml")
		return "built-in " + ref + ".toml", data, err
	}
	data, err = readNamedFile(ref)
	return ref, data, err
}

func (r *reader) change(n *node) (c Change) {
	f := r.fields(n, "a change", "how", "design")
	r.need(f, "how", "design")
	set(&c.How, f.get["how"], r.text)
	c.Settings = r.plainSettings(f.get["design"])
	return c
}

// plainSettings reads a design that must suit any model.
func (r *reader) plainSettings(n *node) (settings []Setting) {
	for _, c := range r.layer(n) {
		_, plain := keyNamed(c.key)
		switch {
		case c.listed:
			r.fail(c.pos, "%s takes one value in a preset, not a list", c.key)
		case c.key == PresetKey:
			r.fail(c.pos, "a preset cannot name another; copy the keys that you want from `sagasim presets NAME`")
		case !plain:
			r.fail(c.pos, "a preset holds plain design keys alone, so %s belongs beside `preset`", clip(c.key))
		case c.key == orchestratorKey && c.values[0] != Standalone && c.values[0] != FirstService:
			r.fail(c.pos, "a preset knows no service by name, so its orchestrator is %s or %s", Standalone, FirstService)
		default:
			settings = append(settings, Setting{c.key, c.values[0]})
		}
	}
	return settings
}
