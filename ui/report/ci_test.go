package report

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"sagasim/scenarios"
)

// longFailure is a subject whose account is given.
type longFailure struct {
	Subject
	story string
}

func (longFailure) Status() Status                 { return Failed }
func (longFailure) label() (string, scenarios.Pos) { return "long", scenarios.Pos{} }
func (longFailure) writeText(*Text)                {}
func (f longFailure) account(Style) string         { return f.story }

func TestAnnotationKeepsItsBeginningAndItsReplay(t *testing.T) {
	const short = "replay: sagasim run -s long"
	for name, c := range map[string]struct{ middle, replay string }{
		"many lines":      {strings.Repeat("a step, 5% done\n", 1000), short},
		"one line":        {strings.Repeat("→", 9000), short},
		"surrogate pairs": {strings.Repeat("😀", 2100), short},
		"a long command":  {strings.Repeat("a step\n", 1000), short + strings.Repeat(" --fault timeout:charge", 150)},
	} {
		var out strings.Builder
		if err := NewGitHub(NewText(&out, Style{}, nil, false)).Add(longFailure{story: "what failed\n" + c.middle + "\n\n" + c.replay}); err != nil {
			t.Fatal(err)
		}
		message, err := url.PathUnescape(strings.TrimSuffix(strings.SplitN(out.String(), "::", 3)[2], "\n"))
		if size := len(utf16.Encode([]rune(message))); err != nil || size > 4096 || size < 3000 || !utf8.ValidString(message) {
			t.Errorf("%s: %d units, %v", name, size, err)
		}
		if !strings.HasPrefix(message, "what failed\n") || !strings.Contains(message, "the log has all") || !strings.HasSuffix(message, "\n"+c.replay) {
			t.Errorf("%s: got %s", name, message)
		}
	}
	if fits := strings.Repeat("→", 4096); abridged(fits) != fits {
		t.Error("a message that fits was cut")
	}
}

func TestMarkdownMentionsNobody(t *testing.T) {
	for text, want := range map[string]string{
		"ask @octo-cat.":       "ask `@octo-cat`.",
		"@org/team, #12":       "`@org/team`, `#12`",
		"lost-update@write_it": "`lost-update@write_it`",
		"a/b#3 and gh-4":       "`a/b#3` and `gh-4`",
		"`@a`|*b*":             "\\``@a`\\`\\|\\*b\\*",
		`\@a@b`:                "\\\\`@a@b`",
		"# of calls @ 5":       `\# of calls \@ 5`,
	} {
		if got := asMarkdown(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestPageOfMistakesFitsASummary(t *testing.T) {
	for _, cause := range []string{strings.Repeat("x", 3000), strings.Repeat("`", 290_000)} {
		var mistakes scenarios.Mistakes
		for line := range 2_000_000 / len(cause) {
			mistakes = append(mistakes, scenarios.Mistake{Pos: scenarios.Pos{File: "s.toml", Line: line + 1}, Cause: cause})
		}
		var out strings.Builder
		if err := NewMarkdown(&out, Style{}).Refuse(mistakes); err != nil {
			t.Fatal(err)
		}
		page := out.String()
		rest := fmt.Sprintf("```\n\n%d more did not fit", len(mistakes)-strings.Count(page, "s.toml:"))
		if len(page) > 1<<20 || !strings.Contains(page, "s.toml:1: ") || !strings.Contains(page, rest) {
			t.Errorf("%d bytes, which end in %q", len(page), page[len(page)-100:])
		}
	}
}

func TestJenkinsNamesAClassAfterItsFile(t *testing.T) {
	for file, want := range map[string]string{
		"shop.toml": "shop", "./sagas/v1.2/shop.old.TOML": "sagas.v1_2.shop_old", "../x/shop.toml": "x.shop", "/x/shop": "x.shop", "": "sagasim",
	} {
		var out strings.Builder
		if err := NewJUnit(&out, Style{}).Refuse(scenarios.Mistakes{{Pos: scenarios.Pos{File: file}}}); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(out.String(), `classname="`+want+`"`) || !strings.Contains(out.String(), `<testsuite name="`+file) {
			t.Errorf("%s: want the class %s, got %s", file, want, &out)
		}
	}
}
