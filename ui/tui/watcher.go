package tui

import (
	"path/filepath"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/fsnotify/fsnotify"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

// watcher hears when a file of the scenarios is saved. It watches folders, since many editors save by renaming a new file.
type watcher struct {
	*fsnotify.Watcher
	// files are in lower case, since Windows and macOS tell of a file as it is spelt on the disk, and not as the user spelt it.
	files map[string]bool
}

type reloaded struct {
	all []*scenarios.Scenario
	err error
}

// add takes the files that scenarios or mistakes come from. A built-in one has no path, and is passed over.
func (w *watcher) add(all []*scenarios.Scenario, mistakes scenarios.Mistakes) {
	names := map[string]bool{}
	for _, sc := range all {
		for _, path := range append(sc.Files(), sc.Pos.File) {
			names[path] = true
		}
	}
	for _, m := range mistakes {
		names[m.Pos.File] = true
	}
	for name := range names {
		link, _ := filepath.Abs(name)
		if target, err := filepath.EvalSymlinks(link); err == nil && name != "" {
			for _, path := range []string{link, target} {
				// A folder that cannot be watched costs only the reload.
				folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
				w.files[strings.ToLower(filepath.Join(folder, filepath.Base(path)))] = w.Add(folder) == nil
			}
		}
	}
}

// watch waits for a save, and then reads the scenarios again.
func (m *model) watch() tea.Cmd {
	// One save is several events, and the file can be empty or missing in between.
	const settle = 100 * time.Millisecond
	w, load := m.watcher, m.options.Load
	if w == nil {
		return nil
	}
	return func() tea.Msg {
		var settled <-chan time.Time
		for {
			select {
			case e, open := <-w.Events:
				if !open {
					return nil
				}
				if w.files[strings.ToLower(e.Name)] && e.Op != fsnotify.Chmod {
					settled = time.After(settle)
				}
			case <-w.Errors:
				// Events were lost, and a save may have been among them.
				settled = time.After(settle)
			case <-settled:
				all, err := load()
				if w.add(all, nil); err != nil {
					w.add(nil, report.MistakesOf(err))
				}
				return reloaded{all, err}
			}
		}
	}
}
