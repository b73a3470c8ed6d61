package tui

import (
	"cmp"
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/search"
	"sagasim/ui/moment"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// arrival puts the cursor in a new run, and may say something of it. The old run is nil if there was none.
type arrival func(m *model, old *moment.Run)

// version is a scenario that the user has left behind, and where their cursor was.
type version struct {
	scenario *scenarios.Scenario
	cursor   int
}

// show records a scenario in the background, and then puts it on the screen.
// Given an edit of the scenario that is showing, it lands where the new run parts from the old.
func (m *model) show(sc *scenarios.Scenario) tea.Cmd {
	if m.player == nil {
		m.player = &player{base: sc, ascii: m.options.ASCII}
	}
	m.player.remember()
	return m.replay(sc, func(m *model, old *moment.Run) {
		if old != nil {
			m.player.seek(m.player.run.Parting(old))
		}
	})
}

// whatIf shows the same faults under another design, and says what difference it makes.
func (m *model) whatIf(sc *scenarios.Scenario, change string) tea.Cmd {
	m.player.remember()
	return m.replay(sc, atParting(change))
}

// atParting lands where a change begins to show, and says what comes of it.
func atParting(change string) arrival {
	return func(m *model, old *moment.Run) {
		r := m.player.run
		if old == nil {
			return
		}
		m.player.seek(r.Parting(old))
		where := "the runs part here"
		if r.SameStory(old) {
			where = "the same things happen"
		}
		words := fmt.Sprintf("With %s %s. %s%s", change, where, ending(r), unused(r))
		if m.player.pair == nil {
			words += " [b] shows both."
		}
		m.say(ink.Accent, words)
	}
}

func (m *model) replay(sc *scenarios.Scenario, arrive arrival) tea.Cmd {
	return m.replayBeside(sc, nil, arrive)
}

// replayBeside also plays another scenario, unless that is nil, as the run before.
func (m *model) replayBeside(sc, other *scenarios.Scenario, arrive arrival) tea.Cmd {
	m.player.scenario, m.player.proved = sc, nil
	var before *moment.Run
	return m.player.begin(func(ctx context.Context) (_ *moment.Run, err error) {
		if other != nil {
			if before, err = moment.Record(ctx, other); err != nil {
				return nil, err
			}
		}
		return moment.Record(ctx, sc)
	}, false, func(m *model, old *moment.Run) {
		m.player.before = cmp.Or(before, old)
		arrive(m, old)
	})
}

// act tries an action at the cursor. One that does not do what it should changes nothing.
func (m *model) act(action edit.Action, done string) tea.Cmd {
	return m.player.begin(action, true, func(m *model, old *moment.Run) {
		p := m.player
		p.history = append(p.history, version{p.scenario, old.Cursor()})
		p.scenario, p.proved = p.run.Plan.Scenario, nil
		m.say(ink.Accent, done)
	})
}

func (p *player) begin(record edit.Action, optional bool, arrive arrival) (cmd tea.Cmd) {
	p.cancel()
	p.optional, p.playing = optional, false
	p.job, cmd = inBackground(func(ctx context.Context, _ search.Options) (*moment.Run, error) {
		return record(ctx)
	}, func(m *model, run *moment.Run, err error) tea.Cmd {
		switch p.job = nil; {
		case p != m.player:
		case err == nil:
			return m.land(run, arrive)
		case optional:
			m.say(ink.Bad, "Nothing was changed: "+cause(err)+".")
		default:
			p.mistake, p.playing = err, false
		}
		return nil
	})
	return cmd
}

func (p *player) cancel() {
	p.job.drop()
	p.job = nil
}

func (m *model) land(run *moment.Run, arrive arrival) tea.Cmd {
	p := m.player
	old := p.run
	p.before, p.run, p.mistake, p.marked, p.sagas, p.findings = old, run, nil, nil, sagasPane{}, findingsPane{}
	arrive(m, old)
	if p.seek(p.run.Cursor()); p.pair != nil {
		p.pair = newPair(p)
	}
	if m.course != nil {
		m.course.recorded(p)
	}
	return tea.Batch(m.nextTick(), m.followRun())
}

// remember keeps what is on the screen for undo.
func (p *player) remember() {
	if p.run != nil && p.mistake == nil && (p.job == nil || p.optional) {
		p.history = append(p.history, p.version())
	}
}

func (p *player) version() version {
	if p.run == nil {
		return version{scenario: p.scenario}
	}
	return version{p.scenario, p.run.Cursor()}
}

func (m *model) undo(int) tea.Cmd {
	p := m.player
	if len(p.history) == 0 {
		m.say(ink.Warn, "There is nothing to undo.")
		return nil
	}
	last := p.history[len(p.history)-1]
	p.history = p.history[:len(p.history)-1]
	return m.replay(last.scenario, func(m *model, _ *moment.Run) {
		m.player.seek(last.cursor)
		m.say(ink.Accent, "Your last change is undone.")
	})
}

// edited says that the scenario is no longer the one that was opened, whose expectations then do not apply.
func (p *player) edited() bool { return p.scenario != p.base }

// faultsAdded counts the faults that the user has added by hand, and that are still part of the run.
func (p *player) faultsAdded() int { return edit.FaultsAdded(p.scenario) }
