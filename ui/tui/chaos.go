package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/search"
)

// chaosScreen plays one small batch of sagas after another, each a run of its own, and charts them.
type chaosScreen struct {
	scenario *scenarios.Scenario
	dials
	stream
	// job is the latest batch, and nil during a pause.
	job *background
	err error
	// pace is the real time between two batches.
	pace   time.Duration
	chosen int
}

func (m *model) openChaos(int) tea.Cmd {
	s := &chaosScreen{
		scenario: m.player.scenario, dials: dials{faults: 4, arrivals: 3}, pace: 250 * time.Millisecond,
		stream: stream{outcomes: map[scenarios.Outcome]int{}},
	}
	m.open(s)
	return s.next()
}

func (s *chaosScreen) next() (cmd tea.Cmd) {
	n, d := s.batches+1, s.dials
	s.err = nil
	s.job, cmd = inBackground(func(ctx context.Context, _ search.Options) (*compare.Column, error) {
		return playBatch(ctx, s.scenario, n, d)
	}, s.landed)
	return cmd
}

func (s *chaosScreen) landed(_ *model, c *compare.Column, err error) tea.Cmd {
	if s.err = err; err != nil {
		s.pause()
		return nil
	}
	s.add(c)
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

func (s *chaosScreen) update(m *model, msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyMsg); key.String() {
	case " ":
		if s.job == nil {
			return s.next()
		}
		s.pause()
	case "+", "=":
		s.faults = min(s.faults+1, len(faultRates)-1)
	case "-", "_":
		s.faults = max(s.faults-1, 0)
	case "right", "l":
		s.arrivals = min(s.arrivals+1, len(arrivalGaps)-1)
	case "left", "h":
		s.arrivals = max(s.arrivals-1, 0)
	case "down", "j":
		s.chosen = clamp(s.chosen+1, 0, len(s.sightings)-1)
	case "up", "k":
		s.chosen = max(s.chosen-1, 0)
	case "enter":
		if len(s.sightings) > 0 {
			s.pause()
			return m.playFromStart(s.sightings[s.chosen].batch)
		}
	case "esc":
		s.pause()
		m.close()
	case "q":
		return tea.Quit
	}
	return nil
}
