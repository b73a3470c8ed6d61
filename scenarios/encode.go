package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Encode writes scenarios as a TOML 1.0 file that is to be saved in dir. It refers to their models, and leaves out defaults.
// It reads the result back, so that what it returns will load. Of a design it takes Design, and not Settings, as the truth.
func Encode(dir string, scs ...*Scenario) ([]byte, error) {
	r := newReader()
	var blocks []string
	for _, sc := range scs {
		if sc.Model == nil || sc.Model.unpatched == nil {
			return nil, errors.New("cannot save a scenario whose model was not read from a file")
		}
		key, err := modelKey(sc.Model.Ref)
		if err != nil {
			return nil, err
		}
		ref, err := refFrom(dir, key)
		if err != nil {
			return nil, err
		}
		preset, err := presetFrom(dir, sc.Design.Preset)
		if err != nil {
			return nil, err
		}
		r.models[key] = sc.Model.unpatched
		blocks = append(blocks, "[[scenario]]\n"+scenarioPairs(sc, ref, preset).lines())
	}
	data := []byte(strings.Join(blocks, "\n"))
	if _, err := r.file(filepath.Join(dir, "(unsaved)"), data); err != nil {
		return nil, fmt.Errorf("cannot save a scenario that would not load: %w", err)
	}
	return data, nil
}

