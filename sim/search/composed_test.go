package search

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/simtest"
)

func parseModel(t *testing.T, text, keys string) *scenarios.Scenario {
	t.Helper()
	// A saved counterexample names the file as its model.
	path := filepath.Join(t.TempDir(), "model.toml")
	if err := os.WriteFile(path, []byte(text+"\n[[scenario]]\nname = \"test\"\n"+keys), 0o600); err != nil {
		t.Fatal(err)
	}
	return simtest.Load(t, path)[0]
}

func wantFewest(t *testing.T, sc *scenarios.Scenario, want map[string]int) {
	t.Helper()
	r := check(t, sc, Options{alwaysComposes: true})
	if got := fewest(r); !maps.Equal(got, want) || !r.Search.Complete {
		t.Errorf("%v with %+v: got %v, want %v %s", sc.Changed(), *sc.Explore, got, want, r.Incomplete)
	}
}

const lockedDesk = `
service.desk.schema = "CREATE TABLE desk (busy INTEGER); INSERT INTO desk VALUES (0)"
invariant = [{ name = "served", never = "SELECT id FROM sim.sagas WHERE outcome = 'aborted'" }]
[[saga.visit.step]]
name = "sit"
service = "desk"
wait = "SELECT count(*) FROM desk WHERE NOT busy"
do = "UPDATE desk SET busy = 1"
undo = "UPDATE desk SET busy = 0"
confirm = "UPDATE desk SET busy = 0"`

// In the product one saga keeps the lock for as long as it likes, so that the other times out.
func TestASagaThatStallsCostsAFault(t *testing.T) {
	for faults, want := range []map[string]int{{}, {"invariant:served": 1}} {
		keys := fmt.Sprintf("start = { count = 2 }\nexplore = { faults = %d, kinds = [\"delay\"] }\ndesign.retries = 0", faults)
		wantFewest(t, parseModel(t, lockedDesk, keys), want)
	}
}

const twoShops = `
service.a.schema = "CREATE TABLE t (id TEXT)"
service.b.schema = "CREATE TABLE t (id TEXT)"
saga.left.step = [{ name = "l", service = "a" }]
saga.right.step = [{ name = "r", service = "%s" }]
invariant = [{ name = "one-survives", never = "SELECT count(*) FROM sim.sagas WHERE outcome = 'aborted' HAVING count(*) = 2" }]`

func TestAnOutageIsOneFaultOnlyForTheSagasThatItMeets(t *testing.T) {
	const keys = "start = [{ saga = \"left\" }, { saga = \"right\" }]\nexplore = { faults = 2, kinds = [\"outage\"] }\ndesign = { retries = 1 }"
	for service, faults := range map[string]int{"a": 1, "b": 2} {
		wantFewest(t, parseModel(t, fmt.Sprintf(twoShops, service), keys), map[string]int{"invariant:one-survives": faults})
	}
}

