package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/search"
	"sagasim/ui/memory"
)

const defaultMaxMemory = 4 * humanize.GByte

// searcher runs a command's searches within their limits. They take turns, since each uses every core.
type searcher struct {
	search.Options
	// maxTime and maxMemory are zero unless their flags are given.
	maxTime   time.Duration
	maxMemory uint64
	turn      sync.Mutex
	progress  progress
}

func (s *searcher) limitFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("max-states", fmt.Sprintf("stop a search after about `N` states (default %d)", search.DefaultMaxStates), func(text string) (err error) {
		s.MaxStates, err = wholeNumber(text, 1, scenarios.MaxCount)
		return err
	})
	flags.Func("max-time", "stop a search after this real `TIME`, such as 30s", func(text string) (err error) {
		s.maxTime, err = realTime(text)
		return err
	})
	flags.Func("max-memory", "stop a search that needs more than `SIZE`, such as 512MB (default 4GB)", func(text string) (err error) {
		_, notBare := strconv.ParseFloat(text, 64)
		if s.maxMemory, err = humanize.ParseBytes(text); err != nil || notBare == nil || s.maxMemory == 0 {
			return errors.New("it must be a size with a unit, such as 512MB or 4GB")
		}
		return nil
	})
}

func realTime(text string) (time.Duration, error) {
	d, err := scenarios.ParseDuration(text)
	if err == nil && (d < scenarios.Millisecond || d > scenarios.MaxDuration) {
		return 0, errors.New("it must be a time of 1ms or more, such as 30s")
	}
	return time.Duration(d.Milliseconds()) * time.Millisecond, err
}

func wholeNumber(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// verdict checks one scenario: its timed run, and its search if it has one.
func (s *searcher) verdict(ctx context.Context, sc *scenarios.Scenario, run sim.Options) (result *sim.Result, err error) {
	// Moves that are no longer possible may call for a search.
	if sc.Explore == nil && len(sc.Moves) == 0 {
		return search.Check(ctx, sc, run, search.Options{})
	}
	err = s.limited(ctx, sc.Name, func(ctx context.Context, options search.Options) (err error) {
		result, err = search.Check(ctx, sc, run, options)
		return err
	})
	return result, err
}

// limited calls a search once it is its turn. The context ends at a limit, with a cause that names it.
func (s *searcher) limited(ctx context.Context, name string, do func(context.Context, search.Options) error) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if s.maxTime > 0 {
		defer time.AfterFunc(s.maxTime, func() { cancel(fmt.Errorf("it reached its limit of %s (--max-time)", s.maxTime)) }).Stop()
	}
	options, maxMemory := s.Options, memory.Limit(cmp.Or(s.maxMemory, defaultMaxMemory))
	defer maxMemory.Begin()()
	s.progress.begin(name)
	defer s.progress.clear()
	options.Progress = func(p search.Progress) {
		if maxMemory.Passed() {
			cancel(fmt.Errorf("it reached its limit of %s of memory (--max-memory)", humanize.Bytes(uint64(maxMemory))))
		}
		s.progress.show(p)
	}
	return do(ctx, options)
}

// interruptible gives a context that the first Ctrl-C ends. The second kills the program.
func (s *searcher) interruptible(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		select {
		case <-interrupts:
			signal.Stop(interrupts)
			s.progress.say("Stopping. Press Ctrl-C again to quit at once.")
			cancel(errors.New("it was interrupted"))
		case <-ctx.Done():
			signal.Stop(interrupts)
		}
	}()
	return ctx, func() { cancel(nil) }
}
