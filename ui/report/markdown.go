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
	if p.text.Len() == 0 && p.omitted == 0 {
		return ""
	}
	return before + p.text.String() + p.rest() + after
}

// rest counts what was left out, if anything was.
func (p *part) rest() string {
	if p.omitted == 0 {
		return ""
	}
	return fmt.Sprintf("\n%d more did not fit here; `--format text` has all.\n", p.omitted)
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
	all := mistakes.Sorted()
	var told part
	for _, mistake := range all {
		told.add(mistakesText(m.style, mistake) + "\n")
	}
	block := fenced(strings.TrimSuffix(told.text.String(), "\n"))
	_, err := fmt.Fprintf(m.out, "## sagasim: %s, so nothing ran\n\n%s%s", Count(len(all), "mistake"), block, told.rest())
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

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]")
	// reference is a word that GitHub may take for a person or an issue. It looks for those after it has read the backslashes, but not in code.
	reference = regexp.MustCompile(`[\w./-]*(?:@\w|#\d|(?i:gh-)\d)(?:[\w./@#-]*\w)?`)
)

// asMarkdown keeps users' text from becoming markup, a mention or a link to an issue.
func asMarkdown(text string) string {
	text = Safe(text)
	var out strings.Builder
	done := 0
	for _, at := range reference.FindAllStringIndex(text, -1) {
		out.WriteString(markup.ReplaceAllString(text[done:at[0]], `\$0`) + "`" + text[at[0]:at[1]] + "`")
		done = at[1]
	}
	return out.String() + markup.ReplaceAllString(text[done:], `\$0`)
}
