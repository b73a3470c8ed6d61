package cli

import (
	"fmt"
	"regexp"
	"strings"

	"sagasim/ui/report"
)

// asArgument keeps a path from being taken for a flag.
func asArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// repeated gives a flag once for each value.
func repeated[T ~string](flag string, values []T) (words []string) {
	for _, value := range values {
		words = append(words, flag, string(value))
	}
	return words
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
