package reduce_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/simtest"
)

func compile(t *testing.T, text string) *plan.Plan {
	t.Helper()
	p, err := sim.Compile(simtest.Parse(t, text))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// obstacles lists what is off for two sagas of the shop with these keys, which begin on line 4.
func obstacles(t *testing.T, keys string) []sim.Obstacle {
	t.Helper()
	p := compile(t, "[[scenario]]\nname = \"test\"\nstart = [{ count = 2 }]\n"+keys)
	_, found := reduce.All.SoundFor(p)
	return found
}

func TestAReductionIsOffOnlyWhereItIsUnsound(t *testing.T) {
	const (
		ordered, named, timed = "row order, symmetry", "symmetry", "frozen clock, composition"
		committed             = "design.isolation = \"read-committed\"\n"
		audits                = `setup.order = "CREATE TABLE log (who, at); CREATE TRIGGER audit AFTER INSERT ON orders BEGIN INSERT INTO log `
		stamps                = "setup.order = \"CREATE TABLE log (who TEXT, at INTEGER)\"\npatch.create.undo = \"INSERT INTO log VALUES (:saga, :now)\"\n"
		joins                 = "INTEGER); CREATE TABLE old (who, at); CREATE TRIGGER guard BEFORE INSERT ON orders BEGIN SELECT RAISE(ABORT, 'no') FROM log JOIN old USING "
		lines                 = `setup.order = "CREATE TABLE lines (whose TEXT REFERENCES orders, item TEXT, PRIMARY KEY (whose, item))"` + "\n"
		offers                = `setup.order = "CREATE TABLE offers (buyer TEXT, seller TEXT, n INTEGER, PRIMARY KEY (buyer, seller))"
patch.create.undo = "SELECT id FROM orders WHERE id = :saga; INSERT INTO offers VALUES (:saga, :id, 1)"
`
	)
	for keys, want := range map[string]string{
		``: "",
		`patch.create.require = "SELECT count(*) < 2 FROM orders"`:                       "",
		`patch.create.require = "SELECT qty = :qty FROM orders WHERE id = :saga"`:        "",
		`patch.create.require = "SELECT count(*) AS n FROM orders HAVING n = 0"`:         "",
		`patch.create.require = "SELECT qty = :qty FROM orders"`:                         ordered,
		`patch.create.require = "SELECT count(*) + qty FROM orders"`:                     ordered,
		`patch.create.require = "SELECT (SELECT sku FROM orders WHERE qty = 1) IS NULL"`: ordered,
		`patch.create.require = "SELECT qty AS qty, count(*) FROM orders"`:               ordered,
		`patch.create.require = "SELECT 1 IS DISTINCT FROM (SELECT qty FROM orders)"`:    ordered,
		`patch.create.undo = "DELETE FROM orders WHERE rowid = 1"`:                       ordered,
		`patch.create.undo = "UPDATE orders SET qty = 0 RETURNING sku"`:                  ordered,
		`patch.create.undo = "UPDATE orders SET qty = random() % 2"`:                     "composition, " + ordered,

		`patch.create.require = "SELECT NOT EXISTS (SELECT 1 FROM orders WHERE id > :saga)"`:                                         named,
		`patch.create.require = "SELECT :saga = 'o1'"`:                                                                               named,
		`patch.create.require = "SELECT substr(:saga, 2) = '1'"`:                                                                     named,
		`patch.create.require = "SELECT substr(:sku, 2) = 'ook'"`:                                                                    "",
		`setup.order = "INSERT INTO orders VALUES ('o' || 1, 'book', 1, 30, 'CANCELLED')"`:                                           named,
		`patch.create.undo = "DELETE FROM orders WHERE id LIKE '%1' AND qty = 1"`:                                                    named,
		`patch.create.undo = "DELETE FROM orders WHERE id = :saga AND status LIKE 'P%'"`:                                             "",
		`patch.create.undo = "UPDATE orders SET status = id WHERE status LIKE '%1'"`:                                                 named,
		`patch.create.undo = "UPDATE orders SET status = sku WHERE status LIKE '%1'"`:                                                "",
		`patch.create.undo = "SELECT :saga AS me; DELETE FROM orders WHERE sku < :me"`:                                               named,
		`patch.create.undo = "SELECT :sku AS me; DELETE FROM orders WHERE sku < :me"`:                                                "",
		`patch.create.undo = "DELETE FROM orders WHERE CASE WHEN qty THEN id WHEN qty AND qty THEN sku END LIKE '%1'"`:               named,
		`patch.create.require = "SELECT count(*) FROM (SELECT id AS sku FROM orders) WHERE sku LIKE '%1'"`:                           named,
		`patch.create.require = "SELECT count(*) FROM (SELECT sku FROM orders UNION ALL SELECT id FROM orders) WHERE sku LIKE '%1'"`: named,
		`patch.create.require = "SELECT count(*) FROM (SELECT sku FROM orders) WHERE sku LIKE '%1'"`:                                 "",

		`patch.create.undo = "DELETE FROM orders WHERE id = lower(:sku)"`:                                 named,
		`patch.create.undo = "DELETE FROM orders WHERE id = :saga AND sku = lower(:sku)"`:                 "",
		`patch.create.undo = "SELECT printf('o%d', :qty) AS it; DELETE FROM orders WHERE id = :it"`:       named,
		`patch.create.undo = "SELECT printf('o%d', :qty) AS it; DELETE FROM orders WHERE sku = :it"`:      "",
		`patch.create.undo = "UPDATE orders SET sku = lower(:sku); DELETE FROM orders WHERE sku = :saga"`: named,
		`patch.create.undo = "UPDATE orders SET sku = lower(:sku) WHERE id = :saga"`:                      "",
		`patch.create.undo = "DELETE FROM orders WHERE id IN (SELECT value FROM json_each(:qty))"`:        named,
		`patch.create.undo = "DELETE FROM orders WHERE sku IN (SELECT value FROM json_each(:qty))"`:       "",
		`patch.create.undo = "INSERT INTO orders VALUES (lower(:sku), :sku, 1, 30, 'CANCELLED')"`:         named,
		`patch.create.undo = "INSERT INTO orders VALUES (:saga, lower(:sku), 1, 30, 'CANCELLED')"`:        "",

		lines + `patch.create.undo = "INSERT INTO lines VALUES (lower(:sku), :sku)"`:  named,
		lines + `patch.create.undo = "INSERT INTO lines VALUES (:saga, lower(:sku))"`: "",

		offers + `patch.create.require = "SELECT n FROM offers WHERE buyer = :saga"`:                                      ordered,
		strings.Replace(offers, "seller)", "n)", 1) + `patch.create.require = "SELECT n FROM offers WHERE buyer = :saga"`: "row order",

		`patch.create.for_each = "SELECT value ->> 'a' AS a FROM json_each(:qty)"`: "",
		`patch.create.for_each = "SELECT a ->> 'b' FROM (SELECT :saga AS a)"`:      named,

		committed: "",
		committed + `patch.reserve.do = "UPDATE items SET available = available - 1"`:                                                    "",
		committed + `patch.reserve.do = "UPDATE items SET available = available - 1 WHERE available > 5"`:                                "whole transactions",
		committed + `patch.reserve = { do = "UPDATE items SET available = available - 1", undo = "DELETE FROM items WHERE sku = :sku" }`: "whole transactions",

		`patch.create.require = "SELECT :now < 5000"`: timed,
		stamps: "",
		stamps + `patch.create.require = "SELECT count(*) = 0 FROM log"`:                     "",
		stamps + `patch.create.require = "SELECT count(*) = 0 FROM log WHERE at > 5"`:        timed,
		stamps + `patch.create.do = "UPDATE log SET at = 0"`:                                 timed,
		stamps + `patch.create.do = "DELETE FROM log; INSERT INTO log VALUES (:saga, NULL)"`: timed,
		stamps + `patch.create.do = "UPDATE log SET at = NULL"`:                              timed,
		stamps + `patch.create.do = "UPDATE log SET at = NULL WHERE who = :saga"`:            "",
		stamps + `patch.create.do = "UPDATE log SET at = 0 WHERE who = :saga"`:               timed,
		stamps + `patch.create.do = "UPDATE log SET at = :now"`:                              "",
		stamps + `patch.create.do = "INSERT INTO log VALUES (:saga, NULL)"`:                  "",
		strings.Replace(stamps, "at INTEGER", "at INTEGER CHECK (at < 5000)", 1):             timed,
		strings.Replace(stamps, "at INTEGER", "at INTEGER UNIQUE", 1):                        timed,
		strings.Replace(stamps, ":now", "nullif(:now, 0)", 1):                                timed,
		audits + `SELECT new.id, CURRENT_TIMESTAMP; END"`:                                    ordered,
		audits + `SELECT new.id, 0 WHERE CURRENT_TIME > '09:00'; END"`:                       timed + ", " + ordered,
		audits + `SELECT max(at), CURRENT_TIMESTAMP FROM log; END"`:                          timed + ", " + ordered,
		strings.Replace(stamps, "INTEGER)", joins+"(at); END", 1):                            timed + ", " + ordered,
		strings.Replace(stamps, "INTEGER)", joins+"(who); END", 1):                           ordered,
		`setup.order = "CREATE TABLE log (at DEFAULT CURRENT_TIMESTAMP)"`:                    "",
		`setup.order = "CREATE TABLE log (n CHECK (n < unixepoch('now')))"`:                  timed,

		`design = { ordering = "saga" }`:                                                                    "partial order",
		`design = { saga_log = false }`:                                                                     "",
		`design = { give_up = "degrade" }`:                                                                  "",
		`design = { reconcile = "1m" }`:                                                                     "",
		`design = { reconcile = "1m", deadline = "5s", exhausted = "park" }`:                                "composition",
		`design = { reconcile = "1m", deadline = "5s" }`:                                                    "",
		`design = { deadline = "1m", dedup_ttl = "2s" }`:                                                    "composition",
		`design = { deadline = "24h", dedup_ttl = "1m" }`:                                                   "far timers, dead timers",
		`design = { deadline = "1m", dedup_ttl = "24h" }`:                                                   "",
		`design = { deadline = "1h", dedup_ttl = "7d", service.order.dedup_ttl = "24h" }`:                   "",
		`design = { deadline = "1h", dedup_ttl = "7d", service.order.dedup_ttl = "24h", max_delay = "1m" }`: "composition, fewer outages",
		`design = { deadline = "48h", dedup_ttl = "72h" }`:                                                  "",
		`design = { deadline = "48h", dedup_ttl = "24h" }`:                                                  "",
		`design = { deadline = "48h", dedup_ttl = "24h" }` + "\nexplore = { faults = 1 }":                   "far timers",
		`design = { deadline = "48h", dedup_ttl = "72h" }` + "\nexplore = { faults = 2 }":                   "",
		`design = { deadline = "48h", dedup_ttl = "47h30m" }`:                                               "far timers",
		`design = { max_delay = "1m" }`:                                                                     "",
		`design = { max_delay = "1m", deadline = "5s" }`:                                                    "fewer outages",
		`faults = [{ kind = "drop", at = "charge" }]`:                                                       "",
		`faults = [{ kind = "crash", at = "charge" }]`:                                                      "composition",
	} {
		var off []string
		for _, o := range obstacles(t, keys) {
			off = append(off, o.Reduction)
		}
		if got := strings.Join(off, ", "); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestATransactionRunsWholeUnlessARivalCanBeOpenBesideIt(t *testing.T) {
	const model = `
design.isolation = "read-committed"
service.shop.schema = "CREATE TABLE orders (id TEXT PRIMARY KEY, n INTEGER); CREATE TABLE lines (whose TEXT REFERENCES orders, n INTEGER)"
saga.buy.step = [
  { name = "open", service = "shop", %s do = "INSERT INTO orders VALUES (:saga, 0); UPDATE orders SET n = 1 WHERE id = :saga", undo = "" },
  { name = "pay", service = "shop" },
]
handler = [
  { name = "hook", service = "shop", on = %s, do = "UPDATE orders SET %s WHERE id = :saga" },
  { name = "close", service = "shop", on = "pay.done", do = "UPDATE orders SET n = 3 WHERE id = :saga" },
]
[[scenario]]
name = "test"
explore = { faults = 1, kinds = ["delay"] }
design = { %s }`
	for _, c := range []struct {
		keys, on, sets, design string
		whole                  bool
	}{
		{on: `"open.done"`, sets: "n = 2", whole: true},
		{on: `"buy.completed"`, sets: "n = 2", whole: true},
		{on: `"pay.undone"`, sets: "n = 2", whole: true},
		{on: `["buy.started", "pay.done"]`, sets: "n = 2", whole: true},
		{on: `"buy.started"`, sets: "n = 2"},
		{on: `"buy.aborted"`, sets: "n = 2"},
		{on: `"open.undone"`, sets: "n = 2"},
		{on: `"pay.undone"`, sets: "n = 2", design: `protocol = "choreography"`},
		{on: `"open.done"`, sets: "n = 2", design: `dedup = "none"`},
		{on: `"pay.done"`, sets: "n = 2", keys: `catch = "failed",`},
		{on: `"pay.done"`, sets: "n = 2", keys: `pivot = true,`, whole: true},
		{on: `"pay.done"`, sets: "n = 2", keys: `pivot = true,`, design: `recovery_retries = 0, give_up = "ignore"`},
		{on: `"open.done"`, sets: "id = :saga, n = 2"},
	} {
		_, found := reduce.All.SoundFor(compile(t, fmt.Sprintf(model, c.keys, c.on, c.sets, c.design)))
		if off := slices.ContainsFunc(found, func(o sim.Obstacle) bool { return o.Reduction == "whole transactions" }); off == c.whole {
			t.Errorf("%+v: %v", c, found)
		}
	}
}

func TestAnObstacleNamesItsLine(t *testing.T) {
	for keys, want := range map[string]string{
		"\n" + `patch.create.require = "SELECT :saga = 'o1'"`: "test.toml:5: step create",
		"\n\n" + `design = { ordering = "saga" }`:             "test.toml:6: ordering=saga",
		`design.service.stock.transport = "call"`:             "test.toml:4: service.stock.transport=call",
		`design.transport = "call"`:                           "test.toml:4: transport=call",
	} {
		if first := obstacles(t, keys)[0]; fmt.Sprintf("%s: %s", first.Pos, first.What) != want {
			t.Errorf("%s: got %s: %s", keys, first.Pos, first.What)
		}
	}
}
