package sim_test

import (
	"path/filepath"
	"testing"

	"sagasim/sim"
)

// Each case is a rule of the language, most with a near miss beside it. Those with a search are run by that package's tests.
func TestCases(t *testing.T) {
	top, _ := filepath.Glob("testdata/cases/*.toml")
	bugs, _ := filepath.Glob("testdata/cases/bugs/*.toml")
	if len(top) == 0 || len(bugs) == 0 {
		t.Fatal("the cases are missing")
	}
	for _, path := range append(top, bugs...) {
		for _, sc := range load(t, path) {
			if sc.Explore != nil {
				continue
			}
			t.Run(filepath.Base(path)+"/"+sc.Name, func(t *testing.T) {
				t.Parallel()
				r, err := sim.Run(sc, sim.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if !r.Passed() || len(r.PassedOver) > 0 {
					t.Errorf("%s %+v, passed over %v", r.Incomplete, r.Failures(), r.PassedOver)
				}
			})
		}
	}
}
