package txn

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/state"
	"sagasim/sim/trace"
)

var stampTag = state.Tag("stamp")

// Stamps lists the moments at which an untimed run may have stored the time, at least as far back as KeepsStamps says. It is to read.
func (d *Databases) Stamps() []scenarios.Duration { return d.stamps }

// noteStamp takes a commit that has changed data, which may hold the time if its SQL reads that.
func (d *Databases) noteStamp(t *Txn) {
	now := d.kernel.Now()
	if d.KeepsStamps == 0 || !d.kernel.Untimed() || !t.Work.SQL.Clock() || slices.Contains(d.stamps, now) {
		return
	}
	d.stamps = slices.DeleteFunc(d.stamps, func(at scenarios.Duration) bool { return now-at > d.KeepsStamps })
	d.stamps = append(d.stamps, now)
}

func (d *Databases) hashStamps(h *state.Hasher) {
	for _, at := range d.stamps {
		h.Add(trace.NoSaga, stampTag.Mix(uint64(at)))
	}
}
