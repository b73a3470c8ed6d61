package tui

import (
	"errors"
	"slices"

	"sagasim/scenarios"
	"sagasim/ui/tui/ink"
)

func explain(err error, width int) []ink.Line {
	var mistakes scenarios.Mistakes
	if !errors.As(err, &mistakes) {
		return ink.Bad.Wrap(err.Error(), width)
	}
	var lines []ink.Line
	for _, m := range mistakes {
		lines = slices.Concat(lines, ink.Bad.Wrap(m.Error(), width), []ink.Line{ink.Plain.Text("    " + m.SourceLine()), nil})
	}
	return lines
}

// complaint words a mistake in what was typed, under a blank line.
func complaint(err error, width int) []ink.Line {
	const longest = 4
	if err == nil {
		return nil
	}
	return append([]ink.Line{nil}, ink.Head(ink.Bad.Wrap("✗ "+cause(err), width), width, longest)...)
}

// cause is an error without the place of a flag, which the user never typed.
func cause(err error) string {
	if mistakes := (scenarios.Mistakes{}); errors.As(err, &mistakes) && len(mistakes) > 0 && mistakes[0].Pos.Line == 0 {
		return mistakes[0].Cause
	}
	return err.Error()
}
