package tui

import (
	"context"
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/search"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// adviceScreen finds the fewest changes that make a search clean, and applies them.
type adviceScreen struct {
	scenario *scenarios.Scenario
	scope    scenarios.Explore
	job      *background
	advice   *report.Advice
	err      error
	reader
}

func (m *model) openAdvice(scope scenarios.Explore) (cmd tea.Cmd) {
	s := &adviceScreen{scenario: m.player.scenario, scope: scope}
	m.open(s)
	s.job, cmd = inBackground(func(ctx context.Context, options search.Options) (*report.Advice, error) {
		return costedAdvice(ctx, within(s.scenario, scope), options)
	}, func(_ *model, advice *report.Advice, err error) tea.Cmd {
		s.advice, s.err = advice, err
		return nil
	})
	return cmd
}

func costedAdvice(ctx context.Context, sc *scenarios.Scenario, options search.Options) (*report.Advice, error) {
	found, err := search.Advise(ctx, sc, options)
	if err != nil {
		return nil, err
	}
	// A cure that was proved before Esc is kept, and needs its cost.
	return report.NewAdvice(context.WithoutCancel(ctx), sc, found, "press [e]", report.Commas)
}

func (s *adviceScreen) update(m *model, msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyMsg); key.String() {
	case "enter", "b":
		if s.err == nil && s.advice != nil && len(s.advice.Cures) > 0 {
			return s.apply(m, key.String() == "b")
		}
	case "?":
		m.openScreenHelp("A cure is the fewest changes of design under which the search finds nothing.",
			keyHelp{"↑↓", "Choose a cure"}, keyHelp{"enter", "Apply it, and play the same faults again"},
			keyHelp{"b", "The same, with the runs before and after it side by side"}, keyHelp{"e", "Show what the search finds without it"})
	case "e":
		s.job.drop()
		m.close()
		return m.openSearch(s.scope)
	default:
		return m.pressInSearch(key.String(), s.job, &s.reader)
	}
	return nil
}

// apply replays the same faults under the chosen cure, from where that makes a difference.
func (s *adviceScreen) apply(m *model, beside bool) tea.Cmd {
	cured, err := s.scenario.With(s.advice.Cures[s.chosen].Settings...)
	if s.err = err; err != nil {
		return nil
	}
	m.close()
	arrive := atParting(s.advice.Flags[s.chosen])
	if beside {
		arrive = paired(arrive)
	}
	m.player.remember()
	cmd := m.replay(cured, arrive)
	if len(s.advice.Incurable) == 0 {
		m.player.proved = &s.scope
	}
	return cmd
}

func (s *adviceScreen) draw(m *model, _ []ink.Line) []ink.Line {
	width := readable(m)
	page := func(state ink.Line, body []ink.Line, passages [][2]int, hints ...string) []ink.Line {
		return wholeScreen(m, s.scenario, state, s.frame(m, "Advice: what would cure it", body, passages), hints...)
	}
	switch {
	case s.job.running():
		intro := ink.Plain.Wrap("One search as it is, and one more for each set of changes that may cure it.", width)
		return page(ink.Warn.Text("searching…"), slices.Concat(intro, []ink.Line{nil}, searching(s.job, s.scenario, s.scope, width)), nil, "esc stop")
	case s.err != nil:
		return page(ink.Alarm.Text("✗ cannot advise"), explain(s.err, width), nil, "esc back")
	case s.advice.Broken.Search == nil:
		return page(ink.Warn.Text("‖ incomplete"), ink.Warn.Wrap("INCOMPLETE: "+s.advice.Incomplete+".", width), nil, "esc back")
	}
	body, texts := reported(m, width, func(w io.Writer, style report.Style) error { return report.AdviceText(w, style, s.advice) })
	var passages [][2]int
	for i, flags := range s.advice.Flags {
		at := slices.IndexFunc(texts, func(text string) bool { return strings.TrimSpace(text) == report.ForLog(report.Safe(flags)) })
		first, length := at, slices.Index(append(texts[at:len(texts):len(texts)], ""), "")
		for first > 0 && texts[first-1] != "" {
			first--
		}
		if passages = append(passages, [2]int{first, at + length}); i == s.chosen {
			body[at] = ink.Join(ink.Space(2), pointer(true), ink.Chosen.Text(" "+flags+" "))
		}
	}
	body = paragraphs(body, searchTerms(s.scenario, s.scope, width))
	state, hints := ink.Good.Text("✓ clean"), []string{"↑↓ move", "e the stories", "esc back"}
	if len(passages) > 0 {
		state, hints = ink.Good.Text(report.Count(len(passages), "cure")), slices.Insert(hints, 0, "enter apply it", "b before/after")
	}
	if s.advice.Incomplete != "" {
		state = ink.Warn.Text("‖ incomplete")
	} else if n := len(s.advice.Incurable); n > 0 {
		state = ink.Alarm.Text("! " + report.Count(n, "incurable finding"))
	}
	return page(state, body, passages, hints...)
}
