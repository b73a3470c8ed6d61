package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

// fewScenarios is the most in a file that are all searched without being asked for.
const fewScenarios = 10

// explorer is the `explore` command: `run`, with a search for every scenario.
type explorer struct {
	runner
	scope
	save string
}

func (a *app) exploreCommand() *cobra.Command {
	x := &explorer{runner: runner{app: a}}
	cmd := &cobra.Command{
		Use:   "explore [FILE|DIR...]",
		Short: "Search for the failures that nobody scripted",
		Example: `  sagasim explore -s happy-path --set dedup=none
  sagasim explore shop.toml --faults 3 --save found.toml
  sagasim explore -s rush --runs 1000 --shard 1/4`,
		RunE: func(cmd *cobra.Command, files []string) error { return x.explore(cmd.Context(), files) },
	}
	x.flags(cmd)
	x.limitFlags(cmd)
	cmd.Flags().Func("shard", "take share `I/N` of the random runs, such as 1/4", x.setShard)
	cmd.Flags().Func("save", "write the counterexamples to `FILE`, as scenarios", func(path string) error {
		if x.save = path; path == "" {
			return errors.New("it must name a file")
		}
		return nil
	})
	a.formatFlag(cmd, verdictFormats...)
	return cmd
}

func (x *explorer) setShard(text string) (err error) {
	shard, shards, _ := strings.Cut(text, "/")
	if x.Shards, err = wholeNumber(shards, 1, scenarios.MaxCount); err == nil {
		x.Shard, err = wholeNumber(shard, 1, x.Shards)
	}
	if err != nil {
		return errors.New("it must be I/N with I from 1 to N, such as 1/4")
	}
	return nil
}

// prepare gives the entries to search, how many there were to choose from, and the saver if there is one.
func (x *explorer) prepare(files []string) (entries []entry, all int, saved *saver, err error) {
	if entries, err = x.load(files); err != nil {
		return nil, 0, nil, err
	}
	if all = len(entries); x.save != "" {
		if saved, err = newSaver(x.save, entries); err != nil {
			return nil, 0, nil, err
		}
	}
	if entries, err = x.worthSearching(entries); err == nil {
		err = x.setSearch(entries)
	}
	if err == nil && x.Shards > 0 && slices.ContainsFunc(entries, func(e entry) bool { return e.Explore.Runs == 0 }) {
		err = errors.New("--shard splits random runs, so it needs --runs N; a search of every run cannot be split")
	}
	return entries, all, saved, err
}

func (x *explorer) explore(ctx context.Context, files []string) error {
	entries, all, saved, err := x.prepare(files)
	if err != nil {
		return x.refuse(err)
	}
	format, err := x.newFormat(entries)
	if err != nil {
		return err
	}
	if len(entries) < all {
		x.note(fmt.Sprintf("Searching the %d of %d scenarios that have `explore`. Choose any other with -s NAME.", len(entries), all), "")
	}
	tally, err := x.judgeAll(ctx, entries, format, func(e entry, v *report.Verdict) {
		words := x.words()
		if x.Shards > 0 {
			words = append(words, "--shard", fmt.Sprintf("%d/%d", x.Shard, x.Shards))
		}
		if v.Replay, v.Explored = x.command("explore", e, words...), true; saved == nil {
			v.Save = x.saveCommand(e, words...)
		} else {
			saved.add(v)
		}
	})
	if err != nil {
		return err
	}
	// The verdicts stand, and the document is closed, even if the file cannot be written.
	var unsaved error
	if saved != nil {
		var said string
		if said, unsaved = saved.write(); unsaved == nil {
			x.note("", said)
		}
	}
	return errors.Join(format.Close(tally), unsaved)
}

// worthSearching keeps a bare `explore` from searching a whole suite, most of whose scenarios were never meant for it.
func (x *explorer) worthSearching(entries []entry) ([]entry, error) {
	if len(x.patterns) > 0 || len(entries) <= fewScenarios {
		return entries, nil
	}
	asking := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Explore == nil })
	if len(asking) == 0 {
		return nil, fmt.Errorf("none of these %d scenarios has `explore`; choose some with -s NAME, or all with -s '*'", len(entries))
	}
	return asking, nil
}

// note writes lines beside the verdicts, and keeps them out of a document.
func (x *explorer) note(lines ...string) {
	out := os.Stderr
	if strings.EqualFold(x.format, "text") {
		out = os.Stdout
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(out, report.Safe(line)) // A failure shows when the verdicts are written.
	}
}
