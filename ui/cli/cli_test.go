package cli

import (
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// suiteVariable tells the program under test where the built-in suite is, since only main can embed it.
const suiteVariable = "SAGASIM_TEST_SUITE"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sagasim": func() {
		suite, err := os.ReadFile(os.Getenv(suiteVariable))
		if err != nil {
			panic(err)
		}
		os.Exit(Main(suite))
	}})
}

func suitePath(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("../../scenarios.toml")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScripts(t *testing.T) {
	suite := suitePath(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Setup:         func(env *testscript.Env) error { env.Setenv(suiteVariable, suite); return nil },
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replay": replay, "wellformed": wellFormed},
	})
}

// exits runs `exits STATUS COMMAND ARG...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// replay runs `replay STATUS`: it hands a shell the replay command that was just printed.
func replay(ts *testscript.TestScript, _ bool, args []string) {
	_, rest, found := strings.Cut(ts.ReadFile("stdout"), "replay: ")
	if !found {
		ts.Fatalf("no replay command")
	}
	command, _, _ := strings.Cut(rest, "\n")
	exits(ts, false, []string{args[0], "sh", "-c", command})
}

// startOnTerminal starts the program on a terminal that never answers.
func startOnTerminal(t *testing.T, columns uint16, env []string, args ...string) (*exec.Cmd, *os.File) {
	t.Helper()
	cmd := exec.Command("sagasim", args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(env, "TERM=xterm-256color", suiteVariable+"="+suitePath(t))
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: columns})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), terminal.Close() })
	return cmd, terminal
}

// onTerminal gives all that the program wrote there.
func onTerminal(t *testing.T, columns uint16, env []string, args ...string) string {
	t.Helper()
	cmd, terminal := startOnTerminal(t, columns, env, args...)
	screen, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error.
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, screen)
	}
	return string(screen)
}

func TestSilentTerminalIsNotQueried(t *testing.T) {
	screen := onTerminal(t, 80, nil, "run", "-s", "happy-path")
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	if !colours.MatchString(screen) || strings.Contains(colours.ReplaceAllString(screen, ""), "\x1b") {
		t.Errorf("want colours and no other escape code, got %q", screen)
	}
}

func TestTerminalWidthAndNoColour(t *testing.T) {
	const columns = 60
	screen := onTerminal(t, columns, []string{"NO_COLOR=1"}, "run", "-s", "happy-path", "--trace", "--ascii")
	for line := range strings.SplitSeq(screen, "\r\n") {
		if len(line) > columns || strings.Contains(line, "\x1b") {
			t.Errorf("too wide, or coloured: %q", line)
		}
	}
}

func TestFileNamesStayInsideAndApart(t *testing.T) {
	long := strings.Repeat("é", 199)
	taken, seen := fileNames{}, map[string]bool{}
	for _, name := range []string{"x", "X", "x", "x~2", "../x", "..", ".", "/x", `..\x`, "a/b", "a%2Fb", "a_b", long + "a", long + "b"} {
		got := taken.claim(name)
		if !filepath.IsLocal(got) || filepath.Base(got) != got || got == "." || len(got) > 240 || seen[strings.ToLower(got)] {
			t.Errorf("%q became %q", name, got)
		}
		seen[strings.ToLower(got)] = true
	}
}
