package tui

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/sim/trace"
	"sagasim/ui/report"
)

const (
	// exhaustedSagas is the most for which every run is tried unasked, and sampledSagas about how many the random runs start in all.
	exhaustedSagas, sampledSagas = 5, 10_000
	// deepSagas is the most for which it places as many faults as `sagasim explore` does.
	deepSagas = 3
)

// scopeOf is the search that suits a scenario.
func scopeOf(sc *scenarios.Scenario) scenarios.Explore {
	switch n := sc.Sagas(); {
	case sc.Explore != nil:
		return *sc.Explore
	case n > exhaustedSagas:
		return scenarios.Explore{Runs: max(1, sampledSagas/n)}
	case n > deepSagas:
		return scenarios.Explore{Faults: 1}
	}
	return scenarios.Explore{Faults: scenarios.DefaultSearchFaults}
}

// within is the scenario to search. Its result's Unexpected are all the findings that it does not allow.
func within(sc *scenarios.Scenario, scope scenarios.Explore) *scenarios.Scenario {
	bare := unexpecting(sc)
	bare.Explore = &scope
	return bare
}

// searchScreen looks for ways to break a scenario.
type searchScreen struct {
	scenario *scenarios.Scenario
	scope    scenarios.Explore
	job      *background
	result   *sim.Result
	err      error
	reader
}

func (m *model) openSearch(scope scenarios.Explore) tea.Cmd {
	s := &searchScreen{scenario: m.player.scenario}
	m.open(s)
	return s.start(scope)
}

func (s *searchScreen) start(scope scenarios.Explore) (cmd tea.Cmd) {
	s.job.drop()
	*s = searchScreen{scenario: s.scenario, scope: scope}
	sc := within(s.scenario, scope)
	s.job, cmd = inBackground(func(ctx context.Context, options search.Options) (*sim.Result, error) {
		return search.Check(ctx, sc, sim.Options{}, options)
	}, func(m *model, r *sim.Result, err error) tea.Cmd {
		s.result, s.err = r, err
		if s.clean() {
			m.player.proved = &scope
		}
		return nil
	})
	return cmd
}

func (s *searchScreen) found() []*trace.Finding {
	if s.err != nil || s.result == nil {
		return nil
	}
	return trace.CausesFirst(s.result.Unexpected())
}

func (s *searchScreen) clean() bool {
	return s.err == nil && s.result != nil && s.result.Incomplete == "" && len(s.found()) == 0
}

// example is the simplest run that has a finding, and what it takes.
func (s *searchScreen) example(f *trace.Finding) (run *scenarios.Scenario, detail, needs string) {
	if c, ok := report.ExampleOf(s.result, f); ok {
		return c.Scenario, c.Finding.Detail, "with " + report.Example{Counterexample: c}.Needs(s.scenario)
	}
	return s.scenario, f.Detail, "in the run on the screen"
}

func (s *searchScreen) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch scope := s.scope; key.String() {
	case "+", "=", "-", "_":
		switch more := strings.Contains("+=", key.String()); {
		case more && scope.Runs > 0:
			scope.Runs = min(2*scope.Runs, scenarios.MaxCount)
		case scope.Runs > 0:
			scope.Runs = max(1, scope.Runs/2)
		case more:
			scope.Faults = min(scope.Faults+1, scenarios.MaxSearchFaults)
		default:
			scope.Faults = max(0, scope.Faults-1)
		}
		return s.start(scope)
	case "enter":
		if found := s.found(); len(found) > 0 {
			run, _, _ := s.example(found[s.chosen])
			return m.playFromStart(run)
		}
	case "?":
		m.openScreenHelp("The search tries every order of messages and every place for a fault, or else random runs.",
			keyHelp{"↑↓", "Choose a finding"}, keyHelp{"enter", "Play the simplest run that has it"}, keyHelp{"-/+", "Search less, or more"},
			keyHelp{"a", "Look for a cure"}, keyHelp{"w", "Save a test"})
	case "a", "w":
		s.job.drop()
		if m.close(); key.String() == "a" {
			return m.openAdvice(scope)
		}
		return m.press("w")
	default:
		return m.pressInSearch(key.String(), s.job, &s.reader)
	}
	return nil
}

// pressInSearch takes the keys that every screen with a search has. Esc stops the search, and the next closes the screen.
func (m *model) pressInSearch(key string, job *background, page *reader) tea.Cmd {
	switch {
	case key == "q":
		return tea.Quit
	case key != "esc":
		page.press(key)
	case job.running() && !job.stopping:
		job.stop()
	default:
		job.drop()
		m.close()
	}
	return nil
}

// unexpecting is a scenario that still allows what it did, but expects nothing.
func unexpecting(sc *scenarios.Scenario) *scenarios.Scenario {
	bare := *sc
	bare.Expect = sc.Expect.Standards()
	return &bare
}
