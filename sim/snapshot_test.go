package sim_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/simtest"
	"sagasim/store"
)

func explorer(t *testing.T, sc *scenarios.Scenario, a sim.Abstraction) *sim.Explorer {
	t.Helper()
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	x, err := sim.NewExplorer(p, a)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(x.Close)
	return x
}

// randomMove gives any possible move, often with a fault, and says whether there was one.
func randomMove(x *sim.Explorer, dice *rand.Rand) (sim.Move, bool) {
	entries := x.Moves(nil)
	if len(entries) == 0 {
		return sim.Move{}, false
	}
	m := sim.Move{Entry: entries[dice.IntN(len(entries))]}
	if dice.IntN(4) == 0 {
		m.Faults[0] = fault.Choices[dice.IntN(len(fault.Choices))]
	}
	return m, true
}

// A part that keeps something outside its State, or a copy that shares memory with its original, would make the two runs differ.
func TestARunGoesOnFromASnapshotAsItWouldHave(t *testing.T) {
	for seed := range uint64(150) {
		g := simtest.Any(seed)
		sc, text := g.Scenario(t, "start = [{ count = 3 }]\n"+g.Design(4)+g.Faults(int(seed%3)))
		x, dice := explorer(t, sc, sim.Abstraction{}), rand.New(rand.NewPCG(seed, 0))
		var moves []sim.Move
		var straight []string
		describe := func() string {
			found, _ := x.TakeFindings()
			return fmt.Sprint(x.Hash(false), found)
		}
		for m, ok := randomMove(x, dice); ok && len(moves) < 60; m, ok = randomMove(x, dice) {
			x.Apply(m)
			moves, straight = append(moves, m), append(straight, describe())
		}

		x.Begin()
		var saved sim.Snapshot
		for i, m := range moves {
			x.Save(&saved)
			for detour, ok := randomMove(x, dice); ok && dice.IntN(8) > 0; detour, ok = randomMove(x, dice) {
				x.Apply(detour)
			}
			x.TakeFindings()
			x.Load(&saved)
			x.Apply(m)
			if got := describe(); got != straight[i] {
				t.Fatalf("move %d gives %s, and without detours %s\n%s", i, got, straight[i], text)
			}
		}
	}
}

func TestEveryFieldIsCopied(t *testing.T) {
	copiers := simtest.Copiers[sim.Snapshot]()
	if len(copiers) < 20 {
		t.Fatalf("only %d types have a CopyFrom", len(copiers))
	}
	for _, typ := range copiers {
		for _, field := range simtest.Miscopied(typ) {
			t.Errorf("%s.CopyFrom %s", typ.Name(), field)
		}
	}
}

// Each field must change the hash of some world when it is changed, or have the tag that says it need not.
// A new field may need a scenario in testdata/states.toml that gives it a value.
func TestEveryFieldIsHashed(t *testing.T) {
	probe := simtest.NewHashProbe[sim.Snapshot]()
	for i, sc := range simtest.Load(t, "testdata/states.toml") {
		x := explorer(t, sc, sim.Abstraction{RowOrder: i%2 == 0, Symmetry: i%2 == 0})
		hash := func(s *sim.Snapshot) store.Hash {
			x.Load(s)
			return x.Hash(false)
		}
		for seed := range uint64(12) {
			x.Begin()
			dice := rand.New(rand.NewPCG(seed, 0))
			for range 40 {
				m, ok := randomMove(x, dice)
				if !ok {
					break
				}
				x.Apply(m)
				saved := new(sim.Snapshot)
				x.Save(saved)
				probe.Try(saved, hash)
				x.Load(saved)
			}
		}
	}
	for _, field := range probe.Unhashed() {
		t.Errorf("%s changes no hash: hash it, or tag it `hash:\"-\"` and say why", field)
	}
}

// forgetful leaves one field out of its copy, shares another, and hashes only its first.
type forgetful struct {
	hashed, lost int
	shared       []int
	history      int `hash:"-"`
}

func (f *forgetful) CopyFrom(from *forgetful) {
	f.hashed, f.shared, f.history = from.hashed, from.shared, from.history
}