// The timed run starts both at once. Only a later start finds the first saga parked, and that takes no fault.
func TestAnotherSagasParkedWorkTurnsAStartAway(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE t (n INTEGER CHECK (n > 0))"
saga.buy.step = [{ name = "open", service = "shop", pivot = true }, { name = "fail", service = "shop", do = "INSERT INTO t VALUES (0)" }]
invariant = [{ name = "all-begin", never = "SELECT id FROM sim.sagas WHERE outcome = 'not-started'" }]`
	const keys = "start = { count = 2 }\nexplore = { faults = 1, kinds = [\"drop\"] }\ndesign = { recovery_retries = 0, give_up = %q }"
	for giveUp, faults := range map[string]int{"degrade": 0, "ticket": 1} {
		r := check(t, parseModel(t, text, fmt.Sprintf(keys, giveUp)), Options{alwaysComposes: true})
		if got, found := fewest(r)["invariant:all-begin"]; !found || got != faults {
			t.Errorf("%s: got %v", giveUp, fewest(r))
		}
	}
}

func TestAnOutageCanEndAmidTheRetriesOfTwoCalls(t *testing.T) {
	const text = `
service.card.schema = "CREATE TABLE charges (saga TEXT)"
saga.buy.step = [{ name = "charge", service = "card", do = "INSERT INTO charges VALUES (:saga)", undo = "DELETE FROM charges WHERE saga = :saga" }]
invariant = [{ name = "not-all-thrice", never = "SELECT count(*) FROM charges HAVING count(*) = 6" }]`
	for kinds, want := range map[string]map[string]int{
		`"delay", "outage"`: {"duplicate-effect@charge": 1, "invariant:not-all-thrice": 1},
		`"delay"`:           {"duplicate-effect@charge": 1},
	} {
		keys := "design.dedup = \"none\"\nstart = { count = 2 }\nexplore = { faults = 1, kinds = [" + kinds + "] }"
		wantFewest(t, parseModel(t, text, keys), want)
	}
}

func TestAnotherSagaCanPutATimerBetweenTwoOthers(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE desk (busy INTEGER); INSERT INTO desk VALUES (0); CREATE TABLE meals (state TEXT); INSERT INTO meals VALUES ('none')"
saga.clean.step = [{ name = "close", service = "desk", pivot = true, do = "UPDATE desk SET busy = 1" }]
saga.visit.step = [{ name = "sit", service = "desk", pivot = true, wait = "SELECT NOT max(busy) FROM desk" }]
handler = [
  { name = "reopen", service = "desk", on = "close.done", delay = "%s", do = "UPDATE desk SET busy = 0" },
  { name = "cook", service = "desk", on = "sit.done", delay = "3s", do = "UPDATE meals SET state = 'cooked' WHERE state = 'none'" },
  { name = "serve", service = "desk", on = "sit.done", delay = "6s", do = "UPDATE meals SET state = 'served' WHERE state = 'cooked'" },
  { name = "leave", service = "desk", on = "visit.started", delay = "10s", do = "UPDATE meals SET state = 'wasted' WHERE state = 'cooked'" },
]
invariant = [{ name = "no-waste", never = "SELECT state FROM meals WHERE state = 'wasted'" }]`
	const keys = "design.timeout = \"never\"\nstart = [{ saga = \"visit\" }, { saga = \"clean\" }]\nexplore = { faults = 0 }"
	for closedFor, want := range map[string]map[string]int{"5s": {"invariant:no-waste": 0}, "1s": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, closedFor), keys), want)
	}
}

