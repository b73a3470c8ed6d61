package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/lesson"
	"sagasim/sim/search"
)

// stage is where a learner is in a course.
type stage uint8

const (
	// These are pages, on which the course is an overlay.
	choosing stage = iota
	reading
	predicting
	revealing
	grading
	closing
	// These are the player, under a banner.
	watching
	working
	refuting
)

// course takes a learner through lessons.
type course struct {
	lessons []*scenarios.Lesson
	// passed has the tasks that were solved in this sitting.
	passed map[*scenarios.Task]bool
	stage  stage
	// at, guess and taskAt are indexes of the lesson, the answer and the task.
	at, guess, taskAt int
	page              reader

	// broken says that the run on the screen reaches the goal of a task to break it.
	broken bool
	// attempt is the learner's work, which waits while its counterexample plays.
	attempt *player
	job     *background
	verdict lesson.Verdict
}

// Learn shows a course until the user quits. It opens the lesson with that index, or the list for -1.
func Learn(lessons []*scenarios.Lesson, open int, ascii bool) error {
	return newCourse(lessons, open, ascii).run()
}

func newCourse(lessons []*scenarios.Lesson, open int, ascii bool) *model {
	c := &course{lessons: lessons, passed: map[*scenarios.Task]bool{}, at: max(0, open)}
	m := &model{options: Options{ASCII: ascii}, speed: normalSpeed, course: c}
	if c.turn(m, choosing); open >= 0 {
		c.turn(m, reading)
	}
	return m
}

func (c *course) lesson() *scenarios.Lesson { return c.lessons[c.at] }
func (c *course) task() *scenarios.Task     { return c.lesson().Tasks[c.taskAt] }

func (c *course) done(l *scenarios.Lesson) bool {
	return !slices.ContainsFunc(l.Tasks, func(t *scenarios.Task) bool { return !c.passed[t] })
}

// turn goes to a stage, and gives the keyboard to its page or to the player.
func (c *course) turn(m *model, to stage) {
	c.job.drop()
	if c.stage, c.page, m.overlays = to, (reader{}), nil; to < watching {
		m.open(c)
	}
}

// play puts a scenario in a fresh player.
func (c *course) play(m *model, to stage, sc *scenarios.Scenario) tea.Cmd {
	c.turn(m, to)
	m.player, c.broken = nil, false
	cmd := m.show(sc)
	m.player.playing = to != working
	return cmd
}

// begin sets a task, or closes the lesson after its last.
func (c *course) begin(m *model, task int) tea.Cmd {
	if task == len(c.lesson().Tasks) {
		c.turn(m, closing)
		return nil
	}
	c.taskAt = task
	return c.play(m, working, c.task().Scenario)
}

// recorded hears of each run that has come on the screen.
func (c *course) recorded(p *player) {
	c.broken = c.stage == working && c.task().Kind == scenarios.Break && p.run.Result != nil && lesson.Broken(c.task(), p.run.Result, p.faultsAdded()).Passed
}

func (c *course) grade(m *model) (cmd tea.Cmd) {
	c.turn(m, grading)
	c.attempt = m.player
	task, attempt := c.task(), lesson.Attempt{Scenario: m.player.scenario, Faults: m.player.faultsAdded()}
	c.job, cmd = inBackground(func(ctx context.Context, options search.Options) (lesson.Verdict, error) {
		return lesson.Grade(ctx, task, attempt, options)
	}, func(_ *model, v lesson.Verdict, err error) tea.Cmd {
		if err != nil {
			v.Why = "This cannot run: " + err.Error()
		}
		c.verdict, c.passed[task] = v, c.passed[task] || v.Passed
		return nil
	})
	return cmd
}

// resume goes back to the learner's work.
func (c *course) resume(m *model) {
	c.turn(m, working)
	m.player = c.attempt
}

// forward is the one key that always leads on: Enter on a page, and v in the player.
func (c *course) forward(m *model) tea.Cmd {
	switch c.stage {
	case choosing:
		c.turn(m, reading)
	case reading:
		c.guess = 0
		c.turn(m, predicting)
	case predicting:
		return c.play(m, watching, c.lesson().Play)
	case watching:
		c.turn(m, revealing)
	case revealing:
		return c.begin(m, 0)
	case working:
		return c.grade(m)
	case grading:
		return c.afterVerdict(m)
	case refuting:
		c.resume(m)
	case closing:
		if c.at == len(c.lessons)-1 {
			c.turn(m, choosing)
		} else {
			c.at++
			c.turn(m, reading)
		}
	}
	return nil
}

func (c *course) afterVerdict(m *model) tea.Cmd {
	switch {
	case c.job.running():
	case c.verdict.Passed:
		return c.begin(m, c.taskAt+1)
	case c.verdict.Counterexample != nil:
		return c.play(m, refuting, c.verdict.Counterexample)
	default:
		c.resume(m)
	}
	return nil
}

// backward is Esc.
func (c *course) backward(m *model) {
	switch c.stage {
	case predicting:
		c.turn(m, reading)
	case watching:
		c.turn(m, predicting)
	case revealing:
		c.turn(m, watching)
	case grading, refuting:
		c.resume(m)
	default:
		c.turn(m, choosing)
	}
}

func (c *course) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch name := key.String(); name {
	case "enter", " ":
		return c.forward(m)
	case "esc":
		c.backward(m)
	case "q":
		return tea.Quit
	default:
		switch c.stage {
		case choosing:
			c.at = choose(c.at, len(c.lessons), name)
		case predicting:
			c.guess = choose(c.guess, len(c.lesson().Answers), name)
		default:
			c.page.press(name)
		}
	}
	return nil
}

// choose moves a choice among n by an arrow or a digit.
func choose(chosen, n int, key string) int {
	if len(key) == 1 && key[0] >= '1' && int(key[0]-'1') < min(n, 9) {
		return int(key[0] - '1')
	}
	return clamp(chosen+map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "g": -n, "G": n}[key], 0, n-1)
}
