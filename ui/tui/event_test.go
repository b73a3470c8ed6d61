package tui

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

const knots = "testdata/knots.toml"

// looks is keys, and also waits for what an open event has asked.
func (s screen) looks(words string) screen {
	for word := range strings.FieldsSeq(words) {
		cmd := s.send(word)
		if page, ok := s.top().(*eventPage); ok && page.busy.running() && cmd != nil {
			s.settle(cmd)
		} else {
			s.await(cmd)
		}
		s.View()
	}
	return s
}

// settle runs a command that sets no timer, and all that comes of it.
func (s screen) settle(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.settle(cmd)
		}
	default:
		_, cmd = s.Update(msg)
		s.settle(cmd)
	}
}

// forwardTo steps until the screen shows a text.
func (s screen) forwardTo(text string) screen {
	s.Helper()
	for !strings.Contains(ansi.Strip(s.View()), text) {
		if s.player.ended() {
			s.Fatalf("no event shows %q", text)
		}
		s.looks("right")
	}
	return s
}

func TestAnEventShowsItsSQL(t *testing.T) {
	for _, c := range []struct {
		path, name, design, event string
		shows                     []string
	}{
		{suite, "happy-path", "", "in payment  ✓ committed", []string{
			"UPDATE cards SET credit = credit - :amount", "built-in shop.toml:32", ":amount = 30, :customer = 'c1'",
			"read     cards: customer = 'c1', credit = 1000", "credit = 1000→970", "+ ledger: order_id = 'o1'", "no 'c2'"}},
		{suite, "happy-path", "choreography", "in payment  ✓ committed", []string{"credit = 1000→970"}},
		{suite, "happy-path", "monolith", "reserve of o1, in stock  ✓", []string{"read     items", "available = 10→9"}},
		{suite, "happy-path", "2pc", "in payment  ◆ prepared", []string{"nobody sees its changes", "credit = 1000→970"}},
		{suite, "happy-path", "3pc", "in payment  ✓ committed", []string{"read     cards", "credit = 1000→970"}},
		{suite, "card-declined", "", "⊘ refused", []string{"credit = 0", "refused  ⊘ CHECK constraint failed: credit >= 0", "has not run", "no changed"}},
		{suite, "card-declined", "", "reserve.undo of o1, in stock  ✓", []string{"undo ┄", "available + :qty", "9→10"}},
		{suite, "retry-meets-the-inbox", "", "≡ seen before", []string{"The SQL did not run", "has had charge before", "UPDATE cards", ":amount = 30", "no read "}},
		{suite, "retry-meets-the-inbox", "", "orchestrator has had no answer to charge", []string{"This event is about charge", "UPDATE cards", "no changed"}},
		{suite, "barrier-stops-the-late-charge", "", "○ barred", []string{"The SQL did not run: the barrier"}},
		{suite, "no-car-wanted", "", "○ skipped", []string{"when ┄", ":car != 'none'", ":car = 'none'", "⊘ not true", "no SELECT ("}},
		{suite, "careful-cancel-waits-its-turn", "", "‖ waits", []string{"wait ┄", "require ┄", "status = 'APPROVAL_PENDING'", "⊘ not true"}},
		{suite, "void-without-an-id", "", "reserve 2/2 of o1, in inventory  ✓", []string{"for_each ┄", "sku = 'mug', qty = 2", ":qty = 1, :sku = 'tea'", "10→9"}},
		{knots, "race", "", "look of o2, in bank  ◇", []string{"statement 1 of 2", "› SELECT balance", "gave     balance = 100", "has not run", "no ~ accounts"}},
		{knots, "race", "", "look of o2, in bank  ‖", []string{"waits    for bank.accounts (id = 'a')", ":balance = 100"}},
		{knots, "race", "", "look of o2, in bank  ✓", []string{"gave     balance = 100", "balance = 70 (as it was)"}},
		{knots, "knots", "", "ping of o1, in order  ✓", []string{"searched orders", "gave     n = 1"}},
		{knots, "knots", "", "the job audit, in order  ✓", []string{"read     orders: id = 'o1'", "gave     saga = 'o1'"}},
	} {
		t.Run(c.name+" "+c.design+" "+c.event, func(t *testing.T) {
			s := start(t, c.path, c.name)
			s.Update(tea.WindowSizeMsg{Width: 100, Height: 40})
			if c.design != "" {
				s.keys("d protocol=" + c.design + " enter g")
			}
			s.looks("enter").forwardTo(c.event).shows(c.shows...)
		})
	}
}

func TestAnEventStepsAndCloses(t *testing.T) {
	s := start(t, suite, "happy-path").looks("enter").shows("Nothing has happened yet")
	s.forwardTo("1000→970").looks("left").shows("no 1000→970").looks("right").shows("1000→970")
	s.looks("t").shows("Steps of checkout", "› ✓ charge").looks("esc").shows("Messages")
	// What was asked of an event that has been left is never shown.
	s.looks("enter left")
	late := s.send("right")
	s.shows("asking…").looks("left").settle(late)
	s.shows("no 1000→970", "no asking…")
}

