package edit

import (
	"context"
	"os"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/search"
)

const oldFile = "[[scenario]]\nname = 'old'\n"

func writeOld(t *testing.T, path string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(path, []byte(oldFile), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAnInterruptedSaveLeavesTheOldFileWhole(t *testing.T) {
	sc := Test(recordText(t, "").Result, "new", nil)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, how := range []Saving{Append, Replace} {
		writeOld(t, "s.toml")
		if err := Save(stopped, Saved{Scenario: sc}, "s.toml", how, search.Options{}); err == nil || string(must(os.ReadFile("s.toml"))) != oldFile {
			t.Errorf("way %d: want an error and the old file, got %v", how, err)
		}
		// A second name shows whether the old file is ever written to, and so whether a crash could leave half of it.
		if err := os.Link("s.toml", "link"); err != nil {
			t.Fatal(err)
		}
		if err := Save(t.Context(), Saved{Scenario: sc}, "s.toml", how, search.Options{}); err != nil || string(must(os.ReadFile("s.toml"))) == oldFile {
			t.Errorf("way %d: not saved: %v", how, err)
		}
		if got := string(must(os.ReadFile("link"))); got != oldFile {
			t.Errorf("way %d wrote in place: %s", how, got)
		}
	}
}

func TestAFileNamedLikeABuiltInModelDoesNotHoldIt(t *testing.T) {
	sc := Test(recordText(t, "model = 'trip'").Result, "new", nil)
	for _, how := range []Saving{Append, Replace} {
		writeOld(t, "trip")
		if err := Save(t.Context(), Saved{Scenario: sc}, "trip", how, search.Options{}); err != nil {
			t.Fatal(err)
		}
		if all := must(scenarios.Load("trip")).Scenarios; all[len(all)-1].Model.Ref != "trip" {
			t.Errorf("way %d lost the model", how)
		}
	}
}
