// Package ticks remembers which tasks of which lessons a user has solved, from one sitting to the next.
package ticks

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"sagasim/ui/outfile"
)

const version = 1

// Task names a task. It has the goal, so that another task in its place does not inherit its tick.
type Task struct {
	Lesson string `json:"lesson"`
	Number int    `json:"task"`
	Goal   string `json:"goal"`
}

type contents struct {
	Version int    `json:"version"`
	Solved  []Task `json:"solved"`
}

// Record is the solved tasks. Its zero value keeps them in memory alone.
type Record struct {
	// locate gives the path of the file.
	locate func() (string, error)
	// saved is what the file last had, and unsaved what has yet to reach it.
	saved, unsaved []Task
	// Err is why the file could not be read or written, the last time that this was tried.
	Err error
}

// OfUser is the record in the user's folder for configuration.
func OfUser() *Record {
	return &Record{locate: func() (string, error) {
		folder, err := os.UserConfigDir()
		return filepath.Join(folder, "sagasim", "progress.json"), err
	}}
}

// At is the record in a file, which need not exist yet.
func At(path string) *Record {
	return &Record{locate: func() (string, error) { return path, nil }}
}

// Solved says whether a task has its tick.
func (r *Record) Solved(t Task) bool {
	return slices.Contains(r.saved, t) || slices.Contains(r.unsaved, t)
}

// Solve gives a task its tick. If the file cannot take it, it lasts for this sitting.
func (r *Record) Solve(t Task) {
	r.unsaved = append(r.unsaved, t)
	r.Sync()
}

// Sync takes in what other windows have written, and writes what this one has not.
func (r *Record) Sync() {
	if r.locate == nil {
		return
	}
	path, err := r.locate()
	switch {
	case err != nil:
		r.Err = err
	case len(r.unsaved) == 0:
		r.Err = r.read(path)
	default:
		r.Err = locked(path, func() error { return r.merge(path) })
	}
}

func (r *Record) merge(path string) error {
	if err := r.read(path); err != nil {
		return err
	}
	all := slices.Clone(r.saved)
	for _, t := range r.unsaved {
		if !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	if err := r.write(path, all); err != nil {
		return err
	}
	r.unsaved = nil
	return nil
}

// Forget takes the ticks from some lessons. A file that cannot be understood is moved, and aside says where to.
func (r *Record) Forget(lessons []string) (aside string, err error) {
	without := func(tasks []Task) []Task {
		return slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return slices.Contains(lessons, t.Lesson) })
	}
	if r.unsaved = without(r.unsaved); r.locate == nil {
		return "", nil
	}
	path, err := r.locate()
	if err != nil {
		return "", err
	}
	err = locked(path, func() error {
		err := r.read(path)
		if errors.Is(err, errForeign) {
			r.saved = nil
			aside, err = moveAside(path)
		}
		if err != nil {
			return err
		}
		return r.write(path, without(r.saved))
	})
	r.Err = err
	return aside, err
}

var errForeign = errors.New("is damaged, or from another version of sagasim")

func (r *Record) read(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.saved = nil
		return nil
	}
	if err != nil {
		return err
	}
	var c contents
	if json.Unmarshal(data, &c) != nil || c.Version != version {
		return fmt.Errorf("%s %w", path, errForeign)
	}
	r.saved = c.Solved
	return nil
}

func (r *Record) write(path string, solved []Task) error {
	data, err := json.MarshalIndent(contents{version, solved}, "", "  ")
	if err != nil {
		return err
	}
	if err := outfile.Write(path, append(data, '\n')); err != nil {
		return err
	}
	r.saved = solved
	return nil
}

// locked keeps other windows from writing between a change's read and its write.
func locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

// moveAside gives a file a name that nothing else has.
func moveAside(path string) (string, error) {
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.old%d", path, n)
		if _, err := os.Lstat(aside); err != nil {
			return aside, os.Rename(path, aside)
		}
	}
}
