package scenarios

import "testing"

func TestDefaultDesign(t *testing.T) {
	equal(t, one("").Design, Design{
		Preset: NoPreset, UndoOrder: Reverse,
		Protocol: Orchestration, Orchestrator: Standalone, SagaLog: true, Delivery: AtLeastOnce, Ordering: Unordered, UndoUnknown: true,
		Poll: 50 * Millisecond, Redeliver: 5 * Second, Latency: 10 * Millisecond, Backoff: 100 * Millisecond, BackoffMax: 30 * Second,
		Deadline: Forever, Reconcile: Forever, Patience: 5 * Second, MaxDelay: Forever,
		ServiceDesign: ServiceDesign{Publish: Outbox, Dedup: Inbox, DedupTTL: Forever, Barrier: true, Isolation: Serializable, Transport: ByBroker},
		StepDesign:    StepDesign{Timeout: Second, Retries: 3, RecoveryRetries: Endless, Exhausted: Abort, GiveUp: Ticket},
	})
}

func TestEverySuggestedValueChangesItsKeyAlone(t *testing.T) {
	sc := one("")
	for _, k := range Keys() {
		equal(t, sc.Design.Get(k.Name), k.Default)
		for _, value := range k.Values[1:] {
			equal(t, must(sc.With(Setting{k.Name, value})).Changed(), []Setting{{k.Name, value}})
		}
	}
}

func TestOverridesOutliveLaterPlainKeys(t *testing.T) {
	sc := one(`design = { service.stock.dedup = "inbox", step.charge.retries = 0 }`)
	before := meaning(sc)
	later := must(sc.With(must(ParseSetting("Dedup = None")), Setting{"barrier", "false"}, Setting{"retries", "9"}, Setting{"horizon", "2h"}))
	equal(t, later.Design.Service("stock"), ServiceDesign{Publish: Outbox, Dedup: Inbox, DedupTTL: Forever, Isolation: Serializable, Transport: ByBroker})
	equal(t, each([]string{"service.order.dedup", "step.charge.retries", "step.create.retries", "nonsense"}, later.Design.Get), []string{"none", "0", "9", ""})
	equal(t, each(later.Changed(), Setting.String), []string{"dedup=none", "service.stock.dedup=inbox", "barrier=false", "retries=9", "step.charge.retries=0"})
	equal(t, later.Horizon, 2*Hour)
	equal(t, meaning(sc), before)

	_, err := sc.With(Setting{"service.stok.dedup", "none"})
	refused(t, err, `did you mean "stock"?`)
	_, err = ParseSetting("dedup")
	refused(t, err, "not key=value")
	equal(t, must(ParseSetting(`Step.charge.Timeout="90 s"`)), Setting{"step.charge.timeout", "1m30s"})
}

func TestFaultFromAFlag(t *testing.T) {
	for flag, table := range map[string]string{
		"Timeout:charge":                      `kind = "timeout", at = "charge"`,
		"delay:charge.undo, by=3s, times=2":   `kind = "delay", at = "charge.undo", by = "3s", times = 2`,
		"drop:*,chance=0.5":                   `kind = "drop", at = "*", chance = 0.5`,
		"outage:broker,for=1m":                `kind = "outage", node = "broker", for = "1m"`,
		"partition:stock,broker,both=false":   `kind = "partition", between = ["stock", "broker"], both = false`,
		"crash:at=charge,point=after-publish": `kind = "crash", at = "charge", point = "after-publish"`,
	} {
		equal(t, meaning(must(one("").WithFault(flag))), meaning(one("faults = { "+table+" }")))
	}
	for flag, want := range map[string]string{
		"drop": "not kind:at", "drp:charge": `did you mean "drop"?`, "drop:charg": `--fault: unknown step or handler "charg"`,
		"delay:charge,3s": "not key=value", "partition:stock": "two nodes", "drop:charge,saga=o2": "unknown saga id",
	} {
		_, err := one("").WithFault(flag)
		refused(t, err, want)
	}
}

func TestOneMoreStart(t *testing.T) {
	sc := one(`start = { id = "o2" }`)
	more := must(sc.WithStart("checkout", Second, Input{Name: "qty", Value: ParseValue("4")}))
	equal(t, meaning(more), meaning(one(`start = [{ id = "o2" }, { id = "o3", at = "1s", input.qty = 4 }]`)))
	equal(t, len(sc.Starts), 1)
	_, err := sc.WithStart("checkout", 0, Input{Name: "qtty"})
	refused(t, err, `did you mean "qty"?`)
	_, err = sc.WithStart("check", 0)
	refused(t, err, "unknown saga")
}

func TestDurationSpelling(t *testing.T) {
	for text, d := range map[string]Duration{
		"0ms": 0, "0.25ms": Millisecond / 4, "250ms": 250 * Millisecond, "1.1s": 1100 * Millisecond, "1m30s": 90 * Second,
		"2h": 2 * Hour, "1h0m0.5s": Hour + Second/2, "30d": 30 * Day, "forever": Forever,
	} {
		equal(t, d.String(), text)
		equal(t, must(ParseDuration(text)), d)
	}
	for _, text := range []string{"", "s", "1m30", "1y", "1..5s", "1e3s"} {
		_, err := ParseDuration(text)
		refused(t, err, "not a duration")
	}
}

func TestTypedValues(t *testing.T) {
	equal(t, each([]string{" -3", "1.5", "True", "book", `"3"`, "007", "nan", "1e999"}, ParseValue), []Value{
		{Int: -3}, {Kind: Real, Real: 1.5}, {Int: 1}, {Kind: Text, Text: "book"},
		{Kind: Text, Text: "3"}, {Kind: Text, Text: "007"}, {Kind: Text, Text: "nan"}, {Kind: Text, Text: "1e999"},
	})
}
