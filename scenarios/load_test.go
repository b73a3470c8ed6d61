package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const everything = "testdata/everything.toml"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// one is the first scenario of a file that holds only that scenario's keys.
func one(keys string) *Scenario {
	return must(Parse("test.toml", []byte("[[scenario]]\nname = 'x'\n"+keys))).Scenarios[0]
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v\nwant one with %s", err, want)
	}
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// meaning is a scenario without its places in a file, and without how its design came about.
func meaning(sc *Scenario) string {
	copied := *sc
	copied.Base, copied.Settings = "", sc.Changed()
	copied.Design.Services, copied.Design.Steps = nil, nil
	var b strings.Builder
	dump(&b, reflect.ValueOf(copied))
	return b.String()
}

func dump(b *strings.Builder, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			dump(b, v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			dump(b, v.Index(i))
		}
	case reflect.Struct:
		if s, ok := v.Interface().(Start); ok && s.Count == 1 {
			s.Prefix, s.First, s.Every = s.ID(0), 0, 0
			v = reflect.ValueOf(s)
		}
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.IsExported() && f.Name != "Pos" && f.Name != "Ref" {
				b.WriteString(" " + f.Name + ":")
				dump(b, v.Field(i))
			}
		}
	default:
		fmt.Fprintf(b, "%#v,", v.Interface())
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	all := must(Load(everything)).Scenarios
	equal(t, each(all, func(sc *Scenario) string { return sc.Base + " " + sc.Name }),
		[]string{"plain plain", "full full[dedup=inbox]", "full full[dedup=message-id]", "random random"})
	plain, full := all[0], all[2]

	steps := plain.Model.Sagas[0].Steps
	equal(t, each(steps, func(s Step) []string { return s.After }), [][]string{nil, {"place"}, {"place"}, {"pack", "check"}})
	equal(t, []bool{steps[0].Undo.Set, steps[1].Undo.Set, steps[3].Pivot, plain.Model.Invariants[0].Always}, []bool{true, false, true, true})
	equal(t, plain.Model.Handlers[1].Delay, 90*Minute)
	equal(t, []Duration{plain.Horizon, full.Horizon, plain.Design.Timeout, full.Design.Timeout}, []Duration{Hour, 2 * Day, 10 * Second, Second})
	equal(t, []int64{plain.Seed, full.Seed}, []int64{1, 7})

	// A patch reaches every step of that name, and no other scenario.
	equal(t, []string{full.Model.Sagas[0].Steps[0].Do.Text, full.Model.Sagas[1].Steps[0].Do.Text, plain.Model.Sagas[1].Steps[0].Do.Text},
		[]string{"SELECT 1;\nSELECT 2", "SELECT 1;\nSELECT 2", ""})

	var ids []string
	for _, s := range full.Starts {
		for i := range s.Count {
			ids = append(ids, s.ID(i))
		}
	}
	equal(t, ids, []string{"o1", "vip", "o3", "o4", "o5", "rush1", "rush2", "rush10", "rush11"})
	equal(t, full.Starts[0].Input[0], Input{Name: "qty", Ranged: true, Min: -1, Max: 5})
	equal(t, full.Starts[2].Input[1], Input{Name: "sku", Value: Value{Kind: Text, Text: "book"}})
	equal(t, each(full.Faults, Fault.String), []string{
		"drop at *, 25% of the time", "drop at start, 0% of the time, once", "duplicate at place.undo.reply by 2s, skipping 1",
		"delay at propose.reply of rush11", "timeout at pay, always", "error at place.confirm, 2 times", "reject at pay",
		"crash at pay before-commit for good", "outage of broker from 1s for 1m", "partition of client to shop",
	})
	equal(t, each(full.Expect.SQL, func(e ExpectedRows) [][]Value { return e.Rows }),
		[][][]Value{{{{Int: 1}}}, {{{Int: 1}}, {{Int: 2}}}, {{{Kind: Text, Text: "a"}, {Kind: Real, Real: 1.5}}}, nil})
}

