// Package shell writes commands that a POSIX shell can run, and a terminal can show.
package shell

import (
	"fmt"
	"regexp"
	"strings"

	"sagasim/ui/report"
)

// Words quotes each word, and joins them.
func Words(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

var bareWord = regexp.MustCompile(`^[\w./-][\w./:=,+@%-]*$`)

// Quote makes one word for a POSIX shell, which is also safe to print.
func Quote(word string) string {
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
