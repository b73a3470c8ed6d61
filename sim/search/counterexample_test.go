package search

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"sagasim/scenarios"
)

// Under orchestration no message passes between two services, and a monolith has no services to lose.
func TestASavedOutageOrPartitionNeedNotStrike(t *testing.T) {
	const lossy = "design = { protocol = \"choreography\", delivery = \"at-most-once\" }\n"
	for keys, protocol := range map[string]string{
		`explore = { runs = 500, kinds = ["partition"] }`:                                                       "monolith",
		`explore = { faults = 0 }` + "\n" + `faults = [{ kind = "outage", node = "payment" }]`:                  "monolith",
		`explore = { faults = 0 }` + "\n" + `faults = [{ kind = "partition", between = ["stock", "payment"] }]`: "orchestration",
	} {
		r := check(t, parse(t, lossy+keys), Options{})
		if len(r.Search.Counterexamples) == 0 {
			t.Errorf("%s: nothing is found", keys)
		}
		for _, c := range r.Search.Counterexamples {
			sc := saved(t, c.Scenario)
			fixed, err := sc.With(scenarios.Setting{Key: "protocol", Value: protocol})
			if err != nil {
				t.Fatal(err)
			}
			if after := check(t, fixed, Options{}); check(t, sc, Options{}).Passed() || !after.Passed() {
				t.Errorf("%v must fail only until it is fixed: %v", sc.Faults, after.Failures())
			}
		}
	}
}

func TestOnlyAChanceOfOneExcusesAPartition(t *testing.T) {
	const partition = `faults = [{ kind = "partition", between = ["stock", "payment"]%s }]`
	if r := check(t, parse(t, fmt.Sprintf(partition, "")), Options{}); len(r.Unstruck) != 1 {
		t.Errorf("without a chance: %v", r.Failures())
	}
	_, err := scenarios.Parse("test.toml", fmt.Appendf(nil, "[[scenario]]\nname = \"test\"\n"+partition, ", chance = 0.5"))
	if !strings.Contains(fmt.Sprint(err), "can only be 1") {
		t.Errorf("with a chance of a half: %v", err)
	}
}

// A reply takes longer than 20ms in the timed run, and no time in the search of every run.
func TestTheTimedRunIsACounterexample(t *testing.T) {
	const model = `
[[saga.join.step]]
name = "book"
service = "gym"
do = "INSERT INTO log VALUES (:saga)"
undo = "DELETE FROM log"`
	const twice = "duplicate-effect@book"
	for _, tc := range []struct {
		timeout, keys string
		want          map[string]int
	}{
		{"20ms", "explore = { faults = 0 }", map[string]int{twice: 0, "stuck@book": 0}},
		{"20ms", "explore = { faults = 1 }", map[string]int{twice: 0, "stuck@book": 0}},
		{"20ms", `explore = { runs = 5, kinds = ["duplicate"] }`, map[string]int{twice: 0, "stuck@book": 0}},
		{"1s", "explore = { faults = 0 }", map[string]int{}},
		{"1s", "explore = { faults = 1 }", map[string]int{twice: 1}},
		{"1s", "explore = { faults = 0 }\nmoves = [\"o1 book\", \"o1 start\", \"o1 book: duplicate\"]", map[string]int{twice: 1}},
	} {
		r := check(t, withModel(t, model, fmt.Sprintf("design = { dedup = \"none\", timeout = %q }\n%s", tc.timeout, tc.keys)), Options{})
		if !maps.Equal(fewest(r), tc.want) {
			t.Errorf("%s, %s: got %v", tc.timeout, tc.keys, fewest(r))
		}
		for _, c := range r.Search.Counterexamples {
			if find(check(t, saved(t, c.Scenario), Options{}), c.Finding.Key) == nil {
				t.Errorf("%s, %s: %s does not replay", tc.timeout, tc.keys, c.Finding.Key)
			}
		}
	}
}
