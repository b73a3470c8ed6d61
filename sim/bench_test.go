package sim_test

import (
	"fmt"
	"testing"

	"sagasim/sim"
)

func BenchmarkWorkloads(b *testing.B) {
	for _, load := range []struct {
		file, name string
		sagas      int
		options    sim.Options
	}{
		{file: "bench.toml", name: "steady", sagas: 10_000},
		{file: "bench.toml", name: "read-committed", sagas: 10_000},
		{file: "bench.toml", name: "chaos", sagas: 10_000},
		{file: "loads.toml", name: "30000-trips", sagas: 3_000},
		{file: "loads.toml", name: "5000-deliveries", sagas: 5_000},
		{file: "loads.toml", name: "compare-500-trips", sagas: 500, options: sim.Options{TimeInvariants: true}},
		{file: "loads.toml", name: "10000-in-a-storm", sagas: 1_000},
	} {
		for _, sagas := range []int{load.sagas, 10 * load.sagas} {
			b.Run(fmt.Sprint(load.name, "/", sagas), func(b *testing.B) {
				sc := sized(b, load.file, load.name, sagas)
				for b.Loop() {
					r, err := sim.Run(sc, load.options)
					if err != nil {
						b.Fatal(err)
					}
					if r.Incomplete != "" {
						b.Fatal(r.Incomplete)
					}
				}
				b.ReportMetric(float64(sagas*b.N)/b.Elapsed().Seconds(), "sagas/s")
			})
		}
	}
}
