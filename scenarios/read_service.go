package scenarios

import (
	"path/filepath"
	"strings"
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
	default:
		s.SchemaFile = beside(file.pos.File, r.text(file))
		s.Schema = r.schemaFile(s.SchemaFile, file.pos)
	}
	return s
}

// schemaFile reads only a .sql file, since a mistake in it quotes its lines, and a model may come from anyone.
func (r *reader) schemaFile(path string, named Pos) SQL {
	if !strings.EqualFold(filepath.Ext(path), ".sql") {
		r.fail(named, "schema_file must name a file that ends in .sql, not %q", clip(filepath.Base(path)))
		return SQL{}
	}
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