func TestFarTimersOfLikeLengthsComeInEitherOrder(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE desk (busy INTEGER); INSERT INTO desk VALUES (0)"
service.kitchen.schema = "CREATE TABLE meals (state TEXT, at INTEGER)"
saga.clean.step = [{ name = "close", service = "desk", pivot = true, do = "UPDATE desk SET busy = 1" }]
saga.visit.step = [
  { name = "sit", service = "desk", pivot = true, wait = "SELECT NOT max(busy) FROM desk" },
  { name = "pick", service = "kitchen" },
  { name = "ask", service = "kitchen", do = "INSERT INTO meals VALUES ('asked', :now)" },
]
handler = [
  { name = "reopen", service = "desk", on = "close.done", delay = "%s", do = "UPDATE desk SET busy = 0" },
  { name = "serve", service = "kitchen", on = "ask.done", delay = "25m", do = "UPDATE meals SET state = 'served' WHERE state = 'asked'" },
  { name = "leave", service = "kitchen", on = "visit.started", delay = "28m", do = "UPDATE meals SET state = 'wasted' WHERE state = 'asked'" },
]
invariant = [{ name = "no-waste", never = "SELECT state FROM meals WHERE state = 'wasted'" }]`
	const keys = "design.timeout = \"never\"\nstart = [{ saga = \"visit\" }, { saga = \"clean\" }]\nexplore = { faults = 0 }"
	for closedFor, want := range map[string]map[string]int{"5m": {"invariant:no-waste": 0}, "1m": {}} {
		if got := fewest(check(t, parseModel(t, fmt.Sprintf(text, closedFor), keys), Options{})); !maps.Equal(got, want) {
			t.Errorf("closed for %s: got %v, want %v", closedFor, got, want)
		}
	}
}

// If the signal comes at once, both timers are set in one instant. The state in between is otherwise the same as if it came later.
func TestFarTimersThatAreSetTogetherComeInEitherOrder(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (log TEXT); INSERT INTO t VALUES ('')"
service.b.schema = "CREATE TABLE u (n INTEGER); INSERT INTO u VALUES (1)"
saga.x.signal.go = {}
handler = [
  { name = "first", service = "b", on = "x.started", delay = "%s", emit = "one" },
  { name = "pause", service = "b", on = "go", delay = "2s", emit = "paused" },
  { name = "second", service = "b", on = ["one", "paused"], emit = "two" },
  { name = "add", service = "b", on = "two", do = "UPDATE u SET n = n + 1", emit = "added" },
  { name = "double", service = "b", on = "two", do = "UPDATE u SET n = n * 2", emit = "doubled" },
  { name = "third", service = "b", on = ["added", "doubled"], emit = "three", end = "completed" },
  { name = "early", service = "a", on = "one", delay = "24h", do = "UPDATE t SET log = log || 'e'" },
  { name = "late", service = "a", on = "three", delay = "24h", do = "UPDATE t SET log = log || 'l'" },
]
invariant = [{ name = "in-order", never = "SELECT 1 FROM t WHERE log = 'le'" }]`
	const keys = "signals = [{ name = \"go\", at = \"1m\" }]\nexplore = { faults = 0 }"
	for delay, want := range map[string]map[string]int{"2s": {"invariant:in-order": 0}, "1s": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, delay), keys), want)
	}
}

// How long the guest has waited for the desk decides whether two timers in a row end before one that is a little longer.
func TestFarTimersInARowComeInEitherOrderWithALongOne(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE desk (busy INTEGER); INSERT INTO desk VALUES (0)"
service.kitchen.schema = "CREATE TABLE meals (state TEXT)"
saga.clean.step = [{ name = "close", service = "desk", pivot = true, do = "UPDATE desk SET busy = 1" }]
saga.visit.step = [
  { name = "sit", service = "desk", pivot = true, wait = "SELECT NOT max(busy) FROM desk" },
  { name = "pick", service = "kitchen" },
  { name = "ask", service = "kitchen", do = "INSERT INTO meals VALUES ('asked')" },
]
handler = [
  { name = "reopen", service = "desk", on = "close.done", delay = "%s", do = "UPDATE desk SET busy = 0" },
  { name = "cook", service = "kitchen", on = "ask.done", delay = "24h3m", emit = "cooked" },
  { name = "serve", service = "kitchen", on = "cooked", delay = "24h3m", do = "UPDATE meals SET state = 'served' WHERE state = 'asked'" },
  { name = "leave", service = "kitchen", on = "visit.started", delay = "48h8m", do = "UPDATE meals SET state = 'wasted' WHERE state = 'asked'" },
]
invariant = [{ name = "no-waste", never = "SELECT state FROM meals WHERE state = 'wasted'" }]`
	const keys = "design.timeout = \"never\"\nstart = [{ saga = \"visit\" }, { saga = \"clean\" }]\nexplore = { faults = 0 }"
	for closedFor, want := range map[string]map[string]int{"5m": {"invariant:no-waste": 0}, "1m": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, closedFor), keys), want)
	}
}

// Were the copies one state, the arrival of either would lead back to it, and the run would never end.
func TestARunEndsThoughAnInboxGetsTwoCopies(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE t (n INTEGER)"
service.stock.schema = "CREATE TABLE t (n INTEGER)"
service.mail.schema = "CREATE TABLE t (n INTEGER)"
saga.buy.step = [
  { name = "open", service = "shop", confirm = "SELECT 1" },
  { name = "take", service = "stock", do = "INSERT INTO t VALUES (1)", undo = "DELETE FROM t" },
]
handler = [{ name = "greet", service = "mail", on = "buy.started", do = "INSERT INTO t VALUES (1)" }]
invariant = [{ name = "never-parked", when = "always", never = "SELECT id FROM sim.sagas WHERE outcome = 'parked'" }]`
	for publish, orphans := range map[string]bool{"send-first": true, "outbox": false} {
		keys := fmt.Sprintf(`design = { protocol = "routing-slip", retries = 1, dedup_ttl = "24h", publish = %q }
explore = { faults = 1, kinds = ["error"] }`, publish)
		found := fewest(check(t, parseModel(t, text, keys), Options{}))
		if _, got := found["orphan@take"]; got != orphans {
			t.Errorf("%s: got %v", publish, found)
		}
	}
}

