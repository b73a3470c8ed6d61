package cli

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// fileNames gives out the names of one folder. Like some file systems, it overlooks letter case and how an accent is encoded.
type fileNames map[string]int

// device matches the names that Windows keeps for devices, whatever ending follows.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)`)

// fitsFileName says whether the character at name[i] may stand there on every platform.
func fitsFileName(name string, i int, c rune) bool {
	first, last := i == 0, i == len(name)-1
	switch {
	case first && (c == '.' || device.MatchString(name)):
		return false
	case c == '.' || c == ' ':
		// Windows drops these from the end.
		return !last
	}
	return unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_=,[]()+", c)
}

// claim turns any name into a file name that stays in its folder, that no earlier name got, and that is the same on every platform.
func (taken fileNames) claim(name string) string {
	const longest = 200
	var escaped strings.Builder
	for i, c := range name {
		if escaped.Len() > longest {
			fmt.Fprintf(&escaped, "~%.8x", sha256.Sum256([]byte(name)))
			break
		}
		if fitsFileName(name, i, c) {
			escaped.WriteRune(c)
		} else {
			for _, b := range []byte(string(c)) {
				fmt.Fprintf(&escaped, "%%%02X", b)
			}
		}
	}
	key := cases.Fold().String(norm.NFD.String(escaped.String()))
	if taken[key]++; taken[key] > 1 {
		fmt.Fprintf(&escaped, "~%d", taken[key])
	}
	return escaped.String()
}
