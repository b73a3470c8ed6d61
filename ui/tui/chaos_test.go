package tui

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sagasim/ui/tui/ink"
)

func doubleCharges(t *testing.T) *bench {
	return analyse(t, suite, "retry-charges-twice").hit("x").batches(12)
}

func (b *bench) matches(patterns ...string) {
	b.Helper()
	for _, pattern := range patterns {
		if view := ansi.Strip(b.View()); !regexp.MustCompile(pattern).MatchString(view) {
			b.Errorf("no %s in\n%s", pattern, view)
		}
	}
}

func TestTurningTheDialMakesTheFindingsFall(t *testing.T) {
	b := doubleCharges(t).sees("dedup: [none]", "[t] turns dedup to inbox", "! duplicate-effect", "no ┊", "no [r]")
	b.hit("t").sees("[inbox]").batches(8).sees("B dedup=inbox", "┊········ ", "none since B", "○ duplicate-effect", "no ! duplicate-effect")
	b.matches(`A dedup=none +[1-9]\.\d a batch +\d+ findings in +12 batches`, `B dedup=inbox +0.0 a batch +0 findings in +8 batches`)
	b.hit("T").batches(8).sees("[none]", "C dedup=none", "no [r]").matches(`! duplicate-effect@\w+ \(\d+ before C, [1-9]\d* since\)`)
}

func TestEachChangeIsMarkedOnce(t *testing.T) {
	b := doubleCharges(t).hit("+ +").batches(16).hit("right").batches(2).sees("B faults 20%", "C arrivals 200ms")
	b.hit("t T + -").batches(2).sees("no D ").matches(`C arrivals 200ms .* 4 batches`)
	b.do("space t").sees("dedup=inbox holds from the next batch", "paused", "batch 32")
	b.hit("space").batches(1).sees("D dedup=inbox", "no holds from")
	b.hit("c").sees("batch 0", "None so far", "no ┊").batches(1).sees("A dedup=inbox")
}

func TestABatchUnderWayIsNotCountedAfterAChange(t *testing.T) {
	analyse(t, suite, "retry-charges-twice").hit("x t").batches(10).sees("A dedup=inbox", "None so far", "no B ")
}

func TestTheDialIsTheSafeguardThatIsGivenUp(t *testing.T) {
	for design, want := range map[string]string{
		"retries = 1":                         "dedup to message-id",
		"preset = 'temporal'":                 "dedup to inbox",
		"poll = '1s', publish = 'send-after'": "publish to outbox",
		"protocol = 'direct'":                 "protocol to orchestration",
		"service.payment.dedup = 'none'":      "service.payment.dedup to inbox",
	} {
		t.Run(design, func(t *testing.T) {
			b := &bench{screen: playing(t, "design = {"+design+"}")}
			b.hit("x").batches(1).sees("[t] turns " + want).hit("t").batches(1).sees("B " + strings.Replace(want, " to ", "=", 1))
		})
	}
}

func TestTheDialogOpensOverTheRunningStream(t *testing.T) {
	b := doubleCharges(t)
	chaos := b.top().(*chaosScreen)
	b.hit("d right").until(func() bool { return chaos.batches == 15 }).sees("while chaos runs", "◀ inbox ▶", "batch 15  ▶ playing", "[enter] apply")
	b.hit("esc").batches(1).sees("[none]", "no ┊")
	b.hit("d retries=0 enter").batches(3).sees("B retries=0", "retries: 3  [0]")
	b.hit("T").batches(3).sees("C retries=3")
	b.hit("esc").sees("[1] Messages", "dedup=none", "no retries=")
}

func TestTheDesignGoesBackToTheRun(t *testing.T) {
	b := doubleCharges(t).hit("r").sees("Findings per batch").hit("t").batches(1).sees("[r] replays your run with dedup=inbox")
	b.do("r").sees("With dedup=inbox the runs part here", "seen before").do("u").sees("dedup=none")
}

func TestTheDialTurnsPastAValueThatCannotBeHad(t *testing.T) {
	b := &bench{screen: playing(t, "")}
	b.hit("x d preset=ours.toml enter d preset=axon enter").batches(1).sees("preset: [axon]")
	put(t, "ours.toml", "design = 1")
	b.do("T").sees("cannot run", "[t] turn preset").hit("t").batches(1).sees("playing", "B preset=none")
}