func TestDefaults(t *testing.T) {
	sc := one(`explore = {}
faults = [{ kind = "duplicate", at = "charge" }, { kind = "timeout", at = "charge" }, { kind = "crash", at = "charge" }, { kind = "partition", between = ["stock", "broker"] }]`)
	equal(t, sc.Model.Ref, "shop")
	equal(t, *sc.Explore, Explore{Faults: 2})
	equal(t, []Duration{sc.Faults[0].By, sc.Faults[1].By, sc.Faults[2].For, sc.Faults[3].For}, []Duration{Millisecond, -1, 500 * Millisecond, Forever})
	equal(t, []bool{sc.Faults[0].Times == 1, sc.Faults[2].Point == AfterCommit, sc.Faults[3].Both}, []bool{true, true, true})
	equal(t, must(Load("models/trip.toml")).Scenarios[0].Name, "default")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := string(must(os.ReadFile(everything)))
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	want := must(Load(everything)).Scenarios
	for name, text := range map[string]string{
		"CRLF": crlf, "BOM": "\uFEFF" + clean,
		"UTF-16LE": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16BE": must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		t.Run(name, func(t *testing.T) {
			got := must(Parse(everything, []byte(text))).Scenarios
			equal(t, each(got, meaning), each(want, meaning))
			equal(t, got[1].Pos.Line, want[1].Pos.Line)
		})
	}
}

func TestOtherSpellings(t *testing.T) {
	equal(t, meaning(one(`MODEL = "Shop"
Seed = "3"
design = { Protocol = "2PC", publish = "Send_After", undo-unknown = "False", retries = "3", timeout = "2 s", deadline = "Forever", "Service.stock.Dedup" = "NONE", horizon = "2 hours" }
start = { Count = 2.0, at = 0, input = { Qty = "2", sku = "7" } }
faults = { Kind = "Crash", at = "charge.Reply", point = "before_commit", times = "Always" }
expect = { outcomes.o2 = "Not_Started", findings = "Dirty_Read@charge", allow = "Invariant: paid-once" }`)), meaning(one(`seed = 3
horizon = "2h"
design = { protocol = "2pc", publish = "send-after", undo_unknown = false, timeout = "2s", service.stock.dedup = "none" }
start = [{ count = 2, input = { qty = 2, sku = "7" } }]
faults = [{ kind = "crash", at = "charge.reply", point = "before-commit", times = "always" }]
expect = { outcomes.o2 = "not-started", findings = ["dirty-read@charge"], allow = ["invariant:paid-once"] }`)))
	equal(t, []string{one(`model = "travel"`).Model.Ref, one(`model = "anomalies"`).Model.Ref}, []string{"trip", "bank"})
}

func TestSQLKnowsItsLine(t *testing.T) {
	sc := one("setup.stock = 'A'\nsetup.order = \"\"\"\nB\nC\"\"\"\nsetup.payment = '''D\nE'''")
	shown := func(pos Pos) string { return Mistake{Pos: pos}.SourceLine() }
	equal(t, each(sc.Setup, func(s Setup) int { return s.SQL.Pos.Line }), []int{3, 5, 7})
	equal(t, shown(sc.Setup[1].SQL.Pos.Down(1)), `C"""`)
	equal(t, shown(sc.Model.Services[0].Schema.Pos.Down(1)), "INSERT INTO items VALUES ('book', 10, 10);")
	equal(t, shown(Pos{File: "--set"}), "")
}

func TestModelInAnotherFile(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "my model.toml", `design = { retries = 1, backoff = "1s", latency = "1s" }
service.a = {}
saga.s.step = { name = "one", service = "a" }
scenario = { nonsense = 1 }`)
	write(t, dir, "none.toml", "[design]\nretries = 1")
	write(t, dir, "broken.toml", "\n[service.a]\nshema = ''")
	load := func(model string) (*File, error) {
		return Load(write(t, dir, "use.toml", "design = { retries = 2, backoff = '2s' }\n[[scenario]]\nname = 'x'\ndesign.retries = 5\nmodel = '"+model+"'"))
	}
	equal(t, must(load("my model.toml")).Scenarios[0].Changed(), []Setting{{"latency", "1s"}, {"retries", "5"}, {"backoff", "2s"}})
	for model, want := range map[string]string{
		"./use.toml": "it is this very file", "none.toml": "no services or sagas", "gone.toml": "no such file", ".": "not a plain file",
		"broken.toml": `broken.toml:3: unknown key "shema"`, "shopp": `did you mean "shop"?`,
	} {
		_, err := load(model)
		refused(t, err, want)
	}
}

func TestBuiltInSuite(t *testing.T) {
	var topics, models []string
	for _, sc := range must(Load("../scenarios.toml")).Scenarios {
		if sc.About == "" || sc.Topic == "" {
			t.Errorf("%s lacks an about or a topic", sc.Name)
		}
		topics, models = append(topics, sc.Topic), append(models, sc.Model.Ref)
	}
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	equal(t, set(models), set(BuiltInModels))
	if runs := len(set(topics)); runs != len(slices.Compact(topics)) {
		t.Error("a topic is split")
	}
}
