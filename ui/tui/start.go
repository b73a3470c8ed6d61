package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/ui/tui/edit"
)

func (m *model) openStart(int) tea.Cmd {
	r := m.player.run
	business := r.Plan.Scenario.Model
	saga := &entry{label: "saga", field: newField(business.Sagas[0].Name), options: business.SagaNames()}
	f := &form{title: "Start another saga", intro: fmt.Sprintf("A client calls at %s, with this input.", clock(r.Beat().At)), verb: "start"}
	var inputs []scenarios.Input
	saga.changed = func() {
		inputs = business.Sagas[slices.Index(saga.options, saga.Value())].Input
		f.askFor(inputs, saga)
	}
	if saga.changed(); len(saga.options) == 1 {
		f.chosen = min(1, len(inputs))
	}
	f.submit = func(m *model) tea.Cmd {
		given := f.given(inputs)
		if f.mistake != nil {
			return nil
		}
		if _, f.mistake = m.player.scenario.WithStart(saga.Value(), r.Beat().At, given...); f.mistake != nil {
			return nil
		}
		m.close()
		return m.act(edit.At(m.player.run).Start(saga.Value(), given), "Started another "+saga.Value()+". [u] takes it back.")
	}
	m.open(f)
	return nil
}
