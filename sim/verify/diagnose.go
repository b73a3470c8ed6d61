package verify

import (
	"context"
	"slices"
	"strconv"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/sim/trace"
)

// rival is the model's service under another design.
type rival struct {
	// settings are the service's own keys that differ.
	settings []scenarios.Setting
	model    *model
	close    func()
}

// otherDesigns lists those that a sequence could tell from the service's own, with the fewest changes first.
func (m *Mapping) otherDesigns() (designs [][]scenarios.Setting) {
	barrier := scenarios.Setting{Key: scenarios.ServiceKey(m.Live.Service, "barrier"), Value: strconv.FormatBool(!m.node.Barrier)}
	designs = append(designs, []scenarios.Setting{barrier})
	for _, dedup := range []scenarios.Dedup{scenarios.Inbox, scenarios.NoDedup, scenarios.MessageID} {
		if dedup != m.node.Dedup && (dedup != scenarios.MessageID || m.numbered) {
			s := scenarios.Setting{Key: scenarios.ServiceKey(m.Live.Service, "dedup"), Value: string(dedup)}
			designs = append(designs, []scenarios.Setting{s}, []scenarios.Setting{s, barrier})
		}
	}
	slices.SortStableFunc(designs, func(a, b []scenarios.Setting) int { return len(a) - len(b) })
	return designs
}

func (m *Mapping) newRival(settings []scenarios.Setting) (*rival, error) {
	sc, err := m.plan.Scenario.With(settings...)
	if err != nil {
		return nil, err
	}
	p, err := sim.Compile(sc)
	if err != nil {
		return nil, err
	}
	own, err := newModel(p, m.Live)
	if err != nil {
		p.Close()
		return nil, err
	}
	return &rival{settings, own, func() {
		own.close()
		p.Close()
	}}, nil
}

// weedRivals keeps the designs that would have done all that the real service has in a trial.
func (p *player) weedRivals(t *trial) {
	p.rivals = slices.DeleteFunc(p.rivals, func(r *rival) bool {
		expected, err := r.model.play(t.requests, t.sources)
		for i := range expected {
			if !t.agrees(i, expected, r.model) {
				return true
			}
		}
		return err != nil
	})
}

// Diagnosis is a design that the real service follows, and what comes of that.
type Diagnosis struct {
	Settings []scenarios.Setting
	// Search has as few Faults as it takes to find something New, which the model's own design does not have.
	Search *sim.Result
	Faults int
	New    []sim.Counterexample
}

func (m *Mapping) diagnose(ctx context.Context, settings []scenarios.Setting, options search.Options) (*Diagnosis, error) {
	d := &Diagnosis{Settings: settings}
	for faults := 0; faults <= m.Scenario.Explore.Faults && d.New == nil && ctx.Err() == nil; faults++ {
		own, explore := *m.Scenario, *m.Scenario.Explore
		explore.Faults, own.Explore, own.Moves = faults, &explore, nil
		other, err := own.With(settings...)
		if err != nil {
			return nil, err
		}
		before, err := search.Check(ctx, &own, sim.Options{}, options)
		if err != nil {
			return nil, err
		}
		if d.Search, err = search.Check(ctx, other, sim.Options{}, options); err != nil || d.Search.Search == nil {
			return d, err
		}
		d.Faults = faults
		for _, c := range d.Search.Search.Counterexamples {
			if !c.Finding.Harmless && !slices.ContainsFunc(before.Findings, func(f *trace.Finding) bool { return f.Key == c.Finding.Key }) {
				d.New = append(d.New, c)
			}
		}
	}
	return d, nil
}
