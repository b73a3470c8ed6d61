package store

import (
	goflag "flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
)

var monitored = goflag.Int("queries", 400, "how many random queries a monitor is compared on")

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

// rowSet adds rows to a set, without the differences that leave a choice to DISTINCT and GROUP BY.
func rowSet(set map[string]bool, rows [][]Value) {
	for _, row := range rows {
		for i, v := range row {
			row[i] = v.Loose()
		}
		set[string(RowOf(row...))] = true
	}
}

// audit tries every unit afresh, and gives their rows. It says whether the monitor had each one right.
func (w *Monitor) audit(t *testing.T) (rows map[string]bool, right bool) {
	c := w.own.conn
	rows, right = map[string]bool{}, true
	for _, p := range w.parts {
		before := p.broken
		p.broken = map[Value]bool{}
		if err := c.setUp(p.everyUnit); err != nil {
			t.Fatal(err)
		}
		units, _ := c.query("SELECT unit FROM "+p.suspects, "", trusted, math.MaxInt)
		for _, unit := range units {
			if err := p.tryUnit(c, unit[0]); err != nil {
				t.Fatal(err)
			}
			found, _ := c.query(p.query, "", queryRights, math.MaxInt)
			rowSet(rows, found)
		}
		right = right && maps.Equal(before, p.broken)
	}
	return rows, right
}

// compare makes random changes, and after each asks the query of the database itself. It says whether the monitor kept to its slices.
func compare(t *testing.T, g *queryMaker, sql string) (incremental bool) {
	story := []string{g.schema()}
	w := watch(t, story[0], sql)
	if w == nil {
		return false
	}
	for range 30 {
		story = append(story, g.change())
		w.change(t, story[len(story)-1])
		rows, failure := w.db.conn.query(sql, "", queryRights, math.MaxInt)
		if failure != nil {
			return false
		}
		asks, lapses := w.monitor.asks, w.monitor.lapses
		found, _, err := w.monitor.Any(0, w.source)
		if found != (len(rows) > 0) || err != nil {
			t.Fatalf("got %v (%v) for\n%s;\n%s", found, err, strings.Join(story, ";\n"), sql)
		}
		// One wrong row seldom changes whether there is any, so the rows are compared too.
		if w.monitor.asks == asks || w.monitor.lapses > lapses || lex(sql).outermost("LIMIT") >= 0 {
			continue
		}
		want := map[string]bool{}
		rowSet(want, rows)
		if got, right := w.monitor.audit(t); !right || !maps.Equal(got, want) {
			t.Fatalf("%d rows for %d, each unit up to date: %v\n%s;\n%s", len(got), len(want), right, strings.Join(story, ";\n"), sql)
		}
	}
	return w.monitor.lapses < w.monitor.asks/2
}

func TestAMonitorFindsWhatThePlainQueryDoes(t *testing.T) {
	incremental := 0
	for seed := range uint64(*monitored) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if g := newQueryMaker(seed); compare(t, g, g.query()) {
				incremental++
			}
		})
	}
	if incremental < *monitored/2 {
		t.Errorf("only %d of the queries were incremental", incremental)
	}
}

