package check

import "sagasim/sim/state"

// Private is what the checks remember of one saga in the services in which no other can notice it.
type Private struct{ ledgers ledgerTable }

// KeepApart leaves what happens in some services out of the State. No sagas may be judged together.
func (c *Checks) KeepApart(services []bool) { c.ledgers.apart = services }

// SavePrivate copies what has been left out.
func (c *Checks) SavePrivate(into *Private) { into.ledgers.CopyFrom(&c.ledgers.private) }

// LoadPrivate puts it back.
func (c *Checks) LoadPrivate(from *Private) { c.ledgers.private.CopyFrom(&from.ledgers) }

// HashPrivate adds it.
func (c *Checks) HashPrivate(h *state.Hasher) { c.ledgers.private.HashSagas(h, hashLedger) }
