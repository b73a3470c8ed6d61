package scenarios

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

var (
	bareText = regexp.MustCompile(`^[^"']*=\s*[0-9.]*\s*\pL`)
	// oddSpace finds a space that only looks like one, before any comment and outside quotes.
	oddSpace = regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'#])*?([^\P{Z} ]|\p{Cf})`)
)

// syntaxCause names the usual causes of a syntax error, besides the parser's message or in its place.
func syntaxCause(message, line string) string {
	switch odd := oddSpace.FindStringSubmatch(line); {
	case odd != nil:
		c, _ := utf8.DecodeRuneInString(odd[1])
		return fmt.Sprintf("the line holds a %s (%U), so retype it with plain spaces", strings.ToLower(runenames.Name(c)), c)
	case strings.ContainsAny(line, "“”‘’"):
		return message + `; use straight quotes (")`
	case bareText.MatchString(line):
		return message + `; text and durations need quotes, as in "5s"`
	case strings.HasPrefix(line, "```"):
		return "this line is a fence from Markdown; delete it"
	}
	return message
}
