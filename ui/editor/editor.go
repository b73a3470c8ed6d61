// Package editor makes the command that opens a file at a line, in the user's editor.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// spellings are the arguments by which editors take a line. Any other editor gets the file alone, as it might take +7 for one.
var spellings = []struct{ editors, arguments string }{
	{"vi vim nvim gvim mvim view vis nvi nano pico emacs emacsclient mg micro kak joe jed ne mcedit gedit", "+LINE FILE"},
	{"code code-insiders codium vscodium cursor windsurf", "--goto FILE:LINE"},
	{"subl sublime_text hx helix zed", "FILE:LINE"},
	{"idea idea64 goland goland64 pycharm webstorm kate mate geany", "--line LINE FILE"},
	{"notepad++", "-nLINE FILE"},
}

// standBys need no manual to get out of.
var standBys = []string{"nano", "notepad"}

// Command runs $VISUAL or $EDITOR, with no shell. Line 0 is no line.
func Command(path string, line int) (*exec.Cmd, error) {
	words, err := chosen()
	if err != nil {
		return nil, err
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, fmt.Errorf("there is no program %q", words[0])
	}
	// A full path begins with neither - nor +, and so is never an option.
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if batch := slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(program))); batch && strings.ContainsAny(path, `&|<>^%!"`) {
		return nil, fmt.Errorf("%s is a batch file, which would take part of the file's name for a command", filepath.Base(program))
	}
	return exec.Command(program, append(words[1:], arguments(program, path, line)...)...), nil
}

// chosen is the editor and its own arguments.
func chosen() ([]string, error) {
	value := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	// A path with spaces is often left unquoted.
	if installed(value) {
		return []string{value}, nil
	}
	if words := split(value); len(words) > 0 {
		return words, nil
	}
	if i := slices.IndexFunc(standBys, installed); i >= 0 {
		return []string{standBys[i]}, nil
	}
	return nil, errors.New("neither $VISUAL nor $EDITOR is set")
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// split cuts at the spaces that are outside quotes. A backslash escapes only a space, since Windows has it in paths.
func split(value string) (words []string) {
	var word strings.Builder
	var quote rune
	end := func() {
		if word.Len() > 0 {
			words = append(words, word.String())
		}
		word.Reset()
	}
	for i, c := range value {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote = c
		case strings.HasPrefix(value[i:], `\ `):
		case unicode.IsSpace(c) && !strings.HasSuffix(value[:i+1], `\ `):
			end()
		default:
			word.WriteRune(c)
		}
	}
	end()
	return words
}

func arguments(program, path string, line int) []string {
	// A name such as `editor` is a link to the real one.
	target, _ := filepath.EvalSymlinks(program)
	for _, known := range []string{program, target} {
		name, _, _ := strings.Cut(strings.ToLower(filepath.Base(known)), ".")
		for _, s := range spellings {
			if line > 0 && slices.Contains(strings.Fields(s.editors), name) {
				return fill(s.arguments, path, line)
			}
		}
	}
	return []string{path}
}

func fill(template, path string, line int) (arguments []string) {
	values := strings.NewReplacer("FILE", path, "LINE", strconv.Itoa(line))
	for word := range strings.FieldsSeq(template) {
		arguments = append(arguments, values.Replace(word))
	}
	return arguments
}
