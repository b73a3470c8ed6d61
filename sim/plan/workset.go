package plan

// WorkSet is a set of works that can be compared. Works may share a place in it, and then come and go together.
type WorkSet uint64

// AllWorks has every work.
const AllWorks = ^WorkSet(0)

func (w *Work) bit() WorkSet { return 1 << ((w.Action.Definition.Index + w.Index) % 64) }

// Has says whether a work is in the set.
func (s WorkSet) Has(w *Work) bool { return s&w.bit() != 0 }

// Without takes one out.
func (s WorkSet) Without(w *Work) WorkSet { return s &^ w.bit() }
