package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/plan"
	"sagasim/store"
	"sagasim/ui/moment"
	"sagasim/ui/outfile"
)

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
	paths := make([]string, len(nodes))
	for i, node := range nodes {
		paths[i] = filepath.Join(folder, names.claim(node.Name)+".db")
		if err := replaceable(paths[i]); err != nil {
			return err
		}
	}
	return outfile.Fill(paths, func(i int, temporary string) error { return w.Save(nodes[i].ID, temporary) })
}

// replaceable refuses a link too: the user has named only the folder, and so cannot have meant a file outside it.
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
