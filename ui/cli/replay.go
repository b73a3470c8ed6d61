package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sagasim/ui/report"
)

// command is how to take up one scenario again, with the shared flags as they are now and more of the command's own.
func (a *app) command(name string, e entry, more ...string) string {
	words := []string{"sagasim", name}
	if e.path != "" {
		words = append(words, asArgument(e.path))
	}
	words = append(words, "-s", e.Name, "--seed", strconv.FormatInt(e.Seed, 10))
	words = slices.Concat(words, repeated("--set", a.sets), repeated("--fault", a.faults))
	if a.ascii {
		words = append(words, "--ascii")
	}
	return shellWords(append(words, more...))
}

// saveCommand is how to keep a scenario's counterexamples.
func (a *app) saveCommand(e entry, more ...string) string {
	return a.command("explore", e, more...) + " --save found.toml"
}

// asArgument keeps a path from being taken for a flag.
func asArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellQuote(word)
	}
	return strings.Join(quoted, " ")
}

var bareWord = regexp.MustCompile(`^[\w./-][\w./:=,+@%-]*$`)

// shellQuote makes one word for a POSIX shell, which is also safe to print.
func shellQuote(word string) string {
	switch {
	case bareWord.MatchString(word):
		return word
	case report.Safe(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var octal strings.Builder
	for _, b := range []byte(word) {
		fmt.Fprintf(&octal, `\%03o`, b)
	}
	return "$'" + octal.String() + "'"
}

// repeated gives a flag once for each value.
func repeated[T ~string](flag string, values []T) (words []string) {
	for _, value := range values {
		words = append(words, flag, string(value))
	}
	return words
}
