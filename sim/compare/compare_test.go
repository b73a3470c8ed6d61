package compare

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *scenarios.Scenario {
	return must(scenarios.Parse("test.toml", []byte(text))).Scenarios[0]
}

func scenario(keys string) *scenarios.Scenario { return parse("[[scenario]]\nname = 'x'\n" + keys) }

func columns(t *testing.T, sc *scenarios.Scenario, lists ...string) []*Column {
	t.Helper()
	return must(Run(t.Context(), sc, must(Vary(sc, lists...))...)).Columns
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A saga aborts here exactly if it was dealt a bad card, an error or a refusal, so the outcomes show the deal.
func TestOneSeedDealsEachDesignTheSameFaults(t *testing.T) {
	var deals []string
	for seed := range 3 {
		sc := scenario(fmt.Sprintf(`seed = %d
design = { retries = 0, jitter = "20ms" }
setup  = { stock = "UPDATE items SET stocked = 99, available = 99" }
start  = [{ count = 30, every = "5s", input = { customer = { pick = ["c1", "c1", "c1", "c2"] } } }]
faults = [{ kind = "reject", at = "reserve", chance = 0.2 }, { kind = "error", at = "create", chance = 0.3 }]`, seed))
		var dealt []string
		for _, c := range columns(t, sc, "protocol", "publish=outbox,cdc") {
			deal := ""
			for i := range 30 {
				deal += string(c.Result.Outcome(i)[0])
			}
			dealt = append(dealt, deal)
		}
		deals = append(deals, slices.Compact(dealt)...)
	}
	if len(deals) != 3 || deals[0] == deals[1] || deals[1] == deals[2] {
		t.Errorf("want one deal for each seed, got %q", deals)
	}
}

func TestMeasures(t *testing.T) {
	const ms = scenarios.Millisecond
	// With no relay each hop takes 10ms: a start and three calls make 70ms. o3's refusal is quicker, and must not count.
	sc := scenario(`design = { poll = "0ms" }
start  = [{}, { at = "10s" }, { at = "20s", input = { customer = "c2" } }]
faults = [{ kind = "error", at = "create", saga = "o2" }]`)
	c := columns(t, sc, "protocol=orchestration")[0]
	equal(t, c.Outcomes, map[scenarios.Outcome]int{scenarios.Completed: 2, scenarios.Aborted: 1})
	equal(t, []scenarios.Duration{c.P50, c.P99, c.Waited}, []scenarios.Duration{70 * ms, 190 * ms, 0})
	equal(t, []int{c.Messages, c.Result.Retries, c.Result.Undos}, []int{7 + 9 + 7, 1, 1})
	equal(t, c.Invariants, []Invariant{{"stock-is-conserved", (40 + 160 + 40) * ms, false}, {"paid-once", (20 + 140) * ms, false}})
	equal(t, c.Result.Digest, must(sim.Run(sc, sim.Options{})).Digest)
}

func TestAnAlwaysInvariantThatMendsIsNotFalseAtTheEnd(t *testing.T) {
	sc := parse(`
service.a.schema = "CREATE TABLE t (n)"
saga.s.step = [
  { name = "add", service = "a", do = "INSERT INTO t VALUES (1)", undo = "DELETE FROM t" },
  { name = "no",  service = "a", require = "SELECT 0" },
]
invariant = [{ name = "empty", when = "always", never = "SELECT n FROM a.t" }]`)
	all := columns(t, sc, "protocol=orchestration,direct")
	equal(t, all[0].Result.Findings[0].Kind, "invariant:empty")
	equal(t, []bool{all[0].Invariants[0].FalseAtEnd, all[1].Invariants[0].FalseAtEnd}, []bool{false, true})
}

func TestLinks(t *testing.T) {
	const confirms = `
service = { a.schema = "", b.schema = "", c.schema = "", d.schema = "" }
saga.s.step = [
  { name = "a", service = "a" },
  { name = "b", service = "b", confirm = "SELECT 1", when = "1" },
  { name = "c", service = "c", confirm = "SELECT 1" },
  { name = "d", service = "d", pivot = true },
]`
	for _, test := range []struct {
		sc           *scenarios.Scenario
		design, want string
	}{
		{scenario(""), "protocol=2pc", "orchestrator>stock orchestrator>payment orchestrator>order"},
		{scenario(""), "orchestrator=order", "order>stock order>payment"},
		{scenario(""), "protocol=choreography", "stock>payment payment>stock payment>order order>payment"},
		{scenario("design.deadline = '1s'"), "protocol=choreography", "stock>payment stock>order payment>stock payment>order order>payment"},
		{scenario(""), "protocol=monolith", ""},
		{scenario("model = 'credit'"), "protocol=monolith", "reports>monolith"},
		{scenario("model = 'credit'"), "orchestrator=orders", "orders>customers orders>payments reports>orders"},
		{parse(confirms), "protocol=choreography", "a>b b>a b>c b>d c>b c>d d>c"},
	} {
		var got []string
		for _, l := range columns(t, test.sc, test.design)[0].Links {
			got = append(got, l.Node+">"+l.Knows)
		}
		equal(t, strings.Join(got, " "), test.want)
	}
}

func TestBeforeAndAfter(t *testing.T) {
	c := must(Run(t.Context(), scenario("design.dedup = 'none'"), nil, Design{{Key: "dedup", Value: "inbox"}}))
	equal(t, []string{c.Columns[0].Settings[0].String(), c.Columns[1].Settings[0].String()}, []string{"dedup=none", "dedup=inbox"})
}

// fading is a context that is cancelled once it has been asked often enough, and so in the middle of a run.
type fading struct {
	context.Context
	left *int
}

func (f fading) Err() error {
	if *f.left--; *f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelStopsARun(t *testing.T) {
	left := 10
	_, err := Run(fading{t.Context(), &left}, scenario("start = [{ count = 100, every = '1s' }]"), nil)
	if !errors.Is(err, context.Canceled) || left < -2 {
		t.Errorf("got %v, after %d more steps", err, -left)
	}
}
