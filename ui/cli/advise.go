package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"sagasim/sim/search"
	"sagasim/ui/report"
	"sagasim/ui/shell"
)

// adviser is the `advise` command.
type adviser struct {
	*app
	searcher
	scope
}

func (a *app) adviseCommand() *cobra.Command {
	v := &adviser{app: a}
	cmd := &cobra.Command{
		Use:   "advise [FILE]",
		Short: "Find the fewest changes of design that make the search clean",
		Example: `  sagasim advise --set dedup=none --set barrier=false --set undo_unknown=false
  sagasim advise --set preset=temporal
  sagasim advise -s last-book-refused-for-nothing --faults 1`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error { return v.advise(cmd.Context(), files) },
	}
	v.flags(cmd)
	v.limitFlags(cmd)
	a.formatFlag(cmd, "text", "json")
	return cmd
}

func (v *adviser) advise(ctx context.Context, files []string) error {
	write, err := pickFormat(v.format, map[string]func(*report.Advice) error{
		"text": func(a *report.Advice) error { return report.AdviceText(os.Stdout, v.style(os.Stdout), a) },
		"json": func(a *report.Advice) error { return report.AdviceJSON(os.Stdout, a) },
	})
	if err != nil {
		return err
	}
	e, err := v.one("advise", files, func(entry) bool { return true })
	if err != nil {
		return err
	}
	chosen := []entry{e}
	if err := v.setSearch(chosen); err != nil {
		return err
	}
	e = chosen[0]
	found, err := v.search(ctx, e)
	if err != nil {
		return err
	}
	advice, err := report.NewAdvice(ctx, e.Scenario, found, v.command("explore", e, v.words()...), func(settings []string) string {
		return shell.Words(repeated("--set", settings))
	})
	if err != nil {
		return err
	}
	v.status = advice.Status()
	return write(advice)
}

func (v *adviser) search(ctx context.Context, e entry) (advice *search.Advice, err error) {
	ctx, release := v.interruptible(ctx)
	defer release()
	err = v.limited(ctx, e.Name, func(ctx context.Context, options search.Options) (err error) {
		// Advise may stop between two of its searches, and then neither has said so.
		if advice, err = search.Advise(ctx, e.Scenario, options); err == nil && advice.Incomplete == "" && ctx.Err() != nil {
			advice.Incomplete = "the search stopped early: " + context.Cause(ctx).Error()
		}
		return err
	})
	return advice, err
}
