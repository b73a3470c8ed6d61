package txn

import "sagasim/sim/trace"

// TellStatements records those of a transaction that took no time, and that is part of a longer one which has yet to commit.
func (d *Databases) TellStatements(t *Txn) {
	if t.Result == nil || !d.kernel.Recording() {
		return
	}
	for i, reply := range t.Result.Replies {
		d.kernel.Emit(trace.Event{
			Kind: trace.Executed, Saga: t.Saga.Index, Node: t.Work.Action.Node.ID, Work: t.Work, Attempt: int32(i),
			Changes: reply.Changes, Note: tellReply(t.Work.SQL.Tx.Statements[i], reply),
		})
	}
}
