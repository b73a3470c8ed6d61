package scenarios

import (
	"os"
	"slices"
)

// Draft is what can be read of a scenario in a file with mistakes: enough to check its SQL, and not to run it.
type Draft struct {
	*Scenario
	// Whole says that the model has no mistake, so that nothing is missing which could define a variable.
	Whole bool
}

// Drafts reads what it can of a file that Load has refused.
func Drafts(path string) (drafts []Draft) {
	// A pipe cannot be read twice.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, err := readFile(path)
	if err != nil {
		return nil
	}
	r := newReader()
	doc := r.document(path, fileRef(path), data)
	if doc == nil {
		return nil
	}
	sound, nodes, read := r.err() == nil, doc.scenarios, 0
	if len(nodes) == 0 {
		nodes = []*node{tableNode(nil, doc.top.pos)}
	}
	for _, n := range nodes {
		all := r.scenario(doc, n)
		if read += max(1, len(all)); r.full() || read > MaxScenarios {
			break
		}
		if len(all) > 0 {
			drafts = append(drafts, r.draft(doc, all[0], sound))
		}
	}
	return drafts
}

func (r *reader) draft(doc *document, sc *Scenario, sound bool) Draft {
	model, rules := *sc.Model, newReader()
	rules.check(&model)
	for m := range r.mistakes {
		sound = sound && m.Pos.File == doc.path
	}
	d := Draft{&Scenario{Pos: sc.Pos, Model: &model, Design: defaultDesign, Setup: sc.Setup}, sound && rules.err() == nil}
	// A schema may be empty only because its key is misspelt, and then nothing is known of that service's tables.
	if !d.Whole {
		model.Services = slices.DeleteFunc(slices.Clone(model.Services), func(s Service) bool { return s.Schema.Text == "" })
	}
	if doc.top.doubtful || len(model.Services) < len(sc.Model.Services) {
		model.Invariants = nil
		return d
	}
	model.Invariants = slices.DeleteFunc(slices.Clone(model.Invariants), func(inv Invariant) bool { return inv.Never.Text == "" })
	d.Expect.SQL = slices.DeleteFunc(sc.Expect.SQL, func(rows ExpectedRows) bool { return rows.Query.Text == "" })
	return d
}
