package search

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search/reduce"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

const gym = `
[service.gym]
schema = "CREATE TABLE visits (who TEXT PRIMARY KEY); CREATE TABLE log (what TEXT); CREATE TABLE desk (code INTEGER); INSERT INTO desk VALUES (0)"
`

func withModel(t *testing.T, model, keys string) *scenarios.Scenario {
	t.Helper()
	// A saved counterexample names its model's file.
	path := filepath.Join(t.TempDir(), "gym.toml")
	if err := os.WriteFile(path, []byte(gym+model+"\n[[scenario]]\nname = \"test\"\n"+keys), 0o600); err != nil {
		t.Fatal(err)
	}
	return simtest.Load(t, path)[0]
}

func TestOneDeliveryCanMeetSeveralFaults(t *testing.T) {
	const model = `
[[saga.join.step]]
name = "book"
service = "gym"
do = "INSERT OR IGNORE INTO visits VALUES (:saga)"
undo = "DELETE FROM visits WHERE who = :saga"`
	for faults, want := range map[int]map[string]int{1: {}, 2: {"orphan@book": 2}} {
		keys := fmt.Sprintf("design = { dedup = \"mark-after\" }\nexplore = { faults = %d, kinds = [\"crash\", \"reject\"] }", faults)
		r := check(t, withModel(t, model, keys), Options{})
		if !maps.Equal(fewest(r), want) {
			t.Errorf("%d faults: got %v", faults, fewest(r))
		}
		for _, c := range r.Search.Counterexamples {
			again, err := sim.Run(saved(t, c.Scenario), sim.Options{})
			if err != nil || find(again, c.Finding.Key) == nil {
				t.Errorf("%v does not replay: %v", c.Scenario.Moves, err)
			}
		}
	}
}

// No timer marks the moment at which the offer runs out.
func TestALateMessageCanOutlastWhatSQLMeasures(t *testing.T) {
	const model = `
[[saga.join.step]]
name = "offer"
service = "gym"
do = "UPDATE desk SET code = :now + 900000"
undo = ""
[[saga.join.step]]
name = "accept"
service = "gym"
do = "INSERT INTO visits SELECT :saga FROM desk WHERE code > :now"
undo = ""
[[invariant]]
name = "admitted"
never = "SELECT id FROM sim.sagas WHERE outcome = 'completed' AND id NOT IN (SELECT who FROM gym.visits)"`
	for kind, want := range map[string]map[string]int{"drop": {}, "delay": {"invariant:admitted": 1}} {
		keys := fmt.Sprintf("design = { protocol = \"choreography\" }\nexplore = { faults = 1, kinds = [%q] }", kind)
		if got := fewest(check(t, withModel(t, model, keys), Options{})); !maps.Equal(got, want) {
			t.Errorf("%s: got %v", kind, got)
		}
	}
}

