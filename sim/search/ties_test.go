package search

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/script"
	"sagasim/sim/simtest"
)

// A hold lapses after a week, and a parcel leaves some time after its approval. Only an approval on the last day can ship what has lapsed.
const lapsingHold = `
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY, lapsed INTEGER DEFAULT 0, approved INTEGER DEFAULT 0, shipped INTEGER DEFAULT 0)"
saga.x.signal.go = {}
saga.x.step = [{ name = "hold", service = "shop", do = "INSERT INTO holds (id) VALUES (:saga)", undo = "DELETE FROM holds WHERE id = :saga" }]
handler = [
  { name = "lapse", service = "shop", on = "hold.done", delay = "7d", do = "UPDATE holds SET lapsed = 1 WHERE id = :saga AND NOT shipped" },
  { name = "approve", service = "shop", on = "go", emit = "approved", do = "UPDATE holds SET approved = 1 WHERE id = :saga AND NOT lapsed" },
  { name = "ship", service = "shop", on = "approved", delay = "24h", do = "UPDATE holds SET shipped = 1 WHERE id = :saga AND approved%s" },
]
invariant = [{ name = "in-time", never = "SELECT id FROM holds WHERE lapsed AND shipped" }]`

const approval = "signals = [{ name = \"go\", at = \"1m\" }]\n"

func TestASignalMayComeLateBetweenTwoTimers(t *testing.T) {
	for guard, want := range map[string]map[string]int{"": {"invariant:in-time": 0}, " AND NOT lapsed": {}} {
		for _, sagas := range []int{1, 2} {
			keys := fmt.Sprintf("%sstart.count = %d\nexplore = { faults = 0 }", approval, sagas)
			wantFewest(t, parseModel(t, fmt.Sprintf(lapsingHold, guard), keys), want)
		}
	}
}

// Packing checks the hold, and shipping follows it. So the signal must come just so long before the lapse as all that lies between them takes.
func TestWaitsInARowAddUpToATie(t *testing.T) {
	const text = `
design.timeout = "never"
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY, lapsed INTEGER DEFAULT 0, cooled INTEGER DEFAULT 0, shipped INTEGER DEFAULT 0)"
saga.x.signal = { go = {}, a = {}, b = {}, c = {} }
saga.x.step = [
  { name = "hold", service = "shop", do = "INSERT INTO holds (id) VALUES (:saga)", undo = "DELETE FROM holds WHERE id = :saga" },
  { name = "approve", service = "shop", await = "go" },
  { name = "rest", service = "shop", %s },
  { name = "review", service = "shop", await = "b", await_for = "24h", catch = "no_b" },
  { name = "pack", service = "shop", require = "SELECT NOT lapsed FROM holds WHERE id = :saga" },
  { name = "redirect", service = "shop", await = "c", await_for = "12h", catch = "no_c" },
  { name = "ship", service = "shop", pivot = true, do = "UPDATE holds SET shipped = 1 WHERE id = :saga%s" },
]
handler = [
  { name = "lapse", service = "shop", on = "hold.done", delay = "7d", do = "UPDATE holds SET lapsed = 1 WHERE id = :saga AND NOT shipped" },
  { name = "cool", service = "shop", on = "approve.done", delay = "3h", do = "UPDATE holds SET cooled = 1 WHERE id = :saga" },
]
invariant = [{ name = "in-time", never = "SELECT id FROM holds WHERE lapsed AND shipped" }]`
	for _, rest := range []string{`await = "a", await_for = "24h", catch = "no_a"`, `wait = "SELECT cooled OR lapsed FROM holds WHERE id = :saga"`} {
		for guard, want := range map[string]map[string]int{"": {"invariant:in-time": 0}, " AND NOT lapsed": {}} {
			wantFewest(t, parseModel(t, fmt.Sprintf(text, rest, guard), approval+"explore = { faults = 0 }"), want)
		}
	}
}

