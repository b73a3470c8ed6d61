package store

import "testing"

const club = `
CREATE TABLE users (id INTEGER PRIMARY KEY, mail TEXT UNIQUE COLLATE NOCASE, visits INTEGER DEFAULT 0);
INSERT INTO users (mail) VALUES ('old');
CREATE TABLE seats (seat TEXT, live INTEGER);
CREATE UNIQUE INDEX one_live ON seats (lower(seat)) WHERE live;`

func TestUniqueKeys(t *testing.T) {
	for name, script := range map[string]string{
		"a duplicate waits, and is refused": `
			a INSERT INTO users (mail) VALUES ('x')
			b INSERT INTO users (mail) VALUES ('y')
			b INSERT INTO users (mail) VALUES ('X') => waits
			a COMMIT
			b ... => refused`,
		"a rollback frees the key": `
			a INSERT INTO users (mail) VALUES ('x')
			b UPDATE users SET mail = 'x' => waits
			a ROLLBACK
			b ...`,
		"a delete frees the key": `
			a DELETE FROM users
			b INSERT INTO users (mail) VALUES ('old') => waits
			a COMMIT
			b ...
			b COMMIT
			c SELECT count(*) FROM users => [1]`,
		"the snapshot still has the row whose key was freed": `
			b SELECT 1 => [1]
			a DELETE FROM users
			a COMMIT
			b INSERT INTO users (id) VALUES (1)
			b DELETE FROM users WHERE id = 1 => | fails`,
		"a lock alone makes no insert wait": `
			a SELECT id FROM users FOR UPDATE => [1]
			b INSERT INTO users (mail) VALUES ('old') => refused`,
		"NULL clashes with nothing": `
			a INSERT INTO users (mail) VALUES (NULL)
			b INSERT INTO users (mail) VALUES (NULL)`,
		"DO NOTHING on a newer row": `
			a INSERT INTO users (mail) VALUES ('x')
			b INSERT INTO users (mail) VALUES ('x') ON CONFLICT DO NOTHING RETURNING id => waits
			a COMMIT
			b ... => | fails`,
		"DO NOTHING on an older row holds nothing": `
			a INSERT INTO users (mail) VALUES ('old') ON CONFLICT DO NOTHING
			b INSERT OR IGNORE INTO users (mail) VALUES ('old')
			b DELETE FROM users`,
		"DO UPDATE takes the newer row": `
			a INSERT INTO users (mail, visits) VALUES ('x', 1)
			b INSERT INTO users (mail) VALUES ('x') ON CONFLICT (mail) DO UPDATE SET visits = visits + 1 RETURNING visits => waits
			a COMMIT
			b ... => [2] | fails`,
		"DO UPDATE locks a row that it leaves": `
			a INSERT INTO users (mail) VALUES ('old') ON CONFLICT (mail) DO UPDATE SET visits = 1 WHERE visits > 0
			b DELETE FROM users => waits`,
		"another key than the arbiter refuses": `
			b SELECT 1 => [1]
			a INSERT INTO users (id, mail) VALUES (7, 'x')
			a COMMIT
			b INSERT INTO users (id, mail) VALUES (7, 'y') ON CONFLICT (mail) DO NOTHING => refused`,
		"a partial index on an expression": `
			a INSERT INTO seats VALUES ('A1', 1)
			b INSERT INTO seats VALUES ('a1', 0)
			b INSERT INTO seats VALUES ('a1', 1) => waits
			a COMMIT
			b ... => refused`,
		"a duplicate within the statement is refused before a later key waits": `
			a INSERT INTO users (mail) VALUES ('x')
			b INSERT INTO users (id, mail) VALUES (7, 'y'), (7, 'x') => refused`,
		"REPLACE locks the row that it deletes": `
			a SELECT id FROM users FOR SHARE => [1]
			b REPLACE INTO users (mail) VALUES ('old') => waits
			a COMMIT
			b ...`,
		"OR ROLLBACK waits like any insert": `
			b INSERT INTO users (mail) VALUES ('y')
			a DELETE FROM users
			b INSERT OR ROLLBACK INTO users (mail) VALUES ('old') => waits
			a COMMIT
			b ...
			b COMMIT
			c SELECT count(*) FROM users => [2]`,
		"an insert keeps the rows of its snapshot": `
			a INSERT INTO users (mail) VALUES ('n1')
			b INSERT INTO users (mail) SELECT 'n' || count(*) FROM users => waits
			a COMMIT
			b ... => refused`,
	} {
		t.Run(name, func(t *testing.T) { interleave(t, club, script) })
	}
}

