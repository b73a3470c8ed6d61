package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/verify"
	"sagasim/ui/report"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE|DIR...]",
		Short: "Find the mistakes in files, SQL included, without running them",
		RunE:  func(_ *cobra.Command, files []string) error { return a.check(files) },
	}
	a.formatFlag(cmd, "text", "json", "github")
	return cmd
}

// review is what `check` has to say.
type review struct{ mistakes, warnings scenarios.Mistakes }

func (a *app) check(files []string) error {
	write, err := pickFormat(a.format, map[string]func(review, int) error{
		"text": a.tellReview,
		"json": func(r review, _ int) error { return report.MistakesJSON(os.Stdout, r.mistakes, r.warnings) },
		"github": func(r review, checked int) error {
			return errors.Join(report.MistakesGitHub(os.Stdout, r.mistakes, r.warnings), r.sumUp(checked))
		},
	})
	if err != nil {
		return err
	}
	entries, mistakes := a.read(files)
	drafts := draftsOf(files, entries)
	// A name that -s asks for may be in the file that did not load, so then every other scenario is checked.
	if mistakes == nil {
		if entries, err = a.choose(entries); err != nil {
			return err
		}
		if err := a.adjust(entries); err != nil {
			return err
		}
	}
	all := review{mistakes: mistakes}
	for err := range inOrder(drafts, sim.CheckDraft) {
		all.mistakes = append(all.mistakes, report.MistakesOf(err)...)
	}
	for r := range inOrder(entries, reviewOf) {
		all.mistakes, all.warnings = append(all.mistakes, r.mistakes...), append(all.warnings, r.warnings...)
	}
	if len(all.mistakes) > 0 {
		a.status = report.Mistaken
	}
	return write(review{all.mistakes.Sorted(), all.warnings.Sorted()}, len(entries))
}

// draftsOf gives what can be read of the files that did not load, so that their SQL is checked too.
func draftsOf(files []string, loaded []entry) (drafts []scenarios.Draft) {
	paths, _ := filesOf(files) // Reading has told these mistakes.
	for _, path := range paths {
		if !slices.ContainsFunc(loaded, func(e entry) bool { return e.path == path }) {
			drafts = append(drafts, scenarios.Drafts(path)...)
		}
	}
	return drafts
}

func reviewOf(e entry) review {
	warnings, err := sim.Check(e.Scenario)
	for i := 0; i < len(e.live) && err == nil; i++ {
		var m *verify.Mapping
		if m, err = verify.Map(e.Scenario, e.live[i]); m != nil {
			m.Close()
		}
	}
	return review{append(report.MistakesOf(err), report.MistakesOf(e.err)...), warnings}
}

func (a *app) tellReview(r review, checked int) error {
	if err := report.Mistakes(os.Stderr, a.style(os.Stderr), r.mistakes, r.warnings); err != nil {
		return err
	}
	return r.sumUp(checked)
}

func (r review) sumUp(checked int) error {
	_, err := fmt.Printf("%s checked: %s, %s\n", report.Count(checked, "scenario"), report.Count(len(r.mistakes), "mistake"), report.Count(len(r.warnings), "warning"))
	return err
}
