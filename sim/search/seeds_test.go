package search

import (
	"fmt"
	"maps"
	"testing"
)

// Only sim.sagas shows the input, so runs with different ages leave the same data and the same outcomes.
func TestEachRandomRunIsJudgedByItsOwnInput(t *testing.T) {
	const model = `
[saga.join]
input = { age = 30 }
[[saga.join.step]]
name = "book"
service = "gym"
do = "INSERT INTO visits VALUES (:saga); UPDATE desk SET code = %s"
undo = "DELETE FROM visits WHERE who = :saga"
[[invariant]]
name = "age"
never = "SELECT id FROM sim.sagas JOIN gym.visits ON who = id, gym.desk WHERE %s"`
	for _, tc := range []struct {
		code, never string
		want        map[string]int
	}{
		{"0", "input ->> 'age' < 18", map[string]int{"invariant:age": 0}},
		{"0", "input ->> 'age' < 10", map[string]int{}},
		{":age", "input ->> 'age' != code", map[string]int{}},
	} {
		const keys = "start = [{ input = { age = { min = 10, max = 60 } } }]\nexplore = { runs = 60, kinds = [\"duplicate\"] }"
		r := check(t, withModel(t, fmt.Sprintf(model, tc.code, tc.never), keys), Options{Workers: 1})
		if !maps.Equal(fewest(r), tc.want) {
			t.Errorf("%s: got %v", tc.never, fewest(r))
		}
	}
}
