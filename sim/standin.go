package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// StandIn is a model's services outside any run: they answer the requests that they are handed, and all that they send is let lie.
type StandIn struct {
	world *Explorer
	last  service.Served
}

// NewStandIn makes one. The plan's scenario must have no faults. Close it when done.
func NewStandIn(p *plan.Plan) (*StandIn, error) {
	x, err := NewExplorer(p, Abstraction{Remember: true})
	if err != nil {
		return nil, err
	}
	s := &StandIn{world: x}
	x.services.OnServed = func(served service.Served) { s.last = served }
	return s, nil
}

// Close frees the databases.
func (s *StandIn) Close() { s.world.Close() }

// Reset goes back to the first rows.
func (s *StandIn) Reset() { s.world.Begin() }

// Serve answers a request at some time. The error is scenarios.Mistakes.
func (s *StandIn) Serve(m *protocol.Message, now scenarios.Duration) (service.Served, error) {
	w := s.world
	if w.registry.Get(m.Saga) == nil {
		w.registry.Launch(m.Saga)
	}
	w.kernel.AdvanceTo(now)
	s.last, w.current = service.Served{Verdict: protocol.Failed}, w.kernel.NewDelivery(m)
	w.services.Serve(&w.current)
	return s.last, w.Err()
}

// Data is what a service has committed.
func (s *StandIn) Data(id plan.NodeID) store.Source {
	return store.Source{DB: s.world.databases.DB(id), State: s.world.databases.Data(id)}
}
