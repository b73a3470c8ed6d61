package scenarios

import (
	"errors"
	"os"
	"strings"
	"testing"
)

const (
	oursText   = "title = 'Ours'\n[design]\ndedup = 'none'\nretries = 7\n"
	theirsText = "[design]\nbarrier = false\nretries = 9\n"
	smallModel = "service.a = {}\nsaga.s.step = { name = 'one', service = 'a' }\n"
)

// withPresets moves to a folder that has two presets of its own, so that no test hangs on a framework's facts.
func withPresets(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, ".", "ours.toml", oursText)
	write(t, ".", "theirs.toml", theirsText)
}

func values(sc *Scenario) string {
	return strings.Join(each([]string{"preset", "dedup", "barrier", "retries"}, sc.Design.Get), " ")
}

func TestPresetsAmongLayers(t *testing.T) {
	withPresets(t)
	for name, c := range map[string]struct{ model, file, scenario, flags, want string }{
		"alone":                       {"", "", "preset = 'ours.toml'", "", "ours.toml none true 7"},
		"a key after it wins":         {"", "", "preset = 'ours.toml', retries = 1", "", "ours.toml none true 1"},
		"a key before it wins":        {"", "", "retries = 1, preset = 'ours.toml'", "", "ours.toml none true 1"},
		"a default beside it wins":    {"", "", "dedup = 'inbox', preset = 'ours.toml'", "", "ours.toml inbox true 7"},
		"later layers win":            {"preset = 'ours.toml'", "retries = 1", "dedup = 'inbox'", "barrier=false", "ours.toml inbox false 1"},
		"earlier layers give way":     {"retries = 1", "dedup = 'inbox'", "preset = 'ours.toml'", "", "ours.toml none true 7"},
		"but not where it is silent":  {"barrier = false", "", "preset = 'ours.toml'", "", "ours.toml none false 7"},
		"only the last counts":        {"", "preset = 'ours.toml'", "preset = 'theirs.toml'", "", "theirs.toml inbox false 9"},
		"keys beside an earlier one":  {"", "preset = 'ours.toml', retries = 1, dedup = 'mark-first'", "preset = 'theirs.toml'", "", "theirs.toml mark-first false 9"},
		"none takes it away":          {"", "preset = 'ours.toml', retries = 1", "preset = 'none'", "", "none inbox true 1"},
		"a flag's is the last":        {"", "", "preset = 'ours.toml', retries = 1", "preset=theirs.toml", "theirs.toml inbox false 9"},
		"the flags are one layer":     {"", "", "", "retries=1 preset=theirs.toml preset=ours.toml", "ours.toml none true 1"},
		"named again, it comes again": {"", "preset = 'ours.toml', retries = 1", "preset = 'ours.toml'", "", "ours.toml none true 7"},
	} {
		t.Run(name, func(t *testing.T) {
			write(t, ".", "model.toml", "design = {"+c.model+"}\n"+smallModel)
			sc := must(Parse("f.toml", []byte("design = {"+c.file+"}\n[[scenario]]\nname = 'x'\nmodel = 'model.toml'\ndesign = {"+c.scenario+"}"))).Scenarios[0]
			sc = must(sc.With(each(strings.Fields(c.flags), func(flag string) Setting { return must(ParseSetting(flag)) })...))
			equal(t, values(sc), c.want)
			savedBeside(t, ".", sc)
		})
	}
}

// savedBeside checks that a scenario which is saved in dir has the same design and preset.
func savedBeside(t *testing.T, dir string, sc *Scenario) {
	t.Helper()
	again := must(Load(write(t, dir, "saved.toml", string(must(Encode(dir, sc)))))).Scenarios[0]
	equal(t, again.Changed(), sc.Changed())
	equal(t, again.Preset, sc.Preset)
}

func TestOverridesOutliveALaterPreset(t *testing.T) {
	withPresets(t)
	before := one("design = { service.stock.dedup = 'inbox', step.charge.timeout = '5s' }")
	sc := must(before.With(Setting{PresetKey, "ours.toml"}))
	equal(t, each([]string{"service.stock.dedup", "service.order.dedup", "step.charge.retries", "step.charge.timeout"}, sc.Design.Get), []string{"inbox", "none", "7", "5s"})
	equal(t, each(sc.Changed(), Setting.String), []string{"preset=ours.toml", "service.stock.dedup=inbox", "step.charge.timeout=5s"})
	equal(t, values(before), "none inbox true 3")
	savedBeside(t, ".", sc)
}

func TestAListOfPresets(t *testing.T) {
	withPresets(t)
	all := must(Parse("f.toml", []byte("design = { preset = ['none', 'ours.toml', 'theirs.toml'], dedup = ['inbox', 'mark-after'] }"))).Scenarios
	equal(t, all[2].Name, "default[preset=ours.toml,dedup=inbox]")
	equal(t, each(all, values), []string{
		"none inbox true 3", "none mark-after true 3", "ours.toml inbox true 7", "ours.toml mark-after true 7", "theirs.toml inbox false 9", "theirs.toml mark-after false 9",
	})
	for _, sc := range must(Load(write(t, ".", "model.toml", "design.preset = ['none', 'ours.toml']\n"+smallModel))).Scenarios {
		savedBeside(t, ".", sc)
	}
}

func TestEveryBuiltInPresetIsSavedByItsName(t *testing.T) {
	for _, name := range BuiltInPresets {
		sc := one("design.preset = '" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "'")
		equal(t, sc.Changed(), []Setting{{PresetKey, name}})
		equal(t, sc.Files(), []string{})
		equal(t, strings.Contains(string(must(Encode(".", sc))), `{ preset = "`+name+`" }`), true)
		roundTrip(t, must(sc.With(Setting{"dedup", "inbox"}, Setting{"step.charge.retries", "5"})))
	}
}

