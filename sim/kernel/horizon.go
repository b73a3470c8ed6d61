package kernel

import (
	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// maxRounds is how often an untimed run follows an endless retry that changes nothing, before it lets the retry lie.
const maxRounds = 2

// horizonOf leaves room for two sweeps, two timeouts, and two runs of a relay and of each job.
func horizonOf(p *plan.Plan) scenarios.Duration {
	horizon := p.Scenario.Horizon
	periods := []scenarios.Duration{p.Design.Reconcile, p.Design.Poll}
	for _, a := range p.Actions() {
		if a.Step() && p.Coordinated() {
			periods = append(periods, a.Timeout)
		}
	}
	for _, period := range periods {
		if period != scenarios.Forever {
			horizon = max(horizon, 2*period)
		}
	}
	for _, job := range p.Jobs {
		horizon = max(horizon, 2*job.Job.Every)
	}
	return horizon
}

// Begin starts the move in which an entry happens.
func (k *Kernel) Begin(e *Entry) {
	if !e.Held {
		k.AdvanceTo(e.At)
	}
	if e.Loose {
		e.At = k.now
	}
	e.Held, e.Loose = false, false
	k.background, k.rounds = e.Background, e.Rounds
	// A leap changes nothing that could let a retry through.
	if !e.Background && !k.leaps(e) {
		k.Progress()
	}
}

// Progress notes that the move in hand is more than another round of the same.
func (k *Kernel) Progress() {
	k.lastProgress, k.nextProgress, k.background = k.now, 0, false
	k.ResetRounds()
}

// ResetRounds gives each endless retry its rounds again, since something has changed that may let it succeed.
func (k *Kernel) ResetRounds() {
	k.rounds = 0
	for i := 0; k.untimed && i < len(k.agenda); i++ {
		k.agenda[i].Rounds = 0
	}
}

// MarkEndless makes an entry one more round of an endless retry.
func (k *Kernel) MarkEndless(e *Entry) { e.Background, e.Rounds = true, min(k.rounds+1, maxRounds+1) }

// Earliest gives the entry that is due first, at index 0 of the agenda, or nil.
func (k *Kernel) Earliest() *Entry {
	for len(k.agenda) > 0 && k.cancelled(&k.agenda[0]) {
		k.agenda.remove(0)
	}
	if len(k.agenda) == 0 {
		return nil
	}
	return &k.agenda[0]
}

// Exhausted says that nothing is due, or nothing but background work that lies past the horizon.
func (k *Kernel) Exhausted() bool {
	next := k.Earliest()
	if next == nil || next.At == scenarios.Forever {
		return true
	}
	if next.At-k.lastProgress <= k.horizon || next.At <= k.nextProgress {
		return false
	}
	for i := range k.agenda {
		if e := &k.agenda[i]; !e.Background && !k.cancelled(e) && e.At != scenarios.Forever {
			k.nextProgress = max(k.nextProgress, e.At)
		}
	}
	return next.At > k.nextProgress
}
