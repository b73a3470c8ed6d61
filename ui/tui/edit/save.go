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
)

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

// Saved is a scenario to save, and whether it is to fail for its findings.
type Saved struct {
	*scenarios.Scenario
	Red bool
}

// Save writes a scenario, once the very text of the file has been loaded and the scenario has come out as it should.
func Save(ctx context.Context, saved Saved, path string, how Saving, options search.Options) error {
	sc := saved.Scenario
	old, err := existing(path, how)
	if err != nil {
		return err
	}
	if how == Replace && outfile.Among(path, sc.Model.Files()...) {
		return fmt.Errorf("%s holds the scenario's model, so it cannot be replaced", path)
	}
	if outfile.Among(path, sc.Preset.Path()) {
		return fmt.Errorf("%s is the scenario's preset; choose another file", path)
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
	if err := comesOut(ctx, saved, path, text, options); err != nil {
		return err
	}
	// The check can take long, and an editor may have saved meanwhile.
	if now, err := existing(path, how); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	} else if !slices.Equal(now, old) {
		return fmt.Errorf("%s has just been changed; try again", path)
	}
	if how == Create {
		return outfile.Create(path, text)
	}
	return outfile.Write(path, text)
}

func existing(path string, how Saving) ([]byte, error) {
	if err := outfile.Check(path); err != nil {
		return nil, err
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && how == Create:
		return nil, nil
	case err != nil:
		return nil, err
	case info.Size() > scenarios.MaxFileSize:
		return nil, fmt.Errorf("%s is too large to be a file of scenarios", path)
	case how == Create:
		return nil, ErrExists
	}
	return os.ReadFile(path)
}

// comesOut checks the last scenario of a file as `sagasim run` would.
func comesOut(ctx context.Context, want Saved, path string, text []byte, options search.Options) error {
	file, err := scenarios.Parse(path, text)
	if err != nil {
		return err
	}
	sc := file.Scenarios[len(file.Scenarios)-1]
	for _, s := range slices.Concat(sc.Changed(), want.Changed()) {
		// From another folder, a preset's file goes by another path.
		sameFile := s.Key == scenarios.PresetKey && outfile.Among(sc.Preset.Path(), want.Preset.Path())
		if sc.Design.Get(s.Key) != want.Design.Get(s.Key) && !sameFile {
			return fmt.Errorf("the [design] of %s would change its %s; choose another file", path, s.Key)
		}
	}
	r, err := search.Check(ctx, sc, sim.Options{}, options)
	switch {
	case err != nil:
		return err
	case r.Incomplete != "":
		return errors.New("it would get no verdict: " + r.Incomplete)
	case want.Red && len(r.Unexpected()) == 0:
		return errors.New("it would have no finding to fail for")
	case !want.Red && !r.Passed():
		f := r.Failures()[0]
		return fmt.Errorf("it would not pass; %s: expected %s, got %s", f.What, f.Expected, f.Actual)
	}
	return nil
}
