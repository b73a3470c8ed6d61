package sim_test

import (
	"slices"
	"testing"

	"sagasim/scenarios"
)

func load(t testing.TB, path string) []*scenarios.Scenario {
	t.Helper()
	file, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenarios
}

func named(t testing.TB, path, name string) *scenarios.Scenario {
	t.Helper()
	all := load(t, path)
	return all[slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Name == name })]
}
