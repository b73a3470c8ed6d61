package export

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
)

const markupName = `</title><script>ran=1</script>; #1 "end" 日本語`

func load(t *testing.T, path string) []*scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios
}

// suite has the built-in scenarios, and then the one that is all markup.
func suite(t *testing.T) []*scenarios.Scenario {
	return append(load(t, "../../../scenarios.toml"), load(t, "testdata/markup.toml")...)
}

func named(t *testing.T, name string) *scenarios.Scenario {
	all := suite(t)
	return all[slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Base == name })]
}

func write(t *testing.T, sc *scenarios.Scenario, format Format) string {
	t.Helper()
	r, err := New(t.Context(), sc, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := format(r, &out); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "\x1b") {
		t.Errorf("%s: an escape code got through", sc.Name)
	}
	return out.String()
}

// svgText gives the character data of an SVG, which must be XML and have only the elements of a drawing.
func svgText(t *testing.T, svg string) (all []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !slices.Contains(strings.Fields("svg title style g rect text path circle"), token.Name.Local) {
				t.Errorf("an element <%s>", token.Name.Local)
			}
		case xml.CharData:
			all = append(all, string(token))
		}
	}
}

func TestEverySVGIsADrawing(t *testing.T) {
	for _, sc := range suite(t) {
		if text := svgText(t, write(t, sc, (*Report).SVG)); sc.Name == markupName && !slices.Contains(text, markupName) {
			t.Errorf("the name is not among %q", text)
		}
	}
}

func TestTheLegendHasWhatTheDiagramShows(t *testing.T) {
	calm := svgText(t, write(t, named(t, "happy-path"), (*Report).SVG))
	for meaning, name := range map[string]string{
		"lost message": "lost-command-is-retried", "late message": "retry-charges-twice", "timer ran out": "retry-charges-twice",
		"message comes twice": "duplicate-event-meets-the-inbox", "crash or outage": "orchestrator-resumes", "undo": "card-declined",
	} {
		if slices.Contains(calm, meaning) || !slices.Contains(svgText(t, write(t, named(t, name), (*Report).SVG)), meaning) {
			t.Errorf("want %q in the legend of %s, and not in that of happy-path", meaning, name)
		}
	}
}

func TestAPageGrowsWithItsChanges(t *testing.T) {
	size := func(sagas int) int {
		sc := *named(t, "happy-path")
		sc.Setup = []scenarios.Setup{{Service: "stock", SQL: scenarios.SQL{Text: "UPDATE items SET stocked = 900, available = 900"}},
			{Service: "payment", SQL: scenarios.SQL{Text: "UPDATE cards SET credit = 90000"}}}
		sc.Starts = slices.Clone(sc.Starts)
		sc.Starts[0].Prefix, sc.Starts[0].First, sc.Starts[0].Count, sc.Starts[0].Every = "o", 1, sagas, scenarios.Second
		return len(write(t, &sc, (*Report).HTML))
	}
	if small, large := size(50), size(200); large > 4*small {
		t.Errorf("50 sagas take %d bytes, and 200 take %d", small, large)
	}
}

func TestAPageRefusesTooManyChanges(t *testing.T) {
	file, err := scenarios.Parse("bulk.toml", []byte(`
service.s.schema = "CREATE TABLE t (n); WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT n + 1 FROM c LIMIT 2001) INSERT INTO t SELECT n FROM c"
saga.bump.step = [{ name = "all", service = "s", do = "UPDATE t SET n = n + 1", undo = "" }]
scenario = [{ name = "bulk", start = [{ count = 100, every = "1s" }] }]`))
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(t.Context(), file.Scenarios[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := r.HTML(io.Discard); err == nil || !strings.Contains(err.Error(), "the limit for a page") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAPageWithNoFindingIsGreen(t *testing.T) {
	for name, want := range map[string]string{"happy-path": "good", "retry-charges-twice": "warn"} {
		if !strings.Contains(write(t, named(t, name), (*Report).HTML), `class="status `+want+`">passed`) {
			t.Errorf("the status of %s is not %s", name, want)
		}
	}
}
