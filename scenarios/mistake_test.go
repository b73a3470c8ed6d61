package scenarios

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// nearMiss is a file with a gap. Filled with bad it has exactly one mistake, on the gap's line, and filled with good it has none.
type nearMiss struct{ text, bad, good, want string }

func checkNearMisses(t *testing.T, before string, cases []nearMiss) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			head, tail, _ := strings.Cut(before+c.text, "§")
			if _, err := Parse("f.toml", []byte(head+c.good+tail)); err != nil {
				t.Errorf("the near miss is refused: %v", err)
			}
			_, err := Parse("f.toml", []byte(head+c.bad+tail))
			refused(t, err, c.want)
			if ms, _ := errors.AsType[Mistakes](err); len(ms) != 1 || ms[0].Pos.Line != strings.Count(head, "\n")+1 {
				t.Errorf("want one mistake, on line %d: %v", strings.Count(head, "\n")+1, err)
			}
		})
	}
}

func TestMistakesInScenarios(t *testing.T) {
	checkNearMisses(t, "[[scenario]]\nname = 'x'\n", []nearMiss{
		{"§ = []", "fault", "faults", `unknown key "fault" in a scenario; did you mean "faults"?`},
		{"seed = 1\n§ = 2", "Seed", "topic", "given twice"},
		{"seed = 1\n§ = 2", "seed", "topic", "already set on line 3"},
		{"design = {}\n§.retries = 2", "design", "#", "already set on line 3"},
		{"[scenario.design]\n[scenario.§]", "design", "expect", "already set"},
		{"seed = §", "-1", "0", "at least 0"},
		{"seed = §", "nan", "1e3", "a whole number"},
		{"seed = §", "99999999999999999999", "0xff", "64 bits"},
		{"horizon = §\n\n", "5s", "'5s'", "need quotes"},
		{"about = §", "“a”", "'“a”'", "straight quotes"},
		{"about = '§'", "caf\xe9", "café", "not valid UTF-8"},
		{"about = '§'", "a\x00", "a", "UTF-16"},
		{"topic§= 'a\u00a0b'", "\u00a0", " ", "no-break space (U+00A0)"},
		{"topic = 'a\u00a0b'§", "\u200b", "", "zero width space (U+200B)"},
		{"§", "```", "", "fence from Markdown"},
		{"expect.outcomes = { o1 = 'stuck'§ }", ", O1 = 'stuck'", "", "given twice"},
		{"start = [{ id = 'ab' }, { id = 'AB' }]\nexpect.outcomes.§ = 'stuck'", "Ab", "AB", `unknown saga id "Ab"`},
		{"topic = '§'", strings.Repeat("é", 201), strings.Repeat("é", 200), "limit of 200"},
		{"§\nname = 'x'", "[[scenario]]", "[scenario.expect.sql]", `"x" is taken by the scenario on line 1`},
		{"design.§ = 'none'", "dedupe", "dedup", `did you mean "dedup"?`},
		{"design.dedup = §", "'inbx'", "'inbox'", `did you mean "inbox"?`},
		{"design.dedup = §", "[]", "['none']", "empty list"},
		{"design.dedup = ['none', §]", "'None'", "'inbox'", "lists none twice"},
		{"design = { dedup = 'none', § = 'none' }", "DEDUP", "ordering", "given twice"},
		{"design.barrier = §", "'maybe'", "'TRUE'", "true or false"},
		{"design.latency = §", "500", "0", "ambiguous"},
		{"design.latency = §", "'-1s'", "'1s'", "negative"},
		{"design.latency = §", "inf", "'1s'", "not a duration"},
		{"design.latency = §", "'forever'", "'3650d'", "that ends"},
		{"design.latency = §", "'3651d'", "'3650d'", "limit of 3650d"},
		{"design.§ = 0", "backoff_max", "backoff", "backoff_max must be above 0"},
		{"design.§ = 0", "redeliver", "jitter", "redeliver must be above 0"},
		{"design.§ = 0", "reconcile", "latency", "reconcile must be above 0"},
		{"design.§ = 0", "timeout", "retries", "timeout must be above 0"},
		{"design.retries = §", "1000001", "1000000", "limit of 1000000"},
		{"design.orchestrator = §", "'orders'", "'order'", `did you mean "order"?`},
		{"design.service.§.dedup = 'none'", "stok", "stock", `unknown service "stok"`},
		{"design.step.§.retries = 0", "stock", "charge", `unknown step or handler "stock"`},
		{"design.service.stock.§ = true", "saga_log", "barrier", "cannot be set for one service"},
		{"design.§ = true", "stock.barrier", "barrier", "service.NAME.KEY"},
		{"setup.§ = ''", "stok", "Stock", `did you mean "stock"?`},
		{"patch.§.do = ''", "charg", "charge", `did you mean "charge"?`},
		{"patch.charge.§ = ''", "emit", "undo", "in the patch of a step"},
		{"patch.charge.after = §", "'create'", "[]", "steps above"},
		{"start = §", "[]", "[{}]", "start is empty"},
		{"start.saga = §", "'check'", "'checkout'", "unknown saga"},
		{"start.input.§ = 2", "qtty", "qty", `has no input "qtty"; did you mean "qty"?`},
		{"start.input.qty = §", "-inf", "-1", "finite"},
		{"start.input.qty = §", "[1]", "{ pick = [1] }", "is no list or table"},
		{"start.input.qty = §", "{ pick = [] }", "{ pick = 1 }", "at least one value"},
		{"start.input.qty = { min = §, max = 2 }", "3", "2", "min is above max"},
		{"start.id = §", "'a b'", "'a.b'", "a space ends the id"},
		{"start = { every = '1s'§ }", "", ", count = 1", "needs a count"},
		{"start = [{ count = 4000000 }, { id = § }]", "'o4000000'", "'o4000001'", `two sagas have the id "o4000000"`},
		{"start = [{ id = 'o1', count = 3 }, { count = § }]", "8", "7", `two sagas have the id "o11"`},
		{"start = [{ count = 5000000 }§]", ", {}", "", "limit is 5000000"},
		{"start = { count = §, every = '1d' }", "3652", "3651", "would start later"},
		{"faults = { kind = §, at = 'charge' }", "'dropp'", "'drop'", `did you mean "drop"?`},
		{"faults = { kind = §, at = 'charge', by = '1s' }", "'drop'", "'delay'", `"by" does not belong`},
		{"faults = { kind = §, at = 'charge' }", "'delay'", "'timeout'", `needs the key "by"`},
		{"faults = { kind = 'drop', at = § }", "'charge.replay'", "'charge.reply'", `did you mean "charge.reply"?`},
		{"faults = { kind = 'drop', at = § }", "'start.reply'", "'start'", "nothing can follow"},
		{"model = 'credit'\nfaults = { kind = 'drop', at = '§.undo' }", "project", "charge", "unknown role"},
		{"faults = { kind = 'drop', at = '*', chance = § }", "1.5", "1", "from 0 to 1"},
		{"faults = { kind = 'drop', at = '*', times = § }", "0", "1", "at least 1"},
		{"faults = { kind = 'drop', at = '*', saga = § }", "'o2'", "'o1'", "unknown saga id"},
		{"faults = { kind = 'outage', node = § }", "'client'", "'Broker'", "unknown node"},
		{"faults = { kind = 'partition', between = ['stock', §] }", "'stock'", "'client'", "different nodes"},
		{"explore.kinds = §", "'partition'", "'outage'", "random runs"},
		{"explore = { runs = 1§ }", ", faults = 1", "", "either faults"},
		{"start.count = 99\nexpect.outcomes.§ = 'stuck'", "o1a", "o10", "starts o1 to o9, o10 to o99"},
		{"expect.outcomes.o1 = §", "'running'", "'parked'", "unknown outcome"},
		{"expect.findings = §", "'orphans'", "'orphan'", `did you mean "orphan"?`},
		{"expect.allow = §", "'paid-once'", "'invariant:paid-once'", `did you mean "invariant:paid-once"?`},
		{"expect.findings = 'invariant:§'", "paid", "paid-once", "unknown invariant"},
		{"expect.findings = 'orphan@§'", "stock", "reserve", "unknown step"},
		{"expect.sql.q = [[1, 2], §]", "[1]", "[1, 2]", "same number of values"},
	})
}

