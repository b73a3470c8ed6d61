package tui

import "sagasim/ui/tui/ink"

// reader is a page that scrolls, and may have passages to choose from.
type reader struct {
	top, chosen int
	// passages has the first line of each, and the line after its last. Drawing sets it, and rows.
	passages [][2]int
	rows     int
}

// linesOf is how far a key moves, down or up, where a page has so many lines. It is 0 for any other key.
func linesOf(key string, page int) int {
	const far = 1 << 20
	return map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "g": -far, "home": -far, "G": far, "end": far}[key]
}

// press takes a key, and says if it is one that moves. The page scrolls to the end of the chosen passage before the next is chosen.
func (r *reader) press(key string) bool {
	by := linesOf(key, r.rows)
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
	return by != 0
}

// box frames the part of a body that is in view.
func (r *reader) box(title ink.Line, body []ink.Line, width, height int) []ink.Line {
	r.rows = max(1, height-frameHeight)
	r.top = clamp(r.top, 0, len(body)-r.rows)
	lines := box(title, body[r.top:], width, height)
	if r.top+r.rows < len(body) {
		lines[len(lines)-1] = rule("╰", "╯", ink.Accent.Text(" ↓ more "), width)
	}
	return lines
}

// frame fills the screen between its bars.
func (r *reader) frame(m *model, title string, body []ink.Line, passages [][2]int) []ink.Line {
	r.passages, r.chosen = passages, clamp(r.chosen, 0, len(passages)-1)
	return r.box(ink.Title.Text(" "+title+" "), body, m.width, m.height-barsHeight)
}
