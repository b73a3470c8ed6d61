package reduce_test

import (
	"flag"
	"fmt"
	"maps"
	"testing"

	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/sim/search/reduce"
	"sagasim/sim/simtest"
	"sagasim/store"
)

var models = flag.Uint64("models", 120, "how many models the test of endings generates")

// walk tries every run that a worker offers, and notes each ending with its fewest faults.
type walk struct {
	*reduce.Worker
	t       *testing.T
	budget  int
	seen    map[store.Hash]int
	endings map[string]int
}

const mostStates = 8000

func (w *walk) from(faults int, last reduce.Step) {
	hash := w.Hash(faults == w.budget)
	if fewest, seen := w.seen[hash]; seen && fewest <= faults || len(w.seen) > mostStates {
		return
	}
	w.seen[hash] = faults
	var here sim.Snapshot
	w.Save(&here)
	branches, over := w.Branches(nil, w.budget-faults)
	if over {
		w.end(faults)
	}
	for _, b := range w.Narrow(branches, last) {
		w.Try(b, w.budget-faults, func() { w.Load(&here) }, func(step reduce.Step) { w.from(faults+step.Faults(), step) })
	}
}

func (w *walk) end(faults int) {
	ending := endingOf(w.t, w.World)
	if fewest, seen := w.endings[ending]; !seen || faults < fewest {
		w.endings[ending] = faults
	}
}

func endingOf(t *testing.T, w *sim.World) string {
	w.Finish()
	_, rows, err := w.Query(`
SELECT (SELECT n FROM s0.prints WHERE saga = id), (SELECT n FROM s1.prints WHERE saga = id), (SELECT n FROM s2.prints WHERE saga = id),
  (SELECT n FROM s0.heard WHERE saga = id), (SELECT n FROM s1.heard WHERE saga = id), outcome
FROM sim.sagas ORDER BY 1, 2, 3, 4, 5, 6`, w.Plan().Sagas)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(rows)
}

// endingsOf gives nil if the plan has too many states.
func endingsOf(t *testing.T, p *plan.Plan, wanted reduce.Set) map[string]int {
	sound, _ := wanted.SoundFor(p)
	worker, err := reduce.NewWorker(p, sound)
	if err != nil {
		t.Fatal(err)
	}
	defer worker.Close()
	w := &walk{worker, t, p.Scenario.Explore.Faults, map[store.Hash]int{}, map[string]int{}}
	w.from(0, reduce.Step{})
	if fewer, obstacle := wanted.Retract(w.Err()); obstacle != nil {
		return endingsOf(t, p, fewer)
	}
	if w.Err() != nil {
		t.Fatal(w.Err())
	}
	if len(w.seen) > mostStates {
		return nil
	}
	return w.endings
}

// Many endings share their findings, so this sees a lost run that a comparison of findings would not.
func TestNoReductionLosesAnEnding(t *testing.T) {
	compareEndings(t, *models, 3, func(g *simtest.Generator, seed uint64) string {
		if seed%2 == 1 {
			return g.Framework()
		}
		return g.Design(2)
	})
}

func TestNoReductionLosesAnEndingAroundASignal(t *testing.T) {
	compareEndings(t, *models, 3, func(g *simtest.Generator, _ uint64) string { return g.AddAwait() + g.Design(1) })
}

func TestNoReductionLosesAnEndingWhereTransactionsStayOpen(t *testing.T) {
	compareEndings(t, *models, 3, func(g *simtest.Generator, seed uint64) string {
		g.AddRival()
		return g.Design(int(seed/3%3), `isolation = "read-committed"`)
	})
}

func TestNoReductionLosesAnEndingWhereMarksExpire(t *testing.T) {
	compareEndings(t, *models/2, 1, func(g *simtest.Generator, _ uint64) string {
		g.AddTimers(2, false)
		return g.Expiring()
	})
}

