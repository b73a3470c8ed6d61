package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes users' text fit for one line of a terminal. Control characters, and so escape codes, marks that turn the
// direction of text, and invalid UTF-8 are spelt out: \n, \x1b, \u202e, \xff. Text that is safe stays as it is.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		c, size := utf8.DecodeRuneInString(text)
		if isUnsafe(c) || c == utf8.RuneError && size == 1 {
			safe.WriteString(strings.Trim(fmt.Sprintf("%+q", text[:size]), `"`))
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}

func isUnsafe(c rune) bool {
	return unicode.IsControl(c) || c >= utf8.RuneSelf && unicode.In(c, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var nonCharacters = strings.NewReplacer("\ufffe", `\ufffe`, "\uffff", `\uffff`)

// ForXML spells out the two characters that XML forbids and Safe lets through.
func ForXML(text string) string { return nonCharacters.Replace(text) }

// ForLog spells out what GitHub would obey in a line of a log: :: at its start, and ##[ anywhere. Every line of text goes through it.
func ForLog(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\x3a:`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\x5b`)
}
