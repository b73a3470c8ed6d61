package tui

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/compare"
	"sagasim/sim/search"
	"sagasim/sim/simtest"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/report"
	"sagasim/ui/report/export"
)

const cases = "../../sim/testdata/cases/"

// outsideCases lists the files with signals, rows, jobs, external services and transactions that take time.
func outsideCases(t *testing.T) []string {
	files, err := filepath.Glob(cases + "level-*.toml")
	if err != nil || len(files) == 0 {
		t.Fatal("the cases are missing", err)
	}
	for _, name := range strings.Fields("approval cart reconciler repeats cancel-races-the-charge call-inside-a-transaction") {
		files = append(files, cases+name+".toml")
	}
	return append(files, outside)
}

func TestEveryRendererTakesEveryProtocol(t *testing.T) {
	for _, path := range outsideCases(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			for _, sc := range simtest.Load(t, path) {
				for _, column := range compared(t, sc).Columns {
					renderScreens(t, path, column.Scenario)
					renderReports(t, column.Scenario)
				}
				for _, c := range counterexamplesOf(t, sc) {
					renderScreens(t, path, c.Scenario)
					renderReports(t, c.Scenario)
				}
			}
		})
	}
}

func counterexamplesOf(t *testing.T, sc *scenarios.Scenario) []sim.Counterexample {
	if sc.Explore == nil || len(sc.Expect.Findings) == 0 {
		return nil
	}
	r, err := search.Check(t.Context(), sc, sim.Options{}, search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r.Search.Counterexamples
}

func compared(t *testing.T, sc *scenarios.Scenario) *compare.Comparison {
	designs, err := compare.Vary(sc)
	if err != nil {
		t.Fatal(err)
	}
	c, err := compare.Run(t.Context(), sc, designs...)
	if err != nil {
		t.Fatal(sc.Name, err)
	}
	for _, err := range []error{
		report.CompareText(io.Discard, report.Style{}, c), report.CompareMarkdown(io.Discard, c),
		report.CompareJSON(io.Discard, c, func(*compare.Column) string { return "" }),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func renderScreens(t *testing.T, path string, sc *scenarios.Scenario) {
	s := start(t, path, "")
	s.options.ASCII = true
	s.await(s.show(sc))
	r := s.player.run
	for range r.Beats {
		s.fits()
		s.press("l")
	}
	s.keys("enter").fits()
	r.Seek(len(r.Beats))
	for _, table := range r.Tables {
		if table.Kind == moment.Locks && len(table.Rows(r.Cursor())) > 0 && len(r.Findings) == 0 {
			t.Errorf("%s under %s ends with rows in %s", sc.Name, sc.Design.Protocol, table.Name)
		}
	}
}

func renderReports(t *testing.T, sc *scenarios.Scenario) {
	page, err := export.New(t.Context(), sc, nil)
	if err != nil {
		t.Fatal(err)
	}
	for ending, write := range export.Formats {
		if err := write(page, io.Discard); err != nil {
			t.Fatal(ending, err)
		}
	}
	r, err := sim.Run(sc, sim.Options{Trace: true})
	if err != nil {
		t.Fatal(err)
	}
	whole := report.WholeStory(func(yield func(*trace.Trace) bool) { yield(r.Trace()) }, r.Findings)
	for _, story := range []report.Story{whole, report.Excerpt(r.Trace(), r)} {
		if err := report.NewText(io.Discard, report.Style{}, nil, true).Add(&report.Verdict{Scenario: sc, Result: r, Story: story}); err != nil {
			t.Fatal(err)
		}
	}
}