func TestARunEndsThoughEveryAttemptHasWaited(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE desk (busy INTEGER); INSERT INTO desk VALUES (0); CREATE TABLE seated (saga TEXT)"
saga.clean.step = [{ name = "close", service = "desk", pivot = true, do = "UPDATE desk SET busy = 1" }]
saga.visit.step = [{ name = "sit", service = "desk", wait = "SELECT NOT max(busy) FROM desk", do = "INSERT INTO seated VALUES (:saga)", undo = "DELETE FROM seated" }]
handler = [{ name = "reopen", service = "desk", on = "close.done", delay = "%s", do = "UPDATE desk SET busy = 0" }]
invariant = [{ name = "served", never = "SELECT id FROM sim.sagas WHERE outcome = 'aborted'" }]`
	const keys = "start = [{ saga = \"visit\" }, { saga = \"clean\" }]\nexplore = { faults = 0 }"
	for closedFor, want := range map[string]map[string]int{"1m": {"invariant:served": 0}, "500ms": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, closedFor), keys), want)
	}
}

func TestARetryThatNeverEndsHoldsUpASharedQueue(t *testing.T) {
	const text = `
service.front.schema = "CREATE TABLE t (n INTEGER)"
service.back.schema = "CREATE TABLE t (n INTEGER CHECK (n > 0))"
saga.jam.step = [{ name = "open", service = "front", pivot = true }, { name = "fail", service = "back", do = "INSERT INTO t VALUES (0)" }]
saga.pass.step = [{ name = "enter", service = "front", pivot = true }, { name = "leave", service = "back", do = "INSERT INTO t VALUES (1)" }]`
	for ordering, want := range map[string]map[string]int{"saga": {"stuck@fail": 0}, "service": {"stuck@fail": 0, "stuck@leave": 0}} {
		// The timed run has the saga that passes go first.
		keys := `start = [{ saga = "pass" }, { saga = "jam" }]
explore = { faults = 0 }
design = { protocol = "choreography", ordering = "` + ordering + `" }`
		wantFewest(t, parseModel(t, text, keys), want)
	}
}

func TestASecondRunThatOnlyStampsARowAgainIsFound(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE orders (state TEXT, touched INTEGER); INSERT INTO orders VALUES ('new', 0)"
saga.pay.step = [{ name = "mark", service = "shop", pivot = true, do = "UPDATE orders SET state = 'paid', touched = %s" }]`
	for stamp, want := range map[string]map[string]int{":now": {"duplicate-effect@mark": 1}, "7": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, stamp), "design.dedup = \"none\"\nexplore = { faults = 1 }"), want)
	}
}

func TestASearchEndsThoughASweepAsksForAHungCallAgain(t *testing.T) {
	sc := parse(t, "design = { exhausted = \"hang\", reconcile = \"1m\" }\nexplore = { faults = 1 }")
	if r := check(t, sc, Options{MaxStates: 1000}); !r.Search.Complete {
		t.Error(r.Incomplete)
	}
}

