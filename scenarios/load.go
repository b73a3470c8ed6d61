// Package scenarios is the language: it reads TOML into validated models, designs and scenarios, and writes scenarios back.
// SQL and the lines of `moves` pass through as text, for package sim to check.
package scenarios

import "slices"

// File is the scenarios of one file, in order.
type File struct {
	Path      string
	Scenarios []*Scenario
	// Model is the file's own model without patches, or nil.
	Model *Model
	// Lesson is nil unless the file has one.
	Lesson *Lesson
	// Live has the services that `verify` can reach.
	Live []*Live
}

// Load reads a file. Its error is Mistakes.
func Load(path string) (*File, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, Mistakes{{Pos{File: path}, "cannot read the file: " + reason(err).Error()}}
	}
	return Parse(path, data)
}

// Parse is Load for a file that is already in memory. The path names it in messages, and anchors the paths of models.
func Parse(path string, data []byte) (*File, error) { return newReader().file(path, data) }

// document is a file whose scenarios are still to be read.
type document struct {
	path      string
	model     *Model
	design    []choice
	scenarios []*node
	top       fields
}

// document reads the model and the design of a file. It gives nil if the file is not TOML, or its model is past a limit.
func (r *reader) document(path, ref string, data []byte) *document {
	root := r.tree(path, data)
	if root == nil {
		return nil
	}
	if isPreset(path, root) {
		return r.presetDocument(path, root)
	}
	top := r.fields(root, "the file", "service", "saga", "handler", "job", "invariant", "design", "scenario", "live", "lesson")
	doc := &document{path: path, design: r.layer(top.get["design"]), scenarios: top.get["scenario"].list(), top: top}
	if slices.ContainsFunc([]string{"service", "saga", "handler", "job", "invariant"}, func(key string) bool { return top.get[key] != nil }) {
		if doc.model = r.model(top); doc.model == nil {
			return nil
		}
		doc.model.Ref, doc.model.design, doc.model.unpatched = ref, doc.design, doc.model
	}
	return doc
}

func (r *reader) file(path string, data []byte) (*File, error) {
	doc := r.document(path, fileRef(path), data)
	if doc == nil {
		return nil, r.err()
	}
	if len(doc.scenarios) == 0 {
		if doc.model == nil && len(doc.design) == 0 && doc.top.get["lesson"] == nil && doc.top.get["live"] == nil && len(r.mistakes) == 0 {
			r.fail(Pos{File: path}, "the file holds no model, design or scenario")
		}
		doc.scenarios = []*node{tableNode([]*node{textNode("name", "default", doc.top.pos)}, doc.top.pos)}
	}
	file := &File{Path: path, Model: doc.model}
	taken := map[string]Pos{}
	for i, n := range doc.scenarios {
		all := r.scenario(doc, n)
		file.Scenarios = append(file.Scenarios, all...)
		if r.full() || !r.within(n.pos, max(len(file.Scenarios), i+1), MaxScenarios, "scenarios in one file") {
			break
		}
		for j, sc := range all {
			if j == 0 {
				r.unique(taken, "scenario", sc.Base, sc.Pos)
			}
			if sc.Name != sc.Base {
				r.unique(taken, "scenario", sc.Name, sc.Pos)
			}
		}
	}
	// A model that no scenario uses must still be right.
	if doc.model != nil && !slices.ContainsFunc(file.Scenarios, func(sc *Scenario) bool { return sc.Model.unpatched == doc.model }) {
		r.check(doc.model)
	}
	// A lesson names scenarios, so a mistake in one of them would be told twice.
	if lesson := doc.top.get["lesson"]; lesson != nil && len(r.mistakes) == 0 {
		file.Lesson = r.lesson(lesson, file.Scenarios)
	}
	if file.Live = each(r.distinct(doc.top.get["live"], "live"), r.live); len(r.mistakes) == 0 {
		r.checkLive(file)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return file, nil
}
