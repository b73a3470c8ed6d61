package ink

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// Style is a meaning, which has a colour.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Dim
	Strong
	Accent
	Title
	Chosen
	Good
	Success
	Warn
	Bad
	Alarm
	Undo
	// Key is one to press.
	Key
)

// The terminal's theme has made its own 16 colours readable on its background, so there is no need to ask what that is.
// Grey is the exception: some themes make it the background itself.
var styles = [...]lipgloss.Style{
	Dim: lipgloss.NewStyle().Faint(true), Strong: lipgloss.NewStyle().Bold(true),
	Accent: colour("6"), Title: colour("6").Bold(true), Chosen: colour("6").Bold(true).Reverse(true),
	Good: colour("2"), Success: colour("2").Bold(true), Warn: colour("3"), Bad: colour("1"), Alarm: colour("1").Bold(true), Undo: colour("5"),
	Key: colour("6").Bold(true),
}

func colour(c lipgloss.Color) lipgloss.Style { return lipgloss.NewStyle().Foreground(c) }

// Each glyph's stand-in is one column wide, as the glyph is.
var ascii = strings.NewReplacer(strings.Fields(`
	─ - │ | ╭ + ╮ + ╰ + ╯ + ├ + ┤ + ┬ + ┴ + ┼ + ═ = ┄ . ┊ : ━ = ▶ > ◀ < › > ▸ > → > ← < ↑ ^ ↓ v … ~ · . ✓ + ✗ x ↶ < ↻ @
	◷ T ◆ # ◇ o ⊘ / ‖ " ↯ X ▲ ^ ⚑ P ● * ■ # ○ o ≡ = » > « < ◉ O ╎ ;`)...)

// Render gives lines as a terminal takes them.
func Render(lines []Line, plain bool) string {
	// Lip Gloss is slow, so it is asked once for each style's codes.
	var on, off [len(styles)]string
	for i, style := range styles {
		on[i], off[i], _ = strings.Cut(style.Render("x"), "x")
	}
	var b strings.Builder
	for i, l := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		for _, s := range l {
			if s.text != "" {
				b.WriteString(on[s.style] + s.text + off[s.style])
			}
		}
	}
	if plain {
		return ascii.Replace(b.String())
	}
	return b.String()
}
