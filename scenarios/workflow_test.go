package scenarios

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	expense = "testdata/expense.toml"

	stepInA    = "[[saga.s.step]]\nservice = 'a'\n"
	handlerInA = "[[handler]]\nservice = 'a'\n"
	jobInA     = "[[job]]\nservice = 'a'\ndo = 'SELECT 1'\n"
	scenarioX  = "[[scenario]]\nname = 'x'\n"
	// signalled ends in its step, so that a case can add keys to that.
	signalled = "[service.a]\n[service.b]\n[saga.s]\ninput = { qty = 1, cart = [1] }\n" +
		"signal = { go.input = { ok = 1, tags = [] }, stop.cancels = true }\n" + stepInA + "name = 'one'\n"
)

func TestMistakesInSignals(t *testing.T) {
	const other = "[saga.t]\nstep = { name = 'two', service = 'a' }\n"
	checkNearMisses(t, signalled+other, []nearMiss{
		{"signal.§ = {}", "start", "begin", "reserved"},
		{"signal.'§' = {}", "a:b", "a.b", "a colon ends the name"},
		{"signal.'§' = {}", "a.reply", "a.replied", "one of a step's messages"},
		{"signal.go = {}\nsignal.§ = {}", "GO", "stop", "given twice"},
		{"signal.go = §", "true", "{}", "a table"},
		{"signal.go.§ = true", "cancel", "cancels", `did you mean "cancels"?`},
		{"signal.go.cancels = §", "'maybe'", "false", "true or false"},
		{"signal.go.input.§ = 1", "Saga", "sagas", "no input can be called"},
		{"signal.go.input.'§' = 1", "a b", "a_b", "cannot bind"},
		{"signal.go.input.n = §", "{ pick = [1, 2] }", "[1, 2]", `the input "n" of a signal cannot be drawn`},
		{"[saga.u]\nsignal.off.cancels = §\n" + handlerInA + "name = 'h'\non = 'u.started'", "true", "false", `saga "u" has no steps to cancel`},
		{handlerInA + "name = 'h'\non = §", "'stopp'", "'Stop'", `nothing emits the event "stopp"; did you mean "stop"?`},
	})
	checkNearMisses(t, signalled+other+scenarioX, []nearMiss{
		{"signals = { at = '1s'§ }", "", ", name = 'go'", `needs the key "name"`},
		{"signals = { name = 'go', § = '1s' }", "when", "at", `unknown key "when" in a signal to send`},
		{"signals.name = §", "'stopp'", "'STOP'", `unknown signal "stopp"; did you mean "stop"?`},
		{"signals = { name = 'go', saga = § }", "'o2'", "'O1'", `unknown saga id "o2"`},
		{"signals = { name = 'go', at = § }", "'never'", "0", "that ends"},
		{"start.saga = 't'\nsignals = [§]", "{ name = 'go' }", "", `the scenario's saga has no signal "go"`},
		{"start = [{}, { saga = 't' }]\nsignals = { name = 'go', saga = § }", "'o2'", "'o1'", `o2 has no signal "go"`},
		{"signals = { name = 'go', input.§ = 2 }", "qty", "OK", `signal "go" has no input "qty"`},
		{"signals = { name = 'go', input.ok = § }", "{ min = 1, max = 2 }", "2", `the input "ok" of a signal cannot be drawn`},
		{"signals = { name = 'go', input.§ = [1] }", "ok", "tags", `the input "ok" is no list or table in the signal`},
		{"faults = { kind = 'drop', at = § }", "'go.reply'", "'go'", `unknown step or handler "go"`},
	})
}

func TestMistakesInAwaitsAndCatches(t *testing.T) {
	const pastPivot = "pivot = true\n" + stepInA + "name = 'two'\nawait = 'go'\n"
	checkNearMisses(t, signalled, []nearMiss{
		{"await = §", "'goo'", "'Go'", `unknown signal "goo"; did you mean "go"?`},
		{"await = §", "'stop'", "'go'", `the signal "stop" cancels the saga`},
		{"await_for = '1s'\nawait = §", "['go']", "'go'", "a name"},
		{"[[saga.t.step]]\nname = 'two'\nservice = 'a'\nawait = §", "'go'", "''", `saga "t" has no signal "go"; declare it as saga.t.signal.go = {}`},
		{"await_for = '1s'§", "", "\nawait = 'go'", "await_for needs `await`"},
		{"await = 'go'\nawait_for = §", "0", "'never'", "await_for must be above 0"},
		{"await = 'go'\nawait_for = §", "30", "'30s'", "ambiguous"},
		{pastPivot + "await_for = '1s'§", "", "\ncatch = 'late'", "its await_for needs a `catch`"},
		{pastPivot + "await_for = §", "'1s'", "'forever'", `"two" follows the pivot`},
		{"await = 'go'\nawait_for = '1s'\npivot = true\n" + scenarioX + "patch.one.await = §", "'stop'", "''", "so no step can go on with it"},
		{"for_each = §", "[1, 2]", "'SELECT 1'", "text in quotes"},
		{"catch = §", "'NOW'", "'later'", `no variable can be called "NOW"`},
		{"catch = §", "':failed'", "'failed'", `SQL cannot bind the variable ":failed"`},
		{"catch = §", "'QTY'", "'short'", `"QTY" is already an input of saga "s"`},
		{"catch = 'no'\n" + stepInA + "name = 'two'\ncatch = §", "'No'", "'nope'", `"No" is already the catch of "one"`},
	})
}

