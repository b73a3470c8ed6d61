package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/sim"
	"sagasim/sim/lesson"
	"sagasim/ui/report"
	"sagasim/ui/ticks"
	"sagasim/ui/tui"
)

func (a *app) learnCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "learn [N | FILE|DIR...]",
		Short: "Take a course on sagas: predict, watch, then break or fix",
		Example: `  sagasim learn            the list of lessons
  sagasim learn 5          the fifth
  sagasim learn workshop/  your own`,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, flag := range []string{"scenario", "set", "fault", "seed"} {
				if cmd.Flags().Changed(flag) {
					return fmt.Errorf("learn does not take --%s: a lesson sets up its own scenarios", flag)
				}
			}
			return a.learn(args)
		},
	}
}

func (a *app) learn(args []string) error {
	lessons, open, err := courseOf(args)
	if err != nil {
		return err
	}
	if !inTerminal() {
		return errors.New("lessons need a terminal for both input and output; without one, `sagasim run FILE` checks a lesson's scenarios")
	}
	return tui.Learn(lessons, open, tui.Options{ASCII: a.ascii, Progress: ticks.OfUser()})
}

// courseOf gives the lessons that the arguments name, and the index of the one to open, or -1.
func courseOf(args []string) (lessons []*scenarios.Lesson, open int, err error) {
	number, notNumber := strconv.Atoi(strings.Join(args, " "))
	if len(args) > 0 && notNumber != nil {
		if lessons, err = ownLessons(args); len(lessons) == 1 {
			return lessons, 0, err
		}
		return lessons, -1, err
	}
	files, err := scenarios.Course()
	if err != nil {
		return nil, 0, err
	}
	if len(args) > 0 && (number < 1 || number > len(files)) {
		return nil, 0, fmt.Errorf("there is no lesson %d; choose from 1 to %d", number, len(files))
	}
	return scenarios.Lessons(files), number - 1, nil
}

// ownLessons reads files and folders. A folder may also hold files with no lesson, such as a shared model.
func ownLessons(args []string) (lessons []*scenarios.Lesson, err error) {
	var mistakes scenarios.Mistakes
	for _, arg := range args {
		had := len(lessons) + len(mistakes)
		paths, err := tomlFiles(arg)
		mistakes = append(mistakes, report.MistakesOf(err)...)
		for _, path := range paths {
			if file, err := scenarios.Load(path); err != nil {
				mistakes = append(mistakes, report.MistakesOf(err)...)
			} else if file.Lesson != nil {
				file.Lesson.File = lasting(path)
				lessons, mistakes = append(lessons, file.Lesson), append(mistakes, lessonMistakes(file)...)
			}
		}
		if len(lessons)+len(mistakes) == had {
			mistakes = append(mistakes, scenarios.Mistake{Pos: scenarios.Pos{File: arg}, Cause: "there is no lesson here: a lesson is a .toml file with a [lesson] table"})
		}
	}
	if mistakes != nil {
		return nil, mistakes.Sorted()
	}
	return lessons, nil
}

// lasting names a file in one way from every folder, so that its lesson keeps its ticks.
func lasting(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// lessonMistakes finds bad SQL before the class does.
func lessonMistakes(file *scenarios.File) scenarios.Mistakes {
	mistakes := report.MistakesOf(lesson.Check(file.Lesson))
	for _, sc := range file.Scenarios {
		_, err := sim.Check(sc)
		mistakes = slices.Concat(mistakes, report.MistakesOf(err))
	}
	return mistakes
}
