package reduce_test

import (
	"fmt"
	"testing"

	"sagasim/sim/search/reduce"
)

// desk is a model of one service, with two sagas.
type desk struct{ schema, do, undo, never, more string }

func (d desk) private(t *testing.T) bool {
	t.Helper()
	text := fmt.Sprintf(`service.desk.schema = %q
service.hall.schema = "CREATE TABLE notes (saga TEXT, n INTEGER)"
invariant = [{ name = "holds", never = %q }]
[[scenario]]
name = "test"
start = { count = 2 }
[[saga.visit.step]]
name = "sit"
service = "desk"
do = %q
undo = %q
%s`, d.schema, d.never, d.do, d.undo, d.more)
	p := compile(t, text)
	sound, _ := reduce.All.SoundFor(p)
	w, solo, err := reduce.NewAlone(p, sound)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	return solo.Private(p.Definitions[0].Steps[0].Do)
}

func TestAServiceIsPrivateOnlyIfNothingCanTellTheNumbersOfItsRows(t *testing.T) {
	const (
		hall   = "[[saga.visit.step]]\nname = \"note\"\nservice = \"hall\"\ndo = "
		note   = `"INSERT INTO notes VALUES (:saga, :seat)"`
		joined = "SELECT s.id FROM seats s JOIN notes o ON "
	)
	for name, c := range map[string]struct {
		change  func(*desk)
		private bool
	}{
		"found by their keys": {func(*desk) {}, true},
		"found by the saga": {func(d *desk) {
			d.do, d.undo = "INSERT INTO seats (saga) VALUES (:saga)", "DELETE FROM seats WHERE saga = :saga"
		}, true},
		"found by a number":    {func(d *desk) { d.undo = "UPDATE seats SET n = 0 WHERE saga = :saga AND id = 1" }, false},
		"a key is compared":    {func(d *desk) { d.undo += " AND :seat > 1" }, false},
		"a number is compared": {func(d *desk) { d.undo += " AND id > 1" }, false},
		"AUTOINCREMENT": {func(d *desk) {
			d.schema = "CREATE TABLE seats (id INTEGER PRIMARY KEY AUTOINCREMENT, saga TEXT, n INTEGER)"
		}, true},
		"one of two rows is numbered": {func(d *desk) { d.do, d.undo = "INSERT INTO seats VALUES (NULL, :saga, 0), (7, :saga, 0)", "SELECT 1" }, false},
		"a key is tested for NULL":    {func(d *desk) { d.undo += " AND :seat IS NOT NULL" }, true},
		"a stored key is tested":      {func(d *desk) { d.undo = "UPDATE seats SET n = :seat WHERE id = :seat" }, false},
		"all columns are returned":    {func(d *desk) { d.undo += " RETURNING *" }, false},
		"the SQL numbers the rows":    {func(d *desk) { d.do = "INSERT INTO seats (id, saga) VALUES (1, :saga) RETURNING id AS seat" }, false},
		"a check on the number": {func(d *desk) {
			d.schema = "CREATE TABLE seats (id INTEGER PRIMARY KEY CHECK (id < 2), saga TEXT, n INTEGER)"
		}, false},
		"another unique column":                    {func(d *desk) { d.schema = "CREATE TABLE seats (id INTEGER PRIMARY KEY, saga TEXT, n INTEGER UNIQUE)" }, false},
		"a private service has a key":              {func(d *desk) { d.more = hall + note }, true},
		"a shared service has a key":               {func(d *desk) { d.more = hall + note + "\nwait = \"SELECT 1\"" }, false},
		"a key is stored and read":                 {func(d *desk) { d.more = hall + note + "\nundo = \"DELETE FROM notes WHERE saga = :saga AND n = 1\"" }, false},
		"a key is stored among others":             {func(d *desk) { d.more = hall + note + "\nundo = \"UPDATE notes SET n = 1 WHERE saga = :saga\"" }, false},
		"a key is stored by an alias":              {func(d *desk) { d.more = hall + `"INSERT INTO notes SELECT :saga, :seat AS k WHERE k = 1"` }, false},
		"a sum of a key is stored":                 {func(d *desk) { d.more = hall + `"INSERT INTO notes VALUES (:saga, :seat + 1)"` }, false},
		"an invariant matches two keys":            {func(d *desk) { d.more, d.never = hall+note, joined+"o.n = s.id WHERE s.n = 1" }, true},
		"an invariant orders two keys":             {func(d *desk) { d.more, d.never = hall+note, joined+"o.n < s.id" }, false},
		"an invariant adds to a key":               {func(d *desk) { d.more, d.never = hall+note, joined+"o.n = s.id + 1" }, false},
		"an invariant matches a key with a number": {func(d *desk) { d.more, d.never = hall+note, joined+"o.n = s.n" }, false},
		"another service has none":                 {func(d *desk) { d.more = hall + `"INSERT INTO notes VALUES (:saga, 1)"` }, true},
		"a wait":                                   {func(d *desk) { d.more = `wait = "SELECT 1"` }, false},

		"an invariant tests the number":  {func(d *desk) { d.never = "SELECT n FROM seats WHERE id = 2" }, false},
		"an invariant tests its alias":   {func(d *desk) { d.never = "SELECT id AS k FROM seats WHERE k = 2" }, false},
		"an invariant tests the rowid":   {func(d *desk) { d.never = "SELECT n FROM seats WHERE rowid = 2" }, false},
		"an invariant quotes the rowid":  {func(d *desk) { d.never = "SELECT n FROM seats WHERE seats.'rowid' = 2" }, false},
		"an alias is a table's name":     {func(d *desk) { d.never = `SELECT 1 FROM seats "hall.notes", notes o WHERE "hall.notes".id = 2` }, false},
		"an invariant subtracts numbers": {func(d *desk) { d.never = "SELECT id FROM seats EXCEPT SELECT n FROM notes" }, false},
		"an invariant tests another id":  {func(d *desk) { d.never = "SELECT s.id FROM seats s, sim.sagas g WHERE g.id = s.saga" }, true},
		"an invariant tests its own id":  {func(d *desk) { d.never = "SELECT g.id FROM seats s, sim.sagas g WHERE s.id = s.n" }, false},
	} {
		d := desk{
			schema: "CREATE TABLE seats (id INTEGER PRIMARY KEY, saga TEXT, n INTEGER)",
			do:     "INSERT INTO seats (saga) VALUES (:saga) RETURNING id AS seat",
			undo:   "UPDATE seats SET n = 0 WHERE id = :seat",
			never:  "SELECT id FROM seats WHERE n = 1",
		}
		c.change(&d)
		if got := d.private(t); got != c.private {
			t.Errorf("%s: private is %t", name, got)
		}
	}
}

