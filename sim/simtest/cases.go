package simtest

import (
	"path/filepath"
	"slices"
	"testing"

	"sagasim/scenarios"
)

// Cases lists the files of worked examples in package sim's testdata, which is at dir, and those of the casebook.
func Cases(t testing.TB, dir string) []string {
	t.Helper()
	top, _ := filepath.Glob(filepath.Join(dir, "cases", "*.toml"))
	models, _ := filepath.Glob(filepath.Join(dir, "models", "*", "*.toml"))
	bugs, _ := filepath.Glob(filepath.Join(dir, "..", "..", "docs", "casebook", "*.toml"))
	if len(top) == 0 || len(bugs) == 0 {
		t.Fatal("the cases are missing")
	}
	return slices.Concat(top, models, bugs)
}

// Load reads a file's scenarios.
func Load(t testing.TB, path string) []*scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios
}

// Named reads one scenario of a file.
func Named(t testing.TB, path, name string) *scenarios.Scenario {
	t.Helper()
	all := Load(t, path)
	return all[slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Name == name })]
}
