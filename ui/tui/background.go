package tui

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/dustin/go-humanize"

	"sagasim/sim/search"
	"sagasim/ui/memory"
	"sagasim/ui/report"
)

// These bound each search, so that one key cannot eat the machine. `sagasim explore` goes further.
const (
	searchStates              = 5_000_000
	searchMemory memory.Limit = 2 * humanize.GByte
)

// news is a message that knows what to do, whichever overlay is on top.
type news func(*model) tea.Cmd

// background is work that goes on while keys are answered. Only Update and View may touch it.
type background struct {
	cancel   context.CancelCauseFunc
	progress search.Progress
	elapsed  time.Duration
	// over says that the result has come, or is no longer wanted.
	over, stopping bool
}

// inBackground starts work, and later hands its result to done. A search that takes the options is bounded, and shows its progress.
func inBackground[T any](work func(context.Context, search.Options) (T, error), done func(*model, T, error) tea.Cmd) (*background, tea.Cmd) {
	ctx, cancel := context.WithCancelCause(context.Background())
	b, began, steps := &background{cancel: cancel}, time.Now(), make(chan search.Progress, 1)
	run := func() tea.Msg {
		defer close(steps)
		defer searchMemory.Begin()()
		const redraw = 100 * time.Millisecond
		var told time.Time
		result, err := work(ctx, search.Options{MaxStates: searchStates, Progress: func(p search.Progress) {
			if searchMemory.Passed() {
				cancel(fmt.Errorf("it reached its limit of %s of memory", humanize.Bytes(uint64(searchMemory))))
			}
			if len(steps) == 0 && time.Since(told) > redraw {
				told = time.Now()
				steps <- p
			}
		}})
		return news(func(m *model) tea.Cmd {
			if !b.running() {
				return nil
			}
			b.drop()
			return done(m, result, err)
		})
	}
	var listen tea.Cmd
	listen = func() tea.Msg {
		p, open := <-steps
		if !open {
			return nil
		}
		return news(func(*model) tea.Cmd {
			b.progress, b.elapsed = p, time.Since(began)
			return listen
		})
	}
	return b, tea.Batch(run, listen)
}

func (b *background) running() bool { return b != nil && !b.over }

// stop cuts the work short. What it has found is still handed over.
func (b *background) stop() {
	b.stopping = true
	b.cancel(errors.New("you pressed Esc"))
}

// drop ends the work, and nothing comes of it.
func (b *background) drop() {
	if b.running() {
		b.over = true
		b.cancel(nil)
	}
}

// status is one line on how far a search of the named scenario has got.
func (b *background) status(name string) string {
	if b.stopping {
		return "stopping, and writing down what was found"
	}
	return report.Progress(name, b.progress, b.elapsed)
}
