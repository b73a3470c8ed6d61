package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/simtest"
)

func BenchmarkWorkloads(b *testing.B) {
	for _, name := range []string{"steady", "chaos"} {
		for _, sagas := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", sagas), func(b *testing.B) {
				sc := *simtest.Named(b, "../docs/bench/bench.toml", name)
				sc.Starts, sc.Expect = slices.Clone(sc.Starts), scenarios.Expect{}
				sc.Starts[0].Count = sagas
				for b.Loop() {
					if r, err := sim.Run(&sc, sim.Options{}); err != nil || !r.Passed() {
						b.Fatal(err, r.Incomplete, r.Failures())
					}
				}
				b.ReportMetric(float64(sagas*b.N)/b.Elapsed().Seconds(), "sagas/s")
			})
		}
	}
}
