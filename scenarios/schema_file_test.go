package scenarios

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const twoTables = "CREATE TABLE café (n);\nCREATE TABLE b (n);\n"

// modelWithSchemaFile has the key on line 2.
func modelWithSchemaFile(t *testing.T, dir, value string) string {
	t.Helper()
	return write(t, dir, "model.toml", "[service.a]\nschema_file = "+value+"\n"+stepInA+"name = 'one'\n")
}

func folder(t *testing.T, parts ...string) string {
	t.Helper()
	path := filepath.Join(parts...)
	if err := os.MkdirAll(path, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSchemaFilesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll(twoTables, "\n", "\r\n")
	for name, text := range map[string]string{
		"plain": twoTables, "CRLF": crlf, "BOM": "\uFEFF" + twoTables,
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := write(t, dir, "a.sql", text)
			schema := must(Load(modelWithSchemaFile(t, dir, "'a.sql'"))).Scenarios[0].Model.Services[0].Schema
			second := Mistake{Pos: schema.Pos.Down(1)}
			equal(t, []string{schema.Text, second.Pos.String(), second.SourceLine()}, []string{twoTables, path + ":2", "CREATE TABLE b (n);"})
		})
	}
}

// Migrations often lie beside the folder of the models, so a path may leave it.
func TestPathsOfASchemaFile(t *testing.T) {
	root := t.TempDir()
	dir, path := folder(t, root, "models"), write(t, folder(t, root, "my db"), "a.SQL", twoTables)
	for _, name := range []string{"../my db/a.SQL", `..\my db\a.SQL`, path} {
		model := modelWithSchemaFile(t, dir, "'"+name+"'")
		got := must(Load(model)).Scenarios[0].Model
		equal(t, got.Services[0].Schema.Text, twoTables)
		equal(t, got.Files(), []string{path, model})
	}
}

func TestMistakesInSchemaFiles(t *testing.T) {
	root := t.TempDir()
	dir := folder(t, root, "models")
	folder(t, dir, "folder.sql")
	write(t, root, "notes.txt", "private")
	write(t, dir, "a.sql", twoTables)
	write(t, dir, "latin.sql", "-- fine\n-- caf\xe9\n")
	write(t, dir, "full.sql", strings.Repeat(" ", MaxFileSize))
	write(t, dir, "huge.sql", strings.Repeat(" ", MaxFileSize+1))
	must(Load(modelWithSchemaFile(t, dir, "'full.sql'")))
	for _, c := range []struct{ value, place, want string }{
		{"'gone.sql'", "model.toml:2", "no such file"},
		{"'folder.sql'", "model.toml:2", "not a plain file"},
		{"'../notes.txt'", "model.toml:2", `ends in .sql, not "../notes.txt"`},
		{"'..'", "model.toml:2", `ends in .sql, not ".."`},
		{"''", "model.toml:2", `ends in .sql, not ""`},
		{"['a.sql']", "model.toml:2", "text in quotes"},
		{"'a.sql'\nschema = ''", "model.toml:2", "either schema or schema_file"},
		{"'huge.sql'", "huge.sql", "limit of 16 MB"},
		{"'latin.sql'", "latin.sql:2", "not valid UTF-8"},
	} {
		t.Run(c.value, func(t *testing.T) {
			_, err := Load(modelWithSchemaFile(t, dir, c.value))
			refused(t, err, c.want)
			ms, _ := errors.AsType[Mistakes](err)
			equal(t, each(ms, func(m Mistake) string { return m.Pos.String() }), []string{filepath.Join(dir, c.place)})
		})
	}
}
