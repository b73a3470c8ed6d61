package moment

import (
	"context"

	"sagasim/scenarios"
	"sagasim/sim"
)

// InWorld lends a world at the start of its scenario.
func InWorld(sc *scenarios.Scenario, options sim.Options, use func(*sim.World) error) error {
	p, err := sim.Compile(sc)
	if err != nil {
		return err
	}
	defer p.Close()
	w, err := sim.New(p, options)
	if err != nil {
		return err
	}
	defer w.Close()
	return use(w)
}

// Replay plays a scenario until it has had so many events, or to its end, and lends out the world as it then is.
func Replay(ctx context.Context, sc *scenarios.Scenario, options sim.Options, events int, visit func(*sim.World) error) error {
	options.Trace = true
	return InWorld(sc, options, func(w *sim.World) error {
		if err := playTo(ctx, w, events, func() {}); err != nil {
			return err
		}
		return visit(w)
	})
}

func playTo(ctx context.Context, w *sim.World, events int, stepped func()) error {
	for len(w.Trace().Events) < events && ctx.Err() == nil && w.Step() {
		stepped()
	}
	return ctx.Err()
}
