package kernel

import "sagasim/sim/protocol"

// Schedule puts an entry on the agenda.
func (k *Kernel) Schedule(e Entry) { k.agenda.push(&e) }

// Agenda gives the entries to read, in no order. A move is an index into them.
func (k *Kernel) Agenda() []Entry { return k.agenda }

// Remove takes an entry off the agenda.
func (k *Kernel) Remove(i int) { k.agenda.remove(i) }

// Extract takes all the entries that match off the agenda, and gives them in the order in which they are due.
func (k *Kernel) Extract(match func(*Entry) bool) []Entry { return k.agenda.extract(match) }

// StartPending says that a client's call of a saga, or a copy of it, has yet to arrive.
func (k *Kernel) StartPending(saga int32) bool {
	return k.agenda.has(func(e *Entry) bool { return e.Saga == saga && e.Message != nil && e.Message.Kind == protocol.Start })
}

// before says that timers go first, in the order set, and then messages, oldest first.
func (e *Entry) before(o *Entry) bool {
	if e.At != o.At {
		return e.At < o.At
	}
	if a, b := e.Message == nil || e.Local, o.Message == nil || o.Local; a != b {
		return a
	}
	return e.Seq < o.Seq
}

// agenda is a heap. container/heap would allocate for every entry.
type agenda []Entry

// has says that some entry matches. slices.ContainsFunc would copy each.
func (a agenda) has(match func(*Entry) bool) bool {
	for i := range a {
		if match(&a[i]) {
			return true
		}
	}
	return false
}

func (a *agenda) push(e *Entry) {
	*a = append(*a, Entry{})
	(*a)[a.raise(len(*a)-1, e)] = *e
}

func (a *agenda) take(i int) Entry {
	e := (*a)[i]
	a.remove(i)
	return e
}

func (a *agenda) remove(i int) {
	h := *a
	last := &h[len(h)-1]
	if *a = h[:len(h)-1]; i < len(*a) {
		h[a.raise(a.sink(i, last), last)] = *last
	}
	last.Message = nil
}

func (a *agenda) extract(match func(*Entry) bool) []Entry {
	var found agenda
	kept := (*a)[:0]
	for i := range *a {
		if e := &(*a)[i]; match(e) {
			found.push(e)
		} else {
			kept = append(kept, *e)
		}
	}
	if len(found) == 0 {
		return nil
	}
	*a = kept
	for i := len(kept)/2 - 1; i >= 0; i-- {
		e := kept[i]
		kept[a.sink(i, &e)] = e
	}
	sorted := make([]Entry, 0, len(found))
	for len(found) > 0 {
		sorted = append(sorted, found.take(0))
	}
	return sorted
}

// raise moves a gap up from i to where an entry belongs, and gives that place.
func (a agenda) raise(i int, e *Entry) int {
	for i > 0 && e.before(&a[(i-1)/2]) {
		a[i], i = a[(i-1)/2], (i-1)/2
	}
	return i
}

// sink moves it down.
func (a agenda) sink(i int, e *Entry) int {
	for child := 2*i + 1; child < len(a); child = 2*i + 1 {
		if child+1 < len(a) && a[child+1].before(&a[child]) {
			child++
		}
		if !a[child].before(e) {
			break
		}
		a[i], i = a[child], child
	}
	return i
}
