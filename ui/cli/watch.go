package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/charmbracelet/x/term"

	"sagasim/scenarios"
	"sagasim/ui/ticks"
	"sagasim/ui/tui"
)

// watch opens the terminal UI, on the first scenario that -s chooses.
func (a *app) watch(files []string) error {
	chosen, err := a.load(files)
	if err != nil {
		return err
	}
	if len(files) > 0 && chosen[0].path != files[0] {
		return errors.New("the terminal UI opens one file, not a folder; `sagasim run` takes folders")
	}
	if !inTerminal() {
		return errors.New("the terminal UI needs a terminal for both input and output; without one, use `sagasim run`")
	}
	options := tui.Options{Path: chosen[0].path, ASCII: a.ascii, Progress: ticks.OfUser(), Load: func() ([]*scenarios.Scenario, error) { return a.fitting(files) }}
	if len(a.patterns) > 0 {
		if chosen[0].err != nil {
			return chosen[0].err
		}
		options.Open = chosen[0].Name
	}
	return tui.Run(options)
}

func inTerminal() bool { return term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) }

// fitting gives every scenario that the flags fit. A fault at one model's step leaves out the scenarios of other models.
func (a *app) fitting(files []string) ([]*scenarios.Scenario, error) {
	all, mistakes := a.read(files)
	if mistakes != nil {
		return nil, mistakes
	}
	if err := a.adjust(all); err != nil {
		return nil, err
	}
	return scenariosOf(slices.DeleteFunc(all, func(e entry) bool { return e.err != nil })), nil
}
