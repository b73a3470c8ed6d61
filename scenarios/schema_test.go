package scenarios

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestCommittedSchemaIsCurrent(t *testing.T) {
	if !bytes.Equal(must(os.ReadFile("../docs/sagasim.schema.json")), must(Schema())) {
		t.Error("run: go run . schema > docs/sagasim.schema.json")
	}
}

func schemaValidator(t *testing.T) func(text string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(Schema()))))); err != nil {
		t.Fatal(err)
	}
	schema := must(compiler.Compile("schema.json"))
	return func(text string) error {
		var document map[string]any
		if err := toml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(json.Marshal(document))))))
	}
}

func TestSchemaAcceptsEveryFileOfTheProject(t *testing.T) {
	validate, files := schemaValidator(t), 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".toml" {
			files++
			if err := validate(string(must(os.ReadFile(path)))); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		return err
	})
	if err != nil || files == 0 {
		t.Fatal(files, err)
	}
}

func TestSchemaRejectsWhatTheReaderDoes(t *testing.T) {
	validate := schemaValidator(t)
	for _, c := range []struct{ text, right, wrong string }{
		{`about = "x"`, "about", "abuot"},
		{`design.dedup = "none"`, "dedup", "dedupe"},
		{`design.dedup = ["none", "inbox"]`, "inbox", "inbx"},
		{`design.preset = "temporal"`, "temporal", "temporl"},
		{`design.preset = ["dtm", "presets/lra.toml"]`, ".toml", ".yaml"},
		{`design.timeout = "500ms"`, `"500ms"`, "500"},
		{`design.step.charge.retries = 1`, "retries = 1", "barrier = true"},
		{`design."service.stock.barrier" = false`, "barrier", "barier"},
		{`faults = [{ kind = "delay", at = "charge", by = "1s" }]`, "delay", "drop"},
		{`patch.charge.undo = ""`, "undo", "unod"},
		{`expect.findings = ["orphan"]`, "orphan", "orfan"},
		{`explore.kinds = ["delay"]`, "delay", "timeout"},
	} {
		right := "[[scenario]]\nname = 'a'\n" + c.text
		for text, valid := range map[string]bool{right: true, strings.Replace(right, c.right, c.wrong, 1): false} {
			_, readErr := Parse("s.toml", []byte(text))
			if err := validate(text); (err == nil) != valid || (readErr == nil) != valid {
				t.Errorf("%s\nschema: %v\nreader: %v", text, err, readErr)
			}
		}
	}
}

// The reader names the keys of most tables where it reads them, in a call of fields.
func TestSchemaHasTheReadersKeys(t *testing.T) {
	tables := map[string][]string{}
	var walk func(s *shape)
	walk = func(s *shape) {
		if s == nil {
			return
		}
		below := slices.Concat(s.AnyOf, []*shape{s.Items})
		if s.AdditionalProperties != nil {
			below = append(below, s.AdditionalProperties.shape)
		}
		if s.Properties != nil {
			tables[s.Title] = each(s.Properties, func(p property) string { return p.key })
			below = append(below, each(s.Properties, func(p property) *shape { return p.shape })...)
		}
		for _, s := range below {
			walk(s)
		}
	}
	walk(fileShape())
	walk(presetShape())
	for name, s := range definitions() {
		// A design is read by Keys, as the schema is.
		if name != "design" {
			walk(s)
		}
	}
	for _, path := range must(filepath.Glob("*.go")) {
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, 0)), func(n ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				return true
			}
			if method, ok := call.Fun.(*ast.SelectorExpr); !ok || method.Sel.Name != "fields" {
				return true
			}
			words := each(call.Args[1:], func(arg ast.Expr) string {
				if literal, ok := arg.(*ast.BasicLit); ok {
					return must(strconv.Unquote(literal.Value))
				}
				return horizonKey
			})
			// A list that has a name is one that the schema shares.
			if keys, ok := tables[words[0]]; !ok || !call.Ellipsis.IsValid() && !slices.Equal(keys, words[1:]) {
				t.Errorf("%s: the reader takes %q, and the schema %q", words[0], words[1:], keys)
			}
			delete(tables, words[0])
			return true
		})
	}
	for title := range tables {
		t.Errorf("the reader has no table %q", title)
	}
}
