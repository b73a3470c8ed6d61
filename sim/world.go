// Package sim puts the parts of a world together, makes its moves and gives its result.
package sim

import (
	"sagasim/scenarios"
	"sagasim/sim/check"
	"sagasim/sim/coordinator"
	"sagasim/sim/fault"
	"sagasim/sim/job"
	"sagasim/sim/kernel"
	"sagasim/sim/network"
	"sagasim/sim/node"
	"sagasim/sim/plan"
	"sagasim/sim/saga"
	"sagasim/sim/script"
	"sagasim/sim/service"
	"sagasim/sim/tables"
	"sagasim/sim/trace"
	"sagasim/sim/txn"
	"sagasim/store"
)

// Options says what a run records besides its verdict.
type Options struct {
	// Trace keeps the events.
	Trace bool
	// NoDigest spares the work of the digest, where nobody reads it.
	NoDigest bool
	// Draws keeps the hits of the faults that have a chance.
	Draws bool
	// Audit keeps sim.commits, even if no expectation asks for it.
	Audit bool
	// TimeInvariants times how long each invariant is false, which costs a query after every commit.
	TimeInvariants bool
	// Advise plays the run again for each safeguard that may cure a finding, and names those that do in its advice.
	Advise bool
	// Until stops the run after that moment, unless it is zero.
	Until scenarios.Duration
	// Interrupt is asked now and then, unless it is nil. An error stops the run, which is then incomplete.
	Interrupt func() error
}

// World is one run of a scenario. It serves one goroutine.
type World struct {
	plan    *plan.Plan
	options Options
	// recorder is nil in a search.
	recorder *trace.Recorder

	kernel      *kernel.Kernel
	registry    *saga.Registry
	faults      *fault.Injector
	network     *network.Network
	nodes       *node.Nodes
	databases   *txn.Databases
	services    *service.Services
	coordinator *coordinator.Host
	jobs        *job.Jobs
	tables      *tables.Tables
	checks      *check.Checks
	client      client
	playback    playback
	limits      timeLimits
	ties        ties
	// entries is room for pending, and prospect for foresee.
	entries  []*kernel.Entry
	prospect prospect
	// watched is that of a search's Abstraction.
	watched *plan.Node

	// current is the entry of the move in hand, and struck says that it has brought a fault.
	current kernel.Entry
	struck  bool
	// steps counts the moves of the timed run, and announced the findings that have had their event.
	steps, announced int
	// outcomesSeen is the registry's version when the invariants were last looked at.
	outcomesSeen uint64
}

// New makes a world at the start of its scenario. Close it when done.
func New(p *plan.Plan, options Options) (*World, error) {
	lines, err := script.Parse(p.Scenario)
	if err != nil {
		return nil, err
	}
	w, err := assemble(p, options, &trace.Recorder{Keep: options.Trace, NoDigest: options.NoDigest})
	if err != nil {
		return nil, err
	}
	w.recorder.Listen(w.tables.Watch)
	w.recorder.Listen(w.checks.Watch)
	if !options.Trace {
		w.network.PackQueues()
	}
	w.playback.lines = lines
	w.boot(len(lines) > 0 && !lines[0].Timed, len(lines) > 0)
	return w, nil
}

// assemble makes each part from those that it stands on, and then tells each whom to call back.
func assemble(p *plan.Plan, options Options, recorder *trace.Recorder) (*World, error) {
	k := kernel.New(p, recorder)
	w := &World{plan: p, options: options, recorder: recorder, kernel: k, registry: saga.New(p, k)}
	var err error
	w.databases, err = txn.Open(p, k, w.registry)
	if err != nil {
		return nil, err
	}
	w.faults = fault.New(p, k, w.registry)
	w.network = network.New(p, k, w.registry, w.faults)
	w.nodes = node.New(p, k, w.registry, w.faults, w.network)
	w.coordinator = coordinator.New(p, k, w.registry, w.faults, w.nodes, w.databases)
	w.services = service.New(service.Parts{
		Plan: p, Kernel: k, Registry: w.registry, Faults: w.faults, Network: w.network, Nodes: w.nodes, Databases: w.databases,
	})
	w.tables = tables.New(p, k, w.registry, w.databases, options.Audit)
	w.checks = check.New(check.View{
		Plan: p, Kernel: k, Registry: w.registry, Network: w.network, Nodes: w.nodes, Databases: w.databases,
		Services: w.services, Coordinator: w.coordinator, Tables: w.tables,
	})
	w.client.define(w)
	w.jobs = job.New(job.Parts{Plan: p, Kernel: k, Registry: w.registry, Nodes: w.nodes, Databases: w.databases})
	w.playback.world = w
	w.limits.define(w)
	w.ties.define(w)

	k.Calls, k.NextLimit = w.coordinator, w.limits.next
	w.faults.Nodes, w.faults.KeepDraws = w.nodes, options.Draws
	w.jobs.NextLimit, w.jobs.Services = w.limits.nextOf, w.services
	w.network.OnLoss = w.services.Lost
	w.nodes.OnStop = []func(plan.NodeID){w.jobs.Crash, w.services.Crash, w.coordinator.Crash, w.databases.Wipe}
	w.nodes.OnRestart = []func(plan.NodeID){w.databases.Rebuild}
	w.registry.Observer, w.databases.Observer, w.services.Observer, w.coordinator.Observer = w.checks, w.checks, w.checks, w.checks
	w.checks.Invariants.Timed = options.TimeInvariants
	return w, nil
}

// boot begins a run. Choices says that its moves may bring faults.
func (w *World) boot(untimed, choices bool) {
	w.kernel.Boot(untimed)
	w.faults.Boot(choices)
	w.client.schedule()
	w.jobs.Boot()
	w.endMove()
}

// Close frees the world's databases.
func (w *World) Close() {
	w.checks.Close()
	w.tables.Close()
	w.databases.Close()
}

// Plan is the compiled scenario.
func (w *World) Plan() *plan.Plan { return w.plan }

// Over says that the run has ended, and has been judged.
func (w *World) Over() bool { return w.tables.Over }

// Err is the mistake that stopped the run, if one did: SQL that fails only when it is run.
func (w *World) Err() error { return w.kernel.Err() }

// Trace is the events so far, if they are kept.
func (w *World) Trace() *trace.Trace { return &trace.Trace{Plan: w.plan, Events: w.recorder.Events} }

// ForgetEvents lets go of the events so far, so that Trace begins with the next.
func (w *World) ForgetEvents() { w.recorder.Events = w.recorder.Events[:0] }

// Outcome is how a saga stands. It is empty before the saga is launched.
func (w *World) Outcome(saga int32) scenarios.Outcome {
	return w.registry.Records()[saga].Outcome(w.Over())
}

// Committed lists the works whose SQL has committed.
func (w *World) Committed() []*plan.Work { return w.databases.Ran() }

// Query runs a SELECT over all services and the sim tables as they are now, and gives up to limit rows.
func (w *World) Query(sql string, limit int) (columns []string, rows [][]store.Value, err error) {
	columns, rows, err = w.tables.Query(sql, limit)
	if err != nil {
		return nil, nil, plan.Blame("query", err, scenarios.SQL{Text: sql})
	}
	return columns, rows, nil
}

// Save writes one database into an empty file: a service's, or with plan.Nowhere the sim tables.
func (w *World) Save(service plan.NodeID, path string) error { return w.tables.Save(service, path) }
