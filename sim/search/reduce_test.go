package search

import (
	"testing"

	"sagasim/sim"
)

func TestAReductionIsOffWhereItIsUnsound(t *testing.T) {
	all := allReductions
	ordered, named, queued := all, all, all
	queued.RepliesFirst = false
	ordered.RowOrder, ordered.Symmetry, named.Symmetry = false, false, false
	for keys, want := range map[string]reductions{
		``: all,
		`patch.create.require = "SELECT count(*) < 2 FROM orders"`:                           all,
		`patch.create.require = "SELECT qty = :qty FROM orders WHERE id = :saga"`:            all,
		`patch.create.require = "SELECT qty = :qty FROM orders"`:                             ordered,
		`patch.create.require = "SELECT count(*) + qty FROM orders"`:                         ordered,
		`patch.create.require = "SELECT (SELECT sku FROM orders WHERE qty = 1) IS NULL"`:     ordered,
		`patch.create.undo = "DELETE FROM orders WHERE rowid = 1"`:                           ordered,
		`patch.create.undo = "UPDATE orders SET qty = 0 RETURNING sku"`:                      ordered,
		`patch.create.require = "SELECT NOT EXISTS (SELECT 1 FROM orders WHERE id > :saga)"`: named,
		`patch.create.require = "SELECT :saga = 'o1'"`:                                       named,
		`patch.create.require = "SELECT substr(:saga, 2) = '1'"`:                             named,
		`setup.order = "INSERT INTO orders VALUES ('o' || 1, 'book', 1, 30, 'CANCELLED')"`:   named,
		`design = { ordering = "saga" }`:                                                     queued,
		`patch.create.require = "SELECT :now < 5000"`:                                        all,
		`patch.create.require = "SELECT count(*) AS n FROM orders HAVING n = 0"`:             all,
		`patch.create.require = "SELECT qty AS qty, count(*) FROM orders"`:                   ordered,
		`patch.create.require = "SELECT 1 IS DISTINCT FROM (SELECT qty FROM orders)"`:        ordered,
		`patch.create.undo = "UPDATE orders SET qty = random() % 2"`:                         ordered,
	} {
		p, err := sim.Compile(parse(t, "start = [{ count = 2 }]\n"+keys))
		if err != nil {
			t.Fatal(err)
		}
		if got := all.soundFor(p); got != want {
			t.Errorf("%s: got %+v", keys, got)
		}
		p.Close()
	}
}
