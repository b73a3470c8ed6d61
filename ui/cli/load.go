package cli

import (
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
	// live is the [live] tables of its file.
	live []*scenarios.Live
	// err says that a flag does not fit this scenario.
	err error
}

// comesFrom says that a file holds the scenario, its model or its preset.
func (e entry) comesFrom(path string) bool {
	return outfile.Among(path, append(e.Files(), e.path)...)
}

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
			all = append(all, entry{Scenario: sc, path: path, folder: taken.claim(sc.Name), live: file.Live})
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

func scenariosOf(entries []entry) []*scenarios.Scenario {
	all := make([]*scenarios.Scenario, len(entries))
	for i, e := range entries {
		all[i] = e.Scenario
	}
	return all
}
