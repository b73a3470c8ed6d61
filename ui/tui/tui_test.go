package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/fsnotify/fsnotify"

	"sagasim/scenarios"
)

const suite, odd = "../../scenarios.toml", "testdata/odd.toml"

// screen drives the UI as a person would. Its timers fire only when a test says so.
type screen struct {
	testing.TB
	*model
}

func start(t testing.TB, path, name string) screen {
	t.Helper()
	m, err := newModel(Options{Open: name, Load: func() ([]*scenarios.Scenario, error) {
		file, err := scenarios.Load(path)
		if err != nil {
			return nil, err
		}
		return file.Scenarios, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	s := screen{t, m}
	s.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	s.await(m.Init())
	return s
}

// await finishes a recording, a query, a save or a grading, if the command is one. It leaves a timer alone.
func (s screen) await(cmd tea.Cmd) {
	waits := s.player != nil && s.player.job != nil
	switch top := s.top().(type) {
	case *console:
		waits = waits || top.busy.running()
	case *form:
		waits = waits || top.busy.running()
	case *course:
		waits = waits || top.job.running()
	}
	if cmd != nil && waits {
		s.finish(cmd)
	}
}

func (s screen) finish(cmd tea.Cmd) {
	switch msg := cmd().(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.await(cmd)
		}
	default:
		s.Update(msg)
	}
}

var named = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab, "space": tea.KeySpace, "left": tea.KeyLeft, "right": tea.KeyRight,
	"up": tea.KeyUp, "down": tea.KeyDown, "pgdown": tea.KeyPgDown,
}

// send types a word. One that names no key arrives merged, as fast typing does.
func (s screen) send(word string) tea.Cmd {
	key := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)}
	if kind, ok := named[word]; ok {
		key = tea.KeyMsg{Type: kind}
	}
	_, cmd := s.Update(key)
	return cmd
}

// keys types words, and waits for the work that each starts.
func (s screen) keys(words string) screen {
	for word := range strings.FieldsSeq(words) {
		s.await(s.send(word))
		s.View()
	}
	return s
}

// fits checks the size of what is shown, that no user's escape code is in it, and that --ascii has left only users' own letters.
func (s screen) fits() {
	s.Helper()
	lines := strings.Split(s.View(), "\n")
	for _, line := range lines {
		if ansi.StringWidth(line) > s.width || len(lines) > max(1, s.height) || strings.Contains(line, "\x1b[2J") ||
			s.options.ASCII && strings.ContainsFunc(line, func(r rune) bool { return r > '~' && r < '\u3000' }) {
			s.Fatalf("does not fit %dx%d:\n%s", s.width, s.height, s.View())
		}
	}
}

// shows checks for texts, and for the absence of those that begin with "no ".
func (s screen) shows(texts ...string) screen {
	s.Helper()
	view := ansi.Strip(s.View())
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "no "); strings.Contains(view, text) == absent {
			s.Errorf("%q: absent should be %v in\n%s", text, absent, view)
		}
	}
	return s
}

func TestList(t *testing.T) {
	s := start(t, suite, "").keys("jj").shows("Basics", "›  happy-path ")
	s.keys("jjj").shows("›! paid-but-no-order", "direct", "error at create")
	s.keys("/ nonesuch").shows("No scenario matches").keys("enter enter").shows("No scenario matches")
	s.keys("esc / CHARGES-twice enter").shows("›! retry-charges-twice", "no happy-path")
	s.keys("enter").shows("▶ playing", "[1] Messages").keys("esc").shows("Scenarios with")
}

