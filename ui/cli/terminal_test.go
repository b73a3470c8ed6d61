//go:build unix

package cli

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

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

func TestClosedPipeEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_ = reader.Close()
	defer func() { _ = writer.Close() }()
	for _, format := range verdictFormats {
		var said strings.Builder
		cmd := exec.Command("sagasim", "run", "-s", "happy-path", "--format", format)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), []string{suiteVariable + "=" + suitePath(t)}, writer, &said
		if err := cmd.Run(); said.Len() > 0 || cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGPIPE {
			t.Errorf("%s: got %v: %s", format, err, &said)
		}
	}
}
