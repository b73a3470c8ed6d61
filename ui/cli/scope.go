package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
)

// scope is the flags that say what to search, in place of a scenario's `explore`.
type scope struct {
	// faults is nil unless the flag is given.
	faults *int
	runs   int
	kinds  []scenarios.FaultKind
}

func (s *scope) flags(cmd *cobra.Command) {
	s.faultFlags(cmd)
	cmd.Flags().Func("runs", "try `N` random runs instead, for workloads too large for that", func(text string) (err error) {
		s.runs, err = wholeNumber(text, 1, scenarios.MaxCount)
		return err
	})
}

// faultFlags are those for a search of every run.
func (s *scope) faultFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("faults", "try every run with up to `K` faults (default: the scenario's, else 2)", func(text string) error {
		n, err := wholeNumber(text, 0, scenarios.MaxSearchFaults)
		s.faults = &n
		return err
	})
	flags.Func("kinds", "inject only these `KINDS` of fault, such as drop,crash", s.addKinds)
	completeFlag(cmd, "kinds", searchKinds)
}

func kindNames() (names []string) {
	for _, kind := range scenarios.FaultKinds {
		names = append(names, string(kind))
	}
	return names
}

func (s *scope) addKinds(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(kindNames(), name) {
			return fmt.Errorf("unknown fault kind %q%s", name, scenarios.Suggest(name, kindNames()))
		}
		s.kinds = append(s.kinds, scenarios.FaultKind(name))
	}
	return nil
}

// setSearch gives each entry the search that the flags and its own `explore` come to.
func (s *scope) setSearch(entries []entry) error {
	if s.faults != nil && s.runs > 0 {
		return errors.New("give either --faults, to try every run, or --runs, to try random ones")
	}
	for i, e := range entries {
		sc, explore := *e.Scenario, scenarios.Explore{Faults: scenarios.DefaultSearchFaults}
		if sc.Explore != nil {
			explore = *sc.Explore
		}
		if s.faults != nil {
			explore.Faults, explore.Runs = *s.faults, 0
		}
		if explore.Runs = cmp.Or(s.runs, explore.Runs); s.kinds != nil {
			explore.Kinds = s.kinds
		}
		for _, kind := range explore.Kinds {
			if err := kind.Searchable(explore.Runs > 0); err != nil {
				return err
			}
		}
		sc.Explore, entries[i].Scenario = &explore, &sc
	}
	return nil
}

// words are the flags, as they would be typed again.
func (s *scope) words() (words []string) {
	if s.faults != nil {
		words = append(words, "--faults", strconv.Itoa(*s.faults))
	}
	if s.runs > 0 {
		words = append(words, "--runs", strconv.Itoa(s.runs))
	}
	return append(words, repeated("--kinds", s.kinds)...)
}
