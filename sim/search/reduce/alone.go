package reduce

import (
	"sagasim/sim"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
)

// NewAlone makes a worker that has the traffic of one saga at a time. The reductions must be sound for the plan. Close it when done.
func NewAlone(p *plan.Plan, sound Set) (*Worker, *sim.Solo, error) {
	sound.Pauses = true
	x, err := sim.NewExplorer(p, sound.Abstraction)
	if err != nil {
		return nil, nil, err
	}
	private := privateServices(x)
	// This comes first, as a worker asks whether it is alone.
	solo := sim.NewSolo(x, private, loosens(p))
	return newWorker(x, sound, private), solo, nil
}

// privateServices marks those in which a saga can be noticed by no other, and by no check before the end.
func privateServices(x *sim.Explorer) []bool {
	p := x.Plan()
	// Sagas that are judged together are replayed whole.
	together, private := p.Prepares || x.Judges(), make([]bool, p.Services)
	for _, n := range p.Nodes[:p.Services] {
		private[n.ID] = !together && !x.Interleaves(n)
	}
	for _, w := range p.Works() {
		if w.Action.Wait != nil || watched(p, w) || x.LeavesAftermath(w.Action) {
			private[w.Action.Node.ID] = false
		}
	}
	return serial.Private(p, private)
}
