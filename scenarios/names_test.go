package scenarios

import (
	"strings"
	"testing"
)

// spelledModel has a reference of every kind. Declarations are in «», and references in ‹›.
const spelledModel = `
[service.'«café bar»']
[saga.'«menü 1.0»']
input = { '«größe»' = 1 }
step = [{ name = '«réserve <b a=1,c>»', service = '‹café bar›' }, { name = '«v1.é»', service = '‹café bar›', after = '‹réserve <b a=1,c>›' }]
[[handler]]
name = '«hé»'
service = '‹café bar›'
on = '‹v1.é.done›'
emit = '«payé: x»'
[[handler]]
name = 'back'
service = '‹café bar›'
on = ['‹payé: x›', '‹menü 1.0.aborted›']
undoes = '‹hé›'
[[invariant]]
name = '«équal»'
never = 'q'
[design]
step.'v1.é'.retries = 7
[[scenario]]
name = 'x'
design = { orchestrator = '‹café bar›', step.'‹v1.é›'.retries = 1, service.'‹café bar›'.dedup = 'none' }
setup.'‹café bar›' = 's'
patch.'‹hé›'.do = 'd'
start = { id = '«é»', count = 2, saga = '‹menü 1.0›', input.'‹größe›' = 2 }
faults = [{ kind = 'drop', at = '‹v1.é.undo.reply›', saga = '‹é2›' }, { kind = 'outage', node = '‹café bar›' }]
expect.outcomes.'‹é1›' = '‹completed›'
expect.findings = ['‹orphan@réserve <b a=1,c>›', '‹invariant:équal›']
`

func spelledAs(respell func(string) string) *Scenario {
	var text string
	for part := range strings.SplitSeq(strings.NewReplacer("«", "", "»", "").Replace(spelledModel), "›") {
		before, reference, _ := strings.Cut(part, "‹")
		text += before + respell(reference)
	}
	return must(Parse("f.toml", []byte(text))).Scenarios[0]
}

func TestAReferenceInAnotherSpellingMeansTheSame(t *testing.T) {
	want := spelledAs(func(s string) string { return s })
	equal(t, want.Design.Step("v1.é").Retries, 1)
	for _, respell := range []func(string) string{
		strings.ToUpper,
		strings.NewReplacer("f", "ｆ").Replace,
		strings.NewReplacer("é", "e\u0301", "ü", "u\u0308", "ö", "o\u0308").Replace,
		strings.NewReplacer(" ", " \u00a0").Replace,
	} {
		got := spelledAs(respell)
		equal(t, meaning(got), meaning(want))
		equal(t, got.Design.Get(respell("step.v1.é.retries")), "1")
		equal(t, got.Speller()(plain(respell("é2 v1.é.undo"))), "é2 v1.é.undo")
		equal(t, got.Speller()(respell("café bar")), "café bar")
	}
}

func TestFlagsTakeAnyName(t *testing.T) {
	const step = "réserve <b a=1,c>"
	sc := spelledAs(strings.ToUpper)
	fault := must(sc.WithFault("delay:" + step + ".reply,by=3s")).Faults[2]
	equal(t, fault.String(), "delay at "+step+".reply by 3s")
	set := must(sc.With(must(ParseSetting("step." + strings.ToUpper(step) + ".retries=9"))))
	equal(t, set.Design.Step(step).Retries, 9)
	equal(t, strings.Contains(string(must(Encode(".", set))), `step."`+step+`".retries = 9`), true)
}
