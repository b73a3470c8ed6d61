package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/sim/plan"
	"sagasim/ui/moment"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// signalForm asks for a saga, one of its signals, and that signal's inputs.
type signalForm struct {
	form
	run          *moment.Run
	saga, signal *entry
}

func (m *model) openSignal(int) tea.Cmd {
	r := m.player.run
	ids := listening(r)
	switch {
	case !hasSignals(r):
		m.say(ink.Warn, "These sagas have no signal. Declare one as saga.NAME.signal.SIGNAL.")
		return nil
	case ids == nil:
		m.say(ink.Warn, "No saga that takes a signal is running at this moment.")
		return nil
	}
	f := &signalForm{run: r, saga: &entry{label: "to", field: newField(ids[0]), options: ids}, signal: &entry{label: "signal", field: newField("")}}
	if current := sagaID(r, m.player.sagas.current(r)); slices.Contains(ids, current) {
		f.saga.set(current)
	}
	f.form = form{title: "Send a signal", intro: fmt.Sprintf("A client sends it at %s.", clock(r.Beat().At)), verb: "send", chosen: 1, submit: f.send}
	f.saga.changed, f.signal.changed = f.listSignals, f.listInputs
	f.listSignals()
	m.open(&f.form)
	return nil
}

func hasSignals(r *moment.Run) bool {
	return slices.ContainsFunc(r.Plan.Groups, func(g plan.Group) bool { return len(g.Definition.Signals) > 0 })
}

// listening lists the ids of the unfinished sagas that have signals.
func listening(r *moment.Run) (ids []string) {
	for _, s := range r.Sagas {
		if s.Unfinished() && len(s.Definition.Signals) > 0 {
			ids = append(ids, r.Plan.ID(s.Index))
		}
	}
	return ids
}

func (f *signalForm) receiver() int32 { return f.run.Plan.Saga(f.saga.Value()) }

func (f *signalForm) definition() *plan.Definition { return f.run.Plan.Group(f.receiver()).Definition }

func (f *signalForm) chosenSignal() *plan.Signal { return f.definition().Signal(f.signal.Value()) }

func (f *signalForm) listSignals() {
	f.signal.options = nil
	for _, signal := range f.definition().Signals {
		f.signal.options = append(f.signal.options, signal.Name)
	}
	if !slices.Contains(f.signal.options, f.signal.Value()) {
		f.signal.set(f.signal.options[0])
	}
	f.listInputs()
}

func (f *signalForm) listInputs() { f.askFor(f.chosenSignal().Input, f.saga, f.signal) }

func (f *signalForm) send(m *model) tea.Cmd {
	signal := f.chosenSignal()
	given := f.given(signal.Input)
	if f.mistake != nil {
		return nil
	}
	m.close()
	// The file may have been reloaded meanwhile, so the saga goes by its id.
	return m.act(edit.At(m.player.run).Signal(f.saga.Value(), signal.Name, given), "Sent "+signal.Name+" to "+f.saga.Value()+". [u] takes it back.")
}