const family = `
CREATE TABLE parents (id INTEGER PRIMARY KEY, n INTEGER);
CREATE TABLE plain (parent INTEGER REFERENCES parents);
CREATE TABLE cascading (parent INTEGER REFERENCES parents (id) ON DELETE CASCADE);
CREATE TABLE numbered (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES parents);
CREATE TABLE late (parent INTEGER REFERENCES parents DEFERRABLE INITIALLY DEFERRED, other INTEGER REFERENCES parents);
INSERT INTO parents VALUES (1, 0), (2, 0);
INSERT INTO plain VALUES (2);`

func TestForeignKeys(t *testing.T) {
	for name, script := range map[string]string{
		"a child holds its parent's key": `
			a INSERT INTO plain VALUES (1)
			b UPDATE parents SET n = 1
			b DELETE FROM parents WHERE id = 1 => waits
			a COMMIT
			b ... => refused`,
		"a cascade meets a newer child": `
			a INSERT INTO cascading VALUES (1)
			b DELETE FROM parents WHERE id = 1 => waits
			a COMMIT
			b ... => | fails
			b SELECT count(*) FROM cascading => [0]`,
		"a parent is deleted first": `
			a DELETE FROM parents WHERE id = 1
			b INSERT INTO plain VALUES (1) => waits
			a COMMIT
			b ... => refused | fails`,
		"a parent that was only updated will do": `
			b SELECT 1 => [1]
			a UPDATE parents SET n = 1
			a COMMIT
			b INSERT INTO plain VALUES (1)`,
		"but not one that was updated under FOR UPDATE": `
			a SELECT n FROM parents WHERE id = 1 FOR UPDATE => [0]
			a UPDATE parents SET n = 1
			b INSERT INTO plain VALUES (1) => waits
			a COMMIT
			b ... => | fails`,
		"a waiter keeps the id that it has drawn": `
			a SELECT n FROM parents WHERE id = 1 FOR UPDATE => [0]
			b INSERT INTO numbered (parent) VALUES (1) RETURNING id => waits
			a INSERT INTO numbered (parent) VALUES (1) RETURNING id => [2]
			a COMMIT
			b ... => [1]
			b INSERT INTO numbered (parent) VALUES (1) RETURNING id => [3]
			b COMMIT
			c SELECT id FROM numbered => [1][2][3]`,
		"a child's second update locks its parent": `
			a SELECT n FROM parents WHERE id = 2 FOR UPDATE => [0]
			b UPDATE plain SET parent = 2
			b UPDATE plain SET parent = 2 => waits`,
		"an open parent is none": `
			a INSERT INTO parents VALUES (3, 0)
			b INSERT INTO plain VALUES (3) => refused`,
		"a parent waits for a child that is going": `
			a DELETE FROM plain
			b DELETE FROM parents WHERE id = 2 => waits
			a COMMIT
			b ... => | fails`,
		"a child that has gone is not in the way": `
			b SELECT 1 => [1]
			a DELETE FROM plain
			a COMMIT
			b DELETE FROM parents WHERE id = 2
			b COMMIT`,
		"a deferred key is checked at the commit": `
			a INSERT INTO late VALUES (3, NULL)
			a INSERT INTO parents VALUES (3, 0)
			a COMMIT
			b INSERT INTO late VALUES (4, NULL)
			b COMMIT => refused
			c INSERT INTO late VALUES (NULL, 4) => refused`,
		"a commit waits for a deferred key": `
			a INSERT INTO late VALUES (1, NULL)
			b DELETE FROM parents WHERE id = 1
			a COMMIT => waits
			b COMMIT
			a ... => refused | fails`,
		"a deferred key refuses the parent's commit": `
			a INSERT INTO late VALUES (1, NULL)
			a COMMIT
			b DELETE FROM parents WHERE id = 1
			b COMMIT => refused`,
	} {
		t.Run(name, func(t *testing.T) { interleave(t, family, script) })
	}
}

func TestAParentIsLockedBeforeATriggerRuns(t *testing.T) {
	const counting = `CREATE TRIGGER counts AFTER INSERT ON plain BEGIN UPDATE parents SET n = n + 1 WHERE id = new.parent; END`
	interleave(t, family+counting, `
		a UPDATE parents SET n = 5 WHERE id = 1
		b INSERT INTO plain VALUES (1) => waits
		a DELETE FROM parents WHERE id = 1 => waits`)
	interleave(t, family+counting, `
		a INSERT INTO plain VALUES (1)
		b INSERT INTO plain VALUES (1) => waits
		a COMMIT
		b ... => | fails
		b SELECT n FROM parents WHERE id = 1 => [2]`)
}
