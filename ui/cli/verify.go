package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim/search"
	"sagasim/sim/verify"
	"sagasim/ui/live"
	"sagasim/ui/report"
)

// verifier is the `verify` command and its own flags.
type verifier struct {
	*app
	searcher
	scope
	targets
	maxSequences int
}

// pairing is one service in one scenario.
type pairing struct {
	entry
	mapping *verify.Mapping
	service *live.Service
}

func (a *app) verifyCommand() *cobra.Command {
	v := &verifier{app: a}
	cmd := &cobra.Command{
		Use:   "verify [FILE|DIR...]",
		Short: "Check a real service against the model",
		Long: `verify plays a real service every sequence of requests that the search delivers to it, and compares its answers and its data with the model's.
The file's [live] table says how to reach it. The service is reset before each sequence, so give it a database for tests.`,
		Example: `  sagasim verify payment.toml --url payment=http://127.0.0.1:8081 --database payment=postgres://localhost/payments_test
  sagasim verify payment.toml --url payment=http://127.0.0.1:8081 --database payment=payment.db --format junit`,
		RunE: func(cmd *cobra.Command, files []string) error { return v.verify(cmd.Context(), files) },
	}
	v.targets.flags(cmd)
	v.faultFlags(cmd)
	v.limitFlags(cmd)
	cmd.Flags().Func("max-sequences", fmt.Sprintf("play no more than the shortest `N` sequences (default %d)", verify.DefaultMaxSequences), func(text string) (err error) {
		v.maxSequences, err = wholeNumber(text, 1, scenarios.MaxCount)
		return err
	})
	a.formatFlag(cmd, verdictFormats...)
	return cmd
}

func (v *verifier) verify(ctx context.Context, files []string) error {
	// It would be quoted as a file that cannot be read, and may have a password.
	if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "://") }) {
		return errors.New("an address stands where a file should; write it as --url SERVICE=ADDRESS or --database SERVICE=ADDRESS")
	}
	entries, err := v.load(files)
	if err != nil {
		return v.refuse(err)
	}
	defer v.close()
	pairings, err := v.pair(entries)
	for _, p := range pairings {
		defer p.mapping.Close()
	}
	if err != nil {
		return v.refuse(err)
	}
	format, err := v.verdictFormat(report.NewText(os.Stdout, v.style(os.Stdout), nil, true), "services")
	if err != nil {
		return err
	}
	if left := v.unnamed(entries); left != nil {
		v.progress.say(report.Safe("Not verified, as no --url names it: " + report.Commas(left)))
	}
	ctx, release := v.interruptible(ctx)
	defer release()
	var tally report.Tally
	for _, p := range pairings {
		checked := v.check(ctx, p)
		tally[checked.Status()]++
		if err := format.Add(checked); err != nil {
			return err
		}
	}
	v.status = tally.Status()
	return format.Close(tally)
}

// pair finds every mistake of the flags and the mappings, before anything is sent.
func (v *verifier) pair(entries []entry) (all []pairing, err error) {
	if err := v.open(entries); err != nil {
		return nil, err
	}
	if err := v.searchEveryRun(entries); err != nil {
		return nil, err
	}
	var mistakes scenarios.Mistakes
	for _, e := range entries {
		mistakes = append(mistakes, report.MistakesOf(e.err)...)
		for _, l := range e.live {
			service := v.serviceFor(l)
			if service == nil {
				continue
			}
			mapping, err := verify.Map(e.Scenario, l)
			if mistakes = append(mistakes, report.MistakesOf(err)...); mapping != nil {
				all = append(all, pairing{e, mapping, service})
			}
		}
	}
	if mistakes != nil {
		return all, mistakes
	}
	for name, service := range v.services {
		if !slices.ContainsFunc(all, func(p pairing) bool { return p.service == service }) {
			return all, fmt.Errorf("no saga of these scenarios asks anything of %s, so there is nothing to verify", name)
		}
	}
	return all, nil
}

// searchEveryRun gives each entry such a search, in place of any random one.
func (v *verifier) searchEveryRun(entries []entry) error {
	for i, e := range entries {
		if e.Explore != nil && e.Explore.Runs > 0 {
			sc := *e.Scenario
			sc.Explore, entries[i].Scenario = nil, &sc
		}
	}
	return v.setSearch(entries)
}

func (v *verifier) check(ctx context.Context, p pairing) *report.Verification {
	checked := &report.Verification{Scenario: p.Scenario, Live: p.mapping.Live}
	checked.Err = v.limited(ctx, p.mapping.Live.Service+" in "+p.Name, func(ctx context.Context, options search.Options) (err error) {
		checked.Result, err = p.mapping.Check(ctx, p.service, verify.Options{Search: options, MaxSequences: v.maxSequences, Played: v.showPlayed(p)})
		return err
	})
	checked.Replay = v.command("verify", p.entry, slices.Concat(v.scope.words(), p.service.Flags(), v.targets.words())...)
	if r := checked.Result; r != nil && r.Diagnosis != nil {
		words := v.scope.words()
		for _, s := range r.Diagnosis.Settings {
			words = append(words, "--set", s.String())
		}
		checked.Explore = v.command("explore", p.entry, words...)
	}
	return checked
}

// showPlayed also tells a log, which has no line of progress, once there are many sequences.
func (v *verifier) showPlayed(p pairing) func(sequences, of int) {
	const many = 5000
	told := many
	return func(sequences, of int) {
		if of > told {
			told = of
			v.progress.say(report.Safe(fmt.Sprintf("Playing %s sequences to %s in %s. Fewer --faults or --kinds give fewer.", humanize.Comma(int64(of)), p.mapping.Live.Service, p.Name)))
		}
		v.progress.draw(func(name string, elapsed time.Duration) string { return report.Playing(name, sequences, of, elapsed) })
	}
}
