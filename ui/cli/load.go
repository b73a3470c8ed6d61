package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/lesson"
	"sagasim/ui/outfile"
	"sagasim/ui/report"
)

const (
	defaultFile = "scenarios.toml"
	// builtInName stands for the suite in messages, where it must not be taken for a file in this folder.
	builtInName = "built-in scenarios.toml"
)

// entry is a scenario as the command line asks for it.
type entry struct {
	*scenarios.Scenario
	// path is its file, and empty for the built-in suite.
	path string
	// folder is its place under --db.
	folder string
	// err says that a flag does not fit this scenario.
	err error
}

// comesFrom says that a file holds the scenario or its model.
func (e entry) comesFrom(path string) bool { return outfile.Among(path, e.path, e.Model.Path()) }

// read gives the scenarios of the files that load, and the mistakes of those that do not.
func (a *app) read(paths []string) (all []entry, mistakes scenarios.Mistakes) {
	paths, mistakes = filesOf(paths)
	taken := fileNames{}
	for _, path := range paths {
		file, err := a.file(path)
		if err != nil {
			mistakes = append(mistakes, report.MistakesOf(err)...)
			continue
		}
		if file.Lesson != nil {
			mistakes = append(mistakes, report.MistakesOf(lesson.Check(file.Lesson))...)
		}
		for _, sc := range file.Scenarios {
			all = append(all, entry{Scenario: sc, path: path, folder: taken.claim(sc.Name)})
		}
	}
	return all, mistakes
}

func (a *app) file(path string) (*scenarios.File, error) {
	if path == "" {
		return scenarios.Parse(builtInName, a.suite)
	}
	return scenarios.Load(path)
}

// load gives the scenarios that -s chooses, with the other shared flags applied. There is at least one.
func (a *app) load(paths []string) ([]entry, error) {
	all, mistakes := a.read(paths)
	if mistakes != nil {
		return nil, mistakes
	}
	chosen, err := a.choose(all)
	if err != nil {
		return nil, err
	}
	return chosen, a.adjust(chosen)
}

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
			command, len(entries), shellQuote(entries[0].Name))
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

// adjust applies --set, --fault and --seed. A flag that fits no scenario is a mistake of the whole command.
func (a *app) adjust(entries []entry) error {
	var settings []scenarios.Setting
	for _, text := range a.sets {
		s, err := scenarios.ParseSetting(text)
		if err != nil {
			return err
		}
		settings = append(settings, s)
	}
	for i := range entries {
		entries[i].err = a.apply(&entries[i], settings)
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.err == nil }) {
		return entries[0].err
	}
	return nil
}

func (a *app) apply(e *entry, settings []scenarios.Setting) error {
	sc, err := e.With(settings...)
	if err != nil {
		return err
	}
	if a.seed != nil {
		sc.Seed = *a.seed
	}
	for _, fault := range a.faults {
		if sc, err = sc.WithFault(fault); err != nil {
			return err
		}
	}
	e.Scenario = sc
	return nil
}

func scenariosOf(entries []entry) []*scenarios.Scenario {
	all := make([]*scenarios.Scenario, len(entries))
	for i, e := range entries {
		all[i] = e.Scenario
	}
	return all
}

func namesOf(all []entry) (names []string) {
	for _, e := range all {
		names = append(names, e.Base, e.Name)
	}
	return names
}