func TestATimerTiesWithALimitOfTheSQL(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY, until INTEGER, approved INTEGER DEFAULT 0, shipped INTEGER)"
saga.x.signal.go = {}
saga.x.step = [{ name = "hold", service = "shop", pivot = true, do = "INSERT INTO holds (id, until) VALUES (:saga, :now + 604800000)" }]
handler = [
  { name = "approve", service = "shop", on = "go", emit = "approved", do = "UPDATE holds SET approved = 1 WHERE id = :saga AND :now < until" },
  { name = "ship", service = "shop", on = "approved", delay = "24h", do = "UPDATE holds SET shipped = :now WHERE id = :saga AND approved%s" },
]
invariant = [{ name = "in-time", never = "SELECT id FROM holds WHERE shipped > until" }]`
	for guard, want := range map[string]map[string]int{"": {"invariant:in-time": 0}, " AND :now < until": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, guard), approval+"explore = { faults = 0 }"), want)
	}
}

// Each model breaks its invariant only if the signal comes on the last day or so. Its near miss checks again as it ships.
func TestWhatEndsAHoldTiesWithItsShipping(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY, approved INTEGER, lapsed INTEGER, sent INTEGER)"
service.post.schema = "CREATE TABLE parcels (id TEXT PRIMARY KEY)"
saga.x.signal.go = {}
saga.x.step = [
  { name = "hold", service = "shop", do = "INSERT INTO holds (id) VALUES (:saga)", undo = "UPDATE holds SET lapsed = 1 WHERE id = :saga AND sent IS NULL" },
  { name = "collect", service = "post", wait = "SELECT %s" },
]
handler = [
  { name = "approve", service = "shop", on = "go", emit = "approved", delay = "24h", do = "UPDATE holds SET approved = 1 WHERE id = :saga AND lapsed IS NULL" },
  { name = "ship", service = "shop", on = "approved", delay = "24h", do = "UPDATE holds SET sent = %s WHERE id = :saga AND approved%s" },%s
]
invariant = [{ name = "in-time", never = "SELECT id FROM holds WHERE sent > lapsed" }]`
	const lapse = `{ name = "lapse", service = "shop", on = "hold.done", delay = "7d", do = "UPDATE holds SET lapsed = :now WHERE id = :saga" }`
	const keys = approval + "design = { retries = %d, step.collect.timeout = '%dh' }\nexplore = { faults = 0 }"
	for guard, fails := range map[string]bool{"": true, " AND lapsed IS NULL": false} {
		waits := fmt.Sprintf(text, "count(*) FROM parcels", "2", guard, "")
		for end, c := range map[string]struct{ model, keys string }{
			"a timeout":         {waits, fmt.Sprintf(keys, 0, 168)},
			"the last of eight": {waits, fmt.Sprintf(keys, 7, 20)},
			"a stamp":           {fmt.Sprintf(text, "1", ":now", guard, lapse), fmt.Sprintf(keys, 0, 168)},
		} {
			if _, found := fewest(check(t, parseModel(t, c.model, c.keys), Options{}))["invariant:in-time"]; found != fails {
				t.Errorf("%s, with %q: found is %t", end, guard, found)
			}
		}
	}
}

func TestALaterSagaMayStartAtALimit(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE sales (id TEXT PRIMARY KEY)"
saga.x.step = [{ name = "buy", service = "shop", pivot = true, do = "INSERT INTO sales SELECT :saga WHERE :now > 3600000" }]
invariant = [{ name = "in-time", never = "SELECT id FROM sales" }]`
	for sagas, want := range map[int]map[string]int{1: {}, 2: {"invariant:in-time": 0}} {
		wantFewest(t, parseModel(t, text, fmt.Sprintf("start.count = %d\nexplore = { faults = 0 }", sagas)), want)
	}
}

func TestDelaysOfMinutesAddUpToAFarTimer(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY, lapsed INTEGER DEFAULT 0, shipped INTEGER DEFAULT 0)"
saga.x.step = [
  { name = "hold", service = "shop", do = "INSERT INTO holds (id) VALUES (:saga)", undo = "DELETE FROM holds WHERE id = :saga" },
  { name = "pay", service = "shop" },
  { name = "pack", service = "shop" },
  { name = "ship", service = "shop", pivot = true, do = "UPDATE holds SET shipped = 1 WHERE id = :saga" },
]
handler = [{ name = "lapse", service = "shop", on = "hold.done", delay = "29m", do = "UPDATE holds SET lapsed = 1 WHERE id = :saga AND NOT shipped" }]
invariant = [{ name = "in-time", never = "SELECT id FROM holds WHERE lapsed AND shipped" }]`
	for longest, want := range map[string]map[string]int{"9m": {"invariant:in-time": 4}, "7m": {}} {
		keys := fmt.Sprintf("design = { max_delay = %q, timeout = 'never' }\nexplore = { faults = 4, kinds = ['delay'] }", longest)
		wantFewest(t, parseModel(t, text, keys), want)
	}
}

