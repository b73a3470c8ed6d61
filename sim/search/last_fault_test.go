package search

import (
	"path/filepath"
	"testing"

	"sagasim/sim/simtest"
)

// Each model has a finding that takes a last fault for which another only seems to stand.
func TestALastFaultIsTriedWhereNoOtherDoesTheSame(t *testing.T) {
	for _, path := range simtest.Files(t, "testdata/last-fault") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if r := check(t, simtest.Load(t, path)[0], Options{}); !r.Passed() {
				t.Errorf("%s %+v", r.Incomplete, r.Failures())
			}
		})
	}
}
