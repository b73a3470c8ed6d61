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
	return slices.Concat(
		Files(t, filepath.Join(dir, "cases")), Files(t, filepath.Join(dir, "models", "*")), Files(t, filepath.Join(dir, "..", "..", "docs", "casebook")),
	)
}

// Files lists the scenario files of the folders that match a pattern. There must be some.
func Files(t testing.TB, folders string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folders, "*.toml"))
	if len(paths) == 0 {
		t.Fatalf("%s has no scenario files", folders)
	}
	return paths
}

// Parse gives the first scenario of a text.
func Parse(t testing.TB, text string) *scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Parse("test.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios[0]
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