func TestAFindingPlaysFromJustBeforeItUnderItsOwnDesign(t *testing.T) {
	b := doubleCharges(t).hit("t").batches(3)
	chaos := b.top().(*chaosScreen)
	for i, seen := range chaos.sightings {
		left := b.do("space").View()
		b.do("enter").sees(seen.batch.Name, "dedup=none", "paused", "just before "+seen.String(), "! "+seen.Kind+"  ")
		p := b.player
		f := p.marked
		switch {
		case f.Detail != seen.detail:
			t.Errorf("the batch shows %q, and not %q", f.Detail, seen.detail)
		case len(f.Events) > 0 && p.run.BeatOf(f.Events[0]) != p.run.Cursor()+1:
			t.Errorf("the first event of %s is not next", seen)
		case len(f.Events) == 0 && (slices.Contains(p.run.Findings, f) || !slices.Contains(b.do("l").player.run.Findings, f)):
			t.Errorf("%s is not found next", seen)
		case len(f.Sagas) > 0 && !slices.Contains(f.Sagas, sagaID(p.run, p.followed())):
			t.Errorf("no saga of %s is followed", seen)
		}
		if b.do("x").View() != left {
			t.Errorf("chaos was left as\n%s\nand is now\n%s", left, b.View())
		}
		b.hit("space j").batches(1).sees("playing", "[inbox]")
		if i == 3 {
			return
		}
	}
	t.Error("too few kinds of finding")
}

func TestEscLosesNoStream(t *testing.T) {
	b := doubleCharges(t).hit("t").batches(3)
	b.do("enter").do("! esc").sees("batch 15", "paused", "B dedup=inbox")
	b.do("esc").sees("[1] Messages", "dedup=none").hit("x").batches(1).sees("batch 16", "[inbox]")
	b.do("esc").keys("esc").shows("Scenarios").keys("enter")
	b.hit("x").batches(1).sees("batch 17", "B dedup=inbox")
	b.do("r").hit("x").batches(1).sees("batch 18", "no [r]")
	b.do("esc u").hit("x").batches(1).sees("batch 19", "[r] replays")
	b.do("esc d retries=1 enter").hit("x").batches(1).sees("batch 1 ", "no ┊")
}

func TestChaosHasHelp(t *testing.T) {
	doubleCharges(t).sees("[?] help").hit("?").sees("Turn dedup to its next value", "the next seed", "no more line").hit("esc").batches(1).sees("batch 13")
}

func TestAMarkStandsBetweenItsBarsWithItsWordsAfterIt(t *testing.T) {
	c := markedChart{chart{"", []float64{2, 2, 1, 0, 0, 0, 2}, ink.Bad, decimals(0)}, []chartMark{{4, "B", "dedup=inbox"}, {1, "C", "faults 5%"}}}
	for width, want := range map[int]string{
		30: "          B dedup=inbox|              C faults 5%|     2│██▄┊···┊█",
		22: "       B dedup=inbox|           C faults 5%|     2│┊···┊█",
	} {
		var rows []string
		for row := range strings.Lines(ansi.Strip(ink.Render(c.draw(width, 3, 2, false), false))) {
			rows = append(rows, strings.TrimRight(row, " \n"))
		}
		if got := strings.Join(rows, "|"); got != want {
			t.Errorf("at %d:\n%s", width, strings.Join(rows, "\n"))
		}
	}
}

func TestManyChangesKeepTheStreamSmall(t *testing.T) {
	t.Parallel()
	b := analyse(t, odd, "eight").hit("x")
	for i := range keptBatches + 10 {
		b.hit([]string{"+", "-"}[i%2]).batches(1).fits()
	}
	if n := len(b.top().(*chaosScreen).periods); n != keptBatches {
		t.Errorf("%d periods are kept", n)
	}
}

func TestRandomKeysInChaosAndItsDialogFit(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("x x x t t t T d d r c + - left right right up down down pgdown tab enter enter enter esc esc space ? l j 日本 service.payment.dedup=none preset=dtm")
	for seed, b := range []*bench{analyse(t, suite, "retry-charges-twice"), analyse(t, odd, "eight"), analyse(t, outside, "two")} {
		random, drawn := rand.New(rand.NewPCG(uint64(seed), 5)), 0
		for range 250 {
			if random.IntN(3) == 0 {
				scale := []int{1, 4, 16}[random.IntN(3)]
				b.options.ASCII = random.IntN(2) == 0
				b.player.ascii = b.options.ASCII
				b.Update(tea.WindowSizeMsg{Width: random.IntN(12 * scale), Height: random.IntN(4 * scale)})
			}
			key := keys[random.IntN(len(keys))]
			_, typing := b.top().(*designer)
			switch {
			case b.top() == nil && key != "d":
				key = "x"
			case !typing && strings.Contains(key, "="):
				continue
			}
			turns := 0
			b.hit(key).until(func() bool { turns++; return turns > 8 }).fits()
			if chaos, ok := b.top().(*chaosScreen); ok && len(chaos.periods) > 1 {
				drawn++
			}
		}
		if drawn == 0 {
			t.Error("no change was ever marked")
		}
	}
}
