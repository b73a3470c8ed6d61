package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/ui/report"
)

const (
	// showpiece is the scenario of the built-in suite that is compared when none is named.
	showpiece = "rush"
	// pasteWidth keeps a text fit to paste anywhere.
	pasteWidth = 80
)

func (a *app) compareCommand() *cobra.Command {
	var lists []string
	cmd := &cobra.Command{
		Use:   "compare [FILE]",
		Short: "Measure one scenario under several designs, side by side",
		Example: `  sagasim compare
  sagasim compare -s outbox-keeps-the-event --vary publish
  sagasim compare -s retry-charges-twice --vary preset --set dedup=inbox
  sagasim compare shop.toml -s sale --vary protocol=orchestration,2pc --vary timeout=1s,10s`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error { return a.compare(cmd.Context(), files, lists) },
	}
	cmd.Flags().StringArrayVar(&lists, "vary", nil, "try each value: `KEY=A,B,C`, or KEY for its usual ones (repeatable; default: protocol)")
	completeFlag(cmd, "vary", a.variations)
	a.formatFlag(cmd, "text", "markdown", "json")
	return cmd
}

func (a *app) compare(ctx context.Context, files, lists []string) error {
	e, err := a.one("compare", files, func(e entry) bool { return e.Name == showpiece })
	if err != nil {
		return err
	}
	style := a.style(os.Stdout)
	style.Width = min(style.Width, pasteWidth)
	write, err := pickFormat(a.format, map[string]func(*compare.Comparison) error{
		"text":     func(c *compare.Comparison) error { return report.CompareText(os.Stdout, style, c) },
		"markdown": func(c *compare.Comparison) error { return report.CompareMarkdown(os.Stdout, c) },
		"json": func(c *compare.Comparison) error {
			return report.CompareJSON(os.Stdout, c, func(column *compare.Column) string { return a.replayColumn(e, column) })
		},
	})
	if err != nil {
		return err
	}
	kept, _ := a.layer() // Loading has checked it.
	designs, err := designsOf(e.Scenario, kept, lists)
	if err != nil {
		return err
	}
	c, err := compare.RunKeeping(ctx, e.Scenario, kept, designs...)
	if err != nil {
		return err
	}
	if c.Incomplete() {
		a.status = report.Incomplete
	}
	return write(c)
}

func designsOf(sc *scenarios.Scenario, kept []scenarios.Setting, lists []string) ([]compare.Design, error) {
	designs, err := compare.Vary(sc, lists...)
	if err != nil {
		mistakes := slices.Clone(report.MistakesOf(err))
		for i := range mistakes {
			mistakes[i].Pos = scenarios.Pos{File: "--vary"}
		}
		return nil, mistakes
	}
	for _, set := range kept {
		if slices.ContainsFunc(designs[0], func(s scenarios.Setting) bool { return s.Key == set.Key }) {
			return nil, fmt.Errorf("--set %s would do nothing, since %s is what varies; vary another key, as in --vary publish", set, set.Key)
		}
	}
	return designs, nil
}

func (a *app) replayColumn(e entry, column *compare.Column) string {
	flags := *a
	flags.sets = slices.Clone(a.sets)
	for _, s := range column.Settings {
		flags.sets = append(flags.sets, s.String())
	}
	return flags.command("run", e, "--trace")
}
