package search

import (
	"path/filepath"
	"testing"

	"sagasim/sim"
	"sagasim/sim/simtest"
)

func BenchmarkSearches(b *testing.B) {
	files, _ := filepath.Glob("../../docs/bench/searches/*.toml")
	for _, file := range append(files, "../../docs/bench/bench.toml") {
		for _, sc := range simtest.Load(b, file) {
			if sc.Explore == nil {
				continue
			}
			b.Run(sc.Name, func(b *testing.B) {
				for b.Loop() {
					r, err := Check(b.Context(), sc, sim.Options{}, Options{Workers: 1, MaxStates: 100 * *quickStates})
					if err != nil {
						b.Fatal(err)
					}
					b.ReportMetric(float64(r.Search.States), "states")
					b.ReportMetric(float64(r.Search.Covered), "faults-covered")
				}
			})
		}
	}
}
