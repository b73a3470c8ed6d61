package search

import (
	"path/filepath"
	"testing"

	"sagasim/sim/simtest"
)

// Each model has a finding that takes a last fault for which another only seems to stand.
func TestALastFaultIsTriedWhereNoOtherDoesTheSame(t *testing.T) {
	paths, _ := filepath.Glob("testdata/last-fault/*.toml")
	if len(paths) == 0 {
		t.Fatal("no models")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if r := check(t, simtest.Load(t, path)[0], Options{}); !r.Passed() {
				t.Errorf("%s %+v", r.Incomplete, r.Failures())
			}
		})
	}
}
