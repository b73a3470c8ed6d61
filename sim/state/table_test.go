package state

import (
	"maps"
	"math/rand/v2"
	"testing"
)

type number struct{ n int }

func (n *number) CopyFrom(from *number) { *n = *from }

// Two groups of sagas come and go in turn, and now and then one from long ago is edited again.
func TestATableThatLetsGoOfOldValuesKeepsTheRest(t *testing.T) {
	var table Table[number, *number]
	want, dice := map[int32]int{}, rand.New(rand.NewPCG(1, 2))
	for i := range int32(30_000) {
		for _, saga := range []int32{i, 20_000 + i/2} {
			table.Edit(saga).n, want[saga] = int(i), int(i)
			gone := max(0, saga-3)
			table.Delete(gone)
			delete(want, gone)
		}
		if i == 25_000 {
			if table.first == 0 {
				t.Error("the table has let go of nothing")
			}
			old := dice.Int32N(100)
			table.Edit(old).n, want[old] = -1, -1
		}
	}
	got := map[int32]int{}
	for i, v := range table.All() {
		got[i] = v.n
		if table.Get(i) != v {
			t.Fatalf("Get(%d) is another value", i)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %d values, want %d", len(got), len(want))
	}
}
