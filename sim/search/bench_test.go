package search

import (
	"testing"

	"sagasim/sim"
	"sagasim/sim/simtest"
)

func BenchmarkSearches(b *testing.B) {
	for _, name := range []string{"search-2-sagas-2-faults", "search-3-sagas-2-faults"} {
		b.Run(name, func(b *testing.B) {
			sc := simtest.Named(b, "../../docs/bench/bench.toml", name)
			for b.Loop() {
				r, err := Check(b.Context(), sc, sim.Options{}, Options{Workers: 1})
				if err != nil || !r.Passed() {
					b.Fatal(err, r)
				}
				b.ReportMetric(float64(r.Search.States), "states")
			}
		})
	}
}
