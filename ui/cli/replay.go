package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sagasim/ui/report"
)

// replay is the command that runs one scenario again as it was run now, and tells its story.
func (r *runner) replay(e entry) string {
	words := []string{"sagasim", "run"}
	switch {
	case strings.HasPrefix(e.path, "-"):
		words = append(words, "./"+e.path)
	case e.path != "":
		words = append(words, e.path)
	}
	words = append(words, "-s", e.Name, "--seed", strconv.FormatInt(e.Seed, 10))
	for _, set := range r.sets {
		words = append(words, "--set", set)
	}
	for _, fault := range r.faults {
		words = append(words, "--fault", fault)
	}
	if r.options.Until > 0 {
		words = append(words, "--until", r.options.Until.String())
	}
	if r.ascii {
		words = append(words, "--ascii")
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ") + " --trace"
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
