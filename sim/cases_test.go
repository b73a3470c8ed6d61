package sim_test

import (
	"path/filepath"
	"testing"

	"sagasim/sim"
	"sagasim/sim/simtest"
)

// Each case is a rule of the language, most with a near miss beside it. Those with a search are run by that package's tests.
func TestCases(t *testing.T) {
	for _, path := range simtest.Cases(t, "testdata") {
		for _, sc := range simtest.Load(t, path) {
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

// A harmless finding would satisfy these cases too.
func TestWhatRunsBesideARefusalCanMakeAFindingHarmful(t *testing.T) {
	for name, kind := range map[string]string{
		"aborts-sooner": "lost-update", "aborts-sooner-fee": "lost-update", "aborts-sooner-flow": "lost-update", "waiting-list": "dirty-read",
		"refused-onto-a-list": "dirty-read",
	} {
		path := "testdata/cases/" + name + ".toml"
		for _, sc := range simtest.Load(t, path) {
			if f := findingIn(t, path, sc.Name, kind); f.Harmless != (len(sc.Expect.Findings) == 0) {
				t.Errorf("%s: harmless is %t", sc.Name, f.Harmless)
			}
		}
	}
}