func TestStories(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		shows      []string
	}{
		{"retry-charges-twice", "", []string{"paused", "its reply is late", "No findings so far"}},
		{"retry-charges-twice", "lllllll", []string{"charge #2", "◷ charge timed out", "970→940", "+* o1", "! duplicate-effect", `Try dedup = "inbox"`, "due 1.71s"}},
		{"retry-charges-twice", "lllllll left", []string{"try", "no 940", "no duplicate-effect"}},
		{"retry-charges-twice", "G", []string{"Expectations held", "completed", "no unfinished"}},
		{"retry-meets-the-inbox", "G z", []string{"≡ seen before", "no [2] Data"}},
		{"card-declined", "G hh", []string{"⊘ refused", "↶ reserve undone", "9→10", "* by an unfinished saga"}},
		{"last-book-refused-for-nothing", "G enter", []string{"›0.06s! o1", "1→0", "dirty-read"}},
		{"last-book-refused-for-nothing", "G enter !", []string{"›0.36s! o2", "⊘ refused"}},
		{"two-phase-commit-deadlocks", "lllllllll", []string{"o1  holds account (e)", "o2  credit waits for o1", "◆ debit (prepared)"}},
		{"two-phase-commit-makes-the-second-buyer-wait", "llllll", []string{"├prepare▶◆ reserve prepared", "‖ reserve waits for o1", "reserve (waits for o1)"}},
		{"refund-fails-for-good", "G", []string{"parked", "tickets, emails"}},
		{"orchestrator-forgets", "G z", []string{"↯ orchestrator crashes", "saga forgotten"}},
		{"event-store-rebuilds-the-credit", "G / tables enter", []string{"tables lost", "tables rebuilt"}},
		{"lost-event-and-nobody-waits", "G", []string{"✗", "lost", "stuck"}},
		{"happy-path", "G / reserve enter", []string{"├reserve", "no ─ charge"}},
		{"happy-path", "+ + ?", []string{"5x", "Zoom the pane", "Signs", "more lines"}},
	} {
		t.Run(c.name, func(t *testing.T) { start(t, suite, c.name).keys(c.keys).shows(c.shows...) })
	}
}

func TestTheBottomLineKeepsWhatANewcomerNeeds(t *testing.T) {
	s := start(t, suite, "happy-path").shows("[←→] step  [f] fault  [d] design  [e] search  [?] help", "no unzoom")
	s.keys("z").shows("[z] unzoom").keys("z").options.ASCII = true
	s.shows("[left/right] step", "[e] search", "no <>").keys("d").shows("[up/down] choose", "[enter] replay", "[esc] cancel")
}

func TestALongDesignDoesNotHideTheFaultsAdded(t *testing.T) {
	start(t, suite, "message-id-stops-a-copy-but-not-a-retry").shows("no +1 fault").keys("l f d").shows("+1 fault")
}

func TestEnterSaysWhenItHasNowhereToGo(t *testing.T) {
	start(t, suite, "happy-path").keys("4 enter").shows("this run has no finding")
	start(t, suite, "lost-update").keys("! !").shows("marks lost-update").keys("enter").shows("UPDATE accounts").keys("esc esc !").shows("marks lost-update")
	s := start(t, suite, "retry-charges-twice")
	s.keys("G").shows("[!] go to").keys("4 z j enter").shows("has no events of its own", "no [!] go to")
}

func TestOddScenarios(t *testing.T) {
	start(t, odd, "eight").keys("ll 2 z").shows("│ -", "gone", `\x1b[2J`, "1→2").keys("l").shows("no gone")
	start(t, odd, "eight").keys("G hh").shows("s8", "eighth", "+* 88")
	start(t, odd, "crowd").keys("G").shows("30 completed", "Messages of o30", "(30 rows)").keys("3 kk").shows("Messages of o28", "o28 completed")
	start(t, odd, "crowd").keys("3 z l l l").shows("running, from 0 to", "3 running", " 3│").keys("G").shows("17│", "no  3│")
	start(t, odd, "wrong").keys("G").shows("Expectations failed", "expected aborted, got")
	start(t, odd, "broken").shows("cannot run", "odd.toml:", "cardz", "[o] edit").keys("l space esc").shows("Scenarios")
}

func TestPlayPausesAtAFindingAndThenSetsNoTimer(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("space").shows("playing")
	stale := tick{s.player, s.player.ticks}
	for cmd := tea.Cmd(tea.Quit); cmd != nil; {
		_, cmd = s.Update(tick{s.player, s.player.ticks})
	}
	s.shows("7/12", "paused", "duplicate-effect").keys("space").Update(stale)
	s.shows("8/12", "playing")
}

func TestAnEditLandsWhereTheRunsPart(t *testing.T) {
	s := start(t, suite, "retry-charges-twice")
	fixed, err := s.player.scenario.With(scenarios.Setting{Key: "dedup", Value: "inbox"})
	if err != nil {
		t.Fatal(err)
	}
	overtaken := s.show(s.player.scenario)
	s.await(s.show(fixed))
	batch, _ := overtaken().(tea.BatchMsg)
	s.finish(batch[0])
	s.shows("›1.26s", "seen before", "no dedup=none")
}