// Only once another saga's two faults have left a seat too many can a saga get past its second step. It then has none to spend.
func TestASagaIsNotSearchedWithFaultsThatAnotherHasSpent(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE seats (n INTEGER CHECK (n >= 0)); INSERT INTO seats VALUES (1)"
saga.buy.step = [
  { name = "one", service = "a", do = "UPDATE seats SET n = n - 1", undo = "UPDATE seats SET n = n + 1" },
  { name = "two", service = "a", do = "UPDATE seats SET n = n - 1", pivot = true },
  { name = "three", service = "a" },
  { name = "four", service = "a", after = ["two"] },
  { name = "five", service = "a", after = ["two", "three", "four"] },
]
invariant = [{ name = "none-completes", never = "SELECT id FROM sim.sagas WHERE outcome = 'completed'" }]`
	const keys = `start.count = 2
design = { protocol = "choreography", retries = 1, barrier = false, deadline = "1.5s" }
explore = { faults = 2 }`
	r := check(t, parseModel(t, text, keys), Options{alwaysComposes: true, MaxStates: 5000})
	if !r.Search.Complete || fewest(r)["invariant:none-completes"] != 2 {
		t.Errorf("got %v %s", fewest(r), r.Incomplete)
	}
}

func TestSearchesStayAsSmallAsTheyAre(t *testing.T) {
	for _, c := range []struct {
		file, name string
		states     int
	}{
		{"built-in", "2s-shop-5-sagas", 20_000},
		{"built-in", "10s-trip-2-sagas", 25_000},
		{"built-in", "10s-credit-2-sagas", 10_000},
		{"built-in", "60s-delivery-5-sagas", 20_000},
		{"chain", "10s-chain-2pc", 30_000},
		{"fan-out", "2s-eight-handlers", 2_000},
		{"built-in", "10s-shop-2-sagas-ordering-service", 45_000},
		{"designs", "10s-delivery-2-sagas-2pc", 35_000},
		{"designs", "2s-shop-3pc-1-fault", 18_000},
		{"provider", "2s-provider-1-saga", 76_000},
		{"flawed", "10s-shop-2-sagas-mark-after", 42_000},
		{"flawed", "10s-shop-2-sagas-no-saga-log", 18_000},
		{"flawed", "10s-shop-2-sagas-message-id", 120_000},
		{"real-systems", "10s-shop-2-sagas-temporal-read-committed", 30_000},
	} {
		sc := simtest.Named(t, "../../docs/bench/searches/"+c.file+".toml", c.name)
		if r := check(t, sc, Options{MaxStates: c.states}); !r.Search.Complete {
			t.Errorf("%s: %s", c.name, r.Incomplete)
		}
	}
}

// The handler's delay has begun by then, which it has not if the broker goes down as the step is taken up.
func TestAnotherSagaCanTakeTheBrokerDownBetweenTwoTurns(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE seats (saga TEXT PRIMARY KEY, state TEXT, lapsed INTEGER)"
saga.visit.step = [{ name = "sit", service = "desk", do = "INSERT INTO seats VALUES (:saga, 'taken', 0)", undo = "UPDATE seats SET state = 'left' WHERE saga = :saga" }]
handler = [{ name = "lapse", service = "desk", on = "sit.done", delay = "1h", do = "UPDATE seats SET lapsed = state = 'taken' WHERE saga = :saga" }]
invariant = [{ name = "left-in-time", never = "SELECT saga FROM seats WHERE state = 'left' AND lapsed" }]`
	for kinds, want := range map[string]map[string]int{`"outage"`: {"invariant:left-in-time": 1}, `"drop"`: {}} {
		wantFewest(t, parseModel(t, text, "start = { count = 2 }\nexplore = { faults = 1, kinds = ["+kinds+"] }"), want)
	}
}

