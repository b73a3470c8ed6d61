package edit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/ui/outfile"
	"sagasim/ui/report"
)

// listedOutcomes is the most sagas whose outcomes a saved scenario expects.
const listedOutcomes = 100

// Test is a scenario that expects what came of a run. With a search that was proved, it asks for that too.
func Test(r *sim.Result, name string, proved *scenarios.Explore) *scenarios.Scenario {
	sc := *r.Plan.Scenario
	sc.Name, sc.Base, sc.About, sc.Explore, sc.Expect = name, name, "", proved, scenarios.Expect{}
	if proved != nil {
		sc.Expect.Allow = r.Plan.Scenario.Expect.Allow
	}
	for i := range min(r.Plan.Runs, listedOutcomes) {
		sc.Expect.Outcomes = append(sc.Expect.Outcomes, scenarios.ExpectedOutcome{Saga: r.Plan.ID(int32(i)), Outcome: r.Outcome(i)})
	}
	sc.Expect.Findings = report.Kinds(r.Findings)
	// The dice of a fault go by its place in the list, so one that never struck must keep its place if such a fault follows.
	diced := false
	sc.Faults = slices.Clone(sc.Faults)
	for i, f := range slices.Backward(r.Plan.Scenario.Faults) {
		switch {
		case !slices.Contains(r.Unstruck, f):
			diced = diced || f.Random && f.Chance < 1
		case diced && f.Kind != scenarios.Outage && f.Kind != scenarios.Partition:
			sc.Faults[i].Random, sc.Faults[i].Chance = true, 1
		default:
			sc.Faults = slices.Delete(sc.Faults, i, i+1)
		}
	}
	return &sc
}

// Saving says what to do about a file that is there already.
type Saving uint8

// The ways to save.
const (
	Create Saving = iota
	Append
	Replace
)

// ErrExists is what Create says of a file that is there already.
var ErrExists = errors.New("the file exists")

var modelLine = regexp.MustCompile(`(?m)^model +=.*\n`)

// Save writes a scenario, once the very text of the file has been loaded and the scenario has passed.
func Save(ctx context.Context, sc *scenarios.Scenario, path string, how Saving, options search.Options) error {
	old, err := existing(path, how)
	if err != nil {
		return err
	}
	if how == Replace && outfile.Among(path, sc.Model.Path()) {
		return fmt.Errorf("%s holds the scenario's model, so it cannot be replaced", path)
	}
	text, err := scenarios.Encode(filepath.Dir(path), sc)
	if err != nil {
		return err
	}
	if how == Append && outfile.Among(path, sc.Model.Path()) {
		// A scenario gets its own file's model by naming none.
		line := modelLine.FindIndex(text)
		text = slices.Delete(text, line[0], line[1])
	}
	if how == Append {
		text = slices.Concat(old, []byte("\n"), text)
	}
	if err := passes(ctx, sc, path, text, options); err != nil {
		return err
	}
	// The check can take long, and an editor may have saved meanwhile.
	if now, err := existing(path, how); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	} else if !slices.Equal(now, old) {
		return fmt.Errorf("%s has just been changed; try again", path)
	}
	if how != Create {
		// A link stays a link.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	return outfile.Write(path, text)
}

func existing(path string, how Saving) ([]byte, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && how == Create {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return nil, fmt.Errorf("the folder %s does not exist", filepath.Dir(path))
		}
		return nil, nil
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", path)
	case info.Size() > scenarios.MaxFileSize:
		return nil, fmt.Errorf("%s is too large to be a file of scenarios", path)
	case how == Create:
		return nil, ErrExists
	}
	return os.ReadFile(path)
}

// passes checks the last scenario of a file as `sagasim run` would.
func passes(ctx context.Context, want *scenarios.Scenario, path string, text []byte, options search.Options) error {
	file, err := scenarios.Parse(path, text)
	if err != nil {
		return err
	}
	sc := file.Scenarios[len(file.Scenarios)-1]
	for _, s := range slices.Concat(sc.Changed(), want.Changed()) {
		if sc.Design.Get(s.Key) != want.Design.Get(s.Key) {
			return fmt.Errorf("the [design] of %s would change its %s; choose another file", path, s.Key)
		}
	}
	r, err := search.Check(ctx, sc, sim.Options{}, options)
	switch {
	case err != nil:
		return err
	case r.Incomplete != "":
		return errors.New("it would get no verdict: " + r.Incomplete)
	case !r.Passed():
		f := r.Failures()[0]
		return fmt.Errorf("it would not pass; %s: expected %s, got %s", f.What, f.Expected, f.Actual)
	}
	return nil
}
