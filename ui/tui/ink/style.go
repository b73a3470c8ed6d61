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
	// sagaInks and sagaTags are each the first of sagaColours styles.
	sagaInks
	sagaTags = sagaInks + sagaColours
)

// sagaColours is how many sagas differ in colour. Red is left to what goes wrong.
const sagaColours = 5

// Saga is the colour of a saga's arrows.
func Saga(index int32) Style { return sagaInks + Style(uint32(index)%sagaColours) }

// SagaTag is the style of its id.
func SagaTag(index int32) Style { return Saga(index) - sagaInks + sagaTags }

// The terminal's theme has made its own 16 colours readable on its background, so there is no need to ask what that is.
// Grey is the exception: some themes make it the background itself.
var styles = [...]lipgloss.Style{
	Dim: lipgloss.NewStyle().Faint(true), Strong: lipgloss.NewStyle().Bold(true),
	Accent: colour("6"), Title: colour("6").Bold(true), Chosen: colour("6").Bold(true).Reverse(true),
	Good: colour("2"), Success: colour("2").Bold(true), Warn: colour("3"), Bad: colour("1"), Alarm: colour("1").Bold(true), Undo: colour("5"),
	Key: colour("6").Bold(true),

	sagaInks: colour("6"), colour("5"), colour("12"), colour("3"), colour("2"),
	sagaTags: badge("6"), badge("5"), badge("12"), badge("3"), badge("2"),
}

func badge(c lipgloss.Color) lipgloss.Style { return colour(c).Bold(true).Reverse(true) }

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
