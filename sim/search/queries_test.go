package search

import (
	"fmt"
	"maps"
	"testing"
)

func TestAnInvariantCanReadTheClockThroughAView(t *testing.T) {
	const model = `
[service.depot]
schema = """
CREATE TABLE parcels (id); INSERT INTO parcels VALUES (1);
CREATE VIEW today AS SELECT unixepoch('now') AS second;
CREATE VIEW overdue AS SELECT id FROM parcels, today WHERE second > %d"""
[[saga.join.step]]
name = "book"
service = "gym"
do = "INSERT INTO visits VALUES (:saga)"
undo = ""
[[invariant]]
name = "in-time"
never = "SELECT * FROM depot.overdue"`
	const day = 24 * 60 * 60
	for limit, want := range map[int]map[string]int{60: {"invariant:in-time": 1}, 500 * day: {}} {
		const keys = "design = { protocol = \"choreography\" }\nexplore = { faults = 1 }"
		if got := fewest(check(t, withModel(t, fmt.Sprintf(model, limit), keys), Options{})); !maps.Equal(got, want) {
			t.Errorf("after %d seconds: got %v", limit, got)
		}
	}
}
