package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

// filesOf gives the files that the arguments stand for, in their order and each once. The empty path is the built-in suite.
func filesOf(args []string) (paths []string, mistakes scenarios.Mistakes) {
	if len(args) == 0 {
		if _, err := os.Lstat(defaultFile); errors.Is(err, fs.ErrNotExist) {
			return []string{""}, nil
		}
		args = []string{defaultFile}
	}
	seen := map[string]bool{}
	for _, arg := range args {
		found, err := tomlFiles(arg)
		if err == nil && len(found) == 0 {
			err = scenarios.Mistake{Pos: scenarios.Pos{File: arg}, Cause: "this folder holds no .toml file"}
		}
		mistakes = append(mistakes, report.MistakesOf(err)...)
		for _, path := range found {
			if id := identity(path); !seen[id] {
				paths, seen[id] = append(paths, path), true
			}
		}
	}
	return paths, mistakes
}

// identity is the same for every way to name a file. One that cannot be found is left for loading to report.
func identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return path
}

// tomlFiles lists those in and below a folder, by name, apart from hidden ones. Any other path stands for itself.
func tomlFiles(root string) (paths []string, err error) {
	if root == "" {
		return nil, errors.New("a file name is empty")
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, nil
	}
	// The separator makes the walk enter a link that was asked for by name. It enters no other.
	root += string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case strings.HasPrefix(e.Name(), "."):
			if e.IsDir() {
				return fs.SkipDir
			}
		case strings.EqualFold(filepath.Ext(path), ".toml"):
			// Opening a pipe would wait for ever. A broken link is left for loading to report.
			if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths, err
}
