package search

import (
	"fmt"
	"testing"
)

// Two steps side by side, which no reduction could tell apart but for the scenario's own fault. The timed run takes left first.
const sideBySide = `
design = { retries = 0 }
service.a.schema = "CREATE TABLE t (n INTEGER)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [
  { name = "left", service = "a", do = "INSERT INTO t VALUES (1)", undo = "INSERT INTO t VALUES (-1)" },
  { name = "right", service = "b", after = [], do = "INSERT INTO t VALUES (1)", undo = "INSERT INTO t VALUES (-1)" },
]
invariant = [{ name = "order", never = "%s" }]`

func TestAScenariosOwnFaultIsTriedOnAllThatItCanMeetFirst(t *testing.T) {
	const leftRan, aborted = "SELECT 1 FROM a.t", "SELECT 1 FROM sim.sagas WHERE outcome = 'aborted'"
	for _, c := range []struct {
		never, fault string
		found        bool
	}{
		{leftRan, `kind = "reject", at = "*"`, true},
		{leftRan, `kind = "reject", at = "left"`, false},
		// The other reply times out only if it comes after the crash.
		{aborted, `kind = "crash", at = "right.reply", for = "5s"`, true},
		{aborted, `kind = "crash", at = "right.reply", for = "0s"`, false},
	} {
		sc := parseModel(t, fmt.Sprintf(sideBySide, c.never), "faults = [{ "+c.fault+" }]\nexplore = { faults = 0 }")
		want := map[string]int{}
		if c.found {
			want["invariant:order"] = 0
		}
		wantFewest(t, sc, want)
		if sc.Explore = nil; !check(t, sc, Options{}).Passed() {
			t.Errorf("the timed run fails with %s, so the search has shown nothing", c.fault)
		}
	}
}

// The fault drops the last reply, unless the reply to a copy of the first request comes just before that.
func TestAScenariosOwnFaultCountsTheReplyOfADeadMessage(t *testing.T) {
	const text = `
design = { retries = 0, delivery = "at-most-once", service.b.dedup = "none" }
service.a.schema = "CREATE TABLE t (n INTEGER)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [
  { name = "first", service = "a", do = "INSERT INTO t VALUES (1)", undo = "" },
  { name = "second", service = "b", do = "INSERT INTO t VALUES (1)", undo = "" },
]
invariant = [{ name = "order", never = "SELECT 1 FROM sim.sagas WHERE outcome = 'completed' AND (SELECT count(*) FROM b.t) = 1" }]`
	const keys = `faults = [{ kind = "drop", at = "*", skip = 3, times = %d }]
explore = { faults = 1, kinds = ["duplicate"] }`
	for times, want := range map[int]map[string]int{1: {"invariant:order": 1, "duplicate-effect@second": 1}, 2: {"duplicate-effect@second": 1}} {
		wantFewest(t, parseModel(t, text, fmt.Sprintf(keys, times)), want)
	}
}

func TestAFaultThatMayNeverStrikeLeavesASearchSmall(t *testing.T) {
	plain := check(t, parse(t, "explore = { faults = 2 }"), Options{}).Search.States
	r := check(t, parse(t, "faults = [{ kind = \"error\", at = \"charge.undo\", chance = 1, times = 1 }]\nexplore = { faults = 2 }"), Options{})
	if !r.Passed() || r.Search.States > 2*plain {
		t.Errorf("%d states, against %d without the fault: %v", r.Search.States, plain, r.Failures())
	}
}

// The stale reply at the first restart is the only message that reaches the orchestrator then. Down from there on, it keeps its timers from firing.
func TestAnOutageCanBeginWithADeadMessage(t *testing.T) {
	const text = `
design = { retries = 1, deadline = "3s" }
service.a.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [{ name = "one", service = "a", do = "INSERT INTO t VALUES (1)", undo = "DELETE FROM t" }]
invariant = [{ name = "completes", never = "SELECT 1 FROM sim.sagas WHERE outcome = 'completed'" }]`
	const keys = `faults = [{ kind = "crash", at = "one", for = "2s", times = 2 }]
explore = { faults = 1, kinds = [%q] }`
	for kind, want := range map[string]map[string]int{"outage": {"invariant:completes": 1}, "error": {}} {
		wantFewest(t, parseModel(t, text, fmt.Sprintf(keys, kind)), want)
	}
}

// The retry's copy of the event is due a second after the first, and a day from now. Only a mark that is shorter expires between them.
func TestFarCopiesOfAnEventThatAreDueApartAreTwo(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (saga TEXT)"
service.b.schema = "CREATE TABLE u (saga TEXT)"
service.c.schema = "CREATE TABLE n (v INTEGER CHECK (v < 9)); INSERT INTO n VALUES (0)"
saga.go.input = { gift = 0 }
saga.go.step = [
  { name = "one", service = "a", pivot = true, do = "INSERT INTO t VALUES (:saga)" },
  { name = "two", service = "c", do = "UPDATE n SET v = v + 1" },
]
handler = [{ name = "later", service = "b", on = "one.done", delay = "24h", do = "INSERT INTO u SELECT :saga WHERE :gift" }]`
	const keys = `design.service.b.dedup_ttl = %q
start = [{}, { at = "10ms", input = { gift = 1 } }]
faults = [{ kind = "timeout", at = "one" }]
explore = { faults = 0 }`
	for ttl, want := range map[string]map[string]int{"500ms": {"duplicate-effect@later": 0}, "1m": {}} {
		wantFewest(t, parseModel(t, text, fmt.Sprintf(keys, ttl)), want)
	}
}
