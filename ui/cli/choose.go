package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/ui/shell"
)

// one finds the one scenario that a command means. With neither FILE nor -s, that is the first usual one.
func (a *app) one(command string, files []string, usual func(entry) bool) (entry, error) {
	entries, err := a.load(files)
	if err != nil {
		return entry{}, err
	}
	i := slices.IndexFunc(entries, usual)
	switch {
	case len(entries) == 1:
		i = 0
	case i < 0 || len(files) > 0 || len(a.patterns) > 0:
		return entry{}, fmt.Errorf("%s takes one scenario, not %d; pick one with -s NAME, such as -s %s (`sagasim list` names them all)",
			command, len(entries), shell.Quote(entries[0].Name))
	}
	return entries[i], entries[i].err
}

// choose keeps, in file order, the scenarios that some -s matches.
func (a *app) choose(all []entry) ([]entry, error) {
	if len(a.patterns) == 0 {
		return all, nil
	}
	var matchers []func(entry) bool
	var mistakes scenarios.Mistakes
	for _, pattern := range a.patterns {
		matches := matcher(pattern, all)
		if matchers = append(matchers, matches); !slices.ContainsFunc(all, matches) {
			cause := fmt.Sprintf("no scenario matches %q%s", pattern, scenarios.Suggest(pattern, slices.Compact(namesOf(all))))
			mistakes = append(mistakes, scenarios.Mistake{Cause: cause})
		}
	}
	if mistakes != nil {
		return nil, mistakes
	}
	return slices.DeleteFunc(slices.Clone(all), func(e entry) bool {
		return !slices.ContainsFunc(matchers, func(matches func(entry) bool) bool { return matches(e) })
	}), nil
}

// matcher takes a pattern as a name if it is one. Brackets are never special, since the names from a design's list have them.
func matcher(pattern string, all []entry) func(entry) bool {
	pattern = scenarios.AsDeclared(pattern, slices.Compact(slices.Sorted(slices.Values(namesOf(all)))))
	named := func(e entry) bool { return e.Name == pattern || e.Base == pattern }
	glob, err := regexp.Compile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil || slices.ContainsFunc(all, named) {
		return named
	}
	return func(e entry) bool { return glob.MatchString(e.Name) || glob.MatchString(e.Base) }
}

func namesOf(all []entry) (names []string) {
	for _, e := range all {
		names = append(names, e.Base, e.Name)
	}
	return names
}
