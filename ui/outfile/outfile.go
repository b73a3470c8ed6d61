// Package outfile writes the files that users ask for, so that a failed or interrupted write leaves the old one whole.
package outfile

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Write replaces a file, and keeps its permissions.
func Write(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// Fill replaces a file with one that fill writes under a temporary name.
func Fill(path string, fill func(temporary string) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It has work to do only after an error that says more.
	if err := fill(file.Name()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Among says that a file exists, and is one of the others under any name.
func Among(path string, others ...string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(name string) bool {
		other, err := os.Stat(name)
		return err == nil && os.SameFile(info, other)
	})
}
