package cli

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// fileNames gives out the names of one folder. It counts them in lower case, as some file systems do.
type fileNames map[string]int

// claim turns any name into a file name that stays in its folder, and that no earlier name got.
func (taken fileNames) claim(name string) string {
	const longest = 200
	var escaped strings.Builder
	for i, c := range name {
		if escaped.Len() > longest {
			fmt.Fprintf(&escaped, "~%.8x", sha256.Sum256([]byte(name)))
			break
		}
		if unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_=,[]()+ ", c) || c == '.' && i > 0 {
			escaped.WriteRune(c)
		} else {
			for _, b := range []byte(string(c)) {
				fmt.Fprintf(&escaped, "%%%02X", b)
			}
		}
	}
	key := strings.ToLower(escaped.String())
	if taken[key]++; taken[key] > 1 {
		fmt.Fprintf(&escaped, "~%d", taken[key])
	}
	return escaped.String()
}
