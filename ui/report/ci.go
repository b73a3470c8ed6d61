package report

import (
	"cmp"
	"strings"

	"sagasim/scenarios"
)

// pageStyle is for text that is read in a browser.
func pageStyle(style Style) Style { return Style{Width: 120, ASCII: style.ASCII} }

// belowHeadline is all that the text format says of a subject below its first line.
func belowHeadline(s Subject, style Style, detailed bool) string {
	var text strings.Builder
	_ = NewText(&text, pageStyle(style), nil, detailed).Add(s) // A builder takes every write.
	_, body, _ := strings.Cut(text.String(), "\n")
	return strings.Trim(strings.ReplaceAll("\n"+body, "\n"+indent, "\n"), "\n")
}

func (v *Verdict) account(style Style) string {
	account := belowHeadline(v, style, v.Explored)
	if v.Status() == Passed {
		return strings.TrimSpace("isolation assumed: " + Safe(Isolation(v.Result.Plan)) + "\n" + account)
	}
	return account
}

func (v *Verdict) gist() string {
	switch v.Status() {
	case Mistaken:
		return Safe(v.mistakes()[0].Error())
	case Failed:
		f := v.Result.Failures()[0]
		return Safe(OneLine(f.What) + ": expected " + f.Expected + ", actual " + f.Actual)
	case Incomplete:
		return Safe("no verdict: " + v.Result.Incomplete)
	}
	if v.Result.Search != nil {
		return Extent(v.Result.Search) + "; " + Assuming(v.Result.Plan)
	}
	return outcomes(v.Result) + "; " + Assuming(v.Result.Plan)
}

func mistakesText(style Style, mistakes ...scenarios.Mistake) string {
	var text strings.Builder
	_ = Mistakes(&text, pageStyle(style), mistakes, nil) // A builder takes every write.
	return strings.TrimSuffix(text.String(), "\n")
}

func fileOf(pos scenarios.Pos) string { return cmp.Or(pos.File, "sagasim") }