// After one timeout the timer is still far off, and so would seem as far as with none.
func TestLongTimeoutsAddUpToAFarTimer(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE seats (state TEXT); INSERT INTO seats VALUES ('held')"
saga.visit.step = [
  { name = "knock", service = "desk" },
  { name = "ask", service = "desk" },
  { name = "sit", service = "desk", pivot = true, do = "UPDATE seats SET state = iif(state = 'held', 'taken', 'late')" },
]
handler = [{ name = "lapse", service = "desk", on = "visit.started", delay = "%s", do = "UPDATE seats SET state = 'lapsed' WHERE state = 'held'" }]
invariant = [{ name = "in-time", never = "SELECT 1 FROM seats WHERE state = 'late'" }]`
	const keys = `design = { timeout = "9m", retries = 1, recovery_retries = 1, delivery = "at-most-once" }
explore = { faults = 3, kinds = ["drop"] }`
	for delay, want := range map[string]bool{"20m": true, "40m": false} {
		found := fewest(check(t, parseModel(t, fmt.Sprintf(text, delay), keys), Options{}))
		if got := found["invariant:in-time"] == 3; got != want {
			t.Errorf("after %s: got %v", delay, found)
		}
	}
}

func TestOneFaultAtAStartCanStrikeSeveralSagas(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE t (saga TEXT)"
saga.buy.step = [{ name = "take", service = "shop", pivot = true, do = "INSERT INTO t VALUES (:saga)" }]
invariant = [{ name = "one-ends", never = "SELECT 1 FROM sim.sagas WHERE outcome IN ('not-started', 'stuck') GROUP BY 1 HAVING count(*) = 2 AND min(outcome) = 'not-started'" }]`
	for keys, want := range map[string]bool{
		`explore = { faults = 1, kinds = ["crash", "outage"] }`:                  true,
		`explore = { faults = 1, kinds = ["crash"] }`:                            false,
		"explore = { faults = 1, kinds = [\"crash\"] }\ndesign.saga_log = false": true,
	} {
		found := fewest(check(t, parseModel(t, text, "start = { count = 2 }\n"+keys), Options{alwaysComposes: true}))
		if got := found["invariant:one-ends"] == 1; got != want {
			t.Errorf("%s: got %v", keys, found)
		}
	}
}

// Alone, the second run would get the number of the row that it has deleted, and change nothing.
func TestAnotherSagaCanTakeTheNumberOfADeletedRow(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE seats (%ssaga TEXT)"
saga.visit.step = [{ name = "sit", service = "desk", pivot = true, do = "DELETE FROM seats WHERE saga = :saga; INSERT INTO seats (saga) VALUES (:saga)" }]`
	const keys = "start = { count = 2 }\ndesign.dedup = \"none\"\nexplore = { faults = 1, kinds = [\"duplicate\"] }"
	for number, want := range map[string]map[string]int{"id INTEGER PRIMARY KEY, ": {"duplicate-effect@sit": 1}, "": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, number), keys), want)
	}
}

func TestACrashAtACommitBreaksOffAnotherSagasTransaction(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (saga TEXT)"
saga.buy.step = [{ name = "take", service = "a", do = "INSERT INTO t VALUES (:saga)", undo = "DELETE FROM t WHERE saga = :saga" }]
invariant = [{ name = "one-survives", never = "SELECT count(*) FROM sim.sagas WHERE outcome = 'aborted' HAVING count(*) = 2" }]`
	const keys = "start = { count = 2 }\ndesign = { transport = \"call\", retries = 0, isolation = %q }\nexplore = { faults = 1, kinds = [\"crash\"] }"
	for level, want := range map[string]map[string]int{"repeatable-read": {"invariant:one-survives": 1}, "serializable": {}} {
		if got := fewest(check(t, parseModel(t, text, fmt.Sprintf(keys, level)), Options{})); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", level, got, want)
		}
	}
}

