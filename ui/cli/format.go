package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

// pipeWidth is where sentences wrap when no terminal says.
const pipeWidth = 100

func (a *app) formatFlag(cmd *cobra.Command, formats ...string) {
	cmd.Flags().StringVar(&a.format, "format", "text", "print in this `FORMAT`: "+strings.Join(formats, ", "))
	completeFlag(cmd, "format", func([]string, string) []string { return formats })
}

// pickFormat finds what --format names among those that a command has.
func pickFormat[T any](name string, formats map[string]T) (T, error) {
	format, ok := formats[strings.ToLower(name)]
	if !ok {
		return format, fmt.Errorf("unknown format %q%s", name, scenarios.Suggest(name, slices.Sorted(maps.Keys(formats))))
	}
	return format, nil
}

func (a *app) style(out *os.File) report.Style {
	style := report.Style{Width: pipeWidth, ASCII: a.ascii}
	if width, _, err := term.GetSize(out.Fd()); err == nil && width > 0 {
		style.Width = width
	}
	style.Colour = term.IsTerminal(out.Fd()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return style
}

var verdictFormats = []string{"text", "json", "junit", "github", "markdown"}

func (r *runner) newFormat(entries []entry) (report.Format, error) {
	text := report.NewText(os.Stdout, r.style(os.Stdout), scenariosOf(entries), r.trace || len(entries) == 1)
	// Whoever forgot to name their file must not take the built-in suite's passes for their own.
	if len(entries) > 1 && entries[0].path == "" {
		text.NameFiles()
	}
	return r.verdictFormat(text, "scenarios")
}

// verdictFormat is the one that --format names. JSON lists the subjects under the key.
func (a *app) verdictFormat(text *report.Text, key string) (report.Format, error) {
	return pickFormat(a.format, map[string]report.Format{
		"text":     text,
		"json":     report.NewJSON(os.Stdout, key),
		"junit":    report.NewJUnit(os.Stdout, text.Style),
		"github":   report.NewGitHub(text),
		"markdown": report.NewMarkdown(os.Stdout, text.Style),
	})
}

// refuse passes on what keeps everything from running, once it has told a format that a CI reads.
func (a *app) refuse(err error) error {
	format, _ := a.verdictFormat(report.NewText(os.Stdout, a.style(os.Stdout), nil, false), "") // An unknown format has nobody to tell.
	if refuser, ok := format.(report.Refuser); ok {
		_ = refuser.Refuse(report.MistakesOf(err)) // The mistakes matter more, and still reach standard error.
	}
	return err
}
