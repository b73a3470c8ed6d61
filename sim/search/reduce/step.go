package reduce

import (
	"sagasim/sim"
	"sagasim/sim/fault"
)

// Step is a move in few bytes, as a search keeps millions.
type Step struct {
	entry int32
	// choices are indexes into fault.Choices, of which the first so many count.
	choices [len(fault.Chosen{})]uint8
	faults  uint8
	pauses  bool
	tried   tried
}

// Faults counts those that the step brings.
func (s Step) Faults() int { return int(s.faults) }

// Intricacy adds up that of its faults.
func (s Step) Intricacy() (sum int) {
	for _, choice := range s.choices[:s.faults] {
		sum += fault.Choices[choice].Intricacy()
	}
	return sum
}

// Move is the step in full.
func (s Step) Move() sim.Move {
	m := sim.Move{Entry: int(s.entry), Pauses: s.pauses}
	for i, choice := range s.choices[:s.faults] {
		m.Faults[i] = fault.Choices[choice]
	}
	return m
}

// At is a step with the same faults, for another entry.
func (s Step) At(entry int32) Step {
	s.entry = entry
	return s
}

func (s Step) after(beside tried) Step {
	s.tried = beside
	return s
}

func (s Step) precedes(next fault.Choice) bool {
	return s.faults == 0 || int(s.faults) < len(s.choices) && fault.Choices[s.choices[s.faults-1]].Precedes(next)
}

func (s Step) with(choice uint8) Step {
	s.choices[s.faults] = choice
	s.faults++
	return s
}
