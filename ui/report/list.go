package report

import (
	"io"

	"sagasim/scenarios"
)

// List writes scenarios under their topics, each with what it is about.
func List(w io.Writer, style Style, all []*scenarios.Scenario) error {
	p, topic := newPage(w, style), ""
	for i, sc := range all {
		if sc.Topic != topic {
			if topic = sc.Topic; i > 0 {
				p.line("")
			}
			if topic != "" {
				p.line(p.paint(bold, topic))
			}
		}
		p.line("  " + p.paint(cyan, sc.Name))
		if sc.About != "" {
			p.hang(indent+"  ", plain, OneLine(sc.About))
		}
	}
	return p.out.Flush()
}

// ListJSON is List for programs.
func ListJSON(w io.Writer, all []*scenarios.Scenario) error {
	var list struct {
		Scenarios []jsonHead `json:"scenarios"`
	}
	for _, sc := range all {
		list.Scenarios = append(list.Scenarios, headOf(sc))
	}
	return writeJSON(w, "", list, "\n")
}
