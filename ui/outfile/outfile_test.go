//go:build unix

package outfile

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q: %v", path, got, want, err)
	}
}

func TestLinksAndPermissionsStay(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "deep"), os.Symlink("../file", "a/b/link"), Write("deep/../file", nil))
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o750} {
		succeed(t, os.Chmod("a/file", mode), Write("deep/link", []byte(mode.String())))
		holds(t, "a/file", mode.String())
		if info, err := os.Stat("a/file"); err != nil || info.Mode() != mode {
			t.Errorf("got %v, %v, want %v", info, err, mode)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, os.Mkdir("folder", 0o777), os.Symlink("nothing", "broken"), os.Symlink("loop", "loop"), os.WriteFile("locked", []byte("old"), 0o444))
	for path, want := range map[string]string{
		"folder": "not a plain file", "folder/": "not a plain file", "broken": "link to nothing", "loop": "symbolic links", "locked": "read-only",
		"nowhere/x": "folder that does not exist", "locked/x": "folder that does not exist", "": "cannot write",
	} {
		for _, err := range []error{Check(path), Write(path, nil)} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", path, err, want)
			}
		}
	}
	for _, path := range []string{"folder", "broken", "locked"} {
		if err := Create(path, nil); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	holds(t, "locked", "old")
}

func TestAFailureReplacesNoneAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, Create("first", []byte("old")))
	err := Fill([]string{"first", "second"}, func(i int, temporary string) error {
		succeed(t, os.WriteFile(temporary, []byte("new"), 0o666))
		return []error{nil, &fs.PathError{Op: "write", Path: temporary, Err: errors.New("no room")}}[i]
	})
	if err == nil || err.Error() != "cannot write second: no room" {
		t.Errorf("got %v", err)
	}
	holds(t, "first", "old")
	if left, err := os.ReadDir("."); err != nil || len(left) != 1 {
		t.Errorf("left %v, %v", left, err)
	}
}
