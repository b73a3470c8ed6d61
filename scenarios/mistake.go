package scenarios

import (
	"fmt"
	"strings"
)

// Pos is a place in a file. Line is 0 where there is none, as for a flag.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Mistake is bad input: where it is, and what is wrong with it.
type Mistake struct {
	Pos   Pos
	Cause string
}

func (m Mistake) Error() string { return m.Pos.String() + ": " + m.Cause }

// Mistakes is every mistake that one reading found.
type Mistakes []Mistake

func (ms Mistakes) Error() string {
	lines := make([]string, len(ms))
	for i, m := range ms {
		lines[i] = m.Error()
	}
	return strings.Join(lines, "\n")
}