func TestMistakesInModels(t *testing.T) {
	const step, handler = "[[saga.s.step]]\nservice = 'a'\n", "[[handler]]\nservice = 'a'\n"
	const h = handler + "name = 'h'\non = 's.started'\n"
	checkNearMisses(t, "[service.a]\n[service.b]\n"+step+"name = 'one'\n", []nearMiss{
		{"[service.§]", "Broker", "brokers", "reserved"},
		{"[service.§]", "A", "c", "given twice"},
		{"[service.'§']", "a:b", "a.b", "a colon ends the name"},
		{"[service.'§']", "@a", "a@b", "it gives the time"},
		{"[service.'é']\n[service.'§']", "e\u0301", "e", "given twice"},
		{step + "name = §", "'pay.Undo'", "'pay.undone'", "one of a step's messages"},
		{step + "name = §", "'pay #2'", "'pay#2'", "picks one of several"},
		{step + "name = 'ONE'\n[[scenario]]\nname = 'x'\npatch.§.do = ''", "One", "ONE", `could be "one" or "ONE"`},
		{step + "name = 'two'\nafter = ['one'§]", ", 'ONE'", "", `lists "one" twice`},
		{"do = §", "1", "'1'", "text in quotes"},
		{step + "name = §", "'start'", "'begin'", "reserved"},
		{"§\nservice = 'a'\nname = 'one'", "[[saga.s.step]]", "[[saga.t.step]]", "taken by the step on line 3"},
		{"[saga.t]\nstep = { name = 'x'§ }", "", ", service = 'a'", `needs the key "service"`},
		{"[saga.t]\nstep = { name = 'x', § = 'a' }", "servise", "service", `did you mean "service"?`},
		{"[[saga.t.step]]\nname = 'x'\nservice = §", "'c'", "'b'", "unknown service"},
		{step + "name = 'two'\nafter = §", "'two'", "'one'", "steps above"},
		{step + "name = 'two'\nafter = §", "'on'", "[]", `did you mean "one"?`},
		{"pivot = true\n" + step + "name = 'two'\npivot = §", "true", "false", "only one pivot"},
		{"pivot = §\n" + step + "name = 'two'\nafter = []", "true", "false", "beside the pivot"},
		{step + "name = 'two'\nafter = []\n" + step + "name = 'three'\npivot = true§", "", "\nafter = ['one', 'two']", `"one" would run beside`},
		{"[saga.s.input]\n§ = 1", "Now", "today", "no input can be called"},
		{"[saga.s.input]\n'§' = 1", "a-b", "größe_1", "cannot bind"},
		{"[saga.t]§", "", "\n" + handler + "name = 'h'\non = 't.started'", "has no steps"},
		{"[[handler]]§\nservice = 'a'\non = 's.started'\n#", "\nname = 'one'", "\nname = 'two'", "taken by the step"},
		{handler + "name = 'h'\non = §", "'one.don'", "'one.undone'", `nothing emits the event "one.don"; did you mean "one.done"?`},
		{handler + "name = 'h'\non = §", "[]", "['s.aborted']", "at least one event"},
		{"[saga.t]\n" + handler + "name = 'h'\non = ['t.started', §]", "'t.completed'", "'s.completed'", "nothing emits"},
		{h + "emit = 'x'\n" + handler + "name = 'g'\non = §\nemit = 'y'\n" + handler + "name = 'f'\non = 'y'\nrefused = 'x'", "'x'", "['x', 'y']", "g -> f -> g"},
		{h + "end = §", "'parked'", "'aborted'", "unknown end"},
		{h + handler + "name = 'g'\non = 's.aborted'\nundoes = §", "'g'", "'h'", "cannot undo itself"},
		{h + "undoes = §", "'none'", "'one'", "unknown step or handler"},
		{h + handler + "name = 'g'\non = 's.aborted'\nundoes = 'h'\nrefused = §", "'x'", "[]", "cannot have `refused`"},
		{h + "[[handler]]\nservice = 'b'\nname = 'g'\non = 's.aborted'\nundoes = §", "'h'", "''", "same service"},
		{h + handler + "name = 'g'\non = 's.aborted'\nundoes = 'h'\n" + handler + "name = 'f'\non = 's.aborted'\nundoes = §", "'g'", "'h'", "itself an undo"},
		{handler + "name = 'h'\non = 'x'§\n[[scenario]]\nname = 'x'\n#", "", "\n[[scenario]]\nname = 'y'\nmodel = 'shop'\n" + handler + "name = 'g'\non = 's.started'\nemit = 'x'", "nothing emits"},
		{"[[invariant]]\nname = 'i'\nnever = §", "' '", "'SELECT 1'", "a query"},
		{"[[invariant]]\nname = 'i'\nnever = 'q'\n[[invariant]]§\nnever = 'q'", "\nname = 'i'", "\nname = 'j'", "taken by the invariant"},
	})
}

