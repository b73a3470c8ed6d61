package readers

import (
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/ui/report/export"
)

const markupName = `</title><script>ran=1</script>; #1 "end" 日本語`

// suite has the built-in scenarios, and then the one that is all markup.
func suite(t *testing.T) (all []*scenarios.Scenario) {
	t.Helper()
	for _, path := range []string{"../../../../scenarios.toml", "../testdata/markup.toml"} {
		file, err := scenarios.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, file.Scenarios...)
	}
	return all
}

func named(t *testing.T, name string) *scenarios.Scenario {
	t.Helper()
	all := suite(t)
	i := slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Base == name })
	if i < 0 {
		t.Fatalf("no scenario is named %q", name)
	}
	return all[i]
}

func write(t *testing.T, sc *scenarios.Scenario, format export.Format) string {
	t.Helper()
	r, err := export.New(t.Context(), sc, nil)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := format(r, &out); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "\x1b") {
		t.Errorf("%s: an escape code got through", sc.Name)
	}
	return out.String()
}
