package tui

import (
	"math"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/ui/tui/ink"
)

// place is a set of the screens on which a key works.
type place uint8

const (
	inList place = 1 << iota
	inRun
	// inWait is a scenario that has no run to show: it is being recorded, or has a mistake.
	inWait
	anywhere = inList | inRun | inWait
)

// binding is a key or a group of keys. The help and the bottom line are made from these.
type binding struct {
	where place
	keys  []string
	// shown is how the keys are written. hint is their word on the bottom line, if they have one.
	shown, hint, help string
	// act gets the index of the key that was pressed.
	act func(m *model, key int) tea.Cmd
}

// far and pageLines are how many lines the keys move by.
const far, pageLines = math.MaxInt32, 10

// do makes an action of a change that starts no work.
func do(change func(*model, int)) func(*model, int) tea.Cmd {
	return func(m *model, key int) tea.Cmd {
		change(m, key)
		return nil
	}
}

// direction is that of one of a pair of keys, which list the backward one first.
func direction(key int) int { return key%2*2 - 1 }

func bindings() []binding {
	return slices.Concat(listBindings(), runBindings(), modelBindings(), []binding{
		{anywhere, []string{"?"}, "?", "help", "This help", do(func(m *model, _ int) { m.open(&note{title: "Keys and signs", body: help}) })},
		{anywhere, []string{"q"}, "q", "quit", "Quit", func(*model, int) tea.Cmd { return tea.Quit }},
	})
}

func runBindings() []binding {
	return []binding{
		{inRun, []string{" "}, "space", "play", "Play or pause", (*model).togglePlay},
		// Under --ascii, a sentence shows the arrows as < and >.
		{inRun, []string{"left", "right", "h", "l", "<", ">"}, "←→", "step", "Step back, forward; [h] [l]",
			do(func(m *model, k int) { m.player.step(direction(k)) })},
		{inRun, []string{"g", "G", "home", "end"}, "g/G", "", "To the start, the end", do(func(m *model, k int) { m.player.step(direction(k) * far) })},
		{inRun, []string{"-", "+", "_", "="}, "-/+", "", "Slower, faster",
			do(func(m *model, k int) { m.speed = clamp(m.speed+direction(k), 0, len(speeds)-1) })},
		{inRun | inWait, []string{"up", "down", "k", "j"}, "↑↓", "", "Move in the pane; [k] [j]", do(func(m *model, k int) { m.move(direction(k)) })},
		{anywhere, []string{"pgup", "pgdown"}, "pgup/dn", "", "Move ten lines", do(func(m *model, k int) { m.move(direction(k) * pageLines) })},
		{inRun, []string{"shift+tab", "tab"}, "tab", "", "The next pane",
			do(func(m *model, k int) { m.player.look((m.player.focus + direction(k) + paneCount) % paneCount) })},
		{inRun, []string{"1", "2", "3", "4"}, "1-4", "", "Choose a pane", do(func(m *model, k int) { m.player.look(k) })},
		{inRun, []string{"z"}, "z", "", "Zoom the pane", do(func(m *model, _ int) { m.player.zoomed, m.player.pair = !m.player.zoomed, nil })},
		{inRun, []string{"!"}, "!", "", "Go to a finding's events", do(func(m *model, _ int) {
			m.player.pair = nil
			m.visitFinding()
		})},
		{inRun, []string{"b"}, "b", "before/after", "Two runs side by side", settled((*model).togglePair)},
		{inRun, []string{"/"}, "/", "", "Filter the messages", do(func(m *model, _ int) { m.open(newFilter(m.player.messages.filter, m.player.messages.setFilter)) })},
		{inRun, []string{"esc"}, "esc", "", "Back", (*model).back},
		{inWait, []string{"esc"}, "esc", "back", "Back", (*model).back},
		{inRun, []string{"f"}, "f", "fault", "Break a message or a node", settled((*model).openFaults)},
		{inRun, []string{"m"}, "m", "", "Choose the next message", settled((*model).openArrivals)},
		{inRun, []string{"n"}, "n", "new saga", "Start another saga", settled((*model).openStart)},
		{inRun, []string{"s"}, "s", "signal", "Send a signal to a saga", settled((*model).openSignal)},
		{inRun, []string{"r"}, "r", "", "Retry a parked saga", settled((*model).openRetries)},
		{inRun, []string{"d"}, "d", "design", "Change the design; replay", settled((*model).openDesign)},
		{inRun, []string{":"}, ":", "SQL", "Ask the databases, in SQL", settled((*model).openConsole)},
		{inRun, []string{"w"}, "w", "save", "Save the run as a test", settled((*model).openSave)},
		{inRun | inWait, []string{"u"}, "u", "undo", "Undo your last change", (*model).undo},
		{inRun, []string{"e"}, "e", "search", "Search for ways to break it", func(m *model, _ int) tea.Cmd {
			return m.openSearch(scopeOf(m.player.scenario))
		}},
		{inRun, []string{"a"}, "a", "advise", "Advise: what would cure it", func(m *model, _ int) tea.Cmd {
			return m.openAdvice(scopeOf(m.player.scenario))
		}},
		{inRun, []string{"c"}, "c", "compare", "Compare the protocols", (*model).openComparison},
		{inRun, []string{"x"}, "x", "chaos", "Chaos: a stream of faults", (*model).openChaos},
	}
}

// settled holds an action back while the run on the screen is about to be replaced.
func settled(act func(*model, int) tea.Cmd) func(*model, int) tea.Cmd {
	return func(m *model, key int) tea.Cmd {
		if m.player.job != nil {
			m.say(ink.Warn, "Wait for the run to be played again.")
			return nil
		}
		return act(m, key)
	}
}

func (m *model) place() place {
	switch {
	case m.player == nil:
		return inList
	case m.player.run == nil || m.player.mistake != nil:
		return inWait
	}
	return inRun
}

// bound lists the bindings that work now.
func (m *model) bound() []binding {
	return slices.DeleteFunc(m.course.bindings(bindings()), func(b binding) bool { return b.where&m.place() == 0 })
}

func (m *model) press(key string) tea.Cmd {
	for _, b := range m.bound() {
		if i := slices.Index(b.keys, key); i >= 0 {
			return b.act(m, i)
		}
	}
	return nil
}

func (m *model) move(by int) {
	switch p := m.player; m.place() {
	case inList:
		m.list.move(by)
	case inRun:
		p.move(by)
	default:
		p.mistakePage.top += by
	}
}

// hints are the keys of the bottom line, the most needed first, and help and quit last.
func (m *model) hints() (hints []string) {
	// A key that is not named here comes first.
	order := []string{"space", "←→", "b", "f", "s", "d", "e", "w", "u", "enter", "t", "c", "n", "a", "x", ":", "esc", "?", "q"}
	bound, p := m.bound(), m.player
	slices.SortStableFunc(bound, func(a, b binding) int { return slices.Index(order, a.shown) - slices.Index(order, b.shown) })
	for _, b := range bound {
		switch {
		case b.shown == "space" && p.playing:
			b.hint = "pause"
		case b.shown == "z" && p.zoomed:
			b.hint = "unzoom"
		case b.shown == "b" && p.pair != nil:
			b.hint = "one run"
		case b.shown == "u" && len(p.history) == 0, b.shown == "b" && p.before == nil, b.shown == "s" && !hasSignals(p.run):
			continue
		}
		if b.hint != "" {
			hints = append(hints, b.shown+" "+b.hint)
		}
	}
	return hints
}
