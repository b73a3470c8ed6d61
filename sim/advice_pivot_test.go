package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/trace"
)

func TestAdviceNamesThePivotOnlyWhereAMoveHelps(t *testing.T) {
	for _, c := range []struct {
		protocol, step string
		offered        bool
	}{
		{"orchestration", "before", true}, {"orchestration", "turn", false}, {"orchestration", "after", false},
		{"2pc", "before", false}, {"monolith", "before", false},
	} {
		file, err := scenarios.Parse("pivot.toml", fmt.Appendf(nil, `
design.protocol = %q
service.psp = { external = true, schema = "CREATE TABLE t (n)" }
saga.s.step = [{ name = "before", service = "psp" }, { name = "turn", service = "psp", pivot = true }, { name = "after", service = "psp" }]
`, c.protocol))
		if err != nil {
			t.Fatal(err)
		}
		r, err := sim.Run(file.Scenarios[0], sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		advice := check.Countermeasure(r.Plan, &trace.Finding{Key: trace.Key{Kind: check.Orphan, Step: c.step}})
		if strings.Contains(advice, "pivot") != c.offered {
			t.Errorf("%s under %s: %s", c.step, c.protocol, advice)
		}
	}
}
