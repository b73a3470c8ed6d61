package export

import (
	"slices"

	"sagasim/sim/trace"
)

// resumed gives the handling whose open transaction goes on in the move that begins at event i, or nil.
func (t *tracer) resumed(i int) *span {
	for j := i; j < len(t.Events) && t.Events[j].Move == t.Events[i].Move; j++ {
		e, tx := &t.Events[j], t.Transactions[j]
		switch {
		case tx == nil:
		case e.Message != nil && t.handlings[e.Flight] != nil:
			// Copies share a transaction, and only their flights tell them apart.
			return t.handlings[e.Flight]
		default:
			return t.running[tx]
		}
	}
	return nil
}

// poll takes an event of a job. Each round is a span with no parent.
func (t *tracer) poll(i int, e *trace.Event) {
	tx := t.Transactions[i]
	if tx != nil && t.idle(tx) {
		return
	}
	if t.handling == nil || t.handling.work != e.Work {
		t.handling = t.begin(i, internal, nil)
	}
	s := t.handling
	if tx != nil {
		t.running[tx] = s
	}
	if e.Kind == trace.Failed {
		s.failure = e.Note
	}
	s.last, s.events = i, append(s.events, i)
}

// idle says that a job's round has found nothing to do, and has met nobody.
func (t *tracer) idle(tx *trace.Transaction) bool {
	return tx.Race == 0 && !slices.Contains([]trace.Kind{trace.Committed, trace.Failed}, t.Events[tx.Last].Kind)
}
