package reduce_test

import (
	"fmt"
	"maps"
	"regexp"
	"testing"

	"sagasim/sim"
	"sagasim/sim/search/reduce"
	"sagasim/sim/simtest"
)

// fingerprinted makes a model of three services, in which FOLD(table, n) stands for SQL that folds a number into the saga's row.
func fingerprinted(model string) string {
	for i := range 3 {
		model = fmt.Sprintf("service.s%d.schema = %q\n%s", i, simtest.FingerprintSchema, model)
	}
	const fold = `"INSERT INTO $1 VALUES (:saga, $2) ON CONFLICT DO UPDATE SET n = 10 * n + $2"`
	return regexp.MustCompile(`FOLD\((\w+), (\d)\)`).ReplaceAllString(model, fold)
}

func TestWhatFollowsTheLastFaultIsLeftOutOnlyWhereAnotherRunStandsForIt(t *testing.T) {
	const listener = `
saga.buy.step = [{ name = "first", service = "s0", pivot = true, do = FOLD(prints, 1) }]
handler = [{ name = "hear", service = "s1", on = "first.done", do = FOLD(heard, 2) }]`
	const relay = `
saga.buy.step = [{ name = "first", service = "s0", pivot = true, do = FOLD(prints, 1) }]
handler = [
  { name = "pass", service = "s1", on = "first.done", emit = "passed", do = FOLD(heard, 2) },
  { name = "hear", service = "s2", on = "passed", do = FOLD(prints, 3) },
]`
	const branches = `
saga.buy.step = [
  { name = "first", service = "s2", do = FOLD(prints, 1), undo = "" },
  { name = "side", service = "s1", do = FOLD(prints, 2), undo = FOLD(prints, 3) },
  { name = "write", service = "s0", after = ["first"], do = FOLD(prints, 4), undo = "" },
  { name = "next", service = "s2", after = ["write"], do = FOLD(prints, 5), undo = FOLD(prints, 6) },
]
handler = [{ name = "hear", service = "s0", on = "first.done", do = FOLD(%s, 7) }]`
	const timer = `
saga.buy.step = [
  { name = "first", service = "s0", pivot = true, do = FOLD(prints, 1) },
  { name = "last", service = "s1", do = FOLD(prints, 2) },
]
handler = [
  { name = "lapse", service = "s2", on = "first.done", delay = "5h", do = FOLD(prints, 3) },
  { name = "hear", service = "s2", on = "last.done", do = FOLD(prints, 4) },
]`
	for name, c := range map[string]struct{ model, design, kinds string }{
		"a brief outage of the broker loses a dual write": {relay, `protocol = "choreography", service.s1.publish = "send-after"`, `"outage"`},
		"a crash comes between a commit and its mark":     {listener, `service.s1.dedup = "mark-after"`, `"crash", "drop"`},
		"a crash before the commit follows a mark":        {listener, `service.s1.dedup = "mark-first"`, `"crash", "drop"`},
		"what is late waits for a timer that it can meet": {timer, `timeout = "never"`, `"delay"`},
		"a handler must come before a step's write":       {fmt.Sprintf(branches, "prints"), `retries = 0, barrier = false`, `"outage"`},
		"a handler may follow the coordinator's outage":   {fmt.Sprintf(branches, "heard"), `retries = 0, barrier = false, orchestrator = "s1"`, `"outage"`},
	} {
		t.Run(name, func(t *testing.T) {
			keys := fmt.Sprintf("\nscenario = [{ name = 'test', design = { %s }, explore = { faults = 1, kinds = [%s] } }]", c.design, c.kinds)
			p := compile(t, fingerprinted(c.model)+keys)
			plain := endingsOf(t, p, reduce.Set{Abstraction: sim.Abstraction{Remember: true, DeadMessages: true}})
			if reduced := endingsOf(t, p, reduce.All); len(plain) < 2 || !maps.Equal(plain, reduced) {
				t.Errorf("without reductions %v\nwith them %v", plain, reduced)
			}
		})
	}
}
