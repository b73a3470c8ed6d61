package store

import (
	"fmt"
	"testing"
)

const workshop = `
CREATE TABLE items (sku TEXT PRIMARY KEY, n INTEGER NOT NULL CHECK (n >= 0));
INSERT INTO items VALUES ('a', 1), ('b', 5);
CREATE TABLE jobs (id INTEGER PRIMARY KEY, p TEXT);
INSERT INTO jobs VALUES (1, NULL), (2, NULL), (3, NULL);
CREATE TABLE notes (text TEXT);
CREATE VIEW total AS SELECT sum(n) AS n FROM items;`

func TestSnapshotsAndRowLocks(t *testing.T) {
	for name, script := range map[string]string{
		"a read sees its own writes and no others that are open": `
			a UPDATE items SET n = 2 WHERE sku = 'a'
			a SELECT n FROM total => [7]
			b SELECT n FROM total => [6]
			a COMMIT
			b SELECT n FROM total => [7] | [6]`,
		"a writer waits for the same row alone": `
			a UPDATE items SET n = n + 1 WHERE sku = 'a'
			b UPDATE items SET n = n + 1 WHERE sku = 'b'
			b UPDATE items SET n = n + 1 WHERE sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => [3] | fails`,
		"a rollback lets the waiter through": `
			a UPDATE items SET n = 9 WHERE sku = 'a'
			b UPDATE items SET n = n + 1 WHERE sku = 'a' RETURNING n => waits
			a ROLLBACK
			b ... => [2]`,
		"a row that was only locked raises no failure": `
			a SELECT n FROM items WHERE sku = 'a' FOR UPDATE => [1]
			b DELETE FROM items WHERE sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => [1]`,
		"a row that was written as it was does": `
			a UPDATE items SET n = n WHERE sku = 'a'
			b DELETE FROM items WHERE sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => [1] | fails`,
		"only the rows that matched are checked again": `
			a UPDATE items SET n = 6 - n
			b UPDATE items SET n = 0 WHERE n = 5 RETURNING sku => waits
			a COMMIT
			b ... => | fails
			c UPDATE items SET n = 0 WHERE sku = 'a'
			c UPDATE items SET n = 0 WHERE sku = 'b' => waits |`,
		"a waiter keeps the rows that it has passed": `
			a UPDATE items SET n = 0 WHERE sku = 'b'
			b UPDATE items SET n = n + 1 => waits
			a UPDATE items SET n = 0 WHERE sku = 'a' => waits`,
		"a plain subquery stays stale": `
			a UPDATE jobs SET p = 'a' WHERE id = (SELECT min(id) FROM jobs WHERE p IS NULL) RETURNING id => [1]
			b UPDATE jobs SET p = 'b' WHERE id = (SELECT min(id) FROM jobs WHERE p IS NULL) RETURNING id => waits
			a COMMIT
			b ... => [1] | fails`,
		"a view stays stale": `
			a UPDATE items SET n = 10
			b UPDATE items SET n = n + (SELECT n FROM total) WHERE sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => [16] | fails`,
		"a joined table stays stale": `
			a UPDATE items SET n = 10
			b UPDATE items SET n = items.n + o.n FROM items o WHERE o.sku = 'b' AND items.sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => [15] | fails`,
		"a locking subquery moves on": `
			a UPDATE jobs SET p = 'a' WHERE id = 1
			b UPDATE jobs SET p = 'b' WHERE id = (SELECT id FROM jobs WHERE p IS NULL ORDER BY id LIMIT 1 FOR UPDATE) RETURNING id => waits
			a COMMIT
			b ... => [2] | fails`,
		"a locking read gives the latest version in the first order": `
			a UPDATE items SET n = 9 WHERE sku = 'a'
			b SELECT n, (SELECT n FROM total) FROM items ORDER BY n FOR SHARE => waits
			a COMMIT
			b ... => [9 6][5 6] | fails`,
		"a locking read takes in no row newer than its snapshot": `
			a SELECT id FROM jobs WHERE id = 1 FOR UPDATE => [1]
			a INSERT INTO jobs (p) VALUES (NULL)
			b INSERT INTO notes SELECT id FROM jobs FOR SHARE RETURNING text => waits
			a COMMIT
			b ... => [1][2][3]`,
		"SKIP LOCKED and NOWAIT": `
			a SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED => [1]
			b WITH j AS (SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) DELETE FROM jobs WHERE id IN j RETURNING id => [2]
			c SELECT id FROM jobs WHERE id = 3 FOR UPDATE NOWAIT => [3]
			c SELECT id FROM jobs WHERE id = 1 FOR UPDATE NOWAIT => fails`,
		"OFFSET locks what it passes, and EXISTS one row": `
			a SELECT id FROM jobs ORDER BY id LIMIT 1 OFFSET 1 FOR UPDATE => [2]
			b SELECT id FROM jobs FOR UPDATE SKIP LOCKED => [3]
			c SELECT EXISTS (SELECT 1 FROM items ORDER BY sku FOR UPDATE) => [1]
			b SELECT sku FROM items FOR UPDATE SKIP LOCKED => [b]`,
		"OF spares the other tables": `
			a SELECT j.id FROM jobs j JOIN items i ON i.n = j.id FOR UPDATE OF j => [1]
			b DELETE FROM items
			b DELETE FROM jobs => waits`,
		"a row that was deleted and inserted again is gone": `
			a DELETE FROM items WHERE sku = 'a'
			a INSERT INTO items VALUES ('a', 1)
			b UPDATE items SET n = 7 WHERE sku = 'a' RETURNING n => waits
			a COMMIT
			b ... => | fails`,
		"CHECK fails before any wait": `
			a UPDATE items SET n = 9 WHERE sku = 'a'
			b UPDATE items SET n = n - 2 WHERE sku = 'a' => refused`,
		"CHECK fails again on the latest version": `
			a UPDATE items SET n = n - 1 WHERE sku = 'a'
			b UPDATE items SET n = n - 1 WHERE sku = 'a' => waits
			a COMMIT
			b ... => refused | fails`,
		"ids follow the order of the inserts": `
			a INSERT INTO jobs (p) VALUES ('a') RETURNING id => [4]
			b INSERT INTO jobs (p) VALUES ('b') RETURNING id => [5]
			b COMMIT
			a INSERT INTO jobs (p) VALUES ('a') RETURNING id => [6]
			a COMMIT
			c SELECT id FROM jobs WHERE id > 3 => [4][5][6]`,
		"rows without a key stay apart": `
			a INSERT INTO notes VALUES ('a'), ('a')
			b INSERT INTO notes VALUES ('b')
			b UPDATE notes SET text = 'c'
			a DELETE FROM notes WHERE rowid = 1
			b COMMIT
			a COMMIT
			c SELECT text FROM notes => [a][c]`,
	} {
		t.Run(name, func(t *testing.T) { interleave(t, workshop, script) })
	}
}

func TestLockModesConflictAsInPostgreSQL(t *testing.T) {
	modes := []string{"KEY SHARE", "SHARE", "NO KEY UPDATE", "UPDATE"}
	for i, conflicts := range []string{"...x", "..xx", ".xxx", "xxxx"} {
		for j, mode := range modes {
			want := map[byte]string{'.': "[1]", 'x': "waits"}[conflicts[j]]
			interleave(t, workshop, fmt.Sprintf(`
				a SELECT id FROM jobs WHERE id = 1 FOR %s => [1]
				b SELECT id FROM jobs WHERE id = 1 FOR %s => %s`, modes[i], mode, want))
		}
	}
}
