package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/sim"
)

// results opens a screen that works in the background, and waits for it.
func (s screen) results(key string) screen {
	batch, _ := s.send(key)().(tea.BatchMsg)
	s.Update(batch[0]())
	return s
}

func TestTwoRunsStepTogether(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("b").shows("one run so far")
	s.keys("d right enter").shows("[b] shows").keys("b").shows("before: dedup=none", "after: dedup=inbox", "seen before", "! duplicate-effect")
	if n := strings.Count(s.View(), "the runs part here"); n != 2 {
		t.Errorf("the parting is marked %d times:\n%s", n, s.View())
	}
	s.keys("h").shows("no the runs part here", "no duplicate-effect").keys("G").shows("the end", "completed  no findings", "invariant:paid-once")
	s.keys("g space space").shows("paused").keys("esc").shows("[2] Data", "no before:")
}

func TestTwoRunsStackOnANarrowScreen(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("d right enter b")
	for width, beside := range map[int]bool{80: false, 160: true} {
		s.Update(tea.WindowSizeMsg{Width: width, Height: 24})
		if top := strings.Split(ansi.Strip(s.View()), "\n")[1]; strings.Contains(top, "after") != beside {
			t.Errorf("at %d columns the first title is %s", width, top)
		}
	}
}

func TestAProtocolAndACureCanBeSetBeside(t *testing.T) {
	s := start(t, suite, "happy-path").results("c").keys("right").shows("[b] beside orchestration")
	s.keys("b").shows("─ orchestration", "─ choreography").keys("G").shows("1 completed")
	s.keys("esc esc").shows("under every protocol").keys("esc").shows("orchestration", "no choreography")
	start(t, suite, "retry-charges-twice").results("a").keys("b").shows("before: dedup=none", "after: dedup=inbox", "the runs part here")
}

func TestEachScreenOfResultsHasItsHelp(t *testing.T) {
	for key, says := range map[string]string{"c": "Each column plays", "e": "The search tries", "a": "A cure is the fewest"} {
		start(t, suite, "happy-path").results(key).keys("?").shows(says).keys("esc").shows("no "+says, "[esc] back")
	}
}

func TestEscLeadsFromACounterexampleToTheResults(t *testing.T) {
	s := start(t, suite, "happy-path").keys("d dedup=none enter").results("e").keys("down enter").shows("playing")
	s.keys("esc").shows("! 7 findings").keys("enter l f d esc").shows("! 7 findings")
	s.keys("esc").shows(" happy-path  orchestration, dedup=none", "no +1 fault").keys("u").shows("+1 fault")
}

func TestEscToTheListKeepsAnExperiment(t *testing.T) {
	s := start(t, suite, "happy-path").keys("l f d esc esc esc").shows("Scenarios")
	s.keys("enter").shows("+1 fault", "where you left off").keys("u").shows("no +1 fault")
	s.keys("esc enter").shows("playing", "no +1 fault")
}

func TestARedTestFailsUntilTheBugIsFixed(t *testing.T) {
	start(t, suite, "happy-path").keys("w").shows("no green:")
	s := start(t, suite, "retry-charges-twice")
	s.savedTo = filepath.Join(t.TempDir(), "red.toml")
	s.keys("w up right").shows("red: it fails").keys("enter").shows("fails until")
	file, err := scenarios.Load(s.savedTo)
	if err != nil {
		t.Fatal(err)
	}
	// Under monolith, the fault has nothing left to strike.
	for setting, passes := range map[scenarios.Setting]bool{{Key: "retries", Value: "2"}: false, {Key: "dedup", Value: "inbox"}: true, {Key: "protocol", Value: "monolith"}: true} {
		sc, err := file.Scenarios[0].With(setting)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := sim.Run(sc, sim.Options{}); err != nil || r.Passed() != passes {
			t.Errorf("under %s: passed should be %t (%v)", setting, passes, err)
		}
	}
}

// reloaded has the screen take the till again, with some text replaced.
func (s screen) reloaded(edits ...string) screen {
	file, err := scenarios.Parse("r.toml", []byte(strings.NewReplacer(edits...).Replace(till)))
	if err != nil {
		s.Fatal(err)
	}
	_, cmd := s.Update(reloaded{all: file.Scenarios})
	s.await(cmd)
	return s
}

const till = `
service.till.schema = "CREATE TABLE t (n); INSERT INTO t VALUES (100)"
saga.pay.step = [{ name = "take", service = "till", do = "UPDATE t SET n = n - 10", undo = "UPDATE t SET n = n + 10" }]
design.dedup = "inbox"
`

func startTill(t *testing.T) screen {
	path := filepath.Join(t.TempDir(), "r.toml")
	if err := os.WriteFile(path, []byte(till), 0o600); err != nil {
		t.Fatal(err)
	}
	return start(t, path, "default")
}

func TestNoResultOutlivesItsFile(t *testing.T) {
	startTill(t).results("e").shows("Proved clean").reloaded("inbox", "none").shows("no Proved", "are closed").results("e").shows("It breaks")
	startTill(t).keys("d dedup=none enter").results("e").keys("enter").reloaded().keys("esc").shows("no It breaks", "Scenarios")
}

func TestTwoRunsOutliveAReload(t *testing.T) {
	startTill(t).results("c").keys("b").reloaded("n - 10", "n - 20").keys("G").shows("─ orchestration", "─ choreography")
	// Only the values differ.
	startTill(t).reloaded("n - 10", "n - 20").keys("b G").shows("─ before", "the runs part here")
	startTill(t).reloaded().keys("b G").shows("no the runs part here")
}

func TestAReloadReachesWhatLiesUnderTheHelp(t *testing.T) {
	startTill(t).keys("l f").shows("Break something").keys("?").reloaded("n - 10", "n - 20").shows("no Break something", "no Help")
	s := startTill(t).looks("l l enter").shows("n - 10").looks("?")
	s.reloaded("n - 10", "n - 20").shows("n - 20", "no n - 10")
}
