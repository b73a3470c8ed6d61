package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sagasim/scenarios"
)

const outside = "testdata/outside.toml"

// until steps forward to the first screen that has a text.
func (s screen) until(text string) screen {
	s.Helper()
	for !strings.Contains(s.View(), text) && !s.player.run.AtEnd() {
		s.press("l")
	}
	return s.shows(text)
}

func TestWhatComesFromOutside(t *testing.T) {
	for _, c := range []struct {
		path, name, keys string
		shows            []string
	}{
		{cases + "approval.toml", "nobody-answers", "lll", []string{"‖ decide awaits decision", "decide (awaits decision)", "[s] signal", "no client"}},
		{cases + "approval.toml", "nobody-answers", "G", []string{"decide got no decision", "held (serializable)"}},
		{cases + "approval.toml", "withdrawn-while-it-waits", "G z", []string{"client", "withdraw", "▶◉ cancels", "○ ignored"}},
		{cases + "cancel-races-the-charge.toml", "in-good-time", "G", []string{"├─cancel: drop-it"}},
		{cases + "cart.toml", "the-wallet-pays", "G", []string{"✓ reserve 2/2", "card refusal caught", "card (refused, caught)", "no [s] signal"}},
		{cases + "cart.toml", "the-second-line-is-sold-out", "G", []string{"⊘ reserve 2/3 (refused)", "no 3/3"}},
		{cases + "cart.toml", "no-lines", "G", []string{"reserve (skipped)", "no reserve 1"}},
		{cases + "reconciler.toml", "the-job-mends-it", "G", []string{"psp (ext)", "╎", "job audit emits suspect", "↶ authorize"}},
		{cases + "reconciler.toml", "the-job-mends-it", "d isolation=read-committed enter G z", []string{"job audit done", "no UPDATE", "no INSERT"}},
		{cases + "level-lost-update.toml", "read-committed", "llllll", []string{"SELECT balance = 50", "UPDATE balance 50→40", "spend waits for o1", "till locks"}},
		{cases + "level-lost-update.toml", "read-committed", "G enter !", []string{"the read", "the write: balance 50→40", "the overwrite", "FOR UPDATE", "no till locks"}},
		{cases + "level-lost-update.toml", "repeatable-read", "G z", []string{"cannot serialize"}},
		{cases + "level-lost-update.toml", "serializable", "d isolation=repeatable-read enter d", []string{"◀ repeatable-read ▶", "read-committed"}},
		{cases + "level-opposite-lock-order.toml", "read-committed", "llllllll", []string{"send waits for o2", "send waits for o1", "send deadlocked"}},
		{outside, "two", "d protocol=choreography enter G z", []string{"reserve 2/2 undone", "no row 3"}},
		{outside, "waits", "s", []string{"No saga that takes a signal is running"}},
		{suite, "happy-path", "l s", []string{"These sagas have no signal"}},
		{suite, "happy-path", "?", []string{"Send a signal"}},
	} {
		t.Run(c.name+" "+c.keys, func(t *testing.T) { start(t, c.path, c.name).keys(c.keys).shows(c.shows...) })
	}
}

func TestASignalIsSentSavedAndUndone(t *testing.T) {
	path, err := filepath.Abs(outside)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	s := start(t, path, "waits").until("awaits pay").keys("s").shows("◀ pay ▶", "<b>", "tip")
	s.keys("right").shows("◀ cancel ▶", "no tip").keys("left down down x enter").shows("tip takes a number")
	s.enter("7").shows("Sent pay to o1", "◉ taken").keys("G").shows("completed", "<b>   7", "assuming read-committed")
	s.keys("w enter").shows("Saved my-waits")
	start(t, "saved.toml", "my-waits").keys("G").shows("Expectations held", "<b>   7")
	s.keys("u G").shows("aborted")
	// Acting before a signal drops it, and breaking the signal itself does not.
	s.keys("g").until("awaits pay").keys("s down").enter("007").keys("left f").shows("o1 pay, to orchestrator")
	s.keys("l G").shows("completed", "007", "+1 fault")
	s.keys("g l n enter G").shows("no completed")
}

func TestAReloadOfASchemaFileKeepsASignal(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const model = `service.a.schema_file = "a.sql"
saga.s.signal.go.input.by = 1
saga.s.step = { name = "add", service = "a", await = "go", await_for = "1m", do = "UPDATE t SET n = n + :by", undo = "" }
scenario = [{ name = "x" }]`
	write("a.sql", "CREATE TABLE t (n); INSERT INTO t VALUES (500)")
	write("x.toml", model)
	s := start(t, filepath.Join(dir, "x.toml"), "x").until("awaits go").keys("s down").enter("9").keys("G").shows("509")
	reloaded := s.watching(t)
	reload := func(name, text string) screen {
		write(name, text)
		return reloaded()
	}
	reload("a.sql", "CREATE TABLE t (n); INSERT INTO t VALUES (700)").shows("Reloaded", "709")
	reload("x.toml", strings.NewReplacer("signal.go", "signal.run", `"go"`, `"run"`).Replace(model)).shows("Left out: 1 change", "aborted")
}

func TestChaosKeepsSignalsAsLongAfterEachStart(t *testing.T) {
	for name, want := range map[string]int{"late-start": batchSagas, "two": batchSagas / 2, "waits": 0} {
		batch, err := playBatch(t.Context(), start(t, outside, name).player.scenario, 1, dials{})
		if err != nil {
			t.Fatal(err)
		}
		// The ink runs out after five.
		if got := batch.Outcomes[scenarios.Completed]; got != min(want, 5) {
			t.Errorf("%s: %d completed", name, got)
		}
		if name == "late-start" && (batch.P50 < 30*scenarios.Second || batch.P99 > 31*scenarios.Second) {
			t.Errorf("the sagas took from %s to %s", batch.P50, batch.P99)
		}
	}
}
