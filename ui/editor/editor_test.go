//go:build unix

package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"vim.basic", "nano", "code", "code.cmd", "subl", "my tools/hx", "notepad.exe", "odd"} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("vim.basic", filepath.Join(dir, "editor")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	for _, c := range []struct{ visual, editor, file, want string }{
		{"", "", "a.toml", "/nano|+7|/a.toml"},
		{"editor", "code", "-c", "/editor|+7|/-c"},
		{" ", "code --wait", "+a b; $(c).toml", "/code|--wait|--goto|/+a b; $(c).toml:7"},
		{"subl -n 'two words'", "", "LINE", "/subl|-n|two words|/LINE:7"},
		{dir + "/my tools/hx", "", "a", "/my tools/hx|/a:7"},
		{`"` + dir + `/my tools/hx" -v`, "", "a", "/my tools/hx|-v|/a:7"},
		{dir + `/my\ tools/hx -v`, "", "a", "/my tools/hx|-v|/a:7"},
		{"notepad.exe", "", "a", "/notepad.exe|/a"},
		{"odd", "", "a", "/odd|/a"},
		{"code.cmd", "", "a", "/code.cmd|--goto|/a:7"},
		{"code.cmd", "", "a&b", "code.cmd is a batch file, which would take part of the file's name for a command"},
		{"absent -w", "", "a", `there is no program "absent"`},
	} {
		t.Setenv("VISUAL", c.visual)
		t.Setenv("EDITOR", c.editor)
		var got string
		if cmd, err := Command(c.file, 7); err != nil {
			got = err.Error()
		} else {
			got = strings.ReplaceAll(strings.Join(cmd.Args, "|"), dir, "")
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
