package live

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// anySpelling matches each secret, whichever of its characters a service has escaped for JSON, a URL or HTML. It is nil without any.
func anySpelling(secrets []string) *regexp.Regexp {
	// One may be part of another.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var patterns []string
	for _, secret := range slices.DeleteFunc(secrets, func(s string) bool { return s == "" }) {
		var pattern strings.Builder
		for _, c := range secret {
			pattern.WriteString(spellings(c))
		}
		patterns = append(patterns, pattern.String())
	}
	if patterns == nil {
		return nil
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

func spellings(c rune) string {
	if c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
		return string(c)
	}
	const escape = `(?:\\u[[:xdigit:]]{4})+|(?:%[[:xdigit:]]{2})+|&#?\w+;|\+`
	return fmt.Sprintf(`(?:%s|\\*%s)`, escape, regexp.QuoteMeta(string(c)))
}
