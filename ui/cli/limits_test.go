package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/check"
	"sagasim/sim/job"
	"sagasim/sim/plan"
	"sagasim/sim/search"
	"sagasim/sim/verify"
	"sagasim/store"
	"sagasim/ui/live"
	"sagasim/ui/moment"
	"sagasim/ui/report/export"
)

func TestThePageOfLimitsIsTrue(t *testing.T) {
	n, mb := humanize.Comma, func(bytes int) string { return fmt.Sprint(bytes>>20, " MB") }
	// Each key is how one row begins.
	limits := map[string]string{
		"A file": mb(scenarios.MaxFileSize), "Values in": n(scenarios.MaxValues), "Tables and": n(scenarios.MaxNesting),
		"Characters in a name": n(scenarios.MaxName), "Mistakes": n(scenarios.MaxMistakes), "Services": n(scenarios.MaxServices),
		"Kinds of saga": n(scenarios.MaxSagaKinds), "Invariants": n(scenarios.MaxInvariants), "Steps and": n(scenarios.MaxStepsAndHandlers),
		"Steps in a saga": n(scenarios.MaxSteps), "Inputs": n(scenarios.MaxInputs), "Events in one": n(scenarios.MaxEvents),
		"Changes in one preset": n(scenarios.MaxPresetChanges),
		"Keys":                  n(scenarios.MaxDesignKeys), "Combinations": n(scenarios.MaxCombinations), "Scenarios": n(scenarios.MaxScenarios),
		"Sagas in a scenario": n(scenarios.MaxSagas), "Entries in `start`": n(scenarios.MaxStarts), "Entries in `faults`": n(scenarios.MaxFaults),
		"Jobs": n(scenarios.MaxJobs), "Signals": n(scenarios.MaxEvents), "Entries in `signals`": n(scenarios.MaxSignals), "Rows of a": n(plan.MaxComputedRows),
		"A duration": scenarios.MaxDuration.String(), "`retries`": n(scenarios.MaxRetries), "`times`": n(scenarios.MaxCount),
		"`explore.faults`": n(scenarios.MaxSearchFaults), "Answers": n(scenarios.MaxChoices), "Characters in one": n(scenarios.MaxProse),

		"Steps of one": n(store.MaxWork), "More steps for": n(store.WorkPerRow), "Steps that": n(store.FreeWork), "Steps beyond": n(store.MaxExtraWork),
		"One text": mb(store.MaxValue), "Rows that": mb(store.MaxOutput), "Memory of": mb(store.MaxMemory), "One service": mb(store.MaxDatabase),
		"Bytes that": n(store.FreeData), "Data beyond": mb(store.MaxData), "Columns": n(store.MaxColumns),

		"Sagas under way": n(sim.MaxUnderWay), "Messages and timers that": n(sim.MaxPending), "Deliveries and timers in": n(sim.MaxItems),
		"More deliveries": n(sim.ItemsPerSaga), `"What if"`: n(check.MaxQuestions), "More such": n(check.QuestionsPerCommit), "Runs of a job": n(job.MaxChanges),

		"Sagas in a search of every": n(search.MaxSagas), "Sagas in a search of random": n(search.MaxSampledSagas),
		"Combinations of picks": n(search.MaxDraws), "Changes that": n(search.MaxAdviceChanges), "States": n(search.DefaultMaxStates), "Memory, unless": humanize.Bytes(defaultMaxMemory),
		"Steps for": n(check.MaxTimingWork), "More steps after": n(check.FreeTimingWork),

		"Entries in one `same`": n(scenarios.MaxSame), "Sequences": n(verify.DefaultMaxSequences), "Rows of one": n(verify.MaxRows), "An answer": mb(live.MaxAnswer),

		"Sagas under `--trace`": n(traceSagas), "Events that": n(traceEvents), "Events from": n(excerptEvents),
		"Events in the terminal": n(moment.MaxEvents), "Events in a `report`": n(export.MaxEvents), "Changes to rows": n(export.MaxVersions),
	}
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range regexp.MustCompile(`(?m)^\| ([^|]+) \| (\d[^|]*) \|`).FindAllStringSubmatch(string(page), -1) {
		var want string
		for start, limit := range limits {
			if strings.HasPrefix(row[1], start) {
				want = limit
				delete(limits, start)
			}
		}
		if row[2] != want {
			t.Errorf("%s: the page says %s, and the code %q", row[1], row[2], want)
		}
	}
	if len(limits) > 0 {
		t.Errorf("the page leaves out %v", limits)
	}
}
