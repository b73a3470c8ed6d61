package search

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/sim"
)

const oneCharge = `
service.card.schema = "CREATE TABLE charges (saga TEXT)"
saga.buy.step = [{ name = "charge", service = "card", do = "INSERT INTO charges VALUES (:saga)", undo = "DELETE FROM charges WHERE saga = :saga" }]
invariant = [{ name = "it", never = "%s" }]`

// The first refusal is under way when a copy of the start has the coordinator begin again.
func TestACoordinatorThatBeginsAgainTakesAnOldReply(t *testing.T) {
	const paidForNothing = "SELECT 1 FROM card.charges, sim.sagas WHERE outcome = 'aborted'"
	const keys = `design = { saga_log = %t, dedup = "message-id", timeout = "never" }
explore = { faults = 3, kinds = ["reject", "duplicate", "crash"] }`
	for log, want := range map[bool]int{false: 3, true: 0} {
		sc := parseModel(t, fmt.Sprintf(oneCharge, paidForNothing), fmt.Sprintf(keys, log))
		if got := fewest(check(t, sc, Options{}))["invariant:it"]; got != want {
			t.Errorf("saga_log = %t: got %d faults, want %d", log, got, want)
		}
	}
}

func TestCopiesOfOneAttemptAreToldFromAttempts(t *testing.T) {
	const thrice = "SELECT count(*) FROM card.charges HAVING count(*) > 2"
	const keys = "design = { dedup = \"message-id\", retries = %d }\nexplore = { faults = 2, kinds = [\"delay\", \"duplicate\"] }"
	for retries, want := range []map[string]int{{}, {"duplicate-effect@charge": 1}, {"duplicate-effect@charge": 1, "invariant:it": 1}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(oneCharge, thrice), fmt.Sprintf(keys, retries)), want)
	}
}

// A copy can do nothing once a mark has been written, but a crash may come between the commit and that.
func TestEachCrashBeforeAMarkLetsACopyRun(t *testing.T) {
	const thrice = "SELECT count(*) FROM card.charges HAVING count(*) > 2"
	for dedup, want := range map[string]map[string]int{"mark-after": {"duplicate-effect@charge": 1, "invariant:it": 2}, "inbox": {}} {
		keys := fmt.Sprintf("design.dedup = %q\nexplore = { faults = 2, kinds = [\"crash\"] }", dedup)
		wantFewest(t, parseModel(t, fmt.Sprintf(oneCharge, thrice), keys), want)
	}
}

// The first attempt has its mark, and comes again during the outage. It must not be counted among the copies that wait.
func TestADeadCopyTakesNoRetrysPlaceInAnOutage(t *testing.T) {
	const keys = "design = { dedup = \"message-id\", publish = \"send-after\" }\nexplore = { faults = 1, kinds = [\"outage\"] }"
	for times, want := range map[int]map[string]int{4: {"duplicate-effect@charge": 1, "invariant:it": 1}, 5: {"duplicate-effect@charge": 1}} {
		never := fmt.Sprint("SELECT count(*) FROM card.charges HAVING count(*) = ", times)
		wantFewest(t, parseModel(t, fmt.Sprintf(oneCharge, never), keys), want)
	}
}

func TestWholeTransactionsMakeNoMessageDeadThatAReplayWouldNot(t *testing.T) {
	const keys = `design = { dedup = "message-id", isolation = "read-committed", publish = "send-after" }
explore = { faults = 2, kinds = ["crash"] }`
	text := fmt.Sprintf(oneCharge, "SELECT count(*) FROM card.charges HAVING count(*) > 2")
	wantFewest(t, parseModel(t, text, keys), map[string]int{"duplicate-effect@charge": 1, "invariant:it": 2})
}

// Both runs of `count` come after the second of `first`, so the first has been overtaken by the crash and the copy of the start.
func TestARequestIsTriedAfterTheSagaHasBegunAgain(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (n INTEGER)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
service.c.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [
  { name = "first", service = "a", do = "INSERT INTO t VALUES (0)", undo = "" },
  { name = "count", service = "a", do = "INSERT INTO t SELECT count(*) FROM t WHERE n = 0", undo = "" },
  { name = "aside", service = "b", after = "first", do = "INSERT INTO t VALUES (0)", undo = "" },
  { name = "last", service = "c", after = "aside", do = "INSERT INTO t VALUES (0)", undo = "" },
]
invariant = [{ name = "it", never = "SELECT 1 WHERE (SELECT count(*) FROM c.t) = 2 AND (SELECT count(*) FROM a.t WHERE n = 2) = 2" }]`
	const keys = `design = { saga_log = %t, dedup = "message-id", timeout = "never" }
explore = { faults = 2, kinds = ["crash", "duplicate"] }`
	for log, want := range map[bool]int{false: 2, true: 0} {
		if got := fewest(check(t, parseModel(t, text, fmt.Sprintf(keys, log)), Options{}))["invariant:it"]; got != want {
			t.Errorf("saga_log = %t: got %d faults, want %d", log, got, want)
		}
	}
}

func TestTheClockRunsOnlyForAnUndoThatLeavesItsStepStanding(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE orders (id TEXT, at INTEGER)"
saga.buy.step = [{ name = "open", service = "shop", do = "INSERT INTO orders VALUES (:saga, :now)", undo = "DELETE FROM orders WHERE id = %s" }]`
	for id, want := range map[string]bool{":saga": false, "'nobody'": true} {
		r := check(t, parseModel(t, fmt.Sprintf(text, id), "design.barrier = false\nexplore = { faults = 1 }"), Options{})
		runs := slices.ContainsFunc(r.Search.Obstacles, func(o sim.Obstacle) bool { return o.Reduction == "frozen clock" })
		if runs != want {
			t.Errorf("id = %s: %+v", id, r.Search.Obstacles)
		}
	}
}
