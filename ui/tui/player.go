package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
)

// player shows one scenario at the cursor of its run.
type player struct {
	// base is the scenario as it was opened, and scenario has the user's changes.
	base, scenario *scenarios.Scenario
	// orphaned says that the file has lost the base, which may yet come back.
	orphaned bool
	// history is what undo goes back to, the latest last.
	history []version
	// proved is the search that has come out clean for this very scenario, if one has.
	proved *scenarios.Explore
	// run is the latest that was recorded. It stays while the next is under way, and behind a mistake.
	run         *moment.Run
	mistake     error
	mistakePage reader
	// job is the recording that is under way, if one is. optional says that its failure leaves the screen as it is.
	job      *background
	optional bool

	// before is the run that the latest has replaced. pair is nil unless the two show together.
	before *moment.Run
	pair   *pair
	// origin is nil unless the run was chosen from some results.
	origin *origin

	// banner is how many lines a lesson has taken from the top of the screen.
	banner int

	// ascii says that charts do without block glyphs.
	ascii bool

	playing bool
	// ticks numbers the timers, so that only the latest moves the cursor.
	ticks int

	focus  int
	zoomed bool
	// marked is the finding whose events stand out.
	marked   *trace.Finding
	messages messagesPane
	data     dataPane
	sagas    sagasPane
	findings findingsPane
}

type tick struct {
	player *player
	number int
}

var speeds = [...]struct {
	name  string
	pause time.Duration
	beats int
}{
	{"0.25x", 3600 * time.Millisecond, 1}, {"0.5x", 1800 * time.Millisecond, 1}, {"1x", 900 * time.Millisecond, 1},
	{"2x", 450 * time.Millisecond, 1}, {"5x", 180 * time.Millisecond, 1}, {"20x", 45 * time.Millisecond, 1},
	{"100x", 45 * time.Millisecond, 5}, {"1000x", 45 * time.Millisecond, 50},
}

const normalSpeed = 2

// look gives a pane the focus.
func (p *player) look(pane int) { p.focus, p.pair = pane, nil }

func (p *player) move(by int) {
	if p.pair != nil {
		p.pair.back = max(0, p.pair.back-by)
		return
	}
	p.panes()[p.focus].move(p, by)
}

// seek moves the cursor, and lets the panes follow it again.
func (p *player) seek(beat int) {
	known := len(p.run.Findings)
	p.run.Seek(beat)
	if p.messages.back, p.data.scroll = 0, 0; len(p.run.Findings) > known {
		p.findings = findingsPane{chosen: known}
	}
}

// position counts the steps so far, and all of them: the run's beats, or those of both in a pair.
func (p *player) position() (at, last int) {
	if p.pair != nil {
		return p.pair.at, len(p.pair.steps) - 1
	}
	return p.run.Cursor(), len(p.run.Beats) - 1
}

func (p *player) ended() bool {
	at, last := p.position()
	return at == last
}

// goBy moves by some steps, and says whether it has come to a finding.
func (p *player) goBy(steps int) (found bool) {
	at, _ := p.position()
	if p.pair != nil {
		return p.pair.seek(at + steps)
	}
	p.seek(at + steps)
	return p.run.Beat().Found
}

func (p *player) step(by int) {
	p.playing = false
	p.goBy(by)
}

func (m *model) togglePlay(int) tea.Cmd {
	p := m.player
	if p.playing = !p.playing; p.playing {
		if p.ended() {
			p.goBy(-far)
		} else {
			p.playOn(1)
		}
	}
	return m.nextTick()
}

// playOn goes forward, and pauses at a finding and at the end.
func (p *player) playOn(beats int) {
	for ; beats > 0 && p.playing; beats-- {
		found := p.goBy(1)
		p.playing = !found && !p.ended()
	}
}

func (m *model) advance(t tick) tea.Cmd {
	if t.player != m.player || t.number != t.player.ticks {
		return nil
	}
	t.player.playOn(speeds[m.speed].beats)
	return m.nextTick()
}

// nextTick sets no timer while the run is paused.
func (m *model) nextTick() tea.Cmd {
	p := m.player
	if p.ticks++; !p.playing {
		return nil
	}
	t := tick{p, p.ticks}
	return tea.Tick(speeds[m.speed].pause, func(time.Time) tea.Msg { return t })
}