func TestMistakesInRepeatsAndUndoes(t *testing.T) {
	const undo = handlerInA + "name = 'u'\non = 's.aborted'\n"
	checkNearMisses(t, signalled, []nearMiss{
		{handlerInA + "name = 'h'\non = 'go'\nrepeats = §", "3", "true", "true or false"},
		{handlerInA + "name = 'h'\non = ['go', 'one.done']\nrepeats = §", "true", "false", `"h" waits for several events`},
		{undo + "undoes = §", "'onee'", "'ONE'", `unknown step or handler "onee"; did you mean "one"?`},
		{"[[saga.s.step]]\nname = 'two'\nservice = 'b'\n" + undo + "undoes = §", "'two'", "'one'", `"u" must be in the same service as "two"`},
		{stepInA + "name = 'two'\nfor_each = 'SELECT 1'\n" + undo + "undoes = §", "'two'", "'one'", `"two" runs more than once`},
		{handlerInA + "name = 'h'\non = 'go'\nrepeats = true\n" + undo + "undoes = §", "'h'", "'one'", `"h" runs more than once`},
		{undo + "undoes = 'two'\n[[saga.s.step]]\nname = 'two'\nservice = §", "'aa'", "'a'", `unknown service "aa"`},
		{"[[handler]]\nname = 'u'\non = 's.aborted'\nundoes = 'one'\nservice = §", "'a.'", "'a'", `unknown service "a."`},
		{undo + "undoes = 'one'\nrefused = §", "'x'", "[]", "cannot have `refused`"},
		{jobInA + "name = 'j'\nevery = '1s'\n" + undo + "undoes = §", "'j'", "'one'", `unknown step or handler "j"`},
	})
}

func TestMistakesInJobs(t *testing.T) {
	const job = jobInA + "name = 'j'\nevery = '1s'\n"
	checkNearMisses(t, "", []nearMiss{
		{"job = { service = 'a', every = '1s', do = 'q'§ }\n" + signalled, "", ", name = 'j'", `needs the key "name"`},
		{"job = { name = 'j', every = '1s', do = 'q'§ }\n" + signalled, "", ", service = 'a'", `needs the key "service"`},
		{"job = { name = 'j', service = 'a', do = 'q'§ }\n" + signalled, "", ", every = '1s'", `needs the key "every"`},
		{"job = { name = 'j', service = 'a', every = '1s'§ }\n" + signalled, "", ", do = 'q'", `needs the key "do"`},
	})
	checkNearMisses(t, signalled, []nearMiss{
		{job + "§ = 'x'", "on", "emit", `unknown key "on" in a job`},
		{"[[job]]\nname = 'j'\nevery = '1s'\ndo = 'q'\nservice = §", "'c'", "'B'", `unknown service "c"`},
		{jobInA + "name = 'j'\nevery = §", "0", "'1ms'", "every must be above 0"},
		{jobInA + "name = 'j'\nevery = §", "'never'", "'30d'", "that ends"},
		{jobInA + "every = '1s'\nname = §", "'start'", "'begin'", "reserved"},
		{"[[job]]§\nservice = 'a'\nevery = '1s'\ndo = 'q'", "\nname = 'one'", "\nname = 'j'", `"one" is taken`},
		{job + "[[job]]§\nservice = 'a'\nevery = '1s'\ndo = 'q'", "\nname = 'j'", "\nname = 'k'", `"j" is taken`},
		{job + "emit = ['x', §]", "'x'", "'y'", `lists "x" twice`},
		{job + "emit = 'late'\n" + handlerInA + "name = 'h'\non = §", "'lat'", "'Late'", `nothing emits the event "lat"; did you mean "late"?`},
		{job + "emit = 'x'\n" + handlerInA + "name = 'h'\non = 'x'§", "\nemit = 'x'", "\nemit = 'y'", "in a circle: h -> h"},
		{job + scenarioX + "patch.j.§ = 'q'", "undo", "do", "in the patch of a job"},
		{job + scenarioX + "patch.j.service = §", "'nobody'", "'b'", `unknown service "nobody"`},
		{job + scenarioX + "expect.allow = §", "'lost-update@jj'", "'lost-update@j'", `unknown step or handler "jj"`},
	})
}