func TestWheelScrollsThePaneUnderIt(t *testing.T) {
	s := start(t, suite, "happy-path").keys("G").shows("stock.items", "no saga log")
	for range 30 {
		s.Update(tea.MouseMsg{X: 70, Y: 5, Button: tea.MouseButtonWheelDown})
	}
	s.shows("▸ [2] Data", "saga log", "no stock.items")
}

func TestGoingBackShowsWhatGoingForwardDid(t *testing.T) {
	t.Parallel()
	s := start(t, suite, "")
	s.options.ASCII = true
	for _, sc := range s.list.all {
		s.player = nil
		s.await(s.show(sc))
		var views []string
		for len(views) < min(14, len(s.player.run.Beats)) {
			views = append(views, s.View())
			s.press("l")
		}
		s.press("G")
		for i := len(views) - 1; i >= 0; i-- {
			s.player.seek(i)
			// Which finding is chosen depends on the way that one came.
			then, _, _ := strings.Cut(views[i], "[4] Findings")
			if !strings.HasPrefix(s.View(), then) || strings.ContainsFunc(views[i], func(r rune) bool { return r > '~' }) {
				t.Fatalf("%s differs, or is not ASCII:\n%s\n%s", sc.Name, views[i], s.View())
			}
		}
	}
}

func TestRandomKeysAndSizesFit(t *testing.T) {
	keys := strings.Fields("l l l lllll h g G G j j k k pgdown tab 1 2 3 4 z enter enter enter space esc esc esc ? / + - f f f m n s r d u : w b 日本 up down left right")
	all := []screen{start(t, suite, ""), start(t, odd, ""), start(t, outside, "")}
	// A save may be typed at random. With no slash in a form, it stays in this folder.
	t.Chdir(t.TempDir())
	for _, s := range all {
		random := rand.New(rand.NewPCG(1, 2))
		for range 1500 {
			if random.IntN(4) == 0 {
				scale := []int{1, 4, 16}[random.IntN(3)]
				s.Update(tea.WindowSizeMsg{Width: random.IntN(12 * scale), Height: random.IntN(4 * scale)})
			}
			key := keys[random.IntN(len(keys))]
			if _, typing := s.top().(*form); typing && key == "/" {
				continue
			}
			s.await(s.send(key))
			s.fits()
		}
	}
}

func hugeRun(t testing.TB) screen {
	s := start(t, odd, "crowd")
	sc := *s.player.scenario
	sc.Starts = []scenarios.Start{sc.Starts[0]}
	sc.Starts[0].Count = 50_000
	sc.Setup = []scenarios.Setup{
		{Service: "stock", SQL: scenarios.SQL{Text: "UPDATE items SET stocked = 1e6, available = 1e6"}},
		{Service: "payment", SQL: scenarios.SQL{Text: "UPDATE cards SET credit = 1e9"}},
	}
	s.await(s.show(&sc))
	return s
}

func TestAHugeRunStopsAndSaysSo(t *testing.T) {
	t.Parallel()
	hugeRun(t).keys("G").shows("No verdict: only the first 200000 events", "running")
}

// BenchmarkKeyInAHugeRun steps back in a run of 200,000 events, and draws each screen.
func BenchmarkKeyInAHugeRun(b *testing.B) {
	s := hugeRun(b)
	for _, keys := range []string{"h", "g G", "h f esc"} {
		b.Run(keys, func(b *testing.B) {
			for s.keys("G"); b.Loop(); {
				s.keys(keys)
			}
		})
	}
}

// watching begins to watch the screen's files. It gives a way to wait for their next change, and take that in.
func (s screen) watching(t *testing.T) func() screen {
	t.Helper()
	files, err := fsnotify.NewWatcher()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Close() })
	w := &watcher{files, map[string]bool{}}
	w.add(s.list.all, nil)
	return func() screen {
		s.watcher = w
		msg := s.watch()()
		s.watcher = nil
		_, cmd := s.Update(msg)
		s.await(cmd)
		return s
	}
}