func TestEnterStillGoesToAFinding(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").looks("G enter").shows("Messages")
	if s.player.marked == nil {
		t.Error("no finding is marked")
	}
	// The finding's event is now at the cursor, so a second Enter shows its SQL.
	s.looks("enter").shows("UPDATE cards", "no Messages").looks("esc").shows("! marks")
	s.looks("esc g 4 enter").shows("Messages", "no Event 0")
}

func TestAnEventOfAPairIsThatOfTheOwnRun(t *testing.T) {
	s := start(t, suite, "retry-charges-twice").keys("d dedup=inbox enter b g")
	s.looks("enter").forwardTo("≡ seen before").shows("The SQL did not run")
	if s.looks("esc").player.pair == nil {
		t.Error("the pair is gone")
	}
}

func TestTheGraph(t *testing.T) {
	s := start(t, suite, "card-declined-after-three-bookings").looks("t")
	s.shows("├─╮", "· │  hotel", "│ ·  car", "├─╯", "pivot", "has a `when`", "no-booking-without-a-trip", "UPDATE flights")
	s.looks("j j").shows("when ┄", ":car != 'none'").looks("G").shows("this must give no row", "FROM sim.sagas")
	s.looks("g").forwardTo("⊘    pay").shows("✓ │  hotel", "(refused)").forwardTo("(held)").shows("↶ │  hotel", "aborted")
	s.looks("enter").shows("no Steps of", "undo ┄").looks("esc").shows("Steps of").looks("esc").shows("Messages")
	start(t, suite, "retry-charges-twice").looks("G t").shows("! paid-once", "(broken)", "✓ stock-is-conserved")

	s = start(t, knots, "knots")
	s.Update(tea.WindowSizeMsg{Width: 160, Height: 48})
	s.looks("t").shows("awaits go", "confirm", "the signal stop aborts it", "if ping refuses", "↻ back to pong", "from a job", "every 1s, emits suspect")
}

func TestALongGraphScrolls(t *testing.T) {
	text := "[service.a]\nschema = 'CREATE TABLE t (n)'\n[[scenario]]\nname = 'long'\n"
	for c := 'a'; c < 'a'+20; c++ {
		text += "[[saga.s.step]]\nname = 'step-" + string(c) + "'\nservice = 'a'\ndo = 'SELECT 1 AS from_" + string(c) + "'\n"
	}
	path := filepath.Join(t.TempDir(), "long.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s := start(t, path, "long").looks("t").shows("step-a", "↓ more", "no step-t")
	s.looks("G").shows("› · step-t", "from_t", "↑ more", "◉ end", "no step-a")
}

func TestRandomKeysOverTheModelFit(t *testing.T) {
	// The commands that would start an editor are never run, and it could not be found.
	t.Setenv("VISUAL", filepath.Join(t.TempDir(), "none"))
	keys := strings.Fields("enter enter t t o esc left right right right right lllll j j k pgdown g G z")
	for _, s := range []screen{start(t, knots, "knots"), start(t, knots, "race"), start(t, suite, "void-without-an-id"), start(t, odd, ""), start(t, outside, "")} {
		random := rand.New(rand.NewPCG(3, 4))
		for range 600 {
			if random.IntN(4) == 0 {
				scale := []int{1, 4, 16}[random.IntN(3)]
				s.Update(tea.WindowSizeMsg{Width: random.IntN(12 * scale), Height: random.IntN(4 * scale)})
			}
			s.options.ASCII = s.options.ASCII != (random.IntN(50) == 0)
			s.looks(keys[random.IntN(len(keys))]).fits()
		}
	}
}

func TestThePromptTakesWhatItLists(t *testing.T) {
	s := start(t, knots, "knots")
	s.Update(tea.WindowSizeMsg{Width: 120, Height: 30})
	s.keys("G :").shows(`order.orders (id, "group", seen)`, `"two words".select (n)`)
	s.enter(`SELECT "group", order.orders.id FROM order.orders`).shows("o1", "1 row")
	s.enter(`SELECT n FROM "two words".select`).shows("0 rows")
	s.enter("SELECT * FROM order.ordrs").shows(`did you mean "order.orders"?`)
	s.enter(`SELECT * FROM "two words".selec`).shows("did you mean `\"two words\".select`?")
	s.enter("SELECT grup FROM order.orders").shows("did you mean `\"group\"`?")
	s.enter("SELECT Balance FROM order.orders").shows("it is a column of bank.accounts", "no did you mean")
	for _, write := range []string{"UPDATE bank.accounts SET balance = 0", "INSERT INTO order.orders DEFAULT VALUES", "DROP TABLE order.orders",
		"WITH x AS (SELECT 1) UPDATE accounts SET balance = 0", "SELECT 1; DELETE FROM bank.accounts"} {
		s.enter(write).shows("cannot write", "no did you mean")
	}
}

func TestEachScreenHasHelp(t *testing.T) {
	for keys, want := range map[string]string{
		"llll enter": "Open this SQL in your editor", "t": "Step through the run", "llll f": "What you pick changes",
		"d": "Keys and signs of the design", "c": "Help", "": "Keys and signs",
	} {
		s := start(t, suite, "retry-charges-twice").looks(keys)
		before := s.View()
		if s.looks("?").shows(want).looks("esc").View() != before {
			t.Errorf("the help of %q does not lead back", keys)
		}
	}
	learn(t, 3).does("?", "A lesson tells a story").does("esc", "The story")
}