func TestAForeignKeyTiesSagasOnlyThroughRowsThatTheyShare(t *testing.T) {
	const (
		tables = "CREATE TABLE parties (id TEXT PRIMARY KEY); INSERT INTO parties VALUES ('all'); CREATE TABLE seats (saga TEXT, party TEXT REFERENCES parties"
		own    = "INSERT INTO parties VALUES (:saga); INSERT INTO seats VALUES (:saga, :saga)"
		leave  = "DELETE FROM seats WHERE party = :saga; DELETE FROM parties WHERE id = :saga"
	)
	for d, want := range map[desk]bool{
		{schema: tables + ")", do: own, undo: leave}:                                                                                       true,
		{schema: tables + " ON DELETE CASCADE)", do: own, undo: leave}:                                                                     false,
		{schema: tables + ")", do: "INSERT INTO seats VALUES (:saga, 'all')", undo: "DELETE FROM seats WHERE saga = :saga"}:                true,
		{schema: tables + ")", do: "INSERT INTO parties VALUES (:saga); INSERT INTO seats VALUES (:saga, 'o1')", undo: "SELECT 1"}:         false,
		{schema: tables + ")", do: own, undo: "DELETE FROM seats WHERE party = :saga; SELECT count(*) FROM parties WHERE id LIKE 'other'"}: false,
		{schema: tables + ")", do: own, undo: "SELECT count(*) FROM 'parties'"}:                                                            false,
		{schema: tables + ")", do: own, undo: "SELECT count(*) FROM seats, 'parties' WHERE saga = :saga AND party = :saga"}:                false,
		{schema: tables + ")", do: own, undo: "SELECT count(*), 'parties' FROM seats WHERE party = :saga"}:                                 true,
	} {
		d.never = "SELECT 1 WHERE 0"
		if got := d.private(t); got != want {
			t.Errorf("%+v: private is %t", d, got)
		}
	}
}
