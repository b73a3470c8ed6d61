package kernel

// Schedule puts an entry on the agenda.
func (k *Kernel) Schedule(e Entry) { k.agenda.push(e) }

// Agenda gives the entries to read, in no order. A move is an index into them.
func (k *Kernel) Agenda() []Entry { return k.agenda }

// Take takes an entry off the agenda.
func (k *Kernel) Take(i int) Entry { return k.agenda.take(i) }

// Extract takes all the entries that match off the agenda, and gives them in the order in which they are due.
func (k *Kernel) Extract(match func(*Entry) bool) []Entry { return k.agenda.extract(match) }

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

func (a *agenda) push(e Entry) {
	*a = append(*a, e)
	a.up(len(*a) - 1)
}

func (a *agenda) take(i int) Entry {
	h := *a
	e, last := h[i], len(h)-1
	h[i], h[last] = h[last], Entry{}
	*a = h[:last]
	if i < last {
		a.down(i)
		a.up(i)
	}
	return e
}

func (a *agenda) extract(match func(*Entry) bool) []Entry {
	var found agenda
	kept := (*a)[:0]
	for i := range *a {
		if e := &(*a)[i]; match(e) {
			found.push(*e)
		} else {
			kept = append(kept, *e)
		}
	}
	if len(found) == 0 {
		return nil
	}
	*a = kept
	for i := len(kept)/2 - 1; i >= 0; i-- {
		a.down(i)
	}
	sorted := make([]Entry, 0, len(found))
	for len(found) > 0 {
		sorted = append(sorted, found.take(0))
	}
	return sorted
}

func (a *agenda) up(i int) {
	h := *a
	for i > 0 {
		parent := (i - 1) / 2
		if !h[i].before(&h[parent]) {
			return
		}
		h[i], h[parent] = h[parent], h[i]
		i = parent
	}
}

func (a *agenda) down(i int) {
	h := *a
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
