package tui

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/ink"
)

// eventPage shows the SQL behind the event at the cursor. What that read comes from playing the run again.
type eventPage struct {
	// run and cursor are where the subjects are from.
	run      *moment.Run
	cursor   int
	subjects []subject
	busy     *background
	mistake  error
	reader
}

func (m *model) openEvent() tea.Cmd {
	page := &eventPage{}
	m.open(page)
	return page.follow(m)
}

// followRun has an open event catch up with a run that has been played again.
func (m *model) followRun() tea.Cmd {
	for _, o := range m.overlays {
		if page, ok := o.(*eventPage); ok {
			return page.follow(m)
		}
	}
	return nil
}

func (v *eventPage) update(m *model, msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyMsg)
	if !ok {
		return nil
	}
	if m.place() != inRun {
		v.close(m)
		return m.press(key.String())
	}
	switch name := key.String(); name {
	case "esc", "enter", "q":
		v.close(m)
		return nil
	case "?":
		m.openScreenHelp("The SQL of the event at the cursor. Under each statement are its variables, the rows that it read, and what it changed.",
			keyHelp{"←→", "The event before, or after"}, keyHelp{"↑↓", "Scroll"}, keyHelp{"t", "The saga as a graph"}, keyHelp{"o", "Open this SQL in your editor"})
		return nil
	case "t":
		v.close(m)
		return m.openGraph(0)
	case "o":
		if len(v.subjects) == 0 {
			return m.edit(m.player.base.Pos)
		}
		return m.edit(leading(v.subjects).place(v.run))
	default:
		if !m.player.stepOwn(name) {
			v.press(name)
		}
	}
	return v.follow(m)
}

func (v *eventPage) close(m *model) {
	v.busy.drop()
	m.close()
}

// stepOwn takes a key, and says if it is one that steps. It passes over the steps of a pair in which only the other run moves.
func (p *player) stepOwn(key string) bool {
	by := map[string]int{"left": -1, "h": -1, "right": 1, "l": 1}[key]
	for from := p.run.Cursor(); by != 0 && p.run.Cursor() == from; {
		before, _ := p.position()
		p.step(by)
		if after, _ := p.position(); after == before {
			break
		}
	}
	return by != 0
}

// follow turns to the event at the cursor, if that is another.
func (v *eventPage) follow(m *model) (cmd tea.Cmd) {
	r := m.player.run
	if r == v.run && r.Cursor() == v.cursor {
		return nil
	}
	v.busy.drop()
	*v = eventPage{run: r, cursor: r.Cursor(), subjects: subjectsOf(r)}
	asked, last := map[int]*trace.Event{}, 0
	for _, s := range v.subjects {
		if s.decisive {
			asked[s.index], last = s.Event, s.index
		}
	}
	if len(asked) == 0 {
		return nil
	}
	v.busy, cmd = inBackground(func(ctx context.Context, _ search.Options) (found map[int]sim.Evidence, err error) {
		err = moment.Replay(ctx, r.Plan.Scenario, sim.Options{Audit: true, NoDigest: true}, 0, func(w *sim.World) error {
			found = w.Inspect(asked)
			for len(w.Trace().Events) <= last && ctx.Err() == nil && w.Step() {
				continue
			}
			return w.Err()
		})
		return found, err
	}, func(_ *model, found map[int]sim.Evidence, err error) tea.Cmd {
		v.mistake = err
		for i := range v.subjects {
			v.subjects[i].evidence = found[v.subjects[i].index]
		}
		return nil
	})
	return cmd
}

func (v *eventPage) draw(m *model, screen []ink.Line) []ink.Line {
	// A mistake that has been saved shows in its place.
	if m.place() != inRun {
		return screen
	}
	r, width := v.run, max(1, m.width-frameWidth)
	var blocks [][]ink.Line
	for _, s := range v.subjects {
		blocks = append(blocks, s.tell(r, width))
	}
	if len(blocks) == 0 {
		blocks = append(blocks, noSubject(m.player.run, width))
	}
	title := ink.Title.Text(fmt.Sprintf(" Event %d of %d, at %s ", v.cursor, len(r.Beats)-1, clock(r.Beats[v.cursor].At)))
	if v.busy.running() {
		title = ink.Join(title, ink.Warn.Text("asking… "))
	}
	frame := v.box(title, append(paragraphs(blocks...), complaint(v.mistake, width)...), m.width, m.height-barsHeight)
	return m.withNotice(m.fullScreen(screen[0], frame, "←→ step", "↑↓ scroll", "t graph", "o edit", "esc close"))
}

func noSubject(r *moment.Run, width int) []ink.Line {
	switch {
	case r.Cursor() == 0:
		return ink.Plain.WrapKeyed("Nothing has happened yet. [→] goes to the first event.", width)
	case r.AtEnd():
		return ink.Plain.WrapKeyed("There are no more events. [←] goes back to the last.", width)
	}
	return paragraphs(ink.Plain.Wrap(sentence(r), width), ink.Dim.Wrap("No step has a part in this event.", width))
}
