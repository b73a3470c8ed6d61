package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/sim"
	"sagasim/ui/outfile"
	"sagasim/ui/report"
	"sagasim/ui/report/export"
)

// reporter is the `report` command and its own flags.
type reporter struct {
	*app
	searcher
	outputs []string
}

func (a *app) reportCommand() *cobra.Command {
	r := &reporter{app: a}
	cmd := &cobra.Command{
		Use:   "report [FILE] -o OUT",
		Short: "Write one run as a web page, a diagram or OpenTelemetry traces",
		Long: fmt.Sprintf(`Write one run as a web page (.html), a sequence diagram (.svg, or .mmd for Mermaid) or OpenTelemetry traces (.otlp.json).

Of a scenario with a search it shows the first unexpected counterexample. A run may have up to %d events.
The exit status is 0 once the files are written, whatever the verdict.`, export.MaxEvents),
		Example: `  sagasim report -s retry-charges-twice -o run.html
  sagasim report shop.toml -s refund -o run.svg -o run.mmd -o run.otlp.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error { return r.report(cmd.Context(), files) },
	}
	cmd.Flags().StringArrayVarP(&r.outputs, "output", "o", nil, "write the file `OUT`, whose ending picks the format: "+reportEndings()+" (repeatable)")
	r.limitFlags(cmd)
	return cmd
}

func reportEndings() string { return strings.Join(slices.Sorted(maps.Keys(export.Formats)), ", ") }

func (r *reporter) report(ctx context.Context, files []string) error {
	if len(r.outputs) == 0 {
		return errors.New("report needs a file to write, such as -o run.html; the endings are " + reportEndings())
	}
	e, err := r.one("report", files, func(e entry) bool { return e.path == "" && e.err == nil })
	if err != nil {
		return err
	}
	formats := make([]export.Format, len(r.outputs))
	for i, path := range r.outputs {
		if formats[i], err = reportFormat(path, e); err != nil {
			return fmt.Errorf("-o: %w", err)
		}
	}
	searched, err := r.search(ctx, e)
	if err != nil {
		return err
	}
	told, err := export.New(ctx, e.Scenario, searched)
	if err != nil {
		return err
	}
	told.Replay, told.Save = r.command("run", e, "--trace"), r.saveCommand(e)
	fmt.Println(report.Safe(strings.TrimSpace(fmt.Sprintf("%s: %s. %s", e.Name, told.Status(), told.Shown))))
	for i, path := range r.outputs {
		var text bytes.Buffer
		if err := formats[i](told, &text); err != nil {
			return err
		}
		if err := outfile.Write(path, text.Bytes()); err != nil {
			return fmt.Errorf("-o: %w", err)
		}
		fmt.Println("Wrote " + report.Safe(path))
	}
	return nil
}

// search gives nil for a scenario that asks for none.
func (r *reporter) search(ctx context.Context, e entry) (*sim.Result, error) {
	if e.Explore == nil {
		return nil, nil
	}
	ctx, release := r.interruptible(ctx)
	defer release()
	return r.verdict(ctx, e.Scenario, sim.Options{})
}

// reportFormat refuses a path now, and not after a long search.
func reportFormat(path string, input entry) (export.Format, error) {
	if err := outfile.Check(path); err != nil {
		return nil, err
	}
	if input.comesFrom(path) {
		return nil, fmt.Errorf("%q holds the scenario or its model; choose another name", path)
	}
	for ending, format := range export.Formats {
		if strings.HasSuffix(strings.ToLower(path), ending) {
			return format, nil
		}
	}
	return nil, fmt.Errorf("%q must end in one of %s", path, reportEndings())
}
