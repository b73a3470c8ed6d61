package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"sagasim/ui/outfile"
)

// TestTradeoffTables holds each table of the guide to the command above it. The flag -update rewrites them.
func TestTradeoffTables(t *testing.T) {
	const path = "../../docs/tradeoffs.md"
	guide, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(```sh\nsagasim (compare .*)\n```\n\n)(?:(?:\\|.*\n)+\n)?")
	if n := len(example.FindAll(guide, -1)); n == 0 || n != strings.Count(string(guide), "```sh") {
		t.Fatalf("only %d of the guide's commands are checked", n)
	}
	fresh := example.ReplaceAllFunc(guide, func(old []byte) []byte {
		parts := example.FindSubmatch(old)
		cmd := exec.Command("sagasim", strings.Fields(string(parts[2]))...)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), suiteVariable+"="+suitePath(t))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", parts[2], err, out)
		}
		return []byte(string(parts[1]) + string(regexp.MustCompile(`(?m)^(\|.*\n)+`).Find(out)) + "\n")
	})
	if *update {
		if err := outfile.Write(path, fresh); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(path, guide, "now", fresh); changes != nil {
		t.Errorf("run `go test ./ui/cli -run Tradeoff -update`, and see that the prose still holds:\n%s", changes)
	}
}
