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

// min keeps the first of two equal values, and the timed run stores the harmless one first.
func TestRowsThatCompareEqualAreTriedInBothOrders(t *testing.T) {
	const model = `
[service.club]
schema = "CREATE TABLE signups (v %s)"
[saga.join]
input = { v = 0 }
[[saga.join.step]]
name = "sign"
service = "club"
do = "INSERT INTO signups VALUES (:v)"
undo = ""
[[invariant]]
name = "least"
never = "SELECT 1 WHERE (SELECT min(v) FROM club.signups) || '' IN ('ann', '1.0')"`
	for _, tc := range []struct {
		column, first, second string
		found                 bool
	}{
		{"TEXT COLLATE NOCASE", "'Ann'", "'ann'", true}, {"TEXT", "'Ann'", "'ann'", false},
		{"", "1", "1.0", true}, {"INTEGER", "1", "1.0", false},
	} {
		keys := fmt.Sprintf("start = [{ input = { v = %s } }, { input = { v = %s } }]\nexplore = { faults = 0 }", tc.first, tc.second)
		if r := check(t, withModel(t, fmt.Sprintf(model, tc.column), keys), Options{}); r.Passed() == tc.found {
			t.Errorf("%q: got %v", tc.column, fewest(r))
		}
	}
}
