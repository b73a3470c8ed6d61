package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/sim/compare"
)

func TestComparisonFitsAnyWidth(t *testing.T) {
	long := strings.Repeat("在庫", 30)
	file, err := scenarios.Parse("wide.toml", fmt.Appendf(nil, `
[service.%[1]q]
schema = "CREATE TABLE t (n)"
[saga.s]
step = [{ name = "add", service = %[1]q, do = "INSERT INTO t VALUES (1)", undo = "" }]
[[invariant]]
name  = %[1]q
never = 'SELECT n FROM %[1]q.t'
[[scenario]]
name  = %[1]q
about = "\u001b[2J"
`, long))
	if err != nil {
		t.Fatal(err)
	}
	sc := file.Scenarios[0]
	designs, err := compare.Vary(sc, "protocol", "orchestrator", "service."+long+".publish=outbox,cdc")
	if err != nil {
		t.Fatal(err)
	}
	c, err := compare.Run(t.Context(), sc, designs...)
	if err != nil {
		t.Fatal(err)
	}
	for width := 0; width <= 130; width += 5 {
		var out strings.Builder
		if err := CompareText(&out, Style{Width: width}, c); err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(out.String(), "\n") {
			if ansi.StringWidth(line) > max(width, narrowestSheet) || strings.Contains(line, "\x1b") {
				t.Fatalf("at width %d: %q", width, line)
			}
		}
		var cells int
		for line := range strings.SplitSeq(out.String(), "\n") {
			if rest, ok := strings.CutPrefix(line, "retries "); ok {
				cells += len(strings.Fields(rest))
			}
		}
		if cells != len(designs) {
			t.Errorf("at width %d the blocks hold %d designs of %d", width, cells, len(designs))
		}
	}
}

func TestComparisonContrastsOnlyTimesThatItPrintsApart(t *testing.T) {
	for at, contrasted := range map[string]bool{"0ms": true, "2h": false} {
		file, err := scenarios.Parse("late.toml", fmt.Appendf(nil, `
service.a.schema = "CREATE TABLE t (n)"
saga.s.signal.go = {}
saga.s.step = [{ name = "add", service = "a", await = "go", do = "INSERT INTO t VALUES (1)", undo = "" }]
scenario = [{ name = "late", signals = { name = "go", at = %q } }]
`, at))
		if err != nil {
			t.Fatal(err)
		}
		designs, err := compare.Vary(file.Scenarios[0], "protocol")
		if err != nil {
			t.Fatal(err)
		}
		c, err := compare.Run(t.Context(), file.Scenarios[0], designs...)
		if err != nil {
			t.Fatal(err)
		}
		said := strings.Join(sheet{c, c.Columns}.conclusions(), " ")
		if strings.Contains(said, "completes in") != contrasted {
			t.Errorf("with a signal at %s: %s", at, said)
		}
	}
}
