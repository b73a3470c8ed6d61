package report

import (
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"café 注文 \"a\\b\" \ufffd": "café 注文 \"a\\b\" \ufffd",
		"\x1b[2Jx":                `\x1b[2Jx`,
		"a\r\n\tb\x7f":            `a\r\n\tb\x7f`,
		"\u009b\u202eabc\u2028":   `\u009b\u202eabc\u2028`,
		"caf\xe9":                 `caf\xe9`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSafeTextIsValidAndStaysTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		safe := Safe(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
		if !utf8.ValidString(safe) || Safe(safe) != safe {
			t.Fatalf("got %q", safe)
		}
	})
}
