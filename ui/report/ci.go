package report

import (
	"cmp"
	"strings"

	"sagasim/scenarios"
)

// pageStyle is for text that is read in a browser.
func pageStyle(style Style) Style { return Style{Width: 120, ASCII: style.ASCII} }

// account is all that the text format says of a verdict below its first line.
func (v *Verdict) account(style Style) string {
	var text strings.Builder
	_ = NewText(&text, pageStyle(style), nil, v.Explored).Add(v) // A builder takes every write.
	_, body, _ := strings.Cut(text.String(), "\n")
	return strings.Trim(strings.ReplaceAll("\n"+body, "\n"+indent, "\n"), "\n")
}

// gist says in one line how a scenario came out, or why it did not pass.
func (v *Verdict) gist() string {
	switch v.Status() {
	case Mistaken:
		return Safe(MistakesOf(v.Err).Sorted()[0].Error())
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