func TestMistakesInServicesAndNestedInputs(t *testing.T) {
	checkNearMisses(t, signalled, []nearMiss{
		{"[service.c]\nexternal = §", "'theirs'", "true", "true or false"},
		{"[design]\nisolation = §", "'read-commited'", "'READ COMMITTED'", `did you mean "read-committed"?`},
		{"[design]\nservice.a.isolation = §", "'snapshot'", "'repeatable_read'", `"snapshot"`},
		{"[design]\n§.isolation = 'serializable'", "step.one", "service.a", "cannot be set for one step"},
		{scenarioX + "start.input.cart = [\n1,\n{ n = § },\n]", "nan", "-1.5", "finite"},
		{scenarioX + "start.input.qty = { § = 1, max = 2 }", "mn", "min", `"qty" is no list or table in the saga`},
		{scenarioX + "start.input.§ = { pick = [[1], [2]] }", "qty", "cart", "to draw a value"},
		{scenarioX + "start.input.cart = { min = 1§ }", "", ", step = 2", `a drawn input needs the key "max"`},
	})
}

func TestLimitsOfSignalsAndJobs(t *testing.T) {
	for what, c := range map[string]struct {
		limit            int
		head, item, tail string
	}{
		"jobs":                    {MaxJobs, "", jobInA + "every = '1s'\nname = 'j%d'\n", ""},
		"events in one emit":      {MaxEvents, jobInA + "every = '1s'\nname = 'j'\nemit = [", "'e%d',", "]"},
		"signals of one saga":     {MaxEvents, "[saga.t]\nstep = { name = 'two', service = 'a' }\n", "signal.s%d = {}\n", ""},
		"inputs of one signal":    {MaxInputs, "[saga.t]\nstep = { name = 'two', service = 'a' }\n", "signal.go.input.v%d = 1\n", ""},
		"signals in one scenario": {MaxSignals, scenarioX + "signals = [", "{ name = 'go', at = '%dms' },", "]"},
	} {
		t.Run(what, func(t *testing.T) {
			var items strings.Builder
			for i := range c.limit {
				fmt.Fprintf(&items, c.item, i)
			}
			must(Parse("f.toml", []byte(signalled+c.head+items.String()+c.tail)))
			fmt.Fprintf(&items, c.item, c.limit)
			_, err := Parse("f.toml", []byte(signalled+c.head+items.String()+c.tail))
			refused(t, err, fmt.Sprintf("too many %s: the limit is %d", what, c.limit))
		})
	}
}

func TestWorkflowKeysAreRead(t *testing.T) {
	all := must(Load(expense)).Scenarios
	plain, changed := all[0], all[1]
	book, sweep := plain.Model.Sagas[0].Steps[1], changed.Model.Jobs[0]
	equal(t, []string{book.Await, book.Catch, plain.Model.Handlers[0].Undoes, sweep.Service}, []string{"decision", "over", "file", "bank"})
	equal(t, []Duration{book.AwaitFor, plain.Model.Jobs[0].Every, sweep.Every}, []Duration{2 * Day, 10 * Minute, 90 * Second})
	equal(t, []bool{plain.Model.External("bank"), plain.Model.External("books"), plain.Model.Handlers[1].Repeats, changed.Model.Handlers[1].Repeats},
		[]bool{true, false, true, false})
	equal(t, []Isolation{plain.Design.Service("books").Isolation, changed.Design.Service("books").Isolation, changed.Design.Service("bank").Isolation},
		[]Isolation{RepeatableRead, ReadCommitted, Serializable})

	text := func(text string) Value { return Value{Kind: Text, Text: text} }
	equal(t, changed.Starts[0].Input[1].Value, text(`{"name":"a \"b\" \\ <c>\n","staff":false,"rate":2.0,"tags":[[-1],{}]}`))
	equal(t, changed.Starts[1].Input[0].Pick, []Value{text("[]"), text(`[{"kind":"taxi","cost":1}]`)})
	equal(t, changed.Signals[0].Input, []Input{{Name: "verdict", Value: text("7")}, {Name: "cap", Value: Value{Int: 7}}, {Name: "notes", Value: text(`["x"]`), Nested: true}})
}

func TestSavedWorkflowsLoadTheSame(t *testing.T) {
	// A copy has an absolute path, so the saved file's way to the schema is spelt as the original's.
	dir := t.TempDir()
	write(t, dir, "expense.sql", string(must(os.ReadFile("testdata/expense.sql"))))
	all := must(Load(write(t, dir, "expense.toml", string(must(os.ReadFile(expense)))))).Scenarios
	roundTrip(t, all...)
	roundTrip(t, must(all[0].WithSignal("decision", "o1", Hour, Input{Name: "cap", Value: Value{Int: 3}})))
}

func TestSavedSignalReachesSagasThatSpellItsInputDifferently(t *testing.T) {
	sc := must(Load(write(t, t.TempDir(), "f.toml", signalled+`[saga.t]
step = { name = "two", service = "a" }
signal.go.input.OK = 1
`+scenarioX+`start = [{}, { saga = "t" }]
signals = { name = "go", input.ok = 2 }`))).Scenarios[0]
	equal(t, each(sc.Signals[0].Input, func(in Input) string { return in.Name + "=" + in.Value.String() }), []string{"ok=2", "OK=2"})
	roundTrip(t, sc)
}
