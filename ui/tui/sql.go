package tui

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/store"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// shownRows is the most that a query gives.
const shownRows = 1000

// console is the SQL prompt. It asks the databases as they are at the cursor.
type console struct {
	field
	// recalled counts back through the history, and draft is what had been typed before that.
	recalled int
	draft    string

	busy    *background
	asked   string
	answer  answer
	mistake error
	// top is the first row in view, and left the first column.
	top, left int
}

// answer is a query's column names and then its rows, as text.
type answer struct {
	cells  [][]string
	widths []int
}

func (m *model) openConsole(int) tea.Cmd {
	m.open(&console{field: newField("")})
	return nil
}

func (c *console) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	page := max(1, dialogHeight(m)-5)
	switch key.Type {
	case tea.KeyEsc:
		if !c.busy.running() {
			m.close()
		}
		c.busy.drop()
	case tea.KeyEnter:
		return c.ask(m)
	case tea.KeyUp:
		c.recall(m.queries, 1)
	case tea.KeyDown:
		c.recall(m.queries, -1)
	case tea.KeyPgUp:
		c.top -= page
	case tea.KeyPgDown:
		c.top += page
	case tea.KeyTab:
		c.left++
	case tea.KeyShiftTab:
		c.left--
	default:
		c.take(msg)
	}
	return nil
}

// scroll takes the mouse wheel, since the arrows belong to the history.
func (c *console) scroll(by int) { c.top += by }

func (c *console) recall(history []string, by int) {
	if c.recalled == 0 {
		c.draft = c.Value()
	}
	if c.recalled = clamp(c.recalled+by, 0, len(history)); c.recalled == 0 {
		c.set(c.draft)
	} else {
		c.set(history[len(history)-c.recalled])
	}
}

func (c *console) ask(m *model) (cmd tea.Cmd) {
	query, r := strings.TrimSpace(c.Value()), m.player.run
	if query == "" {
		return nil
	}
	m.queries, c.recalled = append(slices.DeleteFunc(m.queries, func(q string) bool { return q == query }), query), 0
	sc, events := r.Plan.Scenario, r.Settled()
	if r.AtEnd() && r.Result != nil {
		events = math.MaxInt
	}
	c.busy.drop()
	c.busy, cmd = inBackground(func(ctx context.Context, _ search.Options) (a answer, err error) {
		err = moment.Replay(ctx, sc, sim.Options{Audit: true}, events, func(w *sim.World) error {
			columns, rows, err := w.Query(query, shownRows+1)
			a = tabulate(columns, rows)
			return err
		})
		return a, err
	}, func(_ *model, a answer, err error) tea.Cmd {
		if c.mistake = err; err == nil {
			c.asked, c.answer, c.top, c.left = query, a, 0, 0
		}
		if err == nil && strings.TrimSpace(c.Value()) == query {
			c.set("")
		}
		return nil
	})
	return cmd
}

func tabulate(columns []string, rows [][]store.Value) answer {
	const longest = 200
	a := answer{[][]string{columns}, make([]int, len(columns))}
	for _, row := range rows {
		var texts []string
		for _, v := range row {
			texts = append(texts, fmt.Sprintf("%.*s", longest, v))
		}
		a.cells = append(a.cells, texts)
	}
	for _, row := range a.cells {
		for i, text := range row {
			a.widths[i] = max(a.widths[i], ink.Plain.Text(text).Width())
		}
	}
	return a
}

func (c *console) draw(m *model, screen []ink.Line) []ink.Line {
	width, height := max(1, m.width-frameWidth), dialogHeight(m)
	body := append([]ink.Line{ink.Join(ink.Title.Text(": "), c.line(width-2))}, complaint(c.mistake, width)...)
	body = append(body, ink.Dim.Repeat("─", width))
	switch {
	case c.busy.running():
		body = append(body, ink.Warn.Text("asking…"))
	case c.asked == "" || c.mistake != nil:
		body = append(body, tableNames(m.player.run, width)...)
	default:
		body = append(body, c.rows(width, height-len(body))...)
	}
	title := ink.Title.Text(" SQL at " + clock(m.player.run.Beat().At) + ", read-only ")
	return m.fullScreen(screen[0], box(title, body, m.width, m.height-barsHeight), "enter ask", "↑↓ history", "pgup/dn rows", "tab columns", "esc close")
}

func (c *console) rows(width, height int) []ink.Line {
	a, room := c.answer, max(1, height-2)
	total := min(len(a.cells)-1, shownRows)
	c.top, c.left = clamp(c.top, 0, total-room), clamp(c.left, 0, len(a.widths)-1)
	line := func(style ink.Style, row []string) (l ink.Line) {
		for i := c.left; i < len(row) && l.Width() <= width; i++ {
			l = ink.Join(l, ink.Space(min(i-c.left, 1)*2), style.Text(row[i]).Fit(a.widths[i]))
		}
		return l
	}
	count := report.Count(total, "row")
	if total > room {
		count = fmt.Sprintf("rows %d-%d of %d", c.top+1, c.top+room, total)
	}
	if len(a.cells)-1 > shownRows {
		count += " and more"
	}
	lines := []ink.Line{ink.Spread(width, ink.Accent.Text(c.asked), ink.Plain.Text(count)), line(ink.Strong, a.cells[0])}
	for _, row := range a.cells[1+c.top : 1+min(c.top+room, total)] {
		lines = append(lines, line(ink.Plain, row))
	}
	return lines
}

// tableNames tells what there is to ask about.
func tableNames(r *moment.Run, width int) (lines []ink.Line) {
	for _, schema := range r.Plan.Schemas() {
		for _, t := range schema.Tables {
			if lines == nil {
				lines = []ink.Line{ink.Plain.Text("Try SELECT * FROM " + t.Spelling()), nil}
			}
			var columns []string
			for _, name := range t.Columns {
				columns = append(columns, store.Spelling(name))
			}
			lines = append(lines, ink.Wrap(width, ink.Join(ink.Strong.Text(t.Spelling()), ink.Plain.Text(" ("+strings.Join(columns, ", ")+")")))...)
		}
	}
	return lines
}
