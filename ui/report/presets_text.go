package report

import (
	"io"
	"strings"

	"sagasim/scenarios"
)

// Presets lists presets, each with what it is about.
func Presets(w io.Writer, style Style, all []*scenarios.Preset) error {
	p, width := newPage(w, style), 0
	for _, preset := range all {
		width = max(width, widest(preset.Ref))
	}
	for _, preset := range all {
		p.hang(pad(p.paint(cyan, preset.Ref), width)+gutter, bold, PresetTitle(preset))
		if preset.About != "" {
			p.hang(pad("", width)+gutter, plain, OneLine(preset.About))
		}
	}
	p.line("")
	p.hang("", faint, "`sagasim presets NAME` shows one. To use it, write preset = \"NAME\" in a design, or give --set preset=NAME.")
	return p.out.Flush()
}

// PresetTitle names the framework, and the version that the preset describes.
func PresetTitle(p *scenarios.Preset) string {
	if p.Version == "" {
		return p.Title
	}
	return p.Title + " (" + OneLine(p.Version) + ")"
}

// Preset writes all that one preset says.
func Preset(w io.Writer, style Style, preset *scenarios.Preset) error {
	p := newPage(w, style)
	p.hang("", bold, PresetTitle(preset))
	if preset.About != "" {
		p.hang("", plain, OneLine(preset.About))
	}
	p.presetKeys(preset.Settings)
	p.bullets("It assumes", oneLines(preset.Assumes))
	p.bullets("Where it only approximates", oneLines(preset.Approximates))
	if len(preset.Changes) > 0 {
		p.section("What you can change")
	}
	for _, c := range preset.Changes {
		p.hang(gutter+p.glyph("• ", "- "), plain, OneLine(c.How))
		p.hang(gutter+gutter, cyan, strings.Join(settingWords(c.Settings), ", "))
	}
	p.bullets("Sources", oneLines(preset.Sources))
	return p.out.Flush()
}

func (p *page) presetKeys(settings []scenarios.Setting) {
	defaults, keys, values := map[string]string{}, 0, 0
	for _, k := range scenarios.Keys() {
		defaults[k.Name] = k.Default
	}
	for _, s := range settings {
		keys, values = max(keys, widest(s.Key)), max(values, widest(s.Value))
	}
	p.section("Keys")
	for _, s := range settings {
		line := gutter + pad(p.paint(plain, s.Key), keys) + gutter + pad(p.paint(cyan, s.Value), values)
		if s.Value != defaults[s.Key] {
			line += gutter + p.paint(faint, "the default is "+defaults[s.Key])
		}
		p.line(line)
	}
	p.hang(gutter, faint, "Every other key has its default.")
}

func oneLines(texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, OneLine(text))
	}
	return lines
}
