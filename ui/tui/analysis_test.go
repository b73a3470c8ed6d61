package tui

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
)

// bench is a screen whose background work waits until a test lets it go on.
type bench struct {
	screen
	queue []tea.Cmd
}

func analyse(t testing.TB, path, name string) *bench { return &bench{screen: start(t, path, name)} }

// hit types words, and starts none of the work that they ask for.
func (b *bench) hit(words string) *bench {
	for word := range strings.FieldsSeq(words) {
		b.queue = append(b.queue, b.send(word))
		if chaos, ok := b.top().(*chaosScreen); ok {
			chaos.pace = 0
		}
		b.View()
	}
	return b
}

// until does the work that is waiting, up to a condition. The timer of a run that plays never fires.
func (b *bench) until(enough func() bool) *bench {
	for len(b.queue) > 0 && !enough() {
		cmd := b.queue[0]
		if b.queue = b.queue[1:]; cmd == nil {
			continue
		}
		switch msg := cmd().(type) {
		case tea.BatchMsg:
			b.queue = append(b.queue, msg...)
		default:
			if _, next := b.Update(msg); !b.player.playing {
				b.queue = append(b.queue, next)
			}
		}
	}
	b.View()
	return b
}

func (b *bench) do(words string) *bench { return b.hit(words).until(func() bool { return false }) }

func (b *bench) batches(n int) *bench {
	chaos := b.top().(*chaosScreen)
	goal := chaos.batches + n
	return b.until(func() bool { return chaos.batches == goal })
}

func (b *bench) sees(texts ...string) *bench {
	b.Helper()
	b.shows(texts...)
	return b
}

func TestSearchFindsAndPlays(t *testing.T) {
	b := analyse(t, suite, "retry-charges-twice").hit("e").sees("searching", "up to 2 faults", "own faults stay")
	b.do("-").sees("It breaks", "up to 1 fault,", "›! duplicate-effect@charge  with no fault beyond", "no Proved")
	b.do("j").sees("›! duplicate-effect@reserve  with 1 fault")
	if b.player.proved != nil {
		t.Error("a search with findings was taken for a proof")
	}
	b.do("enter").sees("playing", " 0/").do("G").sees("duplicate-effect-at-reserve", "no Search for")
}

func TestACleanSearchSaysWhatItProved(t *testing.T) {
	b := analyse(t, suite, "happy-path").do("e - -").sees("Proved clean: every run with no fault", "never ran", "no aborted")
	b.do("+ enter").sees("Proved", "up to 1 fault", "■ aborted", "■ completed", "[w] save it")
	if proved := b.player.proved; proved == nil || proved.Faults != 1 {
		t.Errorf("proved %v", proved)
	}
	b.do("esc").sees("[1] Messages")
}

func TestAStoppedSearchNeverLooksClean(t *testing.T) {
	for _, key := range []string{"e", "a"} {
		b := analyse(t, suite, "happy-path").hit(key + " esc").sees("stopping").do("enter")
		if b.sees("INCOMPLETE", "stopped early", "no ✓", "no clean", "no save it").player.proved != nil {
			t.Error("a stopped search was taken for a proof")
		}
		b.do("esc "+key+" esc esc").sees("[1] Messages", "no INCOMPLETE")
	}
	analyse(t, suite, "retry-charges-twice").do("e esc").sees("INCOMPLETE", "›! duplicate-effect@charge")
}

func TestManySagasGetRandomRuns(t *testing.T) {
	b := analyse(t, odd, "crowd").hit("e").sees("30 sagas are too many", "333 runs").hit("+").sees("666 runs")
	b.do("- - - - - - - -").sees("2 random runs", "no Proved")
}

func TestTheNewerFindingsAreLabelled(t *testing.T) {
	analyse(t, suite, "write-skew").do("G").sees("write-skew", "the write: balance (b) 100→90")
	analyse(t, suite, "last-book-refused-for-nothing").do("G").sees("dirty-read (harmless)")
	analyse(t, suite, "a-partition-splits-three-phase-commit").do("G").sees("create (rolled back)").do("c").sees("↑ more")
}

func TestAdvice(t *testing.T) {
	b := analyse(t, suite, "retry-charges-twice").do("e - a").sees("1 cure", "› dedup=inbox", "proof: no finding", "up to 1 fault", "cost:", "own faults stay")
	if b.do("enter").sees("seen before", "With dedup=inbox the runs part here", "no dedup=none").player.proved == nil {
		t.Error("the cure's proof was lost")
	}
	b.do("e - a").sees("clean already", "no apply it")
	analyse(t, suite, "dirty-read").do("a enter").
		sees("No design can help", "countermeasure: Try a semantic lock", "no apply it").do("e").sees("›! dirty-read@")
	analyse(t, suite, "last-book-refused-for-nothing").do("e").sees("Proved clean", "Harmless", "dirty-read")
}

func TestAdviceSpeaksOfThePreset(t *testing.T) {
	b := analyse(t, suite, "happy-path")
	sc, err := b.player.scenario.With(scenarios.Setting{Key: scenarios.PresetKey, Value: "dtm"})
	if err != nil {
		t.Fatal(err)
	}
	b.player.scenario = sc
	b.do("a").sees("Cure for DTM", "BranchBarrier", "› dedup=inbox")
}