func TestAnOwnPresetIsFoundFromAnyFolder(t *testing.T) {
	withPresets(t)
	if err := os.MkdirAll("deep/er", 0o700); err != nil {
		t.Fatal(err)
	}
	sc := must(Load(write(t, "deep", "f.toml", `design = { preset = '..\ours.toml', dedup = 'inbox' }`))).Scenarios[0]
	equal(t, values(sc), "ours.toml inbox true 7")
	equal(t, sc.Files(), []string{"ours.toml"})
	equal(t, must(sc.Preset.Line("deep/er")), `preset = "../../ours.toml"`)
	savedBeside(t, "deep/er", sc)
}

func TestAnOwnPresetHoweverItWasSaved(t *testing.T) {
	withPresets(t)
	for _, text := range []string{
		strings.ReplaceAll(oursText, "\n", "\r\n"), "\ufeff" + oursText, "Title = 'Ours'\n[Design]\nDEDUP = 'None'\nRetries = '7'",
	} {
		p := must(LoadPreset(write(t, ".", "Saved.TOML", text)))
		equal(t, *p, Preset{Ref: "Saved.TOML", Title: "Ours", Settings: []Setting{{"dedup", "none"}, {"retries", "7"}}})
	}
	equal(t, must(LoadPreset("theirs.toml")).Title, "theirs.toml")
}

func TestAPresetsFileHasOneScenario(t *testing.T) {
	withPresets(t)
	equal(t, each(must(Load("./ours.toml")).Scenarios, values), []string{"ours.toml none true 7"})
	_, err := Parse("f.toml", []byte(oursText+"[[scenario]]\nname = 'x'"))
	refused(t, err, `unknown key "title" in the file`)
}

func TestMistakesInAnOwnPreset(t *testing.T) {
	t.Chdir(t.TempDir())
	const change = "design.retries = 1\n[[change]]\n"
	for _, c := range []nearMiss{
		{"design.retries = 1\n§ = 'x'", "titel", "title", `did you mean "title"?`},
		{"title = 'x'\n§ = 1", "# ", "design.retries", "design"},
		{"[design]\ndedup = §", "'inbx'", "'inbox'", `"inbox"`},
		{"[design]\ndedup = §", "['none', 'inbox']", "'none'", "takes one value in a preset"},
		{"[design]\n§ = 'none'", "preset", "dedup", "cannot name another"},
		{"[design]\n§dedup = 'none'", "service.stock.", "", "plain design keys alone"},
		{"[design]\n§ = '1h'", "horizon", "deadline", "plain design keys alone"},
		{"[design]\norchestrator = §", "'stock'", "'First_Service'", "knows no service by name"},
		{change + "how = 'x'\ndesign.barrier = §", "'maybe'", "true", "true or false"},
		{"design.retries = 1\nchange = { §design.retries = 2 }", "", "how = 'x', ", "how"},
	} {
		t.Run(c.want, func(t *testing.T) {
			head, tail, _ := strings.Cut(c.text, "§")
			load := func(gap string) error {
				write(t, ".", "own.toml", strings.ReplaceAll(head+gap+tail, "\n", "\r\n"))
				_, err := Parse("f.toml", []byte("design.preset = 'own.toml'\n[[scenario]]\nname = 'x'\n[[scenario]]\nname = 'y'"))
				return err
			}
			if err := load(c.good); err != nil {
				t.Errorf("the near miss is refused: %v", err)
			}
			err := load(c.bad)
			refused(t, err, c.want)
			// What is missing from a file is told at its first line.
			line := map[bool]int{true: 1, false: strings.Count(head, "\n") + 1}[c.bad == "# "]
			if ms, _ := errors.AsType[Mistakes](err); len(ms) != 1 || ms[0].Pos.File != "own.toml" || ms[0].Pos.Line != line {
				t.Errorf("want one mistake, at own.toml:%d: %v", line, err)
			}
		})
	}
}

func TestMistakesInNamingAPreset(t *testing.T) {
	withPresets(t)
	if err := os.Mkdir("folder.toml", 0o700); err != nil {
		t.Fatal(err)
	}
	checkNearMisses(t, "[[scenario]]\nname = 'x'\n", []nearMiss{
		{"design.preset = '§'", "temporl", "temporal", `did you mean "temporal"?`},
		{"design.preset = '§'", "our.toml", "ours.toml", `cannot use "our.toml" as a preset`},
		{"design.preset = '§'", "folder.toml", "ours.toml", "not a plain file"},
		{"design.preset = ['ours.toml', '§']", "./ours.toml", "theirs.toml", "twice"},
		{"design.§preset = 'dtm'", "service.stock.", "", "preset"},
	})
}

func TestAKeyThatGaveWayHoldsAgainWithoutThePreset(t *testing.T) {
	file, err := Parse("test.toml", []byte("design.retries = 5\n[[scenario]]\nname = 'x'\ndesign.preset = 'dtm'\n"))
	if err != nil {
		t.Fatal(err)
	}
	for preset, want := range map[string]string{"dtm": "forever", "camunda": "2", NoPreset: "5"} {
		sc, err := file.Scenarios[0].With(Setting{PresetKey, preset})
		if err != nil || sc.Design.Get("retries") != want {
			t.Errorf("under %s: retries = %s (%v), want %s", preset, sc.Design.Get("retries"), err, want)
		}
	}
}
