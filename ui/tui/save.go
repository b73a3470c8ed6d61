package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/search"
	"sagasim/ui/report"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

const (
	greenTest = "green: it expects these findings, as a demonstration"
	redTest   = "red: it fails until the bug is fixed"
)

func (m *model) openSave(int) tea.Cmd {
	p := m.player
	result, proved := p.run.Result, p.proved
	if result == nil || result.Incomplete != "" {
		m.say(ink.Warn, "This run has no verdict, so there is nothing to expect of it.")
		return nil
	}
	name := &entry{label: "name", field: newField("my-" + strings.TrimPrefix(p.scenario.Base, "my-"))}
	path := &entry{label: "file", field: newField(cmp.Or(m.savedTo, "saved.toml"))}
	proof := &entry{label: "proof", field: newField("")}
	f := &form{title: "Save as a test", verb: "save", entries: []*entry{name, path},
		intro: "The whole run is saved as a scenario. " + ending(p.run)}
	expects := &entry{label: "test", field: newField(greenTest), options: []string{greenTest, redTest}}
	if len(edit.Harmful(result)) > 0 {
		f.entries = append(f.entries, expects)
	}
	if proved != nil {
		proof.options = []string{"also search " + searchWords(*proved), "only this run"}
		proof.set(proof.options[0])
		f.entries = append(f.entries, proof)
	}
	f.submit = func(m *model) tea.Cmd {
		title, file := strings.TrimSpace(name.Value()), strings.TrimSpace(path.Value())
		if title == "" || file == "" {
			f.mistake = errors.New("it needs both a name and a file")
			return nil
		}
		sc := edit.Saved{Scenario: edit.Test(result, title, nil)}
		switch {
		case expects.Value() == redTest:
			sc = edit.Saved{Scenario: edit.RedTest(result, title), Red: true}
		case proved != nil && proof.Value() == proof.options[0]:
			sc.Scenario = edit.Test(result, title, proved)
		}
		return saveFrom(f, sc, file, edit.Create)
	}
	m.open(f)
	return nil
}

func searchWords(e scenarios.Explore) string {
	if e.Runs > 0 {
		return report.Count(e.Runs, "random run")
	}
	return "every run with up to " + report.Count(e.Faults, "fault")
}

// saveFrom keeps the form open until the file has been written.
func saveFrom(f *form, sc edit.Saved, path string, how edit.Saving) (cmd tea.Cmd) {
	f.busy, cmd = inBackground(func(ctx context.Context, options search.Options) (struct{}, error) {
		return struct{}{}, edit.Save(ctx, sc, path, how, options)
	}, func(m *model, _ struct{}, err error) tea.Cmd {
		again := func(how edit.Saving) func(*model) tea.Cmd {
			return func(*model) tea.Cmd { return saveFrom(f, sc, path, how) }
		}
		switch {
		case errors.Is(err, edit.ErrExists):
			return m.offer("Save as a test", "", menuPage{path + " exists already.", []menuItem{
				{"a", ink.Good.Text("add"), "The scenario goes at its end, and the rest stays.", again(edit.Append)},
				{"o", ink.Bad.Text("overwrite"), "All that it holds now is lost.", again(edit.Replace)},
				{"c", ink.Plain.Text("cancel"), "Choose another file.", func(*model) tea.Cmd { return nil }},
			}})
		case err != nil:
			f.mistake = err
		default:
			m.close()
			m.savedTo = path
			outcome := "passes it"
			if sc.Red {
				outcome = "fails until the model, or the design in that file, is fixed"
			}
			m.say(ink.Good, fmt.Sprintf("Saved %s. `sagasim run %s` %s.", sc.Name, path, outcome))
		}
		return nil
	})
	return cmd
}
