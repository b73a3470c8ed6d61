package scenarios

import (
	"slices"
	"strings"
	"testing"
)

func shopWith(t *testing.T, settings ...Setting) *Scenario {
	t.Helper()
	file, err := Load("../scenarios.toml")
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(file.Scenarios, func(sc *Scenario) bool { return sc.Name == "happy-path" })
	sc, err := file.Scenarios[i].With(settings...)
	if err != nil {
		t.Fatal(err)
	}
	return sc
}

func TestEachKeyIsInOneGroup(t *testing.T) {
	var grouped []string
	for _, group := range KeyGroups() {
		grouped = append(grouped, group.Keys...)
	}
	names := each(Keys(), func(k Key) string { return k.Name })
	slices.Sort(grouped)
	if slices.Sort(names); !slices.Equal(grouped, names) {
		t.Errorf("the groups have\n%v, and the keys are\n%v", grouped, names)
	}
}

func TestEachValueHasWordsOfItsOwn(t *testing.T) {
	shop := shopWith(t)
	for _, k := range Keys() {
		if k.Meaning == "" {
			t.Errorf("%s has no meaning", k.Name)
		}
		values := slices.Clone(k.Values)
		// A key that takes more than it lists needs words for the rest.
		for _, other := range []string{"17", "17s", "0ms", "never", "payment"} {
			s, err := ParseSetting(k.Name + "=" + other)
			if err == nil && !slices.Contains(values, s.Value) && (k.Name != orchestratorKey || other == "payment") {
				values = append(values, s.Value)
			}
		}
		var told []string
		for _, value := range values {
			sc, err := shop.With(Setting{k.Name, value})
			if err != nil {
				t.Fatal(err)
			}
			e := sc.Effect(k.Name)
			if e.Does == "" || slices.Contains(told, e.Does) || (e.Risk == "") == (e.TradeOff == "") || strings.Contains(e.Does+e.Risk+e.TradeOff, anyValue) {
				t.Errorf("%s=%s needs words of its own, with a risk or a trade-off: %+v", k.Name, value, e)
			}
			if value == k.Default && e.Risk != "" {
				t.Errorf("the default of %s gives up a safeguard", k.Name)
			}
			told = append(told, e.Does)
		}
	}
}

func TestNoWordsAreForAValueThatIsGone(t *testing.T) {
	for key, values := range effects {
		for value := range values {
			if s, err := ParseSetting(key + "=" + value); value != anyValue && (err != nil || s != Setting{key, value}) {
				t.Errorf("%s=%s is read as %s: %v", key, value, s, err)
			}
		}
	}
}

func TestAnOverrideAndAPresetAreExplained(t *testing.T) {
	sc := shopWith(t, Setting{PresetKey, "temporal"}, Setting{"service.payment.dedup", "mark-after"}, Setting{"step.charge.timeout", "7s"})
	for key, want := range map[string]string{
		PresetKey: "dedup=none", "dedup": "runs every request", "service.payment.dedup": "leaves no mark", "step.charge.timeout": "waits 7s",
	} {
		if e := sc.Effect(key); !strings.Contains(e.Does+e.Risk, want) {
			t.Errorf("%s: no %q in %+v", key, want, e)
		}
	}
}
