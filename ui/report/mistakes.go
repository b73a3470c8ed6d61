package report

import (
	"errors"
	"io"

	"sagasim/scenarios"
)

// MistakesOf gives any error as mistakes. One that has no place in a file becomes a mistake without one.
func MistakesOf(err error) scenarios.Mistakes {
	if all, ok := errors.AsType[scenarios.Mistakes](err); ok || err == nil {
		return all
	}
	if one, ok := errors.AsType[scenarios.Mistake](err); ok {
		return scenarios.Mistakes{one}
	}
	return scenarios.Mistakes{{Cause: err.Error()}}
}

// mistake keeps the place and the cause on one line, where editors look for them.
func (p *page) mistake(indent, label string, m scenarios.Mistake) {
	head := indent
	if m.Pos.File != "" {
		head += p.paint(bold, m.Pos.String()+":") + " "
	}
	p.line(head + p.paint(yellow, label) + p.paint(plain, m.Cause))
	if source := m.SourceLine(); source != "" {
		p.line(indent + p.paint(faint, "  "+p.glyph("│", "|")+" ") + p.paint(plain, source))
	}
}

// Mistakes writes mistakes and then warnings, each once, with the lines that hold them.
func Mistakes(w io.Writer, style Style, mistakes, warnings scenarios.Mistakes) error {
	p := newPage(w, style)
	for _, m := range mistakes.Sorted() {
		p.mistake("", "", m)
	}
	for _, m := range warnings.Sorted() {
		p.mistake("", "warning: ", m)
	}
	return p.out.Flush()
}
