package moment

import (
	"slices"
	"testing"

	"sagasim/scenarios"
)

func TestEveryPresetIsDrawnAsTheEngineHasIt(t *testing.T) {
	broken, parked := 0, 0
	for _, faults := range []string{
		`{ kind = "crash", at = "charge" }`, `{ kind = "drop", at = "charge.reply" }`, `{ kind = "error", at = "create", times = 9 }`,
		`{ kind = "outage", node = "orchestrator", from = "25ms", for = "2s" }`, `{ kind = "outage", node = "payment", for = "2s" }`,
		`{ kind = "reject", at = "create" }, { kind = "error", at = "charge.undo", times = 9 }`,
	} {
		for _, name := range scenarios.BuiltInPresets {
			file, err := scenarios.Parse("f.toml", []byte("[[scenario]]\nname = 'x'\ndesign = { preset = '"+name+"', deadline = ['never', '5s'] }\nfaults = ["+faults+"]"))
			if err != nil {
				t.Fatal(err)
			}
			for _, sc := range file.Scenarios {
				r, err := Record(t.Context(), sc)
				if err != nil {
					t.Fatal(err)
				}
				for _, l := range r.Lines {
					if m := r.Events[l.First].Message; m != nil && m.Broken {
						if broken++; l.Label != "" {
							t.Errorf("%s with %s: an arrow for an error that nobody sent: %+v", name, faults, l)
						}
					}
				}
				r.Seek(len(r.Beats))
				s := r.Sagas[0]
				if parked += len(s.Parked); (len(s.Parked) > 0) != (s.Outcome == scenarios.Parked) {
					t.Errorf("%s, %s with %s: it is %s, with %d parked", name, sc.Name, faults, s.Outcome, len(s.Parked))
				}
				if slices.ContainsFunc(r.Flights(), func(f *Flight) bool { return f.Message.Plain() }) && s.Outcome != scenarios.Stuck {
					t.Errorf("%s, %s with %s: a call is still in flight", name, sc.Name, faults)
				}
			}
		}
	}
	if broken == 0 || parked == 0 {
		t.Errorf("%d calls broke, and %d works were parked", broken, parked)
	}
}
