package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/fault"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
	"sagasim/store"
)

var branchings = flag.Uint64("branchings", 300, "how many models the test of serial orders generates")

// serialRuns tries every run in which the sagas come one after another.
type serialRuns struct {
	*sim.Explorer
	t    *testing.T
	seen map[store.Hash]int
	// endings has the fewest rejects that lead to each.
	endings map[string]int
}

// A saga may be refused needlessly, as by a reject. Each of the two needs one at most.
const mostRejects = 2

// movesOf lists those in which each signal is sent before its time runs out.
func movesOf(x *sim.Explorer) []int {
	entries := x.Moves(nil)
	if i := slices.IndexFunc(entries, func(entry int) bool { return strings.HasSuffix(x.Line(sim.Move{Entry: entry}), ": send") }); i >= 0 {
		return entries[i : i+1]
	}
	return entries
}

func (s *serialRuns) from(rejects int) {
	if fewest, seen := s.seen[s.Hash(false)]; seen && fewest <= rejects {
		return
	}
	s.seen[s.Hash(false)] = rejects
	var here sim.Snapshot
	s.Save(&here)
	entries := movesOf(s.Explorer)
	if len(entries) == 0 {
		ending := endingOf(s.t, s.Explorer)
		if fewest, seen := s.endings[ending]; !seen || rejects < fewest {
			s.endings[ending] = rejects
		}
	}
	for _, entry := range entries {
		s.Load(&here)
		if s.Starts(&s.Agenda()[entry]) && s.UnderWay() > 0 {
			continue
		}
		s.Apply(sim.Move{Entry: entry})
		s.from(rejects)
		s.Load(&here)
		if _, struck := s.Apply(sim.Move{Entry: entry, Faults: fault.Chosen{{Kind: scenarios.Reject}}}); struck && rejects < mostRejects {
			s.from(rejects + 1)
		}
	}
}

// canEnd says that the sagas can have the outcomes of an ending with no reject. If not, they may need each other, which is no anomaly.
func (s *serialRuns) canEnd(ending string) bool {
	outcomes, _, _ := strings.Cut(ending, ":")
	for other, rejects := range s.endings {
		if rejects == 0 && strings.HasPrefix(other, outcomes) {
			return true
		}
	}
	return false
}

// endingOf gives the outcomes, and after a colon the data.
func endingOf(t *testing.T, x *sim.Explorer) string {
	x.Finish()
	_, rows, err := x.Query("SELECT n, m, tally FROM board", 1)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s %s: %v", x.Outcome(0), x.Outcome(1), rows[0])
}

// playAtRandom gives the moves of a run without faults.
func playAtRandom(x *sim.Explorer, dice *rand.Rand) (lines []string) {
	x.Begin()
	x.TakeFindings()
	for entries := movesOf(x); len(entries) > 0; entries = movesOf(x) {
		m := sim.Move{Entry: entries[dice.IntN(len(entries))]}
		lines = append(lines, x.Line(m))
		x.Apply(m)
	}
	return lines
}

// The judge replays a saga by rules of its own. Here the engine says what the sagas really leave one after another.
func TestSagasThatOverlapFailJustIfNoSerialRunEndsLikeThem(t *testing.T) {
	designs := []string{
		"", "protocol = 'choreography'", "protocol = 'routing-slip'", "protocol = '2pc'", "undo_refused = true, barrier = false",
	}
	judged := []string{"lost-update", "fuzzy-read", "read-skew", "write-skew", "crossed-writes"}
	var flagged, explained int
	for seed := range *branchings {
		keys := "start = [{ saga = 'x' }, { saga = 'y' }]\ndesign = { " + designs[seed%uint64(len(designs))] + " }\n"
		if seed%3 == 0 {
			keys += "signals = [{ name = 'go', input = { word = 2 } }]\n"
		}
		sc, text := simtest.NewBranching(seed).Scenario(t, keys)
		x, dice := explorer(t, sc, sim.Abstraction{Remember: true}), rand.New(rand.NewPCG(seed, 0))
		serial := serialRuns{x, t, map[store.Hash]int{}, map[string]int{}}
		serial.from(0)
		// A saga's own branches can lose an update in a serial run too.
		alone, _ := x.TakeFindings()
		for range 20 {
			lines, ending := playAtRandom(x, dice), endingOf(t, x)
			found, _ := x.TakeFindings()
			rejects, possible := serial.endings[ending]
			fails := slices.ContainsFunc(found, func(k trace.Key) bool { return !k.Harmless })
			blames := slices.ContainsFunc(found, func(k trace.Key) bool { return !k.Harmless && slices.Contains(judged, k.Kind) })
			inOrder := possible && rejects == 0
			needless := possible && strings.Contains(ending, "aborted")
			own := slices.ContainsFunc(found, func(k trace.Key) bool { return k.Kind == "lost-update" && slices.Contains(alone, k) })
			if inOrder && blames && !own || !inOrder && !needless && !fails && serial.canEnd(ending) {
				t.Errorf("seed %d: %s with %v; one after another: %v\n%smoves = [\"%s\"]", seed, ending, found, serial.endings, text, strings.Join(lines, `", "`))
				break
			}
			if blames {
				flagged++
			} else if len(found) > 0 {
				explained++
			}
		}
	}
	if flagged == 0 || explained == 0 {
		t.Errorf("%d runs were flagged, and %d explained", flagged, explained)
	}
}