// Neither a request nor its reply can be late for as long as the timeout, but both together can.
func TestTwoDelaysAddUpUnderAMaxDelay(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE holds (id TEXT PRIMARY KEY)"
saga.x.step = [{ name = "hold", service = "shop", do = "INSERT INTO holds VALUES (:saga)", undo = "DELETE FROM holds WHERE id = :saga" }]`
	for longest, want := range map[string]map[string]int{"600ms": {"orphan@hold": 2}, "400ms": {}} {
		for _, sagas := range []int{1, 2} {
			wantFewest(t, parseModel(t, text, fmt.Sprintf(`start.count = %d
design = { timeout = "1s", retries = 0, undo_unknown = false, max_delay = %q }
explore = { faults = 2, kinds = ["delay"] }`, sagas, longest)), want)
		}
	}
}

func TestACounterexampleSaysHowLongToWait(t *testing.T) {
	r := check(t, parseModel(t, fmt.Sprintf(lapsingHold, ""), approval+"explore = { faults = 0 }"), Options{})
	moves := r.Search.Counterexamples[0].Scenario.Moves
	if !slices.ContainsFunc(moves, func(m scenarios.Move) bool { return m.Line == "clock: wait 6d" }) {
		t.Errorf("the moves are %v", moves)
	}
}

func TestAWaitPassesNoTimer(t *testing.T) {
	for wait, possible := range map[string]bool{"6d": true, "7d": true, "7d1ms": false} {
		keys := fmt.Sprintf(`moves = ["o1 start", "o1 hold", "o1 hold.reply", "clock: wait %s"]`, wait)
		r, err := sim.Run(parseModel(t, fmt.Sprintf(lapsingHold, ""), approval+keys), sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if (len(r.PassedOver) == 0) != possible {
			t.Errorf("%s: passed over %v", wait, r.PassedOver)
		}
	}
}

func TestOnlyTheClockWaits(t *testing.T) {
	for line, valid := range map[string]bool{"Clock: Wait 1h": true, "clock: wait": false, "clock: wait forever": false, "o1 hold: wait 1h": false} {
		if _, err := script.ParseLine(scenarios.Move{Line: line}); (err == nil) != valid {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// If the broker is down from the start, both timers are set as it comes back. The state in between is otherwise that of a prompt start.
func TestFarTimersThatAnOutageSetsTogetherComeInEitherOrder(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (log TEXT); INSERT INTO t VALUES ('')"
service.b.schema = "CREATE TABLE u (n INTEGER); INSERT INTO u VALUES (0)"
saga.x.step = [{ name = "add", service = "b", do = "UPDATE u SET n = n + 1", undo = "UPDATE u SET n = n - 1" }]
handler = [
  { name = "early", service = "a", on = "x.started", delay = "24h", do = "UPDATE t SET log = log || 'e'" },
  { name = "late", service = "a", on = "add.undone", delay = "%s", do = "UPDATE t SET log = log || 'l'" },
]
invariant = [{ name = "in-order", never = "SELECT 1 FROM t WHERE log = 'le'" }]`
	for delay, want := range map[string]map[string]int{"24h": {"invariant:in-order": 1}, "30h": {}} {
		wantFewest(t, parseModel(t, fmt.Sprintf(text, delay), `explore = { faults = 1 }`), want)
	}
}

