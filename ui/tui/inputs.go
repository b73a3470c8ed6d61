package tui

import (
	"fmt"

	"sagasim/scenarios"
)

// askFor gives a form an entry for each input, after its first few.
func (f *form) askFor(inputs []scenarios.Input, first ...*entry) {
	f.entries = first
	for _, in := range inputs {
		f.entries = append(f.entries, &entry{label: in.Name, field: newField(inputText(in))})
	}
}

// given lists the inputs that were changed. After a mistake in one, the form shows that.
func (f *form) given(inputs []scenarios.Input) (given []scenarios.Input) {
	first := len(f.entries) - len(inputs)
	for i, in := range inputs {
		text := f.entries[first+i].Value()
		if text == inputText(in) {
			continue
		}
		value := scenarios.ParseValue(text)
		switch plain := len(in.Pick) == 0; {
		case plain && in.Value.Kind != scenarios.Text && value.Kind == scenarios.Text:
			f.chosen, f.mistake = first+i, fmt.Errorf("%s takes a number, not %q", in.Name, text)
			return nil
		case plain && in.Value.Kind == scenarios.Text && value.Kind != scenarios.Text:
			value = scenarios.Value{Kind: scenarios.Text, Text: text}
		}
		given = append(given, scenarios.Input{Name: in.Name, Value: value})
	}
	return given
}

// inputText is empty for an input that is drawn from the seed.
func inputText(in scenarios.Input) string {
	if in.Drawn() {
		return ""
	}
	return in.Value.String()
}