// refFrom is how a file in dir names the model with that key.
func refFrom(dir, key string) (string, error) {
	if !filepath.IsAbs(key) {
		return key, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	path, err := filepath.Rel(dir, key)
	if err != nil {
		// No relative path leads to another drive.
		path = key
	}
	return fileRef(filepath.ToSlash(path)), nil
}

// presetFrom is how a file in dir names a preset.
func presetFrom(dir, ref string) (string, error) {
	if ref == NoPreset || slices.Contains(BuiltInPresets, ref) {
		return ref, nil
	}
	path, err := filepath.Abs(ref)
	if err != nil {
		return "", err
	}
	return refFrom(dir, path)
}

// Line is the TOML by which a design in a file in dir names the preset.
func (p *Preset) Line(dir string) (string, error) {
	ref, err := presetFrom(dir, p.Ref)
	return PresetKey + " = " + quote(ref), err
}

func scenarioPairs(sc *Scenario, ref, preset string) pairs {
	design, horizon := designPairs(sc, preset)
	starts := startTexts(sc)
	ps := pairs{{"name", quote(sc.Name)}}
	ps.addIf(sc.About != "", "about", quote(sc.About))
	ps.addIf(sc.Topic != "", "topic", quote(sc.Topic))
	ps.add("model", quote(ref))
	ps.addIf(sc.Seed != defaultSeed, "seed", strconv.FormatInt(sc.Seed, 10))
	ps.addIf(horizon, horizonKey, sc.Horizon.toml())
	ps.addIf(len(design) > 0, "design", design.inline())
	for _, s := range sc.Setup {
		ps.add(dotted("setup", s.Service), quoteLines(s.SQL.Text))
	}
	ps = append(ps, patchPairs(sc.Model)...)
	ps.addIf(!slices.Equal(starts, []string{"{}"}), "start", tallList(starts))
	ps.addIf(len(sc.Signals) > 0, "signals", tallList(each(sc.Signals, sendingText)))
	ps.addIf(len(sc.Faults) > 0, "faults", tallList(each(sc.Faults, faultText)))
	ps.addIf(len(sc.Moves) > 0, "moves", tallList(each(sc.Moves, func(m Move) string { return quote(m.Line) })))
	if sc.Explore != nil {
		ps.add("explore", exploreText(sc.Explore))
	}
	return append(ps, expectPairs(sc.Expect)...)
}

// designPairs gives the keys that turn the design of the model's file into the scenario's, and whether the horizon is one.
func designPairs(sc *Scenario, preset string) (ps pairs, horizon bool) {
	r, sofar := newReader(), Scenario{Model: sc.Model, Design: defaultDesign, Horizon: defaultHorizon}
	listed := map[string]bool{}
	design := winners(sc.Model, sc.Model.design)
	r.applyFirsts(&sofar, design)
	for _, c := range design {
		listed[c.key] = c.listed
	}
	if sofar.Design.Preset != sc.Design.Preset || listed[PresetKey] {
		r.applyPreset(&sofar, sc.Design.Preset, Pos{}, func(string) bool { return false })
		ps.add(PresetKey, quote(preset))
	}
	changed := sc.Changed()
	for _, k := range slices.DeleteFunc(Keys(), func(k Key) bool { return k.Name == PresetKey }) {
		for _, a := range slices.Concat([]address{{key: k}}, sc.Design.overrides(k), sofar.Design.overrides(k)) {
			s := Setting{a.String(), k.show(sc.Design.seenBy(a))}
			// An override that repeats the plain key still matters, once --set changes that key.
			if k.show(sofar.Design.seenBy(a)) != s.Value || listed[s.Key] || !sofar.sets(s.Key) && slices.Contains(changed, s) {
				r.apply(&sofar, s, Pos{})
				listed[s.Key] = false
				ps.add(dotted(a.parts()...), settingText(s.Value))
			}
		}
	}
	return ps, listed[horizonKey] || sofar.Horizon != sc.Horizon
}

func settingText(value string) string {
	if v := ParseValue(value); value == "true" || value == "false" || v.Kind == Integer && v.String() == value {
		return value
	}
	return quote(value)
}

// patchPairs finds the patches by comparing the model with its file's.
func patchPairs(m *Model) pairs {
	var ps pairs
	original := workPairs(m.unpatched)
	for _, p := range workPairs(m) {
		if len(original) > 0 && p != original[0] && !slices.Contains(ps, p) {
			ps = append(ps, p)
		}
		original = original[min(1, len(original)):]
	}
	// An unset piece of SQL has no text to write, and runs as an empty one does.
	return each(ps, func(p pair) pair { return pair{p.key, cmp.Or(p.value, `""`)} })
}

// workPairs spells every key of every step, handler and job as a patch.
func workPairs(m *Model) pairs {
	var ps pairs
	add := func(name string, keys pairs) {
		for _, p := range keys {
			ps.add(dotted("patch", name, p.key), p.value)
		}
	}
	for _, saga := range m.Sagas {
		for _, s := range saga.Steps {
			add(s.Name, pairs{
				{"service", quote(s.Service)}, {"after", quotedList(s.After)}, {"pivot", strconv.FormatBool(s.Pivot)},
				{"when", s.When.toml()}, {"wait", s.Wait.toml()}, {"require", s.Require.toml()},
				{"do", s.Do.toml()}, {"undo", s.Undo.toml()}, {"confirm", s.Confirm.toml()},
				{"await", quote(s.Await)}, {"await_for", s.AwaitFor.toml()}, {"for_each", s.ForEach.toml()}, {"catch", quote(s.Catch)},
			})
		}
	}
	for _, h := range m.Handlers {
		add(h.Name, pairs{
			{"service", quote(h.Service)}, {"on", quotedList(h.On)}, {"delay", h.Delay.toml()},
			{"wait", h.Wait.toml()}, {"require", h.Require.toml()}, {"do", h.Do.toml()},
			{"emit", quotedList(h.Emit)}, {"refused", quotedList(h.Refused)}, {"end", quote(string(h.End))}, {"undoes", quote(h.Undoes)},
			{"repeats", strconv.FormatBool(h.Repeats)},
		})
	}
	for _, j := range m.Jobs {
		add(j.Name, pairs{{"service", quote(j.Service)}, {"every", j.Every.toml()}, {"do", j.Do.toml()}, {"emit", quotedList(j.Emit)}})
	}
	return ps
}

func (s SQL) toml() string {
	if !s.Set && s.Text == "" {
		return ""
	}
	return quoteLines(s.Text)
}
