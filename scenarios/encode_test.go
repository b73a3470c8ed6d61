package scenarios

import (
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func roundTrip(t *testing.T, scs ...*Scenario) {
	t.Helper()
	dir := t.TempDir()
	data := must(Encode(dir, scs...))
	if err := toml.Unmarshal(data, new(struct{})); err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	equal(t, each(must(Load(write(t, dir, "saved.toml", string(data)))).Scenarios, meaning), each(scs, meaning))
}

func TestSavedScenariosLoadTheSame(t *testing.T) {
	roundTrip(t, must(Load(everything)).Scenarios...)
	roundTrip(t, must(Load("../scenarios.toml")).Scenarios...)
	roundTrip(t, one(`model = "locks"`+"\ndesign.timeout = '1s'"))
}

func TestSavingPicksOneOfTheModelsDesigns(t *testing.T) {
	roundTrip(t, must(Load(write(t, t.TempDir(), "shop", `design = { dedup = ["inbox", "none"], horizon = ["1h", "2h"], service.a.barrier = [true, false] }
service.a = {}
saga.s.step = { name = "one", service = "a" }`))).Scenarios...)
}

func TestSavingFollowsEdits(t *testing.T) {
	sc := *must(Load(everything)).Scenarios[1]
	sc.Name, sc.Seed, sc.Explore, sc.Expect, sc.Faults = "edited", 9, nil, Expect{}, sc.Faults[4:]
	sc.Design.Protocol, sc.Design.Services = Direct, nil
	sc.Starts = slices.Clone(sc.Starts[1:3])
	sc.Moves = []Move{{Line: "o3 start"}}
	roundTrip(t, &sc)

	sc.Expect.Outcomes = []ExpectedOutcome{{Saga: "o1", Outcome: Completed}}
	_, err := Encode(".", &sc)
	refused(t, err, `unknown saga id "o1"`)
}

func TestSavedText(t *testing.T) {
	sc := one(`design = { dedup = "none", retries = 3, service.stock.barrier = false }
start = [{ input.qty = 1 }, { at = "90s", input.qty = 2 }]
faults = { kind = "crash", at = "charge", for = "500ms" }
moves = ["o1 start", "o1 reserve"]
patch.charge.undo = ""
expect = { findings = "orphan", sql."SELECT 1" = [[1]] }`)
	equal(t, string(must(Encode(".", sc))), `[[scenario]]
name    = "x"
model   = "shop"
design  = { dedup = "none", service.stock.barrier = false }
patch.charge.undo = ""
start   = [
  {},
  { at = "1m30s", input = { qty = 2 } },
]
faults  = [{ kind = "crash", at = "charge" }]
moves   = [
  "o1 start",
  "o1 reserve",
]
expect.findings = ["orphan"]
expect.sql."SELECT 1" = 1
`)
}
