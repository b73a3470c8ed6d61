package store

import (
	"strings"
	"testing"
)

const theatre = `
CREATE TABLE shows (id INTEGER PRIMARY KEY, seats, status, at DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, show, price);
CREATE TABLE log (v);
`

// accessed names the columns that pick takes from the Access of a transaction's last statement.
func accessed(t *testing.T, schema, sql string, pick func(Access) Columns) string {
	t.Helper()
	s := open(t, "s", theatre+schema).Schema
	statements := must(s.Compile(Script{Body: sql, Fixed: []string{"saga", "now"}})).Statements
	var names []string
	for i, a := range statements[len(statements)-1].Access {
		for column, name := range s.Tables[i].Columns {
			if pick(a).Has(column) {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, " ")
}

func read(a Access) Columns        { return a.Read }
func overwritten(a Access) Columns { return a.Set.Without(a.Stamped) }

func TestAStampIsTheTimeAndNothingWorkedOutFromIt(t *testing.T) {
	for value, stamp := range map[string]bool{
		":now": true, "(:saga)": true, "CURRENT_TIMESTAMP": true, "datetime('now', 'localtime')": true, "unixepoch() * 1000": true,
		"CAST(strftime('%s', 'now') AS INTEGER)": true, "datetime(:now / 1000, 'unixepoch')": true, "(SELECT :now)": true,
		":then": false, "'now'": false, ":now + 1": false, "datetime('now', '+1 hour')": false, "datetime(:then)": false,
		"unixepoch() > 5": false, "iif(seats < unixepoch(), 1, 2)": false, "CASE WHEN unixepoch() THEN 'late' END": false,
		"unixepoch() * seats": false, "(SELECT unixepoch() FROM log)": false, "date('2020-01-01')": false,
	} {
		if got := accessed(t, "", "UPDATE shows SET at = "+value, overwritten); (got == "") != stamp {
			t.Errorf("%s overwrites %q", value, got)
		}
	}
}

func TestAStampIsFollowedToItsColumn(t *testing.T) {
	const (
		upsert = " ON CONFLICT (id) DO UPDATE SET at = excluded.at"
		view   = "CREATE VIEW v AS SELECT id, at AS seen FROM shows;"
		update = view + "CREATE TRIGGER g INSTEAD OF UPDATE ON v BEGIN UPDATE shows SET at = new.seen; END"
		insert = view + "CREATE TRIGGER g INSTEAD OF INSERT ON v BEGIN INSERT INTO shows (id, at) VALUES (1, new.seen)" + upsert + "; END"
	)
	for _, tc := range []struct{ schema, sql, want string }{
		{"", "UPDATE shows SET (seats, at) = (1, :now)", "seats"},
		{"", "UPDATE shows SET (seats, at) = (:now, 1)", "at"},
		{"", "UPDATE shows SET (seats, at) = (SELECT v, :now FROM log)", "seats"},
		{"", "UPDATE shows SET (at) = (:now), (seats) = (1) + 1", "seats"},
		{"", "UPDATE OR IGNORE main.shows AS s SET 'seats' = 1 IS DISTINCT FROM 2, status = 1, at = :now", "seats status"},
		{"", "UPDATE shows SET at = :now, at = 1", "at"},
		{"", "INSERT INTO shows (id, at) SELECT 1, :now AS t WHERE true" + upsert, ""},
		{"", "INSERT INTO shows (at, id) SELECT 1, :now WHERE true" + upsert, "at"},
		{"", "INSERT INTO shows (id, at) SELECT 1, :now UNION SELECT 2, 0 WHERE true" + upsert, "at"},
		{"", "INSERT INTO shows (id, seats, at, status) SELECT *, 1, :now FROM (SELECT 1, 2) WHERE true" + upsert, "at"},
		{"", "INSERT INTO shows VALUES (1, 2, 3, :now), (2, 2, 3, :now)" + upsert, ""},
		{"", "INSERT INTO shows VALUES (1, 2, 3, :now), (2, 2, 3, 4)" + upsert, "at"},
		{"", "INSERT INTO shows (id) VALUES (1)" + upsert + ", status = excluded.status", "status"},
		{update, "UPDATE v SET seen = :now", ""},
		{update, "UPDATE v SET seen = 1", "at"},
		{insert, "INSERT INTO v VALUES (1, :now)", ""},
		{insert, "INSERT INTO v VALUES (:now, 1)", "at"},
		{"CREATE TRIGGER g AFTER UPDATE OF seats ON shows BEGIN UPDATE tickets SET price = unixepoch(); UPDATE shows SET at = unixepoch(); END",
			"UPDATE shows SET seats = 1, at = 1", "seats at"},
	} {
		if got := accessed(t, tc.schema, tc.sql, overwritten); got != tc.want {
			t.Errorf("%s: %s overwrites %q", tc.schema, tc.sql, got)
		}
	}
}

func TestATriggerReadsWhatWasStored(t *testing.T) {
	for body, want := range map[string]string{
		"INSERT INTO log VALUES (new.seats * 2)":           "",
		"INSERT INTO log VALUES (old.seats * 2)":           "seats",
		"INSERT INTO log VALUES (new.status)":              "status",
		"UPDATE shows SET status = new.status + 1":         "status",
		"UPDATE shows SET (seats, at) = (new.seats, 1e+3)": "",
		"INSERT INTO log SELECT new.seats AS seats":        "",
		"SELECT *, new.seats, x'00' FROM log":              "v",
		"SELECT * FROM shows":                              "id seats status at",
		"SELECT 1 FROM shows JOIN tickets USING (id)":      "id id",
	} {
		schema := "CREATE TRIGGER g AFTER UPDATE OF seats ON shows BEGIN " + body + "; END"
		if got := accessed(t, schema, "UPDATE shows SET seats = 1", read); got != want {
			t.Errorf("%s reads %q", body, got)
		}
	}
}

func TestWhatSQLiteLooksUpIsNotRead(t *testing.T) {
	const (
		keys = `CREATE TABLE stubs (of REFERENCES tickets ON DELETE CASCADE);
			CREATE TRIGGER g AFTER DELETE ON stubs BEGIN UPDATE shows SET seats = seats + 1; END`
		view = `CREATE VIEW v AS SELECT id, seats AS free, status FROM shows;
			CREATE TRIGGER u INSTEAD OF UPDATE ON v BEGIN UPDATE shows SET seats = new.free, status = new.status; END;
			CREATE TRIGGER d INSTEAD OF DELETE ON v BEGIN UPDATE shows SET status = 'off' WHERE id = old.id; END`
	)
	for _, tc := range []struct{ schema, sql, want string }{
		{keys, "INSERT INTO tickets VALUES (1, 1, 1)", ""},
		{keys, "UPDATE stubs SET of = 1", ""},
		{keys, "INSERT INTO tickets SELECT 1, of, 1 FROM stubs", "of"},
		{keys, "DELETE FROM tickets", "seats"},
		{view, "UPDATE v SET free = 1, status = 1", ""},
		{view, "UPDATE v SET free = 1", "status"},
		{view, "UPDATE v SET free = free - 1, status = 1", "seats"},
		{view, "UPDATE v SET free = 1, status = 1 WHERE free = 2", "seats"},
		{view, "UPDATE v SET free = 1, status = 1 RETURNING free", ""},
		{view, "DELETE FROM v", "id"},
	} {
		if got := accessed(t, tc.schema, tc.sql, read); got != tc.want {
			t.Errorf("%s reads %q", tc.sql, got)
		}
	}
}

func TestAViewReadsWhatItsAskedColumnsNeed(t *testing.T) {
	for _, tc := range []struct{ view, asked, want string }{
		{"AS SELECT id, seats AS free, status FROM shows", "status", "status"},
		{"AS SELECT id, seats AS free, status FROM shows", "free", "seats"},
		{"AS SELECT id, seats AS free, status FROM shows", "*", "id seats status"},
		{"AS SELECT id, seats AS free, status FROM shows", "count(*)", ""},
		{"AS SELECT seats AS status, status AS seats FROM shows", "status", "seats"},
		{"AS SELECT seats * 2 free, status FROM shows WHERE free > 0", "status", "seats status"},
		{"AS SELECT seats * id, status FROM shows WHERE id > 0", "status", "id status"},
		{"AS SELECT id, seats, status FROM shows ORDER BY id", "status", "id status"},
		{"AS SELECT id, seats, status FROM shows ORDER BY 2 LIMIT 1", "status", "seats status"},
		{"(a, b, c) AS SELECT id, seats, status FROM shows -- all", "c", "status"},
		{"(a, b, c, d, e) AS SELECT 1, * FROM shows", "c", "seats"},
		{"AS SELECT s.*, t.* FROM shows s JOIN tickets t ON t.show = s.id", "price", "id show price"},
		{"AS SELECT * FROM shows JOIN tickets USING (id)", "price", "id id price"},
		{"AS SELECT DISTINCT seats, status FROM shows", "status", "seats status"},
		{"AS SELECT seats, status FROM shows UNION ALL SELECT show, price FROM tickets", "status", "status price"},
		{"AS SELECT seats, status FROM shows UNION SELECT show, price FROM tickets", "status", "seats status show price"},
		{"AS SELECT show, count(*) AS n, max(price) AS top FROM tickets GROUP BY show", "n", "show"},
		{"AS SELECT show, max(price) FROM tickets", "show", "show price"},
		{"AS SELECT status, (SELECT sum(price) FROM tickets) AS takings FROM shows", "status", "status"},
		{"AS WITH p AS (SELECT price FROM tickets) SELECT seats, status, price FROM shows, p", "status", "status price"},
		{"AS SELECT a AS x, b AS y FROM w; CREATE VIEW w (a, b) AS SELECT seats, status FROM shows WHERE at", "y", "status at"},
		{"AS SELECT 1 AS x FROM w JOIN tickets USING (id); CREATE VIEW w AS SELECT seats AS id, status FROM shows", "x", "seats id"},
	} {
		if got := accessed(t, "CREATE VIEW v "+tc.view, "SELECT "+tc.asked+" FROM v", read); got != tc.want {
			t.Errorf("%s of %s reads %q", tc.asked, tc.view, got)
		}
	}
}
