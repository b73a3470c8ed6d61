package scenarios

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
)

func wellTold(t *testing.T, err error) {
	t.Helper()
	ms, _ := errors.AsType[Mistakes](err)
	if len(ms) == 0 {
		t.Fatalf("%v is not Mistakes", err)
	}
	for _, m := range ms {
		if strings.ContainsFunc(m.Error()+m.SourceLine(), isControl) {
			t.Errorf("a control character got through: %q", m)
		}
	}
}

// FuzzParse holds that a file is either refused in plain text, or saves as one that means the same.
func FuzzParse(f *testing.F) {
	f.Add(must(os.ReadFile(everything)))
	f.Add([]byte("[[scenario]]\nname = 'x'\ndesign.retries = [1, 2]\nstart.count = 2\nfaults = { kind = 'drop', at = '*' }"))
	namesAFile := regexp.MustCompile(`(?i)model`)
	f.Fuzz(func(t *testing.T, data []byte) {
		if namesAFile.Match(data) {
			t.Skip("a model's path could lead anywhere on the disk")
		}
		file, err := Parse("fuzz.toml", data)
		if err != nil {
			wellTold(t, err)
			return
		}
		r := newReader()
		r.models[must(modelKey("fuzz.toml"))] = file.Model
		again := must(r.file("saved.toml", must(Encode(".", file.Scenarios...))))
		equal(t, each(again.Scenarios, meaning), each(file.Scenarios, meaning))
	})
}

func FuzzFlags(f *testing.F) {
	for _, seed := range []string{"delay:charge.undo,by=3s,times=2", "partition:stock,broker", "service.stock.dedup=none", "timeout=1m30s"} {
		f.Add(seed)
	}
	sc := one("")
	f.Fuzz(func(t *testing.T, text string) {
		if faulty, err := sc.WithFault(text); err != nil {
			wellTold(t, err)
		} else {
			must(Encode(".", faulty))
		}
		if s, err := ParseSetting(text); err != nil {
			wellTold(t, err)
		} else if set, err := sc.With(s); err == nil && s.Key != horizonKey {
			equal(t, set.Design.Get(s.Key), s.Value)
		}
	})
}

func FuzzScalars(f *testing.F) {
	for _, seed := range []string{"1d2h3m4.5s", "0.000001ms", "2 hours", "-1.5e3", "42"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDuration(text); err == nil {
			equal(t, must(ParseDuration(d.String())), d)
		}
		if v := ParseValue(text); v.Kind != Text {
			equal(t, ParseValue(v.String()), v)
		}
	})
}
