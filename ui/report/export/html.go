package export

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"sagasim/ui/report"
)

var (
	//go:embed assets/page.css
	pageCSS string
	//go:embed assets/page.js
	pageJS string
)

// page is all that the template shows.
type page struct {
	Name, About, Status, Shown, Incomplete string
	Replay, Save, Digest, Isolation        string
	Seed                                   int64
	Design, Faults                         []string
	Expectations                           []expectation
	Findings                               []finding
	Diagram                                *diagram
	Tables                                 []*history
	LastBeat                               int

	Policy string
	Style  template.CSS
	Script template.JS
}

// HTML writes a page that needs no other file.
func (r *Report) HTML(w io.Writer) error {
	tables, err := histories(r.run)
	if err != nil {
		return err
	}
	sc, d, style := r.Scenario, layOut(r.run), diagramCSS+pageCSS
	p := page{
		Name: plain(sc.Name), About: prose(sc.About), Status: r.Status().String(), Shown: plain(r.Shown), Incomplete: plain(r.Result.Incomplete),
		Replay: plain(r.Replay), Digest: r.run.Result.Digest, Seed: sc.Seed, Isolation: plain(report.Isolation(r.run.Plan)),
		Expectations: r.expectations(), Findings: r.findings(d), Diagram: d, Tables: tables, LastBeat: len(r.run.Beats) - 1,
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", allow(style), allow(pageJS)),
		Style:  template.CSS(style), Script: template.JS(pageJS),
	}
	if s := r.Result.Search; s != nil && len(s.Counterexamples) > 0 {
		p.Save = plain(r.Save)
	}
	for _, word := range report.Design(sc) {
		p.Design = append(p.Design, plain(word))
	}
	for _, f := range sc.Faults[:min(len(sc.Faults), listedFaults)] {
		p.Faults = append(p.Faults, plain(f.String()))
	}
	if more := len(sc.Faults) - listedFaults; more > 0 {
		p.Faults = append(p.Faults, fmt.Sprintf("and %d more", more))
	}
	return templates.ExecuteTemplate(w, "page", p)
}

const listedFaults = 10

// allow names one script or style sheet to the browser, which then runs no other.
func allow(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