func TestAnOutageOfTheBrokerLosesTheSendsOfAllOpenTransactions(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (saga TEXT)"
service.b.schema = "CREATE TABLE t (saga TEXT)"
saga.buy.step = [{ name = "open", service = "b" }, { name = "take", service = "a", do = "INSERT INTO t VALUES (:saga)", undo = "" }]
handler = [{ name = "tell", service = "b", on = "take.done", do = "INSERT INTO t VALUES (:saga)" }]
invariant = [{ name = "one-is-told", never = "SELECT 1 WHERE (SELECT count(*) FROM a.t) = 2 AND NOT EXISTS (SELECT 1 FROM b.t)" }]`
	const keys = "start.count = 2\ndesign = { protocol = \"choreography\", publish = \"send-after\", isolation = %q }\nexplore = { faults = 1 }"
	for level, want := range map[string]bool{"read-committed": true, "serializable": false} {
		found := fewest(check(t, parseModel(t, text, fmt.Sprintf(keys, level)), Options{}))
		if _, got := found["invariant:one-is-told"]; got != want {
			t.Errorf("%s: got %v", level, found)
		}
	}
}

// With the timeout held up, the request comes again first, and its mark is taken for a success.
func TestAnotherSagaCanHoldATimeoutUpUntilARedelivery(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE seats (saga TEXT)"
saga.visit.step = [{ name = "sit", service = "desk", do = "INSERT INTO seats VALUES (:saga)", undo = "DELETE FROM seats WHERE saga = :saga" }]`
	const keys = "design = { retries = 0, dedup = \"mark-first\" }\nstart = { count = 2 }\nexplore = { faults = %d, kinds = [\"outage\"] }"
	for faults, want := range map[int]bool{1: false, 2: true} {
		found := fewest(check(t, parseModel(t, text, fmt.Sprintf(keys, faults)), Options{alwaysComposes: true}))
		if _, got := found["missing-effect@sit"]; got != want {
			t.Errorf("with %d faults: got %v", faults, found)
		}
	}
}

// Both orders leave the same data. Only after one of them is the row still as the step has left it, so that its idle undo does not count.
func TestAnIdleUndoIsJudgedAfterEitherOrderOfTheWrites(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (id INTEGER PRIMARY KEY, state TEXT, note TEXT); INSERT INTO t VALUES (1, 'free', '')"
saga.buy.step = [
  { name = "take", service = "a", do = "UPDATE t SET state = 'held'", undo = "UPDATE t SET state = 'free' WHERE id = 2" },
  { name = "note", service = "a", after = [%s], do = "UPDATE t SET note = 'x'", undo = "" },
  { name = "no", service = "a", after = ["take", "note"], require = "SELECT 0" },
]`
	for after, want := range map[string]map[string]int{"": {"orphan@take": 0}, `"take"`: {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, after), "explore = { faults = 0 }"), want)
	}
}

// No fault at its own start leaves this saga as one that never began.
func TestAnotherSagasOutageCanTurnAStartAway(t *testing.T) {
	const text = `
service.desk.schema = "CREATE TABLE seats (saga TEXT)"
saga.visit.signal.go = {}
saga.visit.step = [{ name = "sit", service = "desk" }, { name = "eat", service = "desk", await = "go", await_for = "25m" }]
saga.clean.step = [{ name = "sweep", service = "desk" }]
invariant = [{ name = "all-start", never = "SELECT id FROM sim.sagas WHERE outcome = 'not-started' AND id = 'o1'" }]`
	const keys = `start = [{ saga = "visit" }, { saga = "clean" }]
signals = [{ name = "go", at = "1s" }]
design = { protocol = "choreography", deadline = "15m", max_delay = "5s", delivery = "at-most-once" }
explore = { faults = 1, kinds = [%q] }`
	for kind, want := range map[string]bool{"outage": true, "error": false} {
		found := fewest(check(t, parseModel(t, text, fmt.Sprintf(keys, kind)), Options{alwaysComposes: true}))
		if _, got := found["invariant:all-start"]; got != want {
			t.Errorf("with an %s: got %v", kind, found)
		}
	}
}