func TestFindCureProveAndSave(t *testing.T) {
	b := analyse(t, suite, "retry-charges-twice")
	b.savedTo = filepath.Join(t.TempDir(), "proof.toml")
	b.do("e - j j enter").do("e - a").do("enter").do("e -").sees("Proved clean").do("w").sees("also search every run with up to 1 fault").do("enter")
	file, err := scenarios.Load(b.savedTo)
	if err != nil {
		t.Fatalf("%v\n%s", err, b.View())
	}
	if sc := file.Scenarios[0]; sc.Design.Dedup != scenarios.Inbox || sc.Explore == nil || sc.Explore.Faults != 1 {
		t.Errorf("saved %s with the search %v", sc.Design.Dedup, sc.Explore)
	}
}

func TestCompare(t *testing.T) {
	b := analyse(t, suite, "retry-charges-twice").do("c").sees("›orchestration", "p50 to complete", "↓ more", "no Legend")
	b.do("G").sees("took effect twice", "no ↓ more").do("g l").sees("›choreography", "[enter] play it", "[b] beside orchestration")
	b.do("enter").sees("choreography, dedup=none", "playing").do("c").sees("›choreography")
	// The last column is in view once it is chosen, in whichever block it is.
	b.do("l l l l l l l l").sees("›monolith", "p50 to complete").do("esc c esc").sees("[1] Messages")
}

func TestChaos(t *testing.T) {
	b := analyse(t, suite, "retry-charges-twice").hit("x + +").batches(10)
	b.sees("batch 10", "20% of messages", "Sagas  80", "completed", "█", "duplicate-effect@", "Latency p99")
	if again := analyse(t, suite, "retry-charges-twice").hit("x + +").batches(10); again.View() != b.View() {
		t.Error("one seed gave two streams")
	}
	b.do("space").sees("paused", "batch 10").hit("space l").batches(1).sees("batch 11", "every 200ms")
	second := b.top().(*chaosScreen).sightings[1]
	b.do("j enter").sees(second.batch.Name, "just before")
	for _, f := range b.player.run.Result.Findings {
		if f.Detail == second.detail {
			return
		}
	}
	t.Errorf("the batch does not show %q again", second.detail)
}

func TestChaosFindsNothingInASoundDesignAndStaysSmall(t *testing.T) {
	t.Parallel()
	b := analyse(t, suite, "happy-path").hit("x").batches(20).sees("None so far", "no stuck")
	if b.hit("- - - - -").batches(keptBatches).sees("0% of messages"); len(b.top().(*chaosScreen).p99) != keptBatches {
		t.Error("the series grow without end")
	}
	b.do("esc").sees("[1] Messages")
}

func TestChaosRunsEveryScenario(t *testing.T) {
	t.Parallel()
	for _, sc := range start(t, suite, "").list.all {
		if _, err := playBatch(t.Context(), sc, 1, dials{faults: len(faultRates) - 1}); err != nil {
			t.Errorf("%s: %v", sc.Name, err)
		}
	}
}

func TestAnalysisScreensFit(t *testing.T) {
	t.Parallel()
	random, keys := rand.New(rand.NewPCG(3, 4)), strings.Fields("j j k pgdown g G h l")
	for _, b := range []*bench{
		analyse(t, suite, "retry-charges-twice").do("e -"), analyse(t, suite, "happy-path").do("e -"), analyse(t, suite, "happy-path").hit("e"),
		analyse(t, suite, "retry-charges-twice").do("e - a"), analyse(t, odd, "eight").do("c"), analyse(t, odd, "eight").do("e - -"),
		analyse(t, odd, "eight").hit("x").batches(3), analyse(t, suite, "retry-charges-twice").hit("x").batches(20), analyse(t, suite, "happy-path").hit("x"),
	} {
		for i := range 80 {
			b.options.ASCII = i%2 == 0
			scale := []int{1, 4, 16}[random.IntN(3)]
			b.Update(tea.WindowSizeMsg{Width: random.IntN(12 * scale), Height: random.IntN(4 * scale)})
			b.hit(keys[random.IntN(len(keys))]).fits()
		}
	}
}

func TestACureWhoseNameALogWouldObeyCanBeChosen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.toml")
	const text = `
service."a##[b".schema = "CREATE TABLE t (n)"
saga.s.step = [{ name = "add", service = "a##[b", do = "INSERT INTO t VALUES (1)", undo = "DELETE FROM t" }]
[[scenario]]
name = "odd"
design.service."a##[b".dedup = "none"
explore.faults = 1
`
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	analyse(t, path, "odd").do("a").sees("1 cure", "› service.a##[b.dedup=inbox")
}

// BenchmarkSearch is the time from the key to the verdict.
func BenchmarkSearch(b *testing.B) {
	for _, c := range []struct{ size, path, name string }{
		{"small", suite, "happy-path"},
		{"large", "../../docs/bench/searches/built-in.toml", "60s-shop-5-different-sagas"},
	} {
		b.Run(c.size, func(b *testing.B) {
			for b.Loop() {
				analyse(b, c.path, c.name).do("e").sees("Proved clean")
			}
		})
	}
}
