package sim

import (
	"sagasim/sim/plan"
	"sagasim/store"
)

type searchMemory struct {
	violated  map[store.Hash][][]store.Value
	ran       map[*plan.SQL]bool
	remembers bool
}
type rowHashes struct{}
type sagaHash struct{ valid bool }

func (w *World) hashRows([]store.Change) {}
