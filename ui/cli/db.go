package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/store"
	"sagasim/ui/moment"
	"sagasim/ui/outfile"
)

// fileNames gives out the names of one folder. It counts them in lower case, as some file systems do.
type fileNames map[string]int

// claim turns any name into a file name that stays in its folder, and that no earlier name got.
func (taken fileNames) claim(name string) string {
	const longest = 200
	var escaped strings.Builder
	for i, c := range name {
		if escaped.Len() > longest {
			fmt.Fprintf(&escaped, "~%.8x", sha256.Sum256([]byte(name)))
			break
		}
		if unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_=,[]()+ ", c) || c == '.' && i > 0 {
			escaped.WriteRune(c)
		} else {
			for _, b := range []byte(string(c)) {
				fmt.Fprintf(&escaped, "%%%02X", b)
			}
		}
	}
	key := strings.ToLower(escaped.String())
	if taken[key]++; taken[key] > 1 {
		fmt.Fprintf(&escaped, "~%d", taken[key])
	}
	return escaped.String()
}

// saveDatabases plays a scenario, and leaves sim.db and a database for each service in a folder.
func saveDatabases(sc *scenarios.Scenario, options sim.Options, folder string) error {
	options.Audit = true
	return moment.InWorld(sc, options, func(w *sim.World) error {
		if _, err := w.Run(); err != nil {
			return err
		}
		if err := writeFolder(w, folder); err != nil {
			return fmt.Errorf("--db: %w", err)
		}
		return nil
	})
}

func writeFolder(w *sim.World, folder string) error {
	if err := os.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return errors.Join(err, fmt.Errorf("%s is a link or a file, not a folder; move it, or choose another DIR", folder))
	}
	p, names := w.Plan(), fileNames{}
	nodes := append([]*plan.Node{{ID: plan.Nowhere, Name: "sim"}}, p.Nodes[:p.Services]...)
	// All are checked before any is written, so that a refusal leaves no mix of two runs.
	paths := make([]string, len(nodes))
	for i, node := range nodes {
		paths[i] = filepath.Join(folder, names.claim(node.Name)+".db")
		if err := replaceable(paths[i]); err != nil {
			return err
		}
	}
	for i, node := range nodes {
		if err := outfile.Fill(paths[i], func(temporary string) error { return w.Save(node.ID, temporary) }); err != nil {
			return err
		}
	}
	return nil
}

func replaceable(path string) error {
	// SQLite would play such a file into the new database, and then delete it.
	for _, log := range []string{path + "-journal", path + "-wal"} {
		if _, err := os.Lstat(log); err == nil {
			return fmt.Errorf("%s shows that a client is writing to that database; close it, or choose another DIR", log)
		}
	}
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || !store.Saved(path):
		return fmt.Errorf("%s was not written by sagasim, so it is left alone; move it, or choose another DIR", path)
	}
	return nil
}