// The first run ends in the midst of an endless retry. That must not make the end of the next one's outage a retry, which the horizon cuts off.
func TestARunInheritsNothingFromTheOneBefore(t *testing.T) {
	p, err := sim.Compile(parse(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	e, err := sim.NewExplorer(p, sim.Abstraction{Remember: true})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	sample := func(faults string) []trace.Key {
		e.Sample(p.Vary(parse(t, "faults = ["+faults+"]")), nil)
		keys, _ := e.TakeFindings()
		return keys
	}
	if len(sample(`{ kind = "reject", at = "charge" }, { kind = "error", at = "reserve.undo", times = "always" }`)) == 0 {
		t.Fatal("the first run is not stuck")
	}
	if keys := sample(`{ kind = "outage", node = "orchestrator", from = "100ms", for = "5h" }`); len(keys) > 0 {
		t.Errorf("got %v", keys)
	}
}

func TestFaultsOfOneDeliveryComeInOrder(t *testing.T) {
	for verb, want := range map[string]string{
		"duplicate + crash + error": "", "Duplicate+delay": "", "drop + error": "error cannot follow drop",
		"duplicate + crash + error + reject": "reject cannot follow error", "crash + rejet": `"reject"`, "crash +": "unknown move",
	} {
		r, err := sim.Run(parse(t, fmt.Sprintf(`moves = ["o1 start", "o1 reserve: %s"]`, verb)), sim.Options{})
		if want == "" && (err != nil || len(r.PassedOver) > 0) || want != "" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", verb, err)
		}
	}
}

// The model relies on FIFO, so putting every default back would bring a finding of its own.
func TestAdviceKeepsWhatTheModelReliesOn(t *testing.T) {
	const model = `
[saga.join]
[[handler]]
name = "open"
service = "gym"
on = "join.started"
do = "INSERT INTO log VALUES ('open')"
emit = ["first", "second"]
[[handler]]
name = "enter"
service = "gym"
on = "first"
do = "INSERT OR IGNORE INTO visits VALUES (:saga)"
[[handler]]
name = "greet"
service = "gym"
on = "second"
do = "UPDATE desk SET code = (SELECT count(*) FROM visits)"
end = "completed"
[[invariant]]
name = "greeted"
never = "SELECT 1 FROM gym.desk, gym.visits WHERE code = 0"`
	sc := withModel(t, model, "design = { ordering = \"saga\", dedup = \"none\" }\nexplore = { faults = 1, kinds = [\"duplicate\"] }")
	a, err := Advise(t.Context(), sc, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(a.Incurable) > 0 || len(a.Cures) != 1 || !slices.Equal(a.Cures[0].Settings, []scenarios.Setting{{Key: "dedup", Value: "inbox"}}) {
		t.Errorf("%d incurable, cures %v", len(a.Incurable), a.Cures)
	}
}

// Either order of the two writes leaves the same data, but the undos, latest first, may not.
func TestTheOrderOfWritersIsPartOfAState(t *testing.T) {
	const model = `
[saga.set]
input = { back = 0 }
[[saga.set.step]]
name = "set"
service = "gym"
do = "UPDATE desk SET code = code + 1"
undo = "UPDATE desk SET code = :back"
[[saga.set.step]]
name = "pay"
service = "gym"`
	for undo, states := range map[string]int{"code = :back": 2, "code = code * :back + 1": 2, "code = code + 1 WHERE code < :back": 2, "code = code - :back": 1} {
		sc := withModel(t, model, fmt.Sprintf("start = [{ input = { back = 2 } }, { input = { back = 3 } }]\npatch.set.undo = \"UPDATE desk SET %s\"", undo))
		hashes := map[string]bool{}
		for _, order := range [][]string{{"o1 set", "o2 set"}, {"o2 set", "o1 set"}} {
			hashes[hashAfter(t, sc, append([]string{"o1 start", "o2 start"}, order...))] = true
		}
		if len(hashes) != states {
			t.Errorf("%s: the two orders are %d states", undo, len(hashes))
		}
	}
}

func hashAfter(t *testing.T, sc *scenarios.Scenario, lines []string) string {
	t.Helper()
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	sound, _ := reduce.All.SoundFor(p)
	e, err := reduce.NewWorker(p, sound)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	for _, line := range lines {
		entries := e.Moves(nil)
		i := slices.IndexFunc(entries, func(entry int) bool { return e.Line(sim.Move{Entry: entry}) == line })
		e.Apply(sim.Move{Entry: entries[i]})
	}
	return fmt.Sprint(e.Hash(false))
}

// A single drop of the undo is redelivered, and so leaves nothing behind.
func TestALoneAttemptCanBeDroppedForGood(t *testing.T) {
	const model = `
[[saga.join.step]]
name = "book"
service = "gym"
do = "INSERT INTO visits VALUES (:saga)"
undo = "DELETE FROM visits WHERE who = :saga"
[[saga.join.step]]
name = "pay"
service = "gym"`
	for timeout, want := range map[string]map[string]int{"1s": {"orphan@book": 2}, "never": {}} {
		keys := fmt.Sprintf(`design = { recovery_retries = 0, give_up = "ignore", timeout = %q }
explore = { faults = 2, kinds = ["drop", "reject"] }`, timeout)
		if got := fewest(check(t, withModel(t, model, keys), Options{})); !maps.Equal(got, want) {
			t.Errorf("timeout %s: got %v", timeout, got)
		}
	}
}

// The copies that an inbox absorbs change nothing, and the run must still be followed to its end.
func TestARunEndsAfterCopiesThatChangeNothing(t *testing.T) {
	const model = `
[[saga.join.step]]
name = "book"
service = "gym"
confirm = "UPDATE desk SET code = 1"
[[saga.join.step]]
name = "enter"
service = "gym"
do = "INSERT INTO visits VALUES (:saga)"
undo = "DELETE FROM visits WHERE who = :saga"
[[handler]]
name = "greet"
service = "gym"
on = "join.started"`
	const keys = `design = { protocol = "routing-slip", retries = 1, publish = "send-first" }
explore = { faults = 1, kinds = ["error"] }`
	// With dead messages on, they would all arrive in one step.
	oneByOne := reduce.All
	oneByOne.DeadMessages, oneByOne.PartialOrder = false, false
	if got := fewest(check(t, withModel(t, model, keys), Options{reductions: &oneByOne})); got["orphan@enter"] != 1 {
		t.Errorf("got %v", got)
	}
}
