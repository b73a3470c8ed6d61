package scenarios

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed models/*.toml
var builtInFiles embed.FS

// BuiltInModels names the models that need no file. The first is the default.
var BuiltInModels = []string{"shop", "trip", "credit", "delivery", "bank", "locks", "provider"}

var otherSpellings = map[string]string{"travel": "trip", "anomalies": "bank"}

func builtInName(ref string) (string, bool) {
	if name, ok := otherSpellings[fold(ref)]; ok {
		return name, true
	}
	return spelled(ref, BuiltInModels)
}

// fileRef keeps a file that is named like a built-in model apart from it.
func fileRef(path string) string {
	if _, ok := builtInName(path); ok {
		return "./" + path
	}
	return path
}

// modelKey is the same for every way to write one Ref.
func modelKey(ref string) (string, error) {
	if name, ok := builtInName(ref); ok {
		return name, nil
	}
	return filepath.Abs(ref)
}

// modelOf finds the model of a scenario, given its `model` key or nil. It gives nil after a mistake.
func (r *reader) modelOf(doc *document, n *node) *Model {
	switch {
	case n == nil && doc.model != nil:
		return doc.model
	case n == nil:
		n = textNode("model", BuiltInModels[0], doc.top.pos)
	case strings.TrimSpace(n.text) == "":
		r.wrong(n, "the name of a built-in model or the path of a file")
		return nil
	}
	ref, builtIn := builtInName(n.text)
	if !builtIn {
		ref = fileRef(beside(doc.path, n.text))
	}
	key, err := modelKey(ref)
	if err != nil {
		r.fail(n.pos, "cannot find the model %q: %v", clip(n.text), err)
		return nil
	}
	if m, ok := r.models[key]; ok {
		return m
	}
	path, data, err := modelFile(ref, builtIn, doc.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(n.text, `./\`):
		r.unknown(n.pos, "model", n.text, BuiltInModels)
		return nil
	case err != nil:
		r.fail(n.pos, "cannot use %q as a model: %v", clip(ref), reason(err))
		return nil
	}
	r.models[key] = nil
	if other := r.document(path, ref, data); other != nil {
		if r.models[key] = other.model; other.model == nil {
			r.fail(n.pos, "cannot use %q as a model: it has no services or sagas of its own", clip(ref))
		}
	}
	return r.models[key]
}

// modelFile reads a model for the file at user, and gives the path to show in messages.
func modelFile(ref string, builtIn bool, user string) (path string, data []byte, err error) {
	if builtIn {
		data, err = builtInFiles.ReadFile("models/" + ref + ".toml")
		return "built-in " + ref + ".toml", data, err
	}
	info, err := os.Stat(ref)
	if err != nil {
		return "", nil, err
	}
	if own, err := os.Stat(user); err == nil && os.SameFile(info, own) {
		return "", nil, errors.New("it is this very file; leave out `model` to use the file's own")
	}
	data, err = readNamedFile(ref)
	return ref, data, err
}

// Files lists those that the model was read from. A built-in one has none.
func (m *Model) Files() []string {
	files := append(each(m.Services, func(s Service) string { return s.SchemaFile }), m.Path())
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// Files lists those of the scenario's model and of its preset.
func (sc *Scenario) Files() []string {
	return slices.DeleteFunc(append(sc.Model.Files(), sc.Preset.Path()), func(path string) bool { return path == "" })
}

// Path is the model's file, or empty for a built-in one.
func (m *Model) Path() string {
	if slices.Contains(BuiltInModels, m.Ref) {
		return ""
	}
	return m.Ref
}
