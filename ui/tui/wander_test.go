package tui

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
)

// wanderer presses keys on every screen, and lets the work that they start finish early or late.
type wanderer struct {
	screen
	queue []tea.Cmd
	trail []string
}

func (w *wanderer) key(word string) {
	w.trail = append(w.trail, word)
	w.queue = append(w.queue, w.send(word))
	if chaos, ok := w.top().(*chaosScreen); ok {
		chaos.pace = 0
	}
}

// work does some of what waits. It drops a timer that is not due, and presses Esc in a long search.
func (w *wanderer) work(turns int) {
	for ; turns > 0 && len(w.queue) > 0; turns-- {
		cmd := w.queue[0]
		if w.queue = w.queue[1:]; cmd == nil {
			continue
		}
		timer := strings.Contains(runtime.FuncForPC(reflect.ValueOf(cmd).Pointer()).Name(), "Tick")
		done, patience := make(chan tea.Msg, 1), 250*time.Millisecond
		if timer {
			patience = 2 * time.Millisecond
		}
		go func() { done <- cmd() }()
		for waiting := true; waiting; {
			select {
			case msg := <-done:
				if batch, ok := msg.(tea.BatchMsg); ok {
					w.queue = append(w.queue, batch...)
				} else if msg != nil {
					_, next := w.Update(msg)
					w.queue = append(w.queue, next)
				}
				waiting = false
			case <-time.After(patience):
				if waiting = !timer; waiting {
					w.key("esc")
				}
			}
		}
	}
}

// amiss says what the player has wrong, if anything.
func (w *wanderer) amiss() string {
	switch p := w.player; {
	case p == nil || p.job != nil || p.mistake != nil:
	case w.course != nil && w.course.stage < watching:
	case p.run == nil:
		return "there is no run, and none is under way"
	case p.run.Plan.Scenario != p.scenario:
		return "the run is not that of the scenario"
	case p.pair != nil && p.pair.steps[p.pair.at] != [2]int{p.pair.sides[0].run.Cursor(), p.run.Cursor()}:
		return "the two runs are out of step"
	case p.pair != nil && p.pair.sides[0].run != p.before:
		return "the left run is not the one before"
	}
	return ""
}

var walks = flag.Int("walks", 12, "how many walks of random keys go over every screen")

func TestRandomKeysAndReloadsOnEveryScreen(t *testing.T) {
	keys := strings.Fields("b b b ! ! t t enter enter enter enter enter enter e a c c x x d d f f w u u ? esc esc esc esc " +
		"l l lllll h g G G j j k right right left up down pgdown tab 1 2 3 4 z space / + - - m n s r : v v p i y T")
	names := strings.Fields("retry-charges-twice happy-path lost-update write-skew card-declined two-phase-commit-deadlocks refund-fails-for-good")
	path, _ := filepath.Abs(suite)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var reloads []reloaded
	for _, change := range [][2]string{{}, {}, {}, {"retry-charges-twice", "renamed"}, {"[[", "["}} {
		file, err := scenarios.Parse(path, []byte(strings.ReplaceAll(string(text), change[0], change[1])))
		if reloads = append(reloads, reloaded{err: err}); err == nil {
			reloads[len(reloads)-1].all = file.Scenarios
		}
	}
	for _, sc := range reloads[0].all {
		sc.Setup = []scenarios.Setup{{Service: "stock", SQL: scenarios.SQL{Text: "UPDATE items SET nonesuch = 1"}}}
	}
	seen := map[string]bool{}
	for seed := range *walks {
		random, w := rand.New(rand.NewPCG(uint64(seed), 15)), &wanderer{}
		switch seed % 4 {
		case 0:
			w.screen = newcomer(t).screen
			w.key([]string{"k", "j"}[seed/4%2])
			w.key("enter")
		case 1:
			w.screen = learn(t, 1+seed/4%14).screen
		default:
			w.screen = start(t, path, names[random.IntN(len(names))])
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// A save may be typed at random. With no slash in a form, it stays in this folder.
			w.TB = t
			t.Chdir(t.TempDir())
			fail := func(what, more string) {
				if !seen[what] {
					t.Errorf("%s\nafter %s\n%s", what, strings.Join(w.trail[max(0, len(w.trail)-40):], " "), more)
				}
				seen[what] = true
			}
			defer func() {
				if r := recover(); r != nil {
					fail(fmt.Sprint(r), string(debug.Stack()))
				}
			}()
			for range 200 {
				_, typing := w.top().(*form)
				switch key, dice := keys[random.IntN(len(keys))], random.IntN(30); {
				case dice < 3:
					scale := []int{1, 4, 16}[dice]
					w.Update(tea.WindowSizeMsg{Width: random.IntN(12 * scale), Height: random.IntN(4 * scale)})
				case dice == 3 && seed%4 != 1:
					i := random.IntN(len(reloads))
					_, cmd := w.Update(reloads[i])
					w.queue, w.trail = append(w.queue, cmd), append(w.trail, fmt.Sprint("RELOAD", i))
				case dice == 4 && w.player != nil && w.player.playing && w.player.job == nil:
					w.Update(tick{w.player, w.player.ticks})
				case !typing || key != "/":
					w.key(key)
				}
				if w.fits(); random.IntN(5) == 0 {
					w.trail = append(w.trail, "(late)")
					continue
				}
				w.work(16)
				if w.fits(); w.amiss() != "" {
					fail(w.amiss(), "")
				}
			}
		})
	}
}
