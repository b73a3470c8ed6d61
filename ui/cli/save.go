package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/ui/outfile"
	"sagasim/ui/report"
	"sagasim/ui/shell"
)

// savedMark begins a file that --save may replace.
const (
	savedMark   = "# Written by sagasim explore --save, which may replace this file unless this line is removed."
	savedHeader = savedMark + "\n# Each scenario fails until its design or model is fixed, and then stays as a test.\n\n"
)

// saver collects counterexamples for --save.
type saver struct {
	path     string
	inputs   []entry
	examples []report.Example
}

// newSaver refuses a path now, and not after a long search.
func newSaver(path string, inputs []entry) (*saver, error) {
	s := &saver{path: path, inputs: inputs}
	return s, s.replaceable()
}

func (s *saver) replaceable() error {
	refuse := func(why string) error { return fmt.Errorf("--save: %s %s; choose another FILE", s.path, why) }
	if err := outfile.Check(s.path); err != nil {
		return fmt.Errorf("--save: %w; choose another FILE", err)
	}
	switch _, err := os.Stat(s.path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case slices.ContainsFunc(s.inputs, func(e entry) bool { return e.comesFrom(s.path) }):
		return refuse("is being searched, or holds the model or the preset")
	case !beginsWith(s.path, savedMark):
		return refuse("was not written by explore, so it is left alone")
	}
	return nil
}

func beginsWith(path, prefix string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It was only read.
	head := make([]byte, len(prefix))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == prefix
}

// add takes the counterexamples of all findings but those that the scenario allows, which would not fail.
func (s *saver) add(v *report.Verdict) {
	if v.Err == nil {
		s.examples = append(s.examples, report.Examples(v.Result, func(c sim.Counterexample) bool {
			return slices.Contains(c.Replay.Unexpected(), c.Finding)
		})...)
	}
}

// write saves the file once its very text has replayed, and says what it did.
func (s *saver) write() (string, error) {
	if len(s.examples) == 0 {
		return fmt.Sprintf("The search found no counterexample, so %s was not written.", s.path), nil
	}
	var all []*scenarios.Scenario
	for _, example := range s.examples {
		all = append(all, example.Scenario)
	}
	text, err := scenarios.Encode(filepath.Dir(s.path), all...)
	if err != nil {
		return "", fmt.Errorf("--save: %w", err)
	}
	text = append([]byte(savedHeader), text...)
	if err := errors.Join(s.replays(text), s.replaceable()); err != nil {
		return "", err
	}
	if err := outfile.Write(s.path, text); err != nil {
		return "", fmt.Errorf("--save: %w", err)
	}
	return fmt.Sprintf("Saved %s. Replay: sagasim run %s", report.Count(len(all), "counterexample"), shell.Quote(asArgument(s.path))), nil
}

func (s *saver) replays(text []byte) error {
	file, err := scenarios.Parse(s.path, text)
	if err != nil {
		return err
	}
	for i, sc := range file.Scenarios {
		r, err := sim.Run(sc, sim.Options{})
		if err != nil {
			return err
		}
		for _, want := range s.examples[i].Findings {
			if !report.Among(r.Unexpected(), want.Key) {
				return fmt.Errorf("--save: %s does not replay to %s, so %s was not written", sc.Name, want, s.path)
			}
		}
	}
	return nil
}
