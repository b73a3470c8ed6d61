package tui

import (
	"path/filepath"
	"regexp"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/ui/tui/ink"
)

// listing is SQL as its file has it, under the keys and at the lines where it stands.
type listing struct {
	width int
	lines []ink.Line
	key   string
}

// add puts a statement under its key. A pointer marks the current one.
func (l *listing) add(quote plan.Quote, current bool) {
	if quote.Key != l.key {
		l.key, l.lines = quote.Key, append(l.lines, placed(ink.Title.Text(quote.Key), quote.Pos, l.width))
	}
	l.lines = append(l.lines, indent(ink.Join(pointer(current), ink.Space(1)), code(quote.Text, l.width-2))...)
}

// placed ends a line with a place, and without the folder if that would not fit.
func placed(words ink.Line, pos scenarios.Pos, width int) ink.Line {
	if words.Width()+len(pos.String())+2 > width {
		pos.File = filepath.Base(pos.File)
	}
	place := ink.Dim.Text(pos.String()).Clip(width - words.Width() - 2)
	return ink.Join(words, ink.Space(1), ink.Dim.Repeat("┄", width-words.Width()-place.Width()-2), ink.Space(1), place)
}

// sqlPiece is a text, a comment or a variable.
var sqlPiece = regexp.MustCompile(`'[^']*'|--.*|:[\pL_][\pL\pN_]*`)

// code keeps the lines of some SQL, and makes its variables stand out.
func code(sql string, width int) (lines []ink.Line) {
	for text := range strings.Lines(strings.TrimSpace(sql)) {
		text = strings.ReplaceAll(strings.TrimRight(text, " \t\n"), "\t", "  ")
		bare := strings.TrimLeft(text, " ")
		margin := min(len(text)-len(bare), width/2)
		for _, piece := range filled(bare, width-margin) {
			lines = append(lines, indent(ink.Space(margin), ink.Wrap(width-margin, coloured(piece)))...)
		}
	}
	return lines
}

// filled breaks a line at its spaces. Once it has colours, it would break between those too.
func filled(text string, width int) []string {
	lines := []string{""}
	for word := range strings.SplitAfterSeq(text, " ") {
		if last := lines[len(lines)-1]; last != "" && ink.Plain.Text(last+strings.TrimSuffix(word, " ")).Width() > width {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += word
	}
	return lines
}

func coloured(sql string) (line ink.Line) {
	end := 0
	for _, at := range sqlPiece.FindAllStringIndex(sql, -1) {
		style := map[byte]ink.Style{':': ink.Accent, '-': ink.Dim}[sql[at[0]]]
		line, end = ink.Join(line, ink.Plain.Text(sql[end:at[0]]), style.Text(sql[at[0]:at[1]])), at[1]
	}
	return ink.Join(line, ink.Plain.Text(sql[end:]))
}