func TestNoReductionLosesAnEndingAmongListeners(t *testing.T) {
	compareEndings(t, *models, 2, func(g *simtest.Generator, seed uint64) string {
		g.AddListeners(2 + int(seed/2%2))
		// With every kind, one can often stand in for another that the search has left out.
		kinds := [...]string{`"outage"`, `"outage", "crash"`, `"crash", "drop"`, `"crash", "duplicate"`, `"outage"`, `"outage", "crash", "drop", "delay"`, `"outage"`}
		return "explore.kinds = [" + kinds[seed%7] + "]\n" + g.Mixed()
	})
}

// The first tie of a late copy is minutes away, and leaves each far timer in its place. The second is a day away.
func TestAShortWaitAmongFarTimersLosesNoEnding(t *testing.T) {
	p := compile(t, fingerprinted(`
saga.buy.step = [{ name = "first", service = "s0", pivot = true, do = FOLD(prints, 1) }]
handler = [
  { name = "soon", service = "s1", on = "first.done", delay = "2s", do = FOLD(prints, 2) },
  { name = "far", service = "s0", on = "buy.started", delay = "3d", emit = "over", do = FOLD(prints, 3) },
  { name = "next", service = "s0", on = "over", delay = "330s", do = FOLD(prints, 4) },
]
scenario = [{ name = "test", design = { protocol = "choreography", dedup_ttl = "24h" }, explore = { faults = 1, kinds = ["duplicate"] } }]`))
	if plain, reduced := endingsOf(t, p, reduce.Set{}), endingsOf(t, p, reduce.All); plain == nil || !maps.Equal(plain, reduced) {
		t.Errorf("without reductions %v, and with them %v", plain, reduced)
	}
}

// A timed run lets a signal, or what is late, come at any moment between two timers. The search tries only some of those.
func TestNoMomentLeadsToAnEndingThatTheSearchLacks(t *testing.T) {
	const moments = 20
	var compared uint64
	for seed := range *models / 4 {
		g, signalled := simtest.NewFingerprint(seed, 1, 3), seed%2 == 0
		g.AddTimers(3+int(seed%4)/3, signalled)
		keys, vary := "explore = { faults = 1, kinds = ['delay'] }\n", g.LateHandler
		if signalled {
			keys, vary = "explore = { faults = 0 }\n", func() string { return "signals = [{ name = 'go', at = '" + g.Moment() + "' }]\n" }
			keys += vary()
		}
		_, text := g.Scenario(t, keys)
		searched := endingsOf(t, compile(t, text), reduce.All)
		if searched == nil {
			continue
		}
		compared++
		for range moments {
			_, text := g.Scenario(t, vary())
			w, err := sim.New(compile(t, text), sim.Options{})
			if err != nil {
				t.Fatal(err)
			}
			ending := endingOf(t, w)
			w.Close()
			if _, found := searched[ending]; !found {
				t.Errorf("seed %d: the search lacks %s\n%s", seed, ending, text)
				break
			}
		}
	}
	if compared < *models/8 {
		t.Errorf("only %d models were small enough", compared)
	}
}

func compareEndings(t *testing.T, count, mostSteps uint64, keys func(g *simtest.Generator, seed uint64) string) {
	var compared uint64
	for seed := range count {
		g := simtest.NewFingerprint(seed, 1+int(seed%mostSteps), 3)
		_, text := g.Scenario(t, "explore.faults = 1\n"+keys(g, seed))
		p := compile(t, text)
		plain := endingsOf(t, p, reduce.Set{Abstraction: sim.Abstraction{Remember: true}})
		if plain == nil {
			continue
		}
		compared++
		if reduced := endingsOf(t, p, reduce.All); !maps.Equal(plain, reduced) {
			t.Errorf("seed %d: %d endings without reductions, and %d with them, or with other faults\n%s", seed, len(plain), len(reduced), text)
		}
	}
	if compared < count/2 {
		t.Errorf("only %d of %d models were small enough", compared, count)
	}
}
