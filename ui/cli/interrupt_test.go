//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCtrlCKeepsWhatWasFound(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "found.toml")
	cmd, terminal := startOnTerminal(t, 100, []string{"NO_COLOR=1"},
		"explore", "-s", "search-finds-the-lost-update", "--faults", "100", "--max-time", "1m", "--set", "dedup=none", "--save", saved)
	screen := bufio.NewReader(terminal)
	for line := ""; !strings.Contains(line, "finding") || strings.Contains(line, " 0 findings"); {
		var err error
		if line, err = screen.ReadString('\r'); err != nil || !strings.HasPrefix(line, "searching ") && strings.TrimSpace(line) != "" {
			t.Fatalf("want a line of progress, got %q, %v", line, err)
		}
	}
	if _, err := terminal.WriteString("\x03"); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(screen) // Linux ends a terminal's output with an error.
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("want status 1, since a finding beats incomplete, got %v", err)
	}
	for _, want := range []string{"it was interrupted", "lost-update@write", "Counterexample 1 of", "0 passed, 1 failed"} {
		if !strings.Contains(string(rest), want) {
			t.Errorf("no %q in %s", want, rest)
		}
	}
	if _, err := os.Stat(saved); err != nil {
		t.Error(err)
	}
}