// Each of these looks as if it could be cut by k, or summed up, and cannot.
func TestAMonitorIsNotMisled(t *testing.T) {
	for _, sql := range []string{
		"SELECT a.k FROM a WHERE NOT EXISTS (SELECT 1 FROM (SELECT k FROM c ORDER BY k LIMIT 1) x WHERE x.k = a.k)",
		"SELECT a.k, x.m FROM a JOIN (SELECT k, row_number() OVER () AS m FROM c) x ON x.k = a.k",
		"SELECT a.k, x.m FROM a JOIN (SELECT k, max(rowid), count(*) AS m FROM c) x ON x.k = a.k",
		"SELECT c.k FROM a LEFT JOIN c ON c.j = a.j EXCEPT SELECT k FROM b",
		"SELECT a.k, c.k FROM a LEFT JOIN c ON c.j = a.j WHERE c.k NOT IN (SELECT k FROM b)",
		"SELECT a.k, x.k FROM a JOIN b x LEFT JOIN c ON x.k = a.k",
		"SELECT a.k, x.k FROM a JOIN c x ON x.n > 1 OR x.n < 2 AND x.k = a.k",
		"SELECT a.k, x.k FROM a JOIN c x ON 1 BETWEEN 0 AND x.k = a.k",
		"SELECT a.k, x.k FROM a JOIN c x ON CASE WHEN x.n AND x.k = a.k AND 1 THEN 0 ELSE 1 END",
		"SELECT k FROM a WHERE 2 IS NOT k IN (SELECT k FROM c)",
		"SELECT (SELECT count(a.n)) FROM a",
		"SELECT a.k, count(*), total(c.n IS NULL) FROM a LEFT JOIN c ON c.k = a.k GROUP BY a.k",
		"SELECT a.k, count(*), sum(c.n) FROM a LEFT JOIN c ON c.k = a.k GROUP BY a.k",
		"SELECT k, j, count(*) FROM c GROUP BY k",
		"SELECT total(n / 4) FROM c",
		"SELECT k FROM a WHERE EXISTS (SELECT 1 FROM (SELECT j COLLATE BINARY FROM c), (SELECT k AS m FROM b) WHERE m = j)",
		"SELECT k, (SELECT max(z) FROM (SELECT m AS j, (SELECT count(*) FROM (SELECT k AS y FROM c) WHERE y = j) AS z FROM (SELECT k AS m FROM b) WHERE m = a.k)) FROM a",
		"WITH x AS (SELECT k FROM c) SELECT a.k FROM a JOIN x USING (k) WHERE j IN x",
		"SELECT a.k FROM a JOIN c ON c.k = a.k || ' ' COLLATE RTRIM",
	} {
		t.Run(sql, func(t *testing.T) {
			if watch(t, newQueryMaker(0).schema(), sql) == nil {
				t.Fatal("it does not compile")
			}
			for seed := range uint64(12) {
				compare(t, newQueryMaker(seed), sql)
			}
		})
	}
}

func TestAMonitorComparesAsSQLiteDoes(t *testing.T) {
	for _, c := range []struct {
		declared, a, b string
		equal          bool
	}{
		{"TEXT COLLATE NOCASE", "'x'", "'X'", true}, {"TEXT COLLATE RTRIM", "'x'", "'x '", true}, {"TEXT", "'x'", "'X'", false},
		{"INTEGER", "1", "' 1.0'", true}, {"", "1", "'1'", false}, {"", "0", "-0.0", true}, {"", "9007199254740993", "9007199254740992", false},
	} {
		w := watch(t, "CREATE TABLE a (k "+c.declared+"); CREATE TABLE b (k); INSERT INTO a VALUES ("+c.a+")", "SELECT 1 FROM a JOIN b ON a.k = b.k")
		for _, step := range []struct {
			sql  string
			want bool
		}{{"DELETE FROM b", false}, {"INSERT INTO b VALUES (" + c.b + ")", c.equal}, {"DELETE FROM b", false}} {
			w.change(t, step.sql)
			if found, _, err := w.monitor.Any(0, w.source); found != step.want || err != nil {
				t.Errorf("%+v: %v (%v) after %s", c, found, err, step.sql)
			}
		}
	}
}

func TestEveryAggregateIsKnown(t *testing.T) {
	names, _ := open(t, "s", "").conn.query("SELECT name FROM pragma_function_list WHERE type != 's'", "", trusted, math.MaxInt)
	windowOnly := strings.Fields("row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value")
	for _, row := range names {
		if name := row[0].String(); !lex(name+"(x)").gathers(0) && !slices.Contains(windowOnly, name) {
			t.Errorf("%s is taken for a function of one row", name)
		}
	}
}
