package store

import (
	goflag "flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var monitored = goflag.Int("queries", 600, "how many random queries a monitor is compared on")

// watched is a database, a query over it, and a monitor of that.
type watched struct {
	db      *DB
	query   *Query
	monitor *Monitor
}

func (w *watched) source(*Table) Source { return Source{DB: w.db, State: w.db.Root(), Often: true} }

// watch gives nil for a query that does not compile.
func watch(t *testing.T, schema, sql string) *watched {
	w := &watched{db: open(t, "s", schema)}
	m := must(NewMirror([]*Schema{w.db.Schema}))
	t.Cleanup(m.Close)
	var err error
	if w.query, err = m.Compile(sql); err != nil {
		return nil
	}
	w.monitor = m.Monitor(w.query)
	t.Cleanup(w.monitor.Close)
	return w
}

func (w *watched) change(t *testing.T, sql string) {
	if err := w.db.Keep(must(try(w.db, w.db.Root(), sql)).Next); err != nil {
		t.Fatal(err)
	}
}

// plainly asks the query of the database itself.
func (w *watched) plainly(sql string) (found bool, err error) {
	res, err := try(w.db, w.db.Root(), sql)
	return err == nil && res.Replies[0].First != "", err
}

const shop = `CREATE TABLE items (sku TEXT PRIMARY KEY, stocked, left_over); INSERT INTO items VALUES ('book', 0, 0);
	CREATE TABLE orders (id TEXT PRIMARY KEY, sku, qty, status, seat); CREATE TABLE ledger (order_id, amount REAL, at)`

// Each holds for as long as whole orders are placed, and breaks on an order of two books that is neither paid for nor in stock.
func TestAMonitorKeepsUpWithTablesThatGrow(t *testing.T) {
	for _, sql := range []string{
		"SELECT id FROM orders WHERE qty > 1",
		"SELECT id FROM orders o WHERE (SELECT total(amount) FROM ledger WHERE order_id = o.id) != 30 * qty",
		"SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM ledger l WHERE l.order_id = o.id AND at BETWEEN 0 AND 1e9)",
		"SELECT id FROM orders WHERE id NOT IN (SELECT order_id FROM ledger) LIMIT 1",
		"SELECT id FROM orders WHERE seat IS NOT NULL AND seat NOT IN (SELECT order_id FROM ledger)",
		"SELECT id FROM orders EXCEPT SELECT order_id FROM ledger",
		"SELECT id FROM orders WHERE qty > 1 UNION SELECT 'sum' WHERE (SELECT sum(amount) FROM ledger) < 0 ORDER BY 1",
		"SELECT sku FROM items i WHERE left_over != stocked - (SELECT total(qty) FROM orders o WHERE o.sku = i.sku AND status = 'PLACED')",
		"SELECT 1 FROM (SELECT sku AS id, left_over FROM items) i WHERE -left_over != (SELECT sum(qty) FROM orders WHERE sku = i.id)",
		"SELECT 1 WHERE 30 * (SELECT count(*) FROM orders) != (SELECT total(amount) FROM ledger)",
		"SELECT sku FROM items LEFT JOIN orders USING (sku) GROUP BY sku HAVING total(qty) != -left_over",
		"SELECT sku, avg(qty) AS qty FROM orders GROUP BY 1 HAVING avg(qty) > 1",
		"SELECT o.id FROM orders o LEFT JOIN ledger l ON l.order_id = o.id GROUP BY o.id HAVING total(l.amount) != 30 * o.qty",
		"SELECT o.id FROM items i JOIN orders o ON o.sku = i.sku WHERE o.qty > i.stocked + 1",
		"SELECT id, sum(n) AS off FROM (SELECT order_id AS id, amount AS n FROM ledger UNION ALL SELECT id, -30 FROM orders) GROUP BY id HAVING off != 0",
		"WITH paid(id, n) AS (SELECT order_id, sum(amount) FROM ledger GROUP BY order_id) SELECT id FROM orders LEFT JOIN paid USING (id) WHERE n IS NULL;",
		"SELECT orders.id FROM orders, json_each('[' || qty || ']') j WHERE j.value > 1",
	} {
		t.Run(sql, func(t *testing.T) {
			w := watch(t, shop, sql)
			for i := range 200 {
				w.change(t, fmt.Sprintf(`INSERT INTO orders VALUES ('o%d', 'book', 1, 'PLACED', NULL); INSERT INTO ledger VALUES ('o%[1]d', 30, %[1]d);
					UPDATE items SET left_over = left_over - 1`, i))
				if found, _, err := w.monitor.Any(0, w.source); found || err != nil {
					t.Fatalf("after %d orders: %v, %v", i, found, err)
				}
			}
			w.change(t, "INSERT INTO orders VALUES ('bad', 'book', 2, 'PLACED', 'bad')")
			if found, _, err := w.monitor.Any(0, w.source); !found || err != nil {
				t.Fatalf("after the bad order: %v, %v", found, err)
			}
			if m := w.monitor; m.method != bySummaries || m.lapses > 0 || m.largestSlice() > 1 {
				t.Errorf("method %d, %d lapses, a slice of %d rows", m.method, m.lapses, m.largestSlice())
			}
		})
	}
}

func (w *Monitor) largestSlice() (rows int64) {
	if w.own == nil {
		return 0
	}
	names, _ := w.own.conn.query("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'slice *'", "", trusted, 100)
	for _, name := range names {
		count, _ := w.own.conn.query("SELECT count(*) FROM "+quote(name[0].String()), "", trusted, 1)
		rows = max(rows, count[0][0].Int())
	}
	return rows
}

func TestAMonitorFindsWhatThePlainQueryDoes(t *testing.T) {
	var compiled, incremental, flipped int
	for seed := range uint64(*monitored) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &queryMaker{Rand: rand.New(rand.NewPCG(seed, 1))}
			g.odd = g.IntN(3) == 0
			schema, sql := g.schema(), g.query()
			w := watch(t, schema, sql)
			if w == nil {
				return
			}
			var story []string
			seen := map[bool]bool{}
			for range 25 {
				story = append(story, g.change())
				w.change(t, story[len(story)-1])
				want, err := w.plainly(sql)
				if err != nil {
					return
				}
				if got, _, err := w.monitor.Any(0, w.source); got != want || err != nil {
					t.Fatalf("got %v (%v) for\n%s;\n%s;\n%s", got, err, schema, strings.Join(story, ";\n"), sql)
				}
				seen[want] = true
			}
			compiled++
			if w.monitor.lapses < w.monitor.asks/2 {
				incremental++
				flipped += len(seen) - 1
			}
		})
	}
	t.Logf("of %d queries, %d were incremental, and %d of those changed their answer", compiled, incremental, flipped)
	if flipped < *monitored/4 {
		t.Error("that is too few")
	}
}
