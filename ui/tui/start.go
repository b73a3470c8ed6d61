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
		inputs, f.entries = business.Sagas[slices.Index(saga.options, saga.Value())].Input, []*entry{saga}
		for _, in := range inputs {
			f.entries = append(f.entries, &entry{label: in.Name, field: newField(inputText(in))})
		}
	}
	if saga.changed(); len(saga.options) == 1 {
		f.chosen = min(1, len(inputs))
	}
	f.submit = func(m *model) tea.Cmd {
		var given []scenarios.Input
		for i, in := range inputs {
			text := f.entries[i+1].Value()
			if text == inputText(in) {
				continue
			}
			value := scenarios.ParseValue(text)
			switch plain := len(in.Pick) == 0; {
			case plain && in.Value.Kind != scenarios.Text && value.Kind == scenarios.Text:
				f.chosen, f.mistake = i+1, fmt.Errorf("%s takes a number, not %q", in.Name, text)
				return nil
			case plain && in.Value.Kind == scenarios.Text && value.Kind != scenarios.Text:
				value = scenarios.Value{Kind: scenarios.Text, Text: text}
			}
			given = append(given, scenarios.Input{Name: in.Name, Value: value})
		}
		if _, f.mistake = m.player.scenario.WithStart(saga.Value(), r.Beat().At, given...); f.mistake != nil {
			return nil
		}
		m.close()
		return m.act(edit.At(m.player.run).Start(saga.Value(), given), "Started another "+saga.Value()+". u takes it back.")
	}
	m.open(f)
	return nil
}

// inputText is empty for an input that is drawn from the seed.
func inputText(in scenarios.Input) string {
	if in.Ranged || len(in.Pick) > 0 {
		return ""
	}
	return in.Value.String()
}
