package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"sagasim/scenarios"
)

// markdownPart bounds each of a summary's three parts, in bytes. GitHub drops a summary of over 1 MiB whole.
const markdownPart = 300_000

// Markdown is the format for a CI's summary page: what did not pass and why, and then the rest folded away.
type Markdown struct {
	out                       io.Writer
	style                     Style
	problems, stories, passes part
}

// NewMarkdown makes the format.
func NewMarkdown(w io.Writer, style Style) *Markdown { return &Markdown{out: w, style: style} }

// part is text that only counts what no longer fits.
type part struct {
	text    strings.Builder
	omitted int
}

func (p *part) add(text string) {
	if p.text.Len()+len(text) > markdownPart {
		p.omitted++
		return
	}
	p.text.WriteString(text)
}

func (p *part) between(before, after string) string {
	if p.omitted > 0 {
		after = fmt.Sprintf("\n%d more did not fit here; `--format text` has all.\n%s", p.omitted, after)
	} else if p.text.Len() == 0 {
		return ""
	}
	return before + p.text.String() + after
}

// Add keeps one scenario.
func (m *Markdown) Add(v Subject) error {
	label, pos := v.label()
	name, status, rows := asMarkdown(label), v.Status(), &m.passes
	if status != Passed {
		rows = &m.problems
		m.stories.add(fmt.Sprintf("\n### %s: %s\n\n%s", name, status, fenced(v.account(m.style))))
	}
	rows.add(fmt.Sprintf("| %s | %s | %s | %s |\n", name, status, asMarkdown(pos.String()), asMarkdown(v.gist())))
	return nil
}

// Close writes the page.
func (m *Markdown) Close(tally Tally) error {
	const header = "\n| scenario | status | place | result |\n|---|---|---|---|\n"
	_, err := fmt.Fprintf(m.out, "## sagasim: %s\n%s%s%s", tally, m.problems.between(header, ""), m.stories.between("", ""),
		m.passes.between(fmt.Sprintf("\n<details><summary>%d passed</summary>\n%s", tally[Passed], header), "\n</details>\n"))
	return err
}

// Refuse writes a page of mistakes.
func (m *Markdown) Refuse(mistakes scenarios.Mistakes) error {
	_, err := fmt.Fprintf(m.out, "## sagasim: %s, so nothing ran\n\n%s", Count(len(mistakes.Sorted()), "mistake"), fenced(mistakesText(m.style, mistakes...)))
	return err
}

// fenced makes a code block that nothing inside it can end.
func fenced(text string) string {
	longest, run := 2, 0
	for _, c := range text {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + text + "\n" + fence + "\n"
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]")

// asMarkdown keeps users' text from becoming markup.
func asMarkdown(text string) string { return markup.ReplaceAllString(Safe(text), `\$0`) }
