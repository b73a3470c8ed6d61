package export

import (
	"embed"
	"html/template"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sagasim/ui/moment"
)

var (
	//go:embed assets/*.tmpl
	templateFiles embed.FS
	//go:embed assets/diagram.css
	diagramCSS string

	templates = template.Must(template.New("").Funcs(template.FuncMap{
		"add":  func(a, b int) int { return a + b },
		"half": func(a int) int { return a / 2 },
	}).ParseFS(templateFiles, "assets/*.tmpl"))
)

const captionHeight, legendHeight, headHeight = 18, 24, 44

// legend explains the looks that a diagram uses.
type legend struct {
	Entries       []legendEntry
	Width, Height int
}

type legendEntry struct {
	look
	X, Y int
	// Shaft is a sample, if messages are drawn so.
	Shaft string
	// Bar is the mark in the margin.
	Bar bool
}

// Legend fills the diagram's width.
func (d *diagram) Legend() legend {
	const column = 180
	columns := (d.Width - 16) / column
	all := legend{Width: d.Width}
	add := func(e legendEntry) {
		n := len(all.Entries)
		e.X, e.Y = 16+n%columns*column, (1+n/columns)*legendHeight
		all.Entries, all.Height = append(all.Entries, e), e.Y+legendHeight
	}
	for l, used := range d.used {
		e := legendEntry{look: looks[l]}
		switch {
		case !used:
			continue
		case moment.Look(l) == moment.Copy:
			e.Shaft = "M0 -1.7H26M0 1.7H26"
		case e.Dash != "" || e.Icon == "":
			e.Shaft = "M0 0H26"
		}
		add(e)
	}
	if d.used[moment.Found] {
		add(legendEntry{look: look{Ink: "bad", Meaning: "behind a finding"}, Bar: true})
	}
	return all
}

// picture is the diagram standing alone, under a caption.
type picture struct {
	*diagram
	Style                template.CSS
	Title                string
	Caption              []captionLine
	Top, Bottom, Overall int
}

type captionLine struct {
	Y         int
	Ink, Text string
}

// SVG writes the sequence diagram with a caption and a legend.
func (r *Report) SVG(w io.Writer) error {
	p := picture{diagram: layOut(r.run), Style: template.CSS(diagramCSS), Top: 36}
	columns := int(float64(p.Width-32) / pitch)
	p.Title = clip(r.Scenario.Name, columns*3/4)
	say := func(ink, text string) {
		for line := range strings.Lines(ansi.Wrap(text, columns, "")) {
			p.Top += captionHeight
			p.Caption = append(p.Caption, captionLine{p.Top, ink, strings.TrimSpace(line)})
		}
	}
	say("dim", prose(r.Scenario.About))
	say("ink", plain(r.summary()))
	for _, f := range r.run.Result.Findings {
		say("bad", plain(f.String()+": "+f.Detail))
	}
	p.Top += captionHeight / 2
	p.Bottom = p.Top + headHeight + p.Height
	p.Overall = p.Bottom + p.Legend().Height
	return templates.ExecuteTemplate(w, "picture", p)
}
