package kernel

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/state"
	"sagasim/store"
)

// HashEntry adds an entry to its saga's share, with the hash of the place where it is.
// Even one that can change nothing counts. Its arrival would otherwise lead back to the same hash, and the run would never end.
func (k *Kernel) HashEntry(h *state.Hasher, e *Entry, place store.Hash) {
	sum := k.Identity(h, e, place)
	if m := e.Message; m != nil && m.Work != nil && m.Call() && h.ByCopies(m.Work.Action) && !k.anonymous(h, e) {
		h.AddCopy(state.Copies{Saga: e.Saga, ID: m.ID, Work: m.Work, Sum: sum})
	} else {
		h.Add(e.Saga, sum)
	}
}

// anonymous says that a message can change nothing, so that it is all one which it is.
func (k *Kernel) anonymous(h *state.Hasher, e *Entry) bool {
	return e.Message != nil && k.Inert != nil && !k.mayRestart(h, e.Saga) && k.Inert(e)
}

// mayRestart says that a coordinator may yet forget a saga and begin it again, and so count its attempts anew.
func (k *Kernel) mayRestart(h *state.Hasher, saga int32) bool {
	return k.plan.Forgetful() && !h.Spent && (!h.Foresees || k.StartPending(saga))
}

func (k *Kernel) standing(h *state.Hasher, m *protocol.Message) protocol.Standing {
	if h.Foresees {
		return k.Calls.Outlook(m)
	}
	return k.Calls.Standing(m)
}

// Neglects says that a message which cannot arrive yet is no part of a state.
func (k *Kernel) Neglects(h *state.Hasher, e *Entry) bool {
	return k.Negligible != nil && k.Negligible(e, h.Spent)
}

// Ahead says that an entry is a message which is due at a later time.
func (k *Kernel) Ahead(e *Entry) bool { return e.Timed && !e.Held && e.At > k.now }

func (k *Kernel) forestalled(h *state.Hasher, e *Entry) bool {
	return h.Spent && k.Forestalled != nil && k.Ahead(e) && k.Forestalled(e)
}

// hashAhead is HashEntry for a message that cannot arrive until later. The like copies that arrive with it may then do nothing.
// Its identity does not say which those are, as that has only the rough time of what is far off.
func (k *Kernel) hashAhead(h *state.Hasher, e *Entry, place store.Hash, due scenarios.Duration) {
	if h.Spent && k.Idempotent != nil && k.Idempotent(e) {
		h.AddOnce(e.Saga, due, k.Identity(h, e, place))
	} else {
		k.HashEntry(h, e, place)
	}
}

// Identity is all of an entry that can change the future, but for the id that its copies share.
func (k *Kernel) Identity(h *state.Hasher, e *Entry, place store.Hash) store.Hash {
	h.Own = e.Saga
	if e.Held && e.At != scenarios.Forever || !e.Held && (e.Message == nil || e.Timed) {
		place = place.Mix(k.dueIdentity(e))
	}
	// Only a further fault could tell that a message has met one.
	untold := h.Spent && e.InFlight()
	flags := state.Bits(e.Loose, e.Asleep, e.Timed, e.Held, e.Exempt && !untold, e.Ordered)
	if k.anonymous(h, e) {
		return place.Mix(flags<<32 | state.Bits(e.Message.Call())<<24 | uint64(e.Message.Kind)<<16 | uint64(e.Message.To))
	}
	background, rounds := e.Background, e.Rounds
	if !k.plan.ComparesTime() && k.besideRetries(h, e) {
		background, rounds = false, 0
	}
	// The other repeats differ only in their stories.
	flags |= state.Bits(background, e.Local, e.Resumed, e.Sweep, e.Manual, e.Repeat == Redelivered && !untold) << 6
	place = place.Mix(1<<63 | uint64(e.Kind)<<56 | uint64(rounds)<<48 | flags<<32 | uint64(uint16(e.Node)))
	if e.Message == nil {
		return place.Mix(k.timerIdentity(e))
	}
	if e.Session != 0 {
		place = place.Mix(uint64(e.Session))
	}
	return e.Message.Hash(place.Mix(k.attemptIdentity(h, e)), h.Namer)
}

// besideRetries says that an entry may have come of an endless retry, and is no link in one. How many rounds that had gone is then history.
func (k *Kernel) besideRetries(h *state.Hasher, e *Entry) bool {
	switch m := e.Message; {
	case m == nil:
		return k.classOf(e) == Housekeeping
	case m.Call():
		return k.standing(h, m) == protocol.Past
	default:
		return m.Kind == protocol.Request && e.Tries == 0 && !e.Sweep && e.Repeat != Redelivered
	}
}

// Far is the time past which an entry is known by its order among the others, and not by the second.
const Far = 10 * scenarios.Minute

// dueIdentity is as much of an entry's time as can change its future. How many retries have passed since a timer of days was set cannot.
func (k *Kernel) dueIdentity(e *Entry) uint64 {
	left := max(0, e.At-k.now)
	if left <= Far || !k.RanksFar || e.At == scenarios.Forever {
		return uint64(left)
	}
	// The order of the remainders holds for the timers that these will set, too.
	rank, _ := slices.BinarySearch(k.remainders, (left-1)%Far)
	// So does its order with those that would be set in this instant.
	ahead, tied := slices.BinarySearch(k.Leads, left)
	return 1<<63 | state.Bits(tied)<<62 | uint64(ahead)<<44 | uint64(rank)<<32 | uint64((left-1)/Far)
}

// rankFar notes, for dueIdentity, what is left of some far entries' times beyond a multiple of Far.
func (k *Kernel) rankFar(entries []*Entry) {
	k.remainders = k.remainders[:0]
	for i := 0; k.RanksFar && !k.Loosens && i < len(entries); i++ {
		if e := entries[i]; e.At-k.now > Far && e.At != scenarios.Forever {
			k.remainders = append(k.remainders, (e.At-k.now-1)%Far)
		}
	}
	slices.Sort(k.remainders)
	k.remainders = slices.Compact(k.remainders)
}

// attemptIdentity is as much of a delivery's count of attempts as can change its future.
func (k *Kernel) attemptIdentity(h *state.Hasher, e *Entry) uint64 {
	m := e.Message
	if !m.Call() {
		if e.Tries > 0 && m.Work != nil && m.Work.Endless() {
			return uint64(protocol.Backoff(k.plan.Design, m.Work, e.Tries))
		}
		return uint64(e.Tries)
	}
	standing := k.standing(h, m)
	if standing == protocol.Ahead || k.mayRestart(h, e.Saga) {
		return uint64(m.Attempt)<<2 | uint64(standing)
	}
	return uint64(standing)
}
