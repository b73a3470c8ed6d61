// Package tui is the terminal UI: a list of scenarios, and four panes that play one.
package tui

import (
	"context"
	"fmt"
	"os/signal"
	"slices"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/fsnotify/fsnotify"

	"sagasim/scenarios"
	"sagasim/ui/ticks"
	"sagasim/ui/tui/ink"
)

// Options says what the UI opens.
type Options struct {
	// Path is the scenario file, or empty for the built-in suite.
	Path string
	// Load reads the scenarios.
	Load func() ([]*scenarios.Scenario, error)
	// Open names a scenario to open at once, paused at its start.
	Open string
	// ASCII does without box drawing.
	ASCII bool
	// Progress has the ticks of the course. Without it they last for one sitting.
	Progress *ticks.Record
}

// Run shows the UI until the user quits.
func Run(o Options) error {
	m, err := newModel(o)
	if err != nil {
		return err
	}
	files, err := fsnotify.NewWatcher()
	if err != nil {
		m.say(ink.Warn, "A saved file will not be reloaded: "+err.Error()+".")
		return m.run()
	}
	defer files.Close() //nolint:errcheck // It only listens.
	m.watcher = &watcher{files, map[string]bool{}}
	m.watcher.add(m.list.all, nil)
	return m.run()
}

// run has the terminal until the user quits. Bubble Tea restores it after a panic, and when a signal ends its context.
func (m *model) run() error {
	// Bubble Tea wakes for every frame, even when nothing has changed.
	const framesPerSecond = 30
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer stop()
	_, err := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(),
		tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(framesPerSecond)).Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func newModel(o Options) (*model, error) {
	all, err := o.Load()
	if err != nil {
		return nil, err
	}
	m := &model{options: o, list: list{all: all}, speed: normalSpeed}
	if o.Open == "" {
		// Someone with a file has come for its first scenario, and not for the tour.
		if o.Path == "" {
			m.list.move(-far)
		}
		return m, nil
	}
	m.list.chosen = slices.IndexFunc(all, func(sc *scenarios.Scenario) bool { return sc.Name == o.Open || sc.Base == o.Open })
	if m.list.chosen < 0 {
		var names []string
		for _, sc := range all {
			names = append(names, sc.Name)
		}
		return nil, fmt.Errorf("unknown scenario %q%s", o.Open, scenarios.Suggest(o.Open, names))
	}
	return m, nil
}
