package docs_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/script"
	"sagasim/sim/search"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
)

var update = flag.Bool("update", false, "rewrite frameworks.md")

const frameworksOpening = `# Frameworks out of the box

What one and two faults do to a checkout under each framework's [preset](presets.md), and the fewest changes that prevent it.
The checkout is the built-in shop: ` + "`reserve` a book, `charge` the card, `create`" + ` the order. Its SQL has no guards of its own.
A fault is one mishap, such as an error, a crash, or a message that is lost, late or repeated. "Clean" means that [no run](guarantees.md) with up to two of them goes wrong.
Each section has one example of each harm. Its command tells the whole stories, and with ` + "`advise` in place of `explore`" + ` it proves the changes.
In the examples ` + "`start` is the customer's request, `charge` the request for that step, `charge.reply` its answer and `charge.undo`" + ` its compensation.

These are verdicts on the presets, and no framework was run for them: [Presets](presets.md) says what each assumes.
Most frameworks leave these guards to their users on purpose, so the counts are no ranking.
` + "`go test ./docs -run Frameworks -update`" + ` writes this page from the searches.

| Framework | With one fault it can | With two it can also | Changes to make it clean |
|---|---|---|---|
`

// harmWords has each kind of finding for a newcomer: in short, and in full.
var harmWords = map[string][2]string{
	check.DuplicateEffect:                  {"repeat work", "A step or its undo takes effect twice"},
	check.Orphan:                           {"leave work behind", "The checkout is called off, but a step's work stays"},
	check.EmptyUndo:                        {"undo what was never done", "An undo takes back work that was never done"},
	check.MissingEffect:                    {"skip work", "The checkout completes without a step's work"},
	check.SplitOutcome:                     {"end both ways", "The checkout both completes and is called off"},
	check.Stuck:                            {"never end", "The checkout never ends"},
	check.Parked:                           {"halt half done", "The checkout halts half done, and needs a person"},
	check.Invariant + "stock-is-conserved": {"", "the stock count is wrong"},
	check.Invariant + "paid-once":          {"", "the customer has paid the wrong amount"},
}

