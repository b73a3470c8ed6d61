package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/ui/moment"
	"sagasim/ui/tui/graph"
	"sagasim/ui/tui/ink"
)

// graphPage shows the model, how it stands at the cursor, and the SQL of the chosen node.
type graphPage struct {
	plan  *plan.Plan
	parts []graph.Part
	// choices are the nodes that have SQL to show.
	choices []*graph.Node
	chosen  int
	// zoomed gives the SQL the screen, and the arrows.
	zoomed bool
	sql    reader
}

// openGraph chooses the step that the event is about.
func (m *model) openGraph(int) tea.Cmd {
	v, r := &graphPage{}, m.player.run
	v.follow(r)
	if all := subjectsOf(r); len(all) > 0 {
		a := leading(all).work.Action
		v.chosen = max(0, slices.IndexFunc(v.choices, func(n *graph.Node) bool {
			return n.Action != nil && n.Name == a.Name && n.Action.Definition == a.Definition
		}))
	}
	m.open(v)
	return nil
}

// follow lays the model out again after a reload.
func (v *graphPage) follow(r *moment.Run) {
	if v.plan == r.Plan {
		return
	}
	v.plan, v.parts, v.choices = r.Plan, graph.Of(r.Plan), nil
	for _, part := range v.parts {
		for _, row := range part.Rows {
			if n := row.Node; n != nil && (n.Action != nil || n.Invariant != nil) {
				v.choices = append(v.choices, n)
			}
		}
	}
	v.chosen = clamp(v.chosen, 0, len(v.choices)-1)
}

// choice is nil in a model that has nothing to choose.
func (v *graphPage) choice() *graph.Node {
	if len(v.choices) == 0 {
		return nil
	}
	return v.choices[v.chosen]
}

func (v *graphPage) place() scenarios.Pos {
	switch n := v.choice(); {
	case n == nil:
		return v.plan.Scenario.Pos
	case n.Invariant != nil:
		return n.Invariant.Pos
	default:
		return v.plan.Pos(n.Action)
	}
}

func (v *graphPage) update(m *model, msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyMsg)
	if !ok {
		return nil
	}
	if m.place() != inRun {
		m.close()
		return m.press(key.String())
	}
	v.follow(m.player.run)
	switch name := key.String(); {
	case name == "enter", name == "z", name == "esc" && v.zoomed:
		v.zoomed, v.sql = !v.zoomed, reader{}
	case name == "esc", name == "t", name == "q":
		m.close()
	case name == "?":
		m.openScreenHelp("The model's steps and invariants, each marked with how it stands at the cursor.",
			keyHelp{"↑↓", "Choose one, and show its SQL"}, keyHelp{"←→", "Step through the run"}, keyHelp{"enter", "Give its SQL the whole screen"}, keyHelp{"o", "Open it in your editor"})
	case name == "o":
		return m.edit(v.place())
	case m.player.stepOwn(name):
	case v.zoomed:
		v.sql.press(name)
	default:
		v.chosen = clamp(v.chosen+linesOf(name, pageLines), 0, len(v.choices)-1)
	}
	return nil
}

func (v *graphPage) draw(m *model, screen []ink.Line) []ink.Line {
	// A mistake that has been saved shows in its place.
	if m.place() != inRun {
		return screen
	}
	v.follow(m.player.run)
	if v.zoomed {
		frame := v.sql.box(v.sqlTitle(), v.listing(m.width-frameWidth), m.width, m.height-barsHeight)
		return m.withNotice(m.fullScreen(screen[0], frame, "↑↓ scroll", "o edit", "esc graph"))
	}
	frame := v.frames(m.player, m.width, m.height-barsHeight)
	return m.withNotice(m.fullScreen(screen[0], frame, "↑↓ choose", "←→ step", "enter all its SQL", "o edit", "esc close"))
}
