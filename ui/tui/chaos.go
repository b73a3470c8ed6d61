package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/search"
)

// chaosScreen plays one small batch of sagas after another, each a run of its own, and charts them.
type chaosScreen struct {
	// run is the scenario of the run below the screen, and first the one that the stream began on.
	run, first *scenarios.Scenario
	// conditions are those of the next batch.
	conditions
	dial designDial
	stream
	// job is the latest batch, and nil during a pause.
	job *background
	err error
	// pace is the real time between two batches.
	pace   time.Duration
	chosen int
}

func newChaos(sc *scenarios.Scenario) *chaosScreen {
	return &chaosScreen{
		run: sc, first: sc, conditions: conditions{sc, dials{faults: 4, arrivals: 3}}, dial: likeliestDial(sc), pace: 250 * time.Millisecond,
	}
}

func (m *model) openChaos(int) tea.Cmd {
	if m.player.showsBatch() {
		m.player.pair = nil
		return m.returnToResults()
	}
	s := m.streamOf(m.player.scenario)
	m.open(s)
	return s.next()
}

// streamOf is the stream that was left on a scenario, or else a new one.
func (m *model) streamOf(sc *scenarios.Scenario) *chaosScreen {
	const kept = 16
	s := newChaos(sc)
	if i := slices.IndexFunc(m.streams, func(left *chaosScreen) bool { return left.run == sc || left.first == sc }); i >= 0 {
		s = m.streams[i]
		s.run = sc
		m.streams = slices.Delete(m.streams, i, i+1)
	}
	m.streams = slices.Insert(m.streams[:min(len(m.streams), kept-1)], 0, s)
	return s
}

func (s *chaosScreen) next() (cmd tea.Cmd) {
	n, under := s.batches+1, s.conditions
	s.err = nil
	s.job, cmd = inBackground(func(ctx context.Context, _ search.Options) (*compare.Column, error) {
		return playBatch(ctx, under.scenario, n, under.dials)
	}, func(_ *model, c *compare.Column, err error) tea.Cmd {
		if s.err = err; err != nil {
			s.pause()
			return nil
		}
		s.add(c, under)
		return s.wait()
	})
	return cmd
}

// wait starts the next batch after a while, unless there has been a pause meanwhile.
func (s *chaosScreen) wait() tea.Cmd {
	job := s.job
	return tea.Tick(s.pace, func(time.Time) tea.Msg {
		return news(func(*model) tea.Cmd {
			if s.job != job {
				return nil
			}
			return s.next()
		})
	})
}

func (s *chaosScreen) pause() {
	s.job.drop()
	s.job = nil
}

// goOn makes a change hold from the very next batch: it drops one that is under way, and tries again one that could not run.
func (s *chaosScreen) goOn() tea.Cmd {
	if !s.job.running() && s.err == nil {
		return nil
	}
	s.pause()
	return s.next()
}

func (s *chaosScreen) update(m *model, msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyMsg); key.String() {
	case " ":
		if s.job == nil {
			return s.next()
		}
		s.pause()
	case "+", "=":
		s.faults = min(s.faults+1, len(faultRates)-1)
		return s.goOn()
	case "-", "_":
		s.faults = max(s.faults-1, 0)
		return s.goOn()
	case "right", "l":
		s.arrivals = min(s.arrivals+1, len(arrivalGaps)-1)
		return s.goOn()
	case "left", "h":
		s.arrivals = max(s.arrivals-1, 0)
		return s.goOn()
	case "t", "T":
		return s.turn(key.String() == "T")
	case "d":
		s.openDesign(m)
	case "r":
		return s.takeBack(m)
	case "c":
		s.stream, s.chosen = stream{}, 0
		return s.goOn()
	case "down", "j":
		s.chosen = clamp(s.chosen+1, 0, len(s.sightings)-1)
	case "up", "k":
		s.chosen = max(s.chosen-1, 0)
	case "enter":
		if len(s.sightings) > 0 {
			s.pause()
			seen := s.sightings[s.chosen]
			return m.playResult(seen.batch, seen.arrive)
		}
	case "?":
		m.open(&note{title: "Keys of chaos", body: s.help})
	case "esc":
		s.pause()
		m.close()
	case "q":
		return tea.Quit
	}
	return nil
}
