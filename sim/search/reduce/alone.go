package reduce

import (
	"sagasim/sim"
	"sagasim/sim/check/serial"
	"sagasim/sim/plan"
)

// NewAlone makes a worker that has the traffic of one saga at a time. The reductions must be sound for the plan. Close it when done.
func NewAlone(p *plan.Plan, sound Set) (*Worker, *sim.Solo, error) {
	private := privateServices(p, sound)
	w, err := newWorker(p, sound, private)
	if err != nil {
		return nil, nil, err
	}
	return w, sim.NewSolo(w.Explorer, private, loosens(p)), nil
}

// privateServices marks those in which a saga can be noticed by no other, and by no check before the end.
func privateServices(p *plan.Plan, sound Set) []bool {
	// Sagas that are judged together are replayed whole.
	together := p.Prepares || serial.NewContention(p).Possible
	divisible, private := serial.Divisible(p), make([]bool, p.Services)
	for _, n := range p.Nodes[:p.Services] {
		interleaves := n.Interleaves() && (!sound.WholeTransactions || divisible[n.ID] != nil)
		private[n.ID] = !together && !interleaves
	}
	for _, w := range p.Works() {
		if w.Action.Wait != nil || watched(p, w) {
			private[w.Action.Node.ID] = false
		}
	}
	return serial.Private(p, private)
}