func TestPatchCanMendAModel(t *testing.T) {
	const broken = "service.a = {}\nsaga.s.step = { name = 'one', service = 'b' }\n[[scenario]]\nname = 'x'\n"
	must(Parse("f.toml", []byte(broken+"patch.one.service = 'a'")))
	_, err := Parse("f.toml", []byte(broken+"model = 'shop'"))
	refused(t, err, `f.toml:2: unknown service "b"`)
}

func TestAllMistakesComeAtOnce(t *testing.T) {
	_, err := Parse("f.toml", []byte(`[[scenario]]
name = "a"
"\u001b[2J" = 1 # `+"\u202e"+`
[[scenario]]
name = "b"
seed = -1
[design]
service.nobody.dedup = ["none", "inbox"]`))
	ms, _ := errors.AsType[Mistakes](err)
	equal(t, each(ms, func(m Mistake) int { return m.Pos.Line }), []int{3, 6, 8})
	equal(t, ms[1].SourceLine(), "seed = -1")
	if strings.ContainsFunc(ms[0].Error()+ms[0].SourceLine(), isControl) {
		t.Errorf("a control character got through: %q", ms[0])
	}
}

func TestLimits(t *testing.T) {
	repeat := func(count int, format string) string {
		var b strings.Builder
		for i := range count {
			fmt.Fprintf(&b, format, i+1)
		}
		return b.String()
	}
	const model = "service.a = {}\nsaga.s.step = { name = 'one', service = 'a' }\n"
	for limit, files := range map[int][]func(n int) string{
		MaxServices: {func(n int) string { return model + repeat(n-1, "service.s%d = {}\n") }},
		MaxSteps: {
			func(n int) string {
				return model + repeat(n, "[[saga.t.step]]\nname = 's%d'\nservice = 'a'\n") + "pivot = true"
			},
			func(n int) string {
				return model + "handler = { name = 'h', service = 'a', on = 's.started', emit = [" + repeat(n, "'e%d',") + "] }"
			},
		},
		MaxCombinations: {
			func(n int) string { return "design.retries = [" + repeat(n, "%d,") + "]" },
			func(n int) string {
				return model + repeat(n-1, "[[handler]]\nname = 'h%d'\nservice = 'a'\non = 's.started'\n")
			},
		},
		MaxScenarios: {func(n int) string { return repeat(n, "[[scenario]]\nname = 's%d'\n") }},
	} {
		for _, file := range files {
			must(Parse("f.toml", []byte(file(limit))))
			_, err := Parse("f.toml", []byte(file(limit+1)))
			refused(t, err, fmt.Sprint("the limit is ", limit))
		}
	}
	for text, want := range map[string]string{
		"design = { retries = [" + repeat(40, "%d,") + "], recovery_retries = [" + repeat(40, "%d,") + "] }": "combinations",
		"a = " + strings.Repeat("[", 100) + strings.Repeat("]", 100):                                         "deeper than the limit of 16",
		strings.Repeat("a.", 100) + "a = 1":                                                                  "deeper than the limit of 16",
		repeat(2000, "k%d = 1\n"):                                                                            "limit of 1000 mistakes",
		"moves = [" + strings.Repeat("1,", MaxValues) + "]":                                                  "too many values",
		"[design]\n" + repeat(501, "step.s%d.retries = 1\n"):                                                 "the limit is 500",
		"# nothing": "no model, design or scenario",
	} {
		_, err := Parse("f.toml", []byte(text))
		refused(t, err, want)
	}
	huge := write(t, t.TempDir(), "huge.toml", "")
	if err := os.Truncate(huge, 1<<30); err != nil {
		t.Fatal(err)
	}
	_, err := Load(huge)
	refused(t, err, "limit of 16 MB")
}
