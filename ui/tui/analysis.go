package tui

import (
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

func analysisBindings() []binding {
	return []binding{
		{inRun, []string{"e"}, "e", "search", "Search for a way to break it", func(m *model, _ int) tea.Cmd {
			return m.openSearch(scopeOf(m.player.scenario))
		}},
		{inRun, []string{"a"}, "a", "", "Advise: what would cure it", func(m *model, _ int) tea.Cmd {
			return m.openAdvice(scopeOf(m.player.scenario))
		}},
		{inRun, []string{"c"}, "c", "compare", "Compare the protocols", (*model).openComparison},
		{inRun, []string{"x"}, "x", "chaos", "Chaos: a stream under faults", (*model).openChaos},
	}
}

// playFromStart closes the overlay, and plays a run that is no edit of the one that was showing.
func (m *model) playFromStart(sc *scenarios.Scenario) tea.Cmd {
	m.close()
	cmd := m.show(sc)
	m.player.run, m.player.playing = nil, true
	return cmd
}

// unexpecting is a scenario that still allows what it did, but expects nothing.
func unexpecting(sc *scenarios.Scenario) *scenarios.Scenario {
	bare := *sc
	bare.Expect = scenarios.Expect{Allow: sc.Expect.Allow, Pos: sc.Expect.Pos}
	return &bare
}

// wholeScreen puts a frame between a top line that names the scenario and a bottom line of keys. Each hint is a key, a colon and its words.
func wholeScreen(m *model, sc *scenarios.Scenario, state ink.Line, frame []ink.Line, hints ...string) []ink.Line {
	name := ink.Join(ink.Title.Text(" "+sc.Name+"  "), ink.Plain.Text(strings.Join(design(sc), ", ")))
	var keys ink.Line
	for _, hint := range hints {
		key, words, _ := strings.Cut(hint, ":")
		keys = ink.Join(keys, ink.Accent.Text(" "+key), ink.Plain.Text(words+" "))
	}
	lines := append([]ink.Line{ink.Spread(m.width, name, ink.Join(state, ink.Space(1)))}, frame...)
	return append(ink.Block(lines, m.width, m.height-1), keys.Fit(m.width))
}

// reportInks are the colours of package report, by their escape codes.
var reportInks = map[string]ink.Style{"1": ink.Strong, "2": ink.Dim, "31": ink.Bad, "32": ink.Good, "33": ink.Warn, "36": ink.Accent}

// reported is what a command would print, as lines of the screen and as their bare text.
func reported(m *model, width int, write func(io.Writer, report.Style) error) (lines []ink.Line, texts []string) {
	var out strings.Builder
	_ = write(&out, report.Style{Width: width, Colour: true, ASCII: m.options.ASCII}) // A builder takes every write.
	for row := range strings.Lines(out.String()) {
		var line ink.Line
		var bare string
		for piece := range strings.SplitSeq("m"+strings.TrimSuffix(row, "\n"), "\x1b[") {
			code, text, _ := strings.Cut(piece, "m")
			line, bare = ink.Join(line, reportInks[code].Text(text)), bare+text
		}
		lines, texts = append(lines, line), append(texts, bare)
	}
	return lines, texts
}

// reader is a page that scrolls, and may have passages to choose from.
type reader struct {
	top, chosen int
	// passages has the first line of each, and the line after its last. Drawing sets it, and rows.
	passages [][2]int
	rows     int
}

// press takes the keys that move. The page scrolls to the end of the chosen passage before the next is chosen.
func (r *reader) press(key string) {
	const far = 1 << 20
	by := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -r.rows, "pgdown": r.rows, "g": -far, "home": -far, "G": far, "end": far}[key]
	last := len(r.passages) - 1
	switch next := r.chosen + by; {
	case by == 1 && next <= last && r.passages[r.chosen][1] <= r.top+r.rows, by == -1 && next >= 0 && r.passages[r.chosen][0] >= r.top:
		r.chosen = next
		r.top = min(max(r.top, r.passages[next][1]-r.rows), r.passages[next][0])
	default:
		r.top += by
		// The choice stays in view.
		for r.chosen < last && r.passages[r.chosen][1] <= r.top {
			r.chosen++
		}
		for r.chosen > 0 && r.passages[r.chosen][0] >= r.top+r.rows {
			r.chosen--
		}
	}
}

func (r *reader) frame(m *model, title string, body []ink.Line, passages [][2]int) []ink.Line {
	r.passages, r.rows = passages, max(1, m.height-barsHeight-frameHeight)
	r.top, r.chosen = clamp(r.top, 0, len(body)-r.rows), clamp(r.chosen, 0, len(passages)-1)
	lines := box(ink.Title.Text(" "+title+" "), body[r.top:], m.width, m.height-barsHeight)
	if r.top+r.rows < len(body) {
		lines = slices.Replace(lines, len(lines)-1, len(lines), rule("╰", "╯", ink.Accent.Text(" ↓ more "), m.width))
	}
	return lines
}

// readable is the width for sentences: a very long line is hard to follow.
func readable(m *model) int { return min(m.width-frameWidth, 110) }
