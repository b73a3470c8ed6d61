package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sagasim/ui/outfile"
)

const tutorialPage = "../../docs/tutorial.md"

// fenced matches a code block's language, the file that it names, and its text.
var fenced = regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")

// newcomer follows the tutorial in an empty folder.
type newcomer struct {
	*testing.T
	dir    string
	status int
}

// TestTutorial does what the page says. A console block is run, and must show the real output, which -update fills in.
// A toml block is added to the file that it names, and a diff block edits it.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile(tutorialPage)
	if err != nil {
		t.Fatal(err)
	}
	n := &newcomer{T: t, dir: t.TempDir()}
	followed := fenced.ReplaceAllStringFunc(string(page), func(block string) string {
		parts := fenced.FindStringSubmatch(block)
		switch language, file, text := parts[1], parts[2], parts[3]; language {
		case "console":
			got := n.transcript(text)
			if got != text && !*update {
				t.Errorf("the page shows\n%s\nbut this happens (-update rewrites the page)\n%s", text, got)
			}
			return "```console\n" + got + "```"
		case "toml":
			n.edit(file, func(old string) string { return old + "\n" + text })
		case "diff":
			n.edit(file, func(old string) string { return n.patch(old, text) })
		}
		return block
	})
	if _, err := os.Stat(filepath.Join(n.dir, "found.toml")); err != nil || n.status != 0 {
		t.Fatalf("the tutorial must end green, with a saved counterexample: status %d, %v", n.status, err)
	}
	if *update {
		if err := outfile.Write(tutorialPage, []byte(followed)); err != nil {
			t.Fatal(err)
		}
	}
}

// transcript runs the lines that begin with a prompt, and puts each one's output after it.
func (n *newcomer) transcript(text string) string {
	var got strings.Builder
	for line := range strings.Lines(text) {
		command, ok := strings.CutPrefix(line, "$ ")
		if !ok {
			continue
		}
		// The first part gives $? the status of the command before.
		cmd := exec.Command("sh", "-c", fmt.Sprintf("(exit %d); %s", n.status, command))
		cmd.Dir, cmd.Env = n.dir, []string{"PATH=" + os.Getenv("PATH"), suiteVariable + "=" + suitePath(n.T)}
		out, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			n.Fatal(err)
		}
		if n.status = cmd.ProcessState.ExitCode(); n.status > 1 {
			n.Fatalf("%s%s", line, out)
		}
		got.WriteString(line + string(out))
	}
	return got.String()
}

func (n *newcomer) edit(file string, change func(string) string) {
	path := filepath.Join(n.dir, file)
	old, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(change(string(old))), 0o666)
	}
	if err != nil {
		n.Fatal(err)
	}
}

// patch applies one hunk, which must fit in exactly one place.
func (n *newcomer) patch(text, hunk string) string {
	var before, after string
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	if places := strings.Count(text, before); places != 1 {
		n.Fatalf("this fits in %d places:\n%s", places, hunk)
	}
	return strings.Replace(text, before, after, 1)
}

func TestReadmeModelGivesWhatItShows(t *testing.T) {
	page, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, parts := range fenced.FindAllStringSubmatch(string(page), -1) {
		blocks[parts[1]] = parts[3]
	}
	n := &newcomer{T: t, dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(n.dir, defaultFile), []byte(blocks["toml"]), 0o666); err != nil {
		t.Fatal(err)
	}
	got := strings.ReplaceAll(n.transcript("$ sagasim explore\n"), "\n    ", "\n")
	if shown := blocks["text"]; shown == "" || !strings.Contains(got, shown) {
		t.Errorf("the README shows\n%s\nbut this happens\n%s", shown, got)
	}
}
