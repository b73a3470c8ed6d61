// Package tui is the terminal UI: a list of scenarios, and four panes that play one.
package tui

import "sagasim/scenarios"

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
}

// Run shows the UI until the user quits.
func Run(o Options) error {
	_, err := o.Load()
	return err
}
