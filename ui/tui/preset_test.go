package tui

import (
	"os"
	"testing"

	"sagasim/scenarios"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// playing opens the shop, in a folder of its own that has a team's preset.
func playing(t *testing.T, keys string) screen {
	t.Helper()
	t.Chdir(t.TempDir())
	put(t, "ours.toml", "title = 'Ours'\ndesign = { dedup = 'none', retries = 7 }")
	put(t, "x.toml", "[[scenario]]\nname = 'x'\n"+keys)
	return start(t, "x.toml", "x")
}

func (s screen) designed(want string) {
	s.Helper()
	d := &s.player.scenario.Design
	if got := d.Get("preset") + " " + d.Get("dedup") + " " + d.Get("retries"); got != want {
		s.Errorf("the design is %s, want %s", got, want)
	}
}

func TestTheDesignDialogBeginsWithThePresets(t *testing.T) {
	s := playing(t, "").keys("d").shows("◀ none ▶", "[none]", "axon", "temporal")
	s.keys("left").shows("◀ temporal ▶", "Temporal", "was outbox", "dedup=none").keys("enter").shows("With preset=temporal the", "no dedup=")
	s.keys("d").shows("from the preset", "no the default is").keys("dedup=inbox down").shows("was none")
	s.keys("enter d pgdown pgdown").shows("the preset has none")
}

func TestPassingThroughPresetsLosesNoKey(t *testing.T) {
	s := playing(t, "design = { dedup = 'mark-after', retries = 1 }")
	s.keys("d preset=none up down right right left left").shows("◀ none ▶").keys("pgdown pgdown").shows("◀ mark-after ▶", "no was").keys("enter").designed("none mark-after 1")
	s.keys("d retries=2 down preset=ours.toml enter").designed("ours.toml none 2")
	s.keys("d preset=nope.toml enter").shows("cannot use").keys("esc esc u").designed("none mark-after 1")
}

func TestAPresetOutlivesReloadsAndSaves(t *testing.T) {
	s := playing(t, "design.preset = 'ours.toml'")
	reloaded := s.watching(t)
	reload := func(path, text string) screen {
		put(t, path, text)
		return reloaded()
	}
	s.keys("d dedup=inbox enter")
	reload("ours.toml", "design = { dedup = 'none', retries = 8 }").designed("ours.toml inbox 8")
	// The user's key has the value that the file's design had, and must still win over the user's preset.
	reload("x.toml", "[[scenario]]\nname = 'x'").keys("d preset=ours.toml down dedup=inbox enter")
	reload("x.toml", "[[scenario]]\nname = 'x'\ndesign.retries = 1").designed("ours.toml inbox 8")

	saved := t.TempDir() + "/saved.toml"
	s.keys("w tab").enter("ours.toml").keys("o").shows("is the scenario's preset").enter(saved).shows("Saved my-x")
	file, err := scenarios.Load(saved)
	if err != nil || file.Scenarios[0].Design.Retries != 8 || file.Scenarios[0].Design.Dedup != scenarios.Inbox {
		t.Error(file, err)
	}
}

func TestWhatFrameworksDoIsDrawn(t *testing.T) {
	const failing, failingUndo = "{ kind = 'error', at = 'create' }", "{ kind = 'reject', at = 'create' }, { kind = 'error', at = 'charge.undo' }"
	for _, c := range []struct {
		design, faults, keys string
		shows                []string
	}{
		{"transport = 'call'", "{ kind = 'drop', at = 'charge.reply' }", "G z / charge enter", []string{"charge call broken, retry in", "no error"}},
		{"transport = 'call'", "{ kind = 'crash', at = 'charge' }", "G z", []string{"charge call broken", "no ignored"}},
		{"transport = 'call'", "", "lll f", []string{"drop", "no duplicate"}},
		{"service.stock.transport = 'call'", "", "G f", []string{"Its calls break", "Messages wait", "Only plain calls move"}},
		{"retries = 0, exhausted = 'hang'", failing, "G r", []string{"create (left hanging)", "stuck", "No saga is parked", "no tickets"}},
		{"retries = 0, exhausted = 'park'", failing, "G", []string{"create (parked)", "ticket for a person"}},
		{"retries = 0, exhausted = 'park'", failing, "G r G", []string{"o1 completed", "✓ create"}},
		{"retries = 0, exhausted = 'park', deadline = '5s'", failing, "G r", []string{"aborted", "No saga is parked"}},
		{"recovery_retries = 0, give_up = 'stop'", failingUndo, "G r", []string{"stopped for good", "Nothing can retry", "no for a person", "no tickets"}},
		{"undo_order = 'parallel'", "{ kind = 'reject', at = 'create' }", "lllllll", []string{"reserve (undoing)", "charge (undoing)"}},
	} {
		t.Run(c.design, func(t *testing.T) {
			playing(t, "design = {"+c.design+"}\nfaults = ["+c.faults+"]").keys(c.keys).shows(c.shows...)
		})
	}
}

func TestALessonOffersNoPreset(t *testing.T) {
	learn(t, 6).does(toTask+"d", "barrier", "no preset").does("preset=dtm enter", "does not allow preset=dtm")
}