func TestFrameworksPageIsTrue(t *testing.T) {
	shop := *simtest.Named(t, "../scenarios.toml", "happy-path")
	shop.Explore = &scenarios.Explore{Faults: 2}
	var table, sections strings.Builder
	for _, name := range scenarios.BuiltInPresets {
		sc, err := shop.With(scenarios.Setting{Key: scenarios.PresetKey, Value: name})
		if err != nil {
			t.Fatal(err)
		}
		a, err := search.Advise(t.Context(), sc, search.Options{})
		if err != nil || a.Incomplete != "" || a.Presumed {
			t.Fatalf("%s: no sure advice: %v %+v", name, err, a)
		}
		f := framework{t, sc.Preset, a}
		table.WriteString(f.row())
		sections.WriteString(f.section())
	}
	page := frameworksOpening + table.String() + sections.String()
	if *update {
		if err := os.WriteFile("frameworks.md", []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if old, err := os.ReadFile("frameworks.md"); err != nil || string(old) != page {
		t.Error("frameworks.md is not what the searches give; run this test with -update", err)
	}
}

type framework struct {
	t      *testing.T
	preset *scenarios.Preset
	*search.Advice
}

// firstWith has an example for each kind of finding that takes so many faults, and no fewer.
func (f framework) firstWith(faults int) (examples []sim.Counterexample) {
	var seen []string
	for _, c := range f.Broken.Search.Counterexamples {
		if f.Broken.Foresees(c.Finding) || slices.Contains(seen, c.Finding.Kind) {
			continue
		}
		if c.Faults == 0 {
			f.t.Fatalf("%s has %s with no fault, which the page has no place for", f.preset.Ref, c.Finding)
		}
		if seen = append(seen, c.Finding.Kind); c.Faults == faults && f.words(c.Finding)[0] != "" {
			examples = append(examples, c)
		}
	}
	return examples
}

func (f framework) words(found *trace.Finding) [2]string {
	words, known := harmWords[found.Kind]
	if !known {
		f.t.Fatalf("%s has %s, which the page has no words for", f.preset.Ref, found)
	}
	return words
}

func (f framework) row() string {
	cells := []string{fmt.Sprintf("[%s](#%s)", f.preset.Title, anchorOf(f.preset.Title))}
	for faults := 1; faults <= 2; faults++ {
		var harms []string
		for _, c := range f.firstWith(faults) {
			harms = append(harms, f.words(c.Finding)[0])
		}
		if slices.Sort(harms); harms == nil {
			harms = []string{"-"}
		}
		cells = append(cells, strings.Join(harms, ", "))
	}
	changes := "0"
	if len(f.Incurable) > 0 {
		changes = "No set does"
	} else if len(f.Cures) > 0 {
		changes = fmt.Sprint(len(f.Cures[0].Changes))
	}
	return "| " + strings.Join(append(cells, changes), " | ") + " |\n"
}

func (f framework) section() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n## %s\n\n`sagasim explore -s happy-path --set preset=%s`\n\n", f.preset.Title, f.preset.Ref)
	for i, label := range []string{"One fault", "Two faults"} {
		for _, c := range f.firstWith(i + 1) {
			fmt.Fprintf(&b, "- **%s:** %s. %s.%s\n", label, f.faultsOf(c), f.words(c.Finding)[1], f.damage(c))
		}
	}
	for i, cure := range f.Cures {
		switch {
		case i > 0:
			b.WriteString("\nOr:\n\n")
		case len(f.Incurable) > 0:
			b.WriteString("\nNo set of its changes makes it clean. This leaves the least:\n\n")
		default:
			b.WriteString("\nTo make it clean:\n\n")
		}
		for j, c := range cure.Changes {
			fmt.Fprintf(&b, "%d. %s (`%s`)\n", j+1, c.How, strings.Trim(fmt.Sprint(c.Settings), "[]"))
		}
	}
	var left []string
	for _, found := range f.Incurable {
		if words := f.words(found)[1]; !slices.Contains(left, strings.ToLower(words)) {
			left = append(left, strings.ToLower(words))
		}
	}
	if left != nil {
		fmt.Fprintf(&b, "\nWhat no change prevents: %s.\n", strings.Join(left, "; "))
	}
	return b.String()
}

// damage tells what an example does to the shop's books.
func (f framework) damage(c sim.Counterexample) string {
	var broken []string
	for _, found := range c.Replay.Findings {
		if strings.HasPrefix(found.Kind, check.Invariant) {
			broken = append(broken, f.words(found)[1])
		}
	}
	if broken == nil {
		return ""
	}
	return " In the end " + strings.Join(broken, " and ") + "."
}

var faultWords = map[scenarios.FaultKind]string{
	scenarios.Reject: "is refused", scenarios.Error: "meets an error", scenarios.Delay: "is late", scenarios.Drop: "is lost",
	scenarios.Duplicate: "arrives twice", scenarios.Crash: "crashes its receiver", scenarios.Outage: "meets an outage",
}

func (f framework) faultsOf(c sim.Counterexample) string {
	lines, err := script.Parse(c.Scenario)
	if err != nil {
		f.t.Fatal(err)
	}
	var told []string
	for _, line := range lines {
		for _, choice := range line.Faults[:line.Faults.Count()] {
			words := "`" + strings.TrimPrefix(line.Target, "o1 ") + "` " + faultWords[choice.Kind]
			if choice.Always {
				words += " at every attempt"
			} else if choice.Point != "" {
				words += " (" + strings.ReplaceAll(string(choice.Point), "-", " ") + ")"
			}
			told = append(told, words)
		}
	}
	if len(told) != c.Faults {
		f.t.Fatalf("%s: no words for the faults in %v", f.preset.Ref, c.Scenario.Moves)
	}
	return strings.Join(told, " and ")
}
