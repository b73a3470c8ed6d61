package scenarios

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

func (r *reader) service(n *node) Service {
	f := r.fields(n, "a service", "schema", "schema_file", "external")
	s := Service{Name: r.declared(serviceName)(keyAsName(n)), Pos: n.pos}
	set(&s.Schema, f.get["schema"], r.sql)
	set(&s.External, f.get["external"], r.boolean)
	switch file := f.get["schema_file"]; {
	case file == nil:
	case s.Schema.Set:
		r.fail(file.pos, "a service takes either schema or schema_file; put further SQL in a scenario's setup")
	case file.kind != unstable.String:
		r.wrong(file, "text in quotes")
	// A mistake in the file quotes its lines, and a model may come from anyone.
	case !strings.EqualFold(filepath.Ext(file.text), ".sql"):
		r.fail(file.pos, "schema_file must name a file that ends in .sql, not %q", clip(file.text))
	default:
		s.SchemaFile = beside(file.pos.File, file.text)
		s.Schema = r.schemaFile(s.SchemaFile, file.pos)
	}
	return s
}

func (r *reader) schemaFile(path string, named Pos) SQL {
	data, err := readNamedFile(path)
	if err != nil {
		r.fail(named, "cannot use %q as a schema: %v", clip(path), reason(err))
		return SQL{}
	}
	file := r.decode(path, data)
	if file == nil {
		return SQL{}
	}
	return SQL{Text: file.text, Set: true, Pos: file.pos(0)}
}
