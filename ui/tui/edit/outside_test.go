package edit

import (
	"testing"

	"sagasim/scenarios"
	"sagasim/sim/compare"
	"sagasim/sim/simtest"
	"sagasim/ui/moment"
)

// The faults that are offered strike signals, rows, a job's events and requests whose transactions take time.
func TestOfferedFaultsStrikeWhatComesFromOutside(t *testing.T) {
	const cases = "../../../sim/testdata/cases/"
	for _, c := range [][2]string{
		{"../testdata/outside.toml", "late-start"}, {cases + "approval.toml", "withdrawn-while-it-waits"}, {cases + "reconciler.toml", "the-job-mends-it"},
		{cases + "cancel-races-the-charge.toml", "in-good-time"}, {cases + "level-opposite-lock-order.toml", "read-committed"},
	} {
		for _, protocol := range []string{"orchestration", "choreography", "2pc", "monolith"} {
			t.Run(c[1]+" "+protocol, func(t *testing.T) {
				t.Parallel()
				sc := must(simtest.Named(t, c[0], c[1]).With(scenarios.Setting{Key: compare.ProtocolKey, Value: protocol}))
				strikeAll(t, must(moment.Record(t.Context(), sc)))
			})
		}
	}
}

func strikeAll(t *testing.T, r *moment.Run) {
	tried := map[string]bool{}
	for ; !r.AtEnd(); r.Seek(r.Cursor() + 1) {
		for _, m := range Messages(r, 10) {
			if tried[m.Name()] {
				continue
			}
			tried[m.Name()] = true
			for _, f := range m.Faults() {
				if _, err := m.Strike(f)(t.Context()); err != nil {
					t.Errorf("%s: %v", f, err)
				}
			}
		}
	}
}
