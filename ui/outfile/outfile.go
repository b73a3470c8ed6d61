// Package outfile writes the files that users ask for, all by one rule. A file is replaced whole or not at all, and keeps its
// permissions. A link stays, and the file that it leads to is replaced.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Check says why Write would refuse a path, so that nobody learns it after a long search.
func Check(path string) error {
	_, err := find(path)
	return err
}

// Write makes or replaces a file.
func Write(path string, data []byte) error {
	return Fill([]string{path}, func(_ int, temporary string) error { return os.WriteFile(temporary, data, 0o666) })
}

// Create is Write for a name that must be free. If anything has it, even a link to nothing, the error is fs.ErrExist.
func Create(path string, data []byte) error {
	if _, err := os.Lstat(path); err == nil {
		return named(path, fs.ErrExist)
	}
	if err := Check(path); err != nil {
		return err
	}
	// An empty file claims the name, since a rename would replace whatever had just appeared there.
	claim, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return named(path, err)
	}
	if err := errors.Join(claim.Close(), Write(path, data)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Fill has fill write each of the files under a temporary name, and replaces none until all are written.
func Fill(paths []string, fill func(i int, temporary string) error) error {
	targets := make([]target, len(paths))
	for i, path := range paths {
		t, err := find(path)
		if err != nil {
			return err
		}
		targets[i] = t
		defer os.Remove(t.temporary) //nolint:errcheck // It is still there only after an error that says more.
		if err := t.stage(func() error { return fill(i, t.temporary) }); err != nil {
			return named(path, err)
		}
	}
	for i, t := range targets {
		if err := os.Rename(t.temporary, t.path); err != nil {
			return named(paths[i], err)
		}
	}
	return nil
}

// target is where a write lands, with links followed. Its temporary file lies beside it, since a rename cannot cross file systems.
type target struct {
	path, temporary string
	// old is nil for a new file.
	old fs.FileInfo
}

func find(path string) (t target, err error) {
	refuse := func(why string) error { return fmt.Errorf("%s %s", path, why) }
	// Split leaves a .. in place, whose meaning depends on the links before it.
	folder, name := filepath.Split(path)
	if info, err := os.Stat(folder + "."); err != nil && !errors.Is(err, fs.ErrPermission) || err == nil && !info.IsDir() {
		return t, refuse("is in a folder that does not exist")
	}
	_, err = os.Lstat(path)
	taken := err == nil
	switch t.old, err = os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && taken:
		return t, refuse("is a link to nothing")
	case errors.Is(err, fs.ErrNotExist) && name != "":
		t.path = path
	case err != nil:
		return t, named(path, err)
	case !t.old.Mode().IsRegular():
		return t, refuse("is not a plain file")
	case t.old.Mode().Perm()&0o222 == 0:
		return t, refuse("is read-only")
	default:
		if t.path, err = filepath.EvalSymlinks(path); err != nil {
			return t, named(path, err)
		}
	}
	folder, _ = filepath.Split(t.path)
	t.temporary = folder + ".sagasim-" + rand.Text()
	return t, nil
}

// stage makes the temporary file, and has it on the disk once fill has written it.
func (t target) stage(fill func() error) error {
	mode := fs.FileMode(0o666)
	if t.old != nil {
		// Nobody else may read it before it has the old permissions.
		mode = 0o600
	}
	file, err := os.OpenFile(t.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Sync has told of any failure to write.
	if err := fill(); err != nil {
		return err
	}
	if t.old != nil {
		_ = file.Chmod(t.old.Mode().Perm()) // Only a file system without permissions refuses the owner.
	}
	return file.Sync()
}

// named tells an error by the name that the user knows, and not by a temporary one.
func named(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Among says that a file exists, and is one of the others under any name.
func Among(path string, others ...string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(others, func(name string) bool {
		other, err := os.Stat(name)
		return err == nil && os.SameFile(info, other)
	})
}
