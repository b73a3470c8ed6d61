package verify

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/search"
	"sagasim/sim/search/reduce"
	"sagasim/sim/service"
	"sagasim/sim/simtest"
)

var models = flag.Uint64("models", 60, "how many generated models each property is tried on")

// mapAll maps every work of the service s0 to a request, and compares all its tables. It gives nil if s0 gets none.
func mapAll(t *testing.T, sc *scenarios.Scenario, numbered bool) *Mapping {
	t.Helper()
	request := &scenarios.Request{Target: scenarios.Template{{Text: "saga", Place: scenarios.InPath}}}
	if numbered || sc.Design.Dedup == scenarios.MessageID || slices.ContainsFunc(sc.Model.Handlers, func(h scenarios.Handler) bool { return h.Repeats }) {
		request.Target = append(request.Target, scenarios.Piece{Text: "message", Place: scenarios.InPath})
	}
	live := &scenarios.Live{Service: "s0", Reset: &scenarios.Request{}}
	for _, saga := range sc.Model.Sagas {
		for _, step := range saga.Steps {
			if step.Service == live.Service {
				live.Steps = append(live.Steps, scenarios.LiveStep{Name: step.Name, Requests: [3]*scenarios.Request{request, request, request}})
			}
		}
	}
	for _, h := range sc.Model.Handlers {
		if h.Service == live.Service {
			live.Steps = append(live.Steps, scenarios.LiveStep{Name: h.Name, Requests: [3]*scenarios.Request{request}})
		}
	}
	p, err := sim.Compile(sc)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	for _, table := range p.Nodes[0].Schema.Tables {
		live.Same = append(live.Same, scenarios.Same{Model: scenarios.SQL{Text: "SELECT * FROM " + table.Name}})
	}
	m, err := Map(sc, live)
	if err != nil {
		t.Fatal(err)
	}
	if m == nil {
		return nil
	}
	t.Cleanup(m.Close)
	return m
}

// forModels fails unless a third of the models were of use.
func forModels(t *testing.T, try func(t *testing.T, seed uint64) (checked bool)) {
	var checked uint64
	for seed := range *models {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if try(t, seed) {
				checked++
			}
		})
	}
	if checked < *models/3 {
		t.Errorf("only %d of %d models were checked", checked, *models)
	}
}

// listed has each sequence as text, and whether its last answer is awaited.
func listed(t *testing.T, m *Mapping, reductions reduce.Set) (all map[string]bool, complete bool) {
	found := newTree()
	if err := m.list(t.Context(), found, m.Scenario.Explore.Faults, Options{MaxSequences: 3000, Search: search.Options{MaxStates: 8000}}, reductions); err != nil {
		t.Fatal(err)
	}
	all = map[string]bool{}
	for _, s := range found.all {
		var words []string
		for _, r := range s.path() {
			words = append(words, fmt.Sprintf("%s %s #%d %v", m.plan.ID(r.Saga), r.Work.Role, r.id, r.values.Values()))
		}
		all[strings.Join(words, ", ")] = s.awaited
	}
	return all, found.cut == ""
}

func TestNoReductionLosesASequence(t *testing.T) {
	forModels(t, func(t *testing.T, seed uint64) bool {
		g := simtest.Any(seed)
		size := []string{"explore.faults = 1\n", "start.count = 2\nexplore.faults = 0\n", "explore = { faults = 2, kinds = ['duplicate', 'reject'] }\n"}[seed%3]
		sc, text := g.Scenario(t, size+g.Design(1))
		m := mapAll(t, sc, seed%5 == 0)
		if m == nil {
			return false
		}
		// Without that reduction, the search places outages that it otherwise leaves to other faults.
		plain, complete := listed(t, m, reduce.Set{Abstraction: sim.Abstraction{Remember: true}, Outages: true})
		if !complete || len(plain) == 0 {
			return false
		}
		reduced, _ := listed(t, m, reduce.All)
		for _, requests := range slices.Sorted(maps.Keys(plain)) {
			if awaited, has := reduced[requests]; !has || awaited != plain[requests] {
				t.Fatalf("%s\nis there: %t, and awaited: %t, want %t\n%s", requests, has, awaited, plain[requests], text)
			}
		}
		if len(reduced) != len(plain) {
			t.Errorf("%d sequences, want %d\n%s", len(reduced), len(plain), text)
		}
		return true
	})
}

// The model's service is run outside any saga. It must do there what it does in one, whatever the network has done.
func TestTheServiceAloneDoesWhatItDoesInARun(t *testing.T) {
	onTheWay := []fault.Choice{{Kind: scenarios.Duplicate}, {Kind: scenarios.Delay}, {Kind: scenarios.Drop}}
	forModels(t, func(t *testing.T, seed uint64) bool {
		g, dice := simtest.Any(seed), rand.New(rand.NewPCG(seed, 1))
		keys := []string{"", ", dedup = 'none'", ", barrier = false", ", dedup = 'message-id'"}[dice.IntN(4)]
		protocol := []string{"orchestration", "choreography", "routing-slip", "2pc"}[dice.IntN(4)]
		sc, text := g.Scenario(t, fmt.Sprintf("start.count = 2\nexplore = {}\ndesign = { protocol = '%s'%s }", protocol, keys))
		m := mapAll(t, sc, false)
		if m == nil {
			return false
		}
		x, err := sim.NewExplorer(m.plan, sim.Abstraction{})
		if err != nil {
			t.Fatal(err)
		}
		defer x.Close()
		m.timed = true
		var inRun []service.Served
		var requests []*Request
		x.OnServed(func(served service.Served, _ bool) {
			work := served.Message.Work
			if work.Action.Node != m.node || work.Action.Hidden() {
				return
			}
			// A step that is passed over has a mark too.
			r := m.newRequest(served, x.SQLTime())
			if served.Handling != service.Repeated || slices.ContainsFunc(requests, func(o *Request) bool { return o.copies(&r) && o.id == r.id }) {
				inRun, requests = append(inRun, served), append(requests, &r)
			}
		})
		for moves, n := x.Moves(nil), 0; len(moves) > 0 && n < 300; moves, n = x.Moves(nil), n+1 {
			move := sim.Move{Entry: moves[dice.IntN(len(moves))]}
			if dice.IntN(4) == 0 {
				move.Faults[0] = onTheWay[dice.IntN(len(onTheWay))]
			}
			x.Apply(move)
		}
		alone, err := newModel(m.plan, m.Live)
		if err != nil {
			t.Fatal(err)
		}
		defer alone.close()
		expected, err := alone.play(requests, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i, e := range expected {
			if e.Handling != inRun[i].Handling || e.Verdict != inRun[i].Verdict {
				t.Fatalf("request %d, %s: %v %v alone, and %v %v in the run\n%s", i, requests[i].Work.Role, e.Handling, e.Verdict, inRun[i].Handling, inRun[i].Verdict, text)
			}
		}
		for i := 0; i < len(m.Live.Same) && len(expected) > 0; i++ {
			_, found, err := x.Query(strings.Replace(m.Live.Same[i].Model.Text, "FROM ", "FROM s0.", 1), MaxRows)
			if got := expected[len(expected)-1].data[i]; err != nil || !slices.Equal(got, rowsOf(found)) {
				t.Fatalf("%s: %q alone, and %q in the run (%v)\n%s", m.Live.Same[i].Model.Text, got, rowsOf(found), err, text)
			}
		}
		return len(expected) > 0
	})
}
