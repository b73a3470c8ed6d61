package ticks

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func task(lesson string, n int) Task { return Task{lesson, n, "A goal."} }

func reopened(path string) *Record {
	r := At(path)
	r.Sync()
	return r
}

func TestWindowsKeepEachOthersTicks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "progress.json")
	const windows = 8
	var group sync.WaitGroup
	for n := range windows {
		r := reopened(path)
		group.Go(func() { r.Solve(task("a", n)) })
	}
	group.Wait()
	r := reopened(path)
	for n := range windows {
		if !r.Solved(task("a", n)) || r.Err != nil {
			t.Errorf("task %d is lost: %v", n, r.Err)
		}
	}
	if r.Solved(Task{"a", 1, "Another goal."}) {
		t.Error("another task has inherited a tick")
	}
}

func TestForgottenTicksStayAwayAndOtherLessonsKeepTheirs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress.json")
	other := At(path)
	other.Solve(task("a", 1))
	other.Solve(task("b", 1))
	if _, err := At(path).Forget([]string{"a"}); err != nil {
		t.Fatal(err)
	}
	other.Solve(task("a", 2))
	if r := reopened(path); r.Solved(task("a", 1)) || !r.Solved(task("a", 2)) || !r.Solved(task("b", 1)) {
		t.Errorf("got %v", r.saved)
	}
}

func TestAFileThatIsNotUnderstoodIsNeverDestroyed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress.json")
	kept := map[string]string{}
	for _, text := range []string{"", "{oops", "null", `{"version": 2, "solved": []}`} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r := At(path)
		if r.Solve(task("a", 1)); r.Err == nil || !r.Solved(task("a", 1)) {
			t.Errorf("%q: the tick is lost, or nothing is said", text)
		}
		aside, err := r.Forget([]string{"a"})
		if kept[aside] = text; err != nil || r.Solved(task("a", 1)) {
			t.Errorf("%q: no fresh start: %v", text, err)
		}
	}
	for aside, text := range kept {
		if data, err := os.ReadFile(aside); err != nil || string(data) != text || len(kept) != 4 {
			t.Errorf("%q has become %q: %v", text, data, err)
		}
	}
}

func TestATickWaitsForAFileThatCannotBeWritten(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "folder")
	if err := os.WriteFile(folder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "progress.json")
	r := At(path)
	if r.Solve(task("a", 1)); r.Err == nil || !r.Solved(task("a", 1)) {
		t.Error("the tick is lost, or nothing is said")
	}
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	if r.Sync(); r.Err != nil || !reopened(path).Solved(task("a", 1)) {
		t.Errorf("the tick is not saved later: %v", r.Err)
	}
}
