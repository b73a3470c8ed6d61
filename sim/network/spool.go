package network

import (
	"encoding/binary"

	"sagasim/scenarios"
	"sagasim/sim/kernel"
	"sagasim/sim/protocol"
)

// spool is the far end of a long FIFO queue, packed. In a retry storm most messages are another attempt at a call that is
// there already, and each of those takes a few bytes.
type spool struct {
	cursor
	// pushed is the last that went in.
	pushed stamp
	shapes []counted
	// latest has, for each role of a saga, the place in shapes of its last message while that is in use. Free has the unused places.
	latest map[role]int
	free   []int
}

// cursor reads packed messages, each of which is told by its difference from the last.
type cursor struct {
	bytes []byte
	last  stamp
}

// shape is all that the attempts at one call have in common, and stamp the rest.
type (
	shape struct {
		entry   kernel.Entry
		message protocol.Message
	}
	stamp struct {
		at          scenarios.Duration
		seq         uint64
		attempt, id int32
	}
)

type role struct{ saga, index int32 }

func (s *shape) role() role { return role{s.message.Saga, int32(s.message.RoleIndex())} }

type counted struct {
	shape
	uses int
}

func (s *spool) empty() bool { return len(s.bytes) == 0 }

func (s *spool) push(e kernel.Entry) {
	m := *e.Message
	next := stamp{e.At, e.Seq, m.Attempt, m.ID}
	e.At, e.Seq, e.Message, m.Attempt, m.ID = 0, 0, nil, 0, 0
	fields := [...]int64{
		int64(s.use(&shape{e, m})), int64(next.at - s.pushed.at), int64(next.seq - s.pushed.seq), int64(next.attempt), int64(next.id - next.attempt),
	}
	for _, field := range fields {
		s.bytes = binary.AppendVarint(s.bytes, field)
	}
	s.pushed = next
}

// use gives the number of a shape, which has one more message.
func (s *spool) use(of *shape) int {
	n, known := s.latest[of.role()]
	if !known || s.shapes[n].shape != *of {
		if len(s.free) == 0 {
			s.free, s.shapes = append(s.free, len(s.shapes)), append(s.shapes, counted{})
		}
		n, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
		s.latest[of.role()], s.shapes[n].shape = n, *of
	}
	s.shapes[n].uses++
	return n
}

func (s *spool) pop() kernel.Entry {
	n := s.next()
	e := s.shapes[n].stamped(s.last)
	if s.shapes[n].uses--; s.shapes[n].uses == 0 {
		if of := s.shapes[n].role(); s.latest[of] == n {
			delete(s.latest, of)
		}
		s.shapes[n], s.free = counted{}, append(s.free, n)
	}
	return e
}

// all yields the messages in order, to read.
func (s *spool) all(yield func(*kernel.Entry) bool) {
	var e kernel.Entry
	for c := s.cursor; len(c.bytes) > 0; {
		n := c.next()
		if e = s.shapes[n].stamped(c.last); !yield(&e) {
			return
		}
	}
}

// next moves on to a message, and gives the number of its shape.
func (c *cursor) next() int {
	n := c.field()
	c.last.at += scenarios.Duration(c.field())
	c.last.seq += uint64(c.field())
	c.last.attempt = int32(c.field())
	c.last.id = c.last.attempt + int32(c.field())
	return int(n)
}

func (c *cursor) field() int64 {
	value, size := binary.Varint(c.bytes)
	c.bytes = c.bytes[size:]
	return value
}

func (s shape) stamped(with stamp) kernel.Entry {
	e, m := s.entry, s.message
	e.At, e.Seq, e.Message, m.Attempt, m.ID = with.at, with.seq, &m, with.attempt, with.id
	return e
}
