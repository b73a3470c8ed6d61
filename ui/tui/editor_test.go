//go:build unix

package tui

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// oneCommand is a program that runs a command, and ends once that has had its answer.
type oneCommand struct{ cmd tea.Cmd }

func (o oneCommand) Init() tea.Cmd { return o.cmd }
func (o oneCommand) View() string  { return "" }

func (o oneCommand) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, done := msg.(news); done {
		return o, tea.Quit
	}
	return o, nil
}

// opens presses o, and checks what a stand-in for vi is given.
func (s screen) opens(dir, want string) {
	s.Helper()
	program := tea.NewProgram(oneCommand{s.send("o")}, tea.WithInput(&bytes.Buffer{}), tea.WithOutput(io.Discard), tea.WithoutSignalHandler())
	defer time.AfterFunc(20*time.Second, program.Kill).Stop()
	if _, err := program.Run(); err != nil {
		s.Fatal(err, s.View())
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "vi.log")); strings.TrimSpace(string(got)) != want+" "+filepath.Join(dir, "knots.toml") {
		s.Errorf("the editor got %q, and not line %s", got, want)
	}
}

func TestTheEditorOpensAtTheLine(t *testing.T) {
	dir := t.TempDir()
	text, err := os.ReadFile(knots)
	if err != nil {
		t.Fatal(err)
	}
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	save := func(s screen, from, to string) {
		write("knots.toml", strings.Replace(string(text), from, to, 1))
		all, err := s.options.Load()
		_, cmd := s.Update(reloaded{all, err})
		s.settle(cmd)
	}
	t.Setenv("VISUAL", write("vi", "#!/bin/sh\necho \"$@\" > \"$0.log\"\n"))
	s := start(t, write("knots.toml", string(text)), "race")
	s.opens(dir, "+82")
	s.looks("t").opens(dir, "+31")
	s.looks("G").opens(dir, "+73")
	s.looks("esc enter").forwardTo("statement 2 of 2").opens(dir, "+38")
	save(s, "amount = 30", "amount = 31")
	s.shows("100→69", "Reloaded")
	s.looks("esc").opens(dir, "+38")
	s.looks("enter")
	save(s, "SELECT balance", "SELECT balanse")
	s.shows("balanse").opens(dir, "+36")
	save(s, `name    = "pong"`, `name    = `)
	s.shows("The file has a mistake").opens(dir, "+50")
}

func TestWhenNoEditorCanOpen(t *testing.T) {
	t.Setenv("VISUAL", "no-such-editor -w")
	start(t, suite, "happy-path").looks("l l o").shows("shop.toml is built in", "sagasim init").looks("t o").shows("shop.toml is built in")
	start(t, knots, "race").looks("o").shows("Cannot open testdata/knots.toml:82", `"no-such-editor"`)
}
