package moment

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/trace"
	"sagasim/store"
)

// folder holds the indexes that only the one pass over the trace needs.
type folder struct {
	*Run
	j       *journal
	tables  map[*store.Table]*Table
	books   map[book]*Table
	rows    map[rowKey]*Row
	locks   map[holder][]store.Row
	sagas   map[int32]*Saga
	passing map[uint64]*Flight
	queued  map[*protocol.Message]*Flight
	// loners has the transactions that met no other, by their moves.
	loners map[int]*trace.Transaction
	// waits has each saga's Locked events that still hold, and awaiting the nodes that have held a request back for a signal.
	waits    map[int32][]*trace.Event
	awaiting map[holder]bool
	// postings has the messages that bring events, and published how often each event has been drawn.
	postings  map[*protocol.Message]*posting
	published map[publication]int
	wholes    map[int32]*whole
}

func (r *Run) fold() error {
	f := &folder{
		Run: r, j: &r.journal, tables: map[*store.Table]*Table{}, books: map[book]*Table{}, rows: map[rowKey]*Row{},
		locks: map[holder][]store.Row{}, sagas: map[int32]*Saga{}, passing: map[uint64]*Flight{}, queued: map[*protocol.Message]*Flight{},
		loners: map[int]*trace.Transaction{}, waits: map[int32][]*trace.Event{}, awaiting: map[holder]bool{},
		postings: map[*protocol.Message]*posting{}, published: map[publication]int{}, wholes: map[int32]*whole{},
	}
	r.Transactions = r.Trace.Transactions()
	f.findLoners()
	for _, n := range r.Plan.Nodes[:r.Plan.Services] {
		if err := f.firstRows(n); err != nil {
			return err
		}
	}
	f.endBeat(0)
	held := holds{}
	r.holders = map[*Row]*[]int32{}
	for i := range r.Events {
		e := &r.Events[i]
		f.foldNode(e)
		f.draw(i, e)
		f.foldFlight(i, e)
		f.foldSaga(e)
		f.foldWhole(i, e)
		f.foldRows(e)
		f.foldBooks(e)
		f.foldWaits(e)
		held.fold(f, i, e)
		last := i == len(r.Events)-1
		// What the end of the run finds belongs to the last beat, which also gives the final outcomes.
		if last && e.Kind != trace.Found || !last && (!f.together(e, &r.Events[i+1]) || f.endsStep(e)) {
			if len(r.Lines) > r.Beats[len(r.Beats)-1].Lines {
				f.endBeat(i + 1)
			}
		}
	}
	f.finish()
	r.cursor = len(r.Beats) - 1
	slices.SortStableFunc(r.Tables, func(a, b *Table) int { return int(a.Kind) - int(b.Kind) })
	f.chooseLanes()
	f.addValues()
	return nil
}

func (f *folder) finish() {
	if f.Result != nil {
		for _, s := range f.Sagas {
			f.setOutcome(s, f.Result.Outcome(int(s.Index)))
		}
	}
	f.endBeat(len(f.Events))
}

func (f *folder) endBeat(events int) {
	b := Beat{Events: events, Lines: len(f.Lines), Saga: trace.NoSaga, Running: f.Outcomes[slices.Index(Outcomes[:], scenarios.Running)], swaps: len(f.journal)}
	if events > 0 {
		b.At = f.Events[events-1].At
	}
	if n := len(f.Beats); n > 0 {
		b.Saga = f.Beats[n-1].Saga
		for _, l := range f.Lines[f.Beats[n-1].Lines:] {
			if b.Found = b.Found || l.Tag.Look == Found; l.Saga != trace.NoSaga {
				b.Saga = l.Saga
			}
		}
	}
	f.Beats = append(f.Beats, b)
}

func (f *folder) foldNode(e *trace.Event) {
	switch e.Kind {
	case trace.Down:
		set(f.j, &f.Down, append(slices.Clip(f.Down), e.Node))
	case trace.Up:
		set(f.j, &f.Down, slices.DeleteFunc(slices.Clone(f.Down), func(id plan.NodeID) bool { return id == e.Node }))
	case trace.Awaiting:
		f.awaiting[holder{e.Node, e.Saga}] = true
	case trace.Found:
		push(f.j, &f.Findings, e.Finding)
	}
}

// chooseLanes puts the client first if it sends a signal, then a coordinator that stands alone, and then the services that are in play.
// A broker that carries events takes the coordinator's place or, where there is one, comes last.
func (f *folder) chooseLanes() {
	p := f.Plan
	used := map[plan.NodeID]bool{}
	for _, l := range f.Lines {
		used[l.From], used[l.To] = true, true
	}
	for _, a := range p.Actions() {
		used[a.Node.ID] = true
		// A saga of handlers alone leaves the coordinator idle.
		used[p.Coordinator] = used[p.Coordinator] || a.Job == nil && a.Step()
	}
	if slices.ContainsFunc(f.Events, func(e trace.Event) bool { return e.Message != nil && f.Signals(e.Message) }) {
		f.Lanes = append(f.Lanes, p.Client)
	}
	events := slices.ContainsFunc(f.Lines, func(l Line) bool { return l.Event })
	led := p.Coordinator != plan.Nowhere && used[p.Coordinator]
	if led && int(p.Coordinator) >= p.Services {
		f.Lanes = append(f.Lanes, p.Coordinator)
	}
	if events && !led {
		f.Lanes = append(f.Lanes, p.Broker)
	}
	for _, n := range p.Nodes[:p.Services] {
		if used[n.ID] {
			f.Lanes = append(f.Lanes, n.ID)
		}
	}
	if events && led {
		f.Lanes = append(f.Lanes, p.Broker)
	}
}

func (f *folder) twoPhase(w *plan.Work) bool {
	return w.Action.Node.Prepares && w.Action.Step()
}