func TestTheGuardsCanFail(t *testing.T) {
	got := simtest.Miscopied(simtest.Copiers[forgetful]()[0])
	if want := []string{"leaves out lost", "shares the memory of shared"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	probe := simtest.NewHashProbe[forgetful]()
	probe.Try(&forgetful{1, 2, []int{3}, 4}, func(f *forgetful) store.Hash { return store.Hash{A: uint64(f.hashed)} })
	if want := []string{"sim_test.forgetful.lost", "sim_test.forgetful.shared"}; !slices.Equal(probe.Unhashed(), want) {
		t.Errorf("got %q", probe.Unhashed())
	}
}

// A repeat of the step sends its event again, so that two copies are due together.
func TestLikeCopiesOfAnEventCountOnceOnlyIfTheSecondCanDoNothing(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (n INTEGER)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [{ name = "begin", service = "a", pivot = true, do = "INSERT INTO t VALUES (1)" }]
handler = [
  { name = "later", service = "b", on = "begin.done", delay = "1h", do = "INSERT INTO t VALUES (1)", emit = "heard" },
  { name = "next", service = "b", on = "%s", do = "SELECT 1" },
]
[[scenario]]
name = "test"
design.service.b.dedup = "%s"`
	for _, c := range []struct {
		next, dedup  string
		spent, alike bool
	}{
		{"go.started", "inbox", true, true},
		{"go.started", "inbox", false, false},
		{"go.started", "none", true, false},
		{"heard", "inbox", true, false},
	} {
		x := explorer(t, simtest.Parse(t, fmt.Sprintf(text, c.next, c.dedup)), sim.Abstraction{DeadMessages: true})
		hash := func(faults fault.Chosen) store.Hash {
			x.Begin()
			playInstant(x, "o1 begin", faults)
			return x.Hash(c.spent)
		}
		if alike := hash(fault.Chosen{}) == hash(fault.Chosen{{Kind: scenarios.Duplicate}}); alike != c.alike {
			t.Errorf("%+v: alike is %v", c, alike)
		}
	}
}

// playInstant makes every move that takes no time. The first with some line brings faults.
func playInstant(x *sim.Explorer, line string, faults fault.Chosen) {
	for {
		moves := x.Moves(nil)
		i := slices.IndexFunc(moves, func(i int) bool { return x.Agenda()[i].Held || x.Agenda()[i].InFlight() })
		if i < 0 {
			return
		}
		m := sim.Move{Entry: moves[i]}
		if x.Line(m) == line {
			m.Faults, faults = faults, fault.Chosen{}
		}
		x.Apply(m)
	}
}

// A step that runs twice sends two events, each with its own count.
func TestAnEventsVariablesCountOnlyIfTheyCanBeTaken(t *testing.T) {
	const text = `
service.a.schema = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (0)"
service.b.schema = "CREATE TABLE t (n INTEGER)"
saga.go.step = [{ name = "count", service = "a", pivot = true, do = "UPDATE t SET n = n + 1 RETURNING n" }]
handler = [
  { name = "hear", service = "b", on = "count.done", %s },
  { name = "other", service = "b", on = "%s", do = "INSERT INTO t VALUES (:n)" },
]
scenario = [{ name = "test", design.service.a.dedup = "none" }]`
	for hear, alike := range map[[2]string]bool{
		{`do = "INSERT INTO t VALUES (1)"`, "count.done"}:            true,
		{`do = "INSERT INTO t VALUES (:n)"`, "count.done"}:           false,
		{`do = "INSERT INTO t VALUES (1)", emit = "heard"`, "heard"}: false,
	} {
		x := explorer(t, simtest.Parse(t, fmt.Sprintf(text, hear[0], hear[1])), sim.Abstraction{})
		find := func(work string) (found []int) {
			for i, e := range x.Agenda() {
				if e.Message != nil && e.Message.Work != nil && e.Message.Work.Role == work {
					found = append(found, i)
				}
			}
			return found
		}
		x.Apply(sim.Move{Entry: x.Moves(nil)[0]})
		x.Apply(sim.Move{Entry: find("count")[0], Faults: fault.Chosen{{Kind: scenarios.Duplicate}}})
		x.Apply(sim.Move{Entry: find("count")[0]})
		if events := find("hear"); x.Alike(&x.Agenda()[events[0]], &x.Agenda()[events[1]]) != alike {
			t.Errorf("%s: alike is not %t", hear[0], alike)
		}
	}
}
