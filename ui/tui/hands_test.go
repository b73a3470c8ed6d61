package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim"
)

// enter types a line in place of what was there, and sends it.
func (s screen) enter(text string) screen {
	s.Update(tea.KeyMsg{Type: tea.KeyCtrlU})
	s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	return s.keys("enter")
}

func TestHandsOn(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		shows      []string
	}{
		{"happy-path", "", []string{" [space] play  [←→] step  [f] fault  [d] design  [e] search  [?] help  [q] quit"}},
		{"happy-path", "f", []string{"o1 start, to orchestrator", "It is lost on the way", "no reject"}},
		{"happy-path", "lll f", []string{"o1 charge, to payment", "charge runs, but its reply is late", "payment dies with nothing saved"}},
		{"happy-path", "lll f enter", []string{"✗", "dropped", "Added a fault: drop at charge of o1", "+1 fault"}},
		{"happy-path", "lll f r G", []string{"aborted", "no Expectations", "ends with no findings"}},
		{"happy-path", "lll f r u", []string{"undone", "3/", "no +1 fault"}},
		{"happy-path", "lll f r u G", []string{"Expectations held"}},
		{"happy-path", "u", []string{"nothing to undo"}},
		{"happy-path", "lll f r left f e G", []string{"+1 fault", "completed"}},
		{"happy-path", "lll f e l f e", []string{"+2 faults", "charge #2"}},
		{"happy-path", "lll f h", []string{"charge (held)", "+1 fault"}},
		{"happy-path", "lll f h l f h", []string{"Released o1 charge", "charge (late)"}},
		{"happy-path", "lll f right 3 l", []string{"payment is down", "waits for payment"}},
		{"happy-path", "lll f right 3 l f left 3 G", []string{"completed", "+1 fault"}},
		{"happy-path", "G f", []string{"kill stock", "no drop"}},
		{"happy-path", "G m", []string{"No message is on its way"}},
		{"happy-path", "r", []string{"No saga is parked"}},
		{"happy-path", "ll n enter G", []string{"o2 checkout  completed"}},
		{"happy-path", "ll n enter g f d G", []string{"no o2"}},
		{"happy-path", "n down down x enter", []string{"qty takes a number", "1x│"}},
		{"happy-path", "n down down 00 enter G", []string{"o2 checkout  aborted"}},
		{"happy-path", "n enter m", []string{"o1 reserve", "o2 reserve"}},
		{"happy-path", "n enter m enter", []string{"Delivered o2 reserve", "›0.05s  o2"}},
		{"refund-fails-for-good", "G r", []string{"You try o1 charge.undo again"}},
		{"retry-charges-twice", "d", []string{"◀ none ▶", "How a service recognises a request", "[none]"}},
		{"retry-charges-twice", "d right enter", []string{"With dedup=inbox the runs part here. It ends with no findings.", "›1.26s", "seen before"}},
		{"retry-charges-twice", "d right enter G", []string{"no failed"}},
		{"retry-charges-twice", "d right esc", []string{"dedup=none", "0/12"}},
		{"retry-charges-twice", "d inbux enter", []string{`"inbox"`, "inbux│"}},
		{"retry-charges-twice", "d service.payment.dedup=inbox enter d", []string{"service.payment.dedup", "1.26s"}},
		{"happy-path", "d retries=1 enter", []string{"the same things happen"}},
		{"happy-path", "lll f r d down right enter G", []string{"choreography", "aborted"}},
		{"last-book-refused-for-nothing", "G enter ! !", []string{"the write: available 1→0", "the read: available 0, in the end 1", "the undo: available 0→1"}},
		{"lost-update", "G z", []string{"the read", "the write", "the overwrite"}},
		{"retry-charges-twice", "G z", []string{"no the write"}},
	} {
		t.Run(c.keys, func(t *testing.T) { start(t, suite, c.name).keys(c.keys).shows(c.shows...) })
	}
}

func TestSQLAtTheCursor(t *testing.T) {
	const credit = "SELECT credit + 1 FROM payment.cards"
	s := start(t, suite, "happy-path").keys(":").shows("stock.items (sku", "sim.sagas").enter(credit).shows("1001", "2 rows")
	s.keys("esc G : up enter").shows("971")
	s.enter("DELETE FROM payment.cards").shows("✗", "DELETE FROM payment.cards│").enter(credit).shows("971")
	s.enter("SELECT * FROM payment.cardz").shows("✗", "cardz")
	s.enter("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) SELECT 'row' || i, char(27) FROM n").shows("of 1000 and more", "row1 ", `\x1b`)
	s.keys("pgdown").shows("no row1 ", "row20").keys("tab").shows("no row20")
}

func TestSaving(t *testing.T) {
	s := start(t, suite, "happy-path")
	t.Chdir(t.TempDir())
	s.keys("d dedup=none enter g lll f t w").shows("my-happy-path", "duplicate-effect", "no proof").keys("enter").shows("Saved my-happy-path. `sagasim run saved.toml` passes it")
	s.keys("d right enter")
	s.player.proved = &scenarios.Explore{Faults: 1}
	s.keys("w enter").shows("exists already").keys("a").shows("✗", "my-happy-path").keys("2 enter esc").shows("my-happy-path2", "every run with up to 1 fault")
	s.keys("enter a").shows("Saved my-happy-path2")
	file, err := scenarios.Load("saved.toml")
	if err != nil || len(file.Scenarios) != 2 || len(file.Scenarios[0].Expect.Findings) == 0 || file.Scenarios[1].Explore == nil {
		t.Fatal(file, err)
	}
	for _, sc := range file.Scenarios {
		if r, err := sim.Run(sc, sim.Options{}); err != nil || !r.Passed() {
			t.Error(sc.Name, err)
		}
	}
	// A proof that does not hold is never written.
	s.keys("d protocol=direct enter").player.proved = &scenarios.Explore{Faults: 1}
	s.keys("w enter o").shows("would not pass")
}

func TestReload(t *testing.T) {
	dir := t.TempDir()
	// save renames a new file into place, as many editors do.
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, "new"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	const model = "service.a.schema = 'CREATE TABLE t (n); INSERT INTO t VALUES (41)'\nsaga.s.step = { name = 'one', service = 'a', do = 'UPDATE t SET n = n + 1', undo = '' }\n"
	save("model.toml", model)
	save("x.toml", "[[scenario]]\nname = 'x'\nmodel = 'model.toml'")
	s := start(t, filepath.Join(dir, "x.toml"), "x").keys("d dedup=none enter g l f u l").shows("42→43", "3/")
	reloaded := s.watching(t)
	reload := func(name, text string) screen {
		save(name, text)
		return reloaded()
	}
	reload("model.toml", strings.Replace(model, "41", "71", 1)).shows("Reloaded", "3/", "dedup=none", "+1 fault", "73")
	reload("x.toml", "[[scenario]]\nname = 'x'\nmodle = 1").shows("x.toml:3", "modle = 1", "no [1] Messages")
	reload("x.toml", "[[scenario]]\nname = 'y'\nmodel = 'model.toml'").shows("file no longer has x")
	reload("x.toml", "[[scenario]]\nname = 'x'\nmodel = 'model.toml'\ndesign.retries = 1").shows("3/", "retries=1", "+1 fault")
	s.keys("u").shows("retries=1", "no +1 fault")
}
