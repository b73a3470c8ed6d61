package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/ui/report"
)

//go:embed starter.toml
var starter string

// starterDesign begins the part of the starter that a preset replaces.
const starterDesign = "# Every safeguard is on by default."

const starterIsolation = `isolation = "read-committed"   # PostgreSQL's default: the statements of two transactions can interleave`

// presetScenarios takes the preset's title and line, and then what each scenario expects.
const presetScenarios = `# %s as it comes out of the box. A key beside the preset wins over it: add those that your system has.
[design]
%s

# A scenario passes if what it expects holds, and the checks find just the findings that it lists.
# Those are what the framework leaves to you. Take each out once you have cured it.
[[scenario]]
name  = "enrols"
about = "One student signs up for pottery."
%s
[[scenario]]
name   = "card-declined"
about  = "Billing says no."
faults = [{ kind = "reject", at = "bill" }]
%s
[[scenario]]
%s
%s`

// starterSearches are those that the starter can end with. It takes the first that is over within starterStates.
var starterSearches = []string{`name    = "any-two-faults"
about   = "Every order of messages, with up to two faults anywhere."
explore = { faults = 2 }`, `name    = "any-one-fault"
about   = "Every order of messages, with one fault anywhere. Two would take long under this preset."
explore = { faults = 1 }`, `name    = "random-faults"
about   = "Runs with random faults. A search of every run would take long under this preset."
explore = { runs = 500 }`}

const starterStates = 50_000

// errUnfinished says that a scenario of the starter has come to no verdict.
var errUnfinished = errors.New("cannot tell what the starter should expect under this preset")

// starterUnder is the starter under a preset, for a file at path. It runs the scenarios to learn what they should expect.
func starterUnder(ctx context.Context, p *scenarios.Preset, path string) (text string, err error) {
	for _, last := range starterSearches {
		if text, err = starterWith(ctx, p, path, last); !errors.Is(err, errUnfinished) {
			break
		}
	}
	return text, err
}

func starterWith(ctx context.Context, p *scenarios.Preset, path, last string) (string, error) {
	design, err := p.Line(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(p.Settings, func(s scenarios.Setting) bool { return s.Key == scenarios.IsolationKey }) {
		design += "\n" + starterIsolation
	}
	model, _, _ := strings.Cut(starter, starterDesign)
	var expects [3]string
	text := func() string {
		return model + fmt.Sprintf(presetScenarios, report.Safe(p.Title), design, expects[0], expects[1], last, expects[2])
	}
	file, err := scenarios.Parse(path, []byte(text()))
	if err != nil {
		return "", err
	}
	for i, sc := range file.Scenarios {
		r, err := search.Check(ctx, sc, sim.Options{}, search.Options{MaxStates: starterStates})
		if err != nil {
			return "", err
		}
		if r.Incomplete != "" {
			return "", fmt.Errorf("%w: in %s, %s", errUnfinished, sc.Name, r.Incomplete)
		}
		expects[i] = expectation(r)
	}
	return text(), nil
}

// expectation is the lines by which a scenario expects what came of it. The starter's names need no escapes.
func expectation(r *sim.Result) (lines string) {
	if r.Search == nil {
		lines = fmt.Sprintf("expect.outcomes = { o1 = %q }\n", r.Outcome(0))
	}
	if kinds := report.Kinds(r.Unexpected()); kinds != nil {
		lines += "expect.findings = [\n  \"" + strings.Join(kinds, "\",\n  \"") + "\",\n]\n"
	}
	return lines
}