// Each search also replays its counterexamples, with the marks that it has forgotten.
func TestCompositionChangesNoFindingAmongTimers(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g, keys := simtest.NewFingerprint(seed, 1, 2), "start.count = 2\nexplore = { faults = 0 }\n"
		g.AddTimers(2, false)
		if seed%2 == 1 {
			keys = "explore = { faults = 2, kinds = ['delay', 'duplicate'] }\n"
		}
		sc, text := g.Scenario(t, keys+g.Expiring())
		if seed%2 == 1 {
			return check(t, sc, Options{MaxStates: *quickStates, Workers: 1}).Search.Complete
		}
		return compareComposition(t, sc, text)
	})
}

// No SQL here compares the clock: only an invariant does, and it compares two times that were stored.
func TestWhatIsLateIsTriedJustPastAGapFromAStoredTime(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE t (shipped INTEGER, returned INTEGER); INSERT INTO t VALUES (NULL, NULL)"
saga.x.signal.go = {}
saga.x.step = [
  { name = "order", service = "shop" },
  { name = "return", service = "shop", await = "go", await_for = "20d", pivot = true, do = "UPDATE t SET returned = :now" },
]
handler = [{ name = "ship", service = "shop", on = "order.done", delay = "3d", do = "UPDATE t SET shipped = :now" }]
invariant = [{ name = "in-time", never = "SELECT 1 FROM t WHERE %s" }]`
	for never, fails := range map[string]bool{
		"returned - shipped > 14 * 24 * 3600000":          true,
		"returned - shipped > 18 * 24 * 3600000":          false,
		"returned - shipped BETWEEN 3600000 AND 7200000":  true,
		"shipped - returned BETWEEN 3600000 AND 7200000":  true,
		"shipped - returned > 4 * 86400000":               false,
		"(returned - shipped) / 1000 BETWEEN 600 AND 900": true,
	} {
		r := check(t, parseModel(t, fmt.Sprintf(text, never), approval+"explore = { faults = 0 }"), Options{})
		if _, found := fewest(r)["invariant:in-time"]; found != fails {
			t.Errorf("%s: found is %t", never, found)
		}
	}
}

func TestAGapOutlastsTheRoundingOfItsStamps(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE t (kind TEXT, at)"
saga.x.signal.go = {}
saga.x.step = [{ name = "file", service = "shop", pivot = true }]
handler = [
  { name = "first", service = "shop", on = "file.done", delay = "100d", do = "INSERT INTO t VALUES ('a', %s)" },
  { name = "second", service = "shop", on = "go", do = "INSERT INTO t VALUES ('b', %[1]s)" },
]
invariant = [{ name = "apart", never = "SELECT 1 FROM t a, t b WHERE a.kind = 'a' AND b.kind = 'b' AND %s" }]`
	for stamp, apart := range map[string]string{
		"unixepoch()":      "b.at - a.at > 3600 AND b.at - a.at < 7200",
		":now / 1000":      "b.at - a.at > 14 * 86400 AND b.at - a.at < 15 * 86400",
		"datetime('now')":  "b.at > datetime(a.at, '+1 month') AND b.at < datetime(a.at, '+2 months')",
		"date('now')":      "b.at > date(a.at, '+2 days') AND b.at < date(a.at, '+4 days')",
		"julianday('now')": "julianday(b.at) - julianday(a.at) BETWEEN 2 AND 3",
	} {
		t.Run(stamp, func(t *testing.T) {
			wantFewest(t, parseModel(t, fmt.Sprintf(text, stamp, apart), approval+"explore = { faults = 0 }"), map[string]int{"invariant:apart": 0})
		})
	}
}

func TestAPriceIsNoGap(t *testing.T) {
	const text = `
service.shop.schema = "CREATE TABLE orders (id TEXT PRIMARY KEY, amount INTEGER, created INTEGER)"
saga.x.step = [{ name = "create", service = "shop", pivot = true, do = "INSERT INTO orders VALUES (:saga, 100, :now)" }]
invariant = [{ name = "sane", never = "SELECT 1 FROM orders WHERE created < 0 OR amount NOT BETWEEN %s" }]`
	states := func(bounds string) int {
		return check(t, parseModel(t, fmt.Sprintf(text, bounds), "start.count = 3\nexplore = { faults = 0 }"), Options{}).Search.States
	}
	if round, odd := states("60 AND 600"), states("61 AND 601"); round != odd {
		t.Errorf("%d states with round prices, and %d with others", round, odd)
	}
}
