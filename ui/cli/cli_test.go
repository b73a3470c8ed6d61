package cli

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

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

func TestFileNamesFitEveryPlatform(t *testing.T) {
	taken := fileNames{}
	for _, c := range [][2]string{
		{"con", "%63on"}, {"NUL.x", "%4EUL.x"}, {"aux .x", "%61ux .x"}, {"Com1", "%43om1"}, {"lpt9", "%6Cpt9"}, {"console", "console"}, {"a.prn", "a.prn"},
		{"a.", "a%2E"}, {"a ", "a%20"}, {"a b.c", "a b.c"}, {`c:*?"`, "c%3A%2A%3F%22"}, {"\u00e9", "\u00e9"}, {"e\u0301", "e\u0301~2"},
	} {
		if got := taken.claim(c[0]); got != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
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
