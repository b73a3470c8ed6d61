package tui

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/lesson"
	"sagasim/sim/search"
	"sagasim/ui/moment"
	"sagasim/ui/ticks"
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
	touring
)

// course takes a learner through lessons.
type course struct {
	lessons []*scenarios.Lesson
	record  *ticks.Record
	stage   stage
	// at, guess and taskAt are indexes of the lesson, the answer and the task.
	at, guess, taskAt int
	page              reader
	// remark stands on the list of lessons, until the learner goes on.
	remark string

	// broken says that the run on the screen reaches the goal of a task to break it.
	broken bool
	// faultBeat is where the tour has the learner add its fault.
	faultBeat int
	// attempts has the learner's work on each task that is not finished, and leftAt the task from which they have left a lesson.
	attempts map[*scenarios.Task]*player
	leftAt   map[*scenarios.Lesson]int
	job      *background
	verdict  lesson.Verdict
}

// Learn shows a course until the user quits. It opens the lesson with that index, or the list for -1.
func Learn(lessons []*scenarios.Lesson, open int, o Options) error {
	return newLearner(lessons, open, o).run()
}

func newLearner(lessons []*scenarios.Lesson, open int, o Options) *model {
	c := newCourse(lessons, o.Progress)
	m := &model{options: o, speed: normalSpeed, course: c}
	if c.turn(m, choosing); open >= 0 {
		c.at = open
		c.turn(m, reading)
	}
	return m
}

func newCourse(lessons []*scenarios.Lesson, record *ticks.Record) *course {
	c := &course{lessons: lessons, record: cmp.Or(record, &ticks.Record{}), attempts: map[*scenarios.Task]*player{}, leftAt: map[*scenarios.Lesson]int{}}
	c.record.Sync()
	c.at = c.firstUnfinished()
	return c
}

func (c *course) lesson() *scenarios.Lesson { return c.lessons[c.at] }
func (c *course) task() *scenarios.Task     { return c.lesson().Tasks[c.taskAt] }

// turn goes to a stage, and gives the keyboard to its page or to the player.
func (c *course) turn(m *model, to stage) {
	c.job.drop()
	if c.remark = ""; to == choosing {
		c.record.Sync()
	}
	if c.stage, c.page, m.overlays = to, (reader{}), nil; to < watching {
		m.open(c)
	}
}

// play puts a scenario in a fresh player.
func (c *course) play(m *model, to stage, sc *scenarios.Scenario) tea.Cmd {
	c.turn(m, to)
	m.player, c.broken = nil, false
	cmd := m.show(sc)
	m.player.playing = to == refuting
	return cmd
}

// watch plays the story. The run that the lesson sets beside it takes the place of the run before.
func (c *course) watch(m *model) tea.Cmd {
	c.turn(m, watching)
	l := c.lesson()
	m.player = &player{base: l.Play, ascii: m.options.ASCII}
	cmd := m.replayBeside(l.Play, l.Beside, func(*model, *moment.Run) {})
	m.player.playing = true
	return cmd
}

// begin sets a task, or closes the lesson after its last.
func (c *course) begin(m *model, task int) tea.Cmd {
	if delete(c.leftAt, c.lesson()); task == len(c.lesson().Tasks) {
		c.turn(m, closing)
		return nil
	}
	c.taskAt = task
	return c.resume(m, working)
}

// recorded hears of each run that has come on the screen.
func (c *course) recorded(p *player) {
	if c.stage == touring && !p.edited() {
		c.faultBeat = tourBeat(p.run)
	}
	c.broken = c.stage == working && c.task().Kind == scenarios.Break && p.run.Result != nil && lesson.Broken(c.task(), p.run.Result, p.faultsAdded()).Passed
}

func (c *course) grade(m *model) (cmd tea.Cmd) {
	c.putAside(m.player)
	c.turn(m, grading)
	task, attempt := c.task(), lesson.Attempt{Scenario: m.player.scenario, Faults: m.player.faultsAdded()}
	c.job, cmd = inBackground(func(ctx context.Context, options search.Options) (lesson.Verdict, error) {
		return lesson.Grade(ctx, task, attempt, options)
	}, func(_ *model, v lesson.Verdict, err error) tea.Cmd {
		if err != nil {
			v.Why = "This cannot run: " + err.Error()
		}
		if c.verdict = v; v.Passed {
			c.record.Solve(taskID(c.lesson(), c.taskAt))
		}
		return nil
	})
	return cmd
}

// forward is the one key that always leads on: Enter on a page, and v in the player.
func (c *course) forward(m *model) tea.Cmd {
	switch c.stage {
	case choosing:
		if task, left := c.leftAt[c.lesson()]; left {
			return c.begin(m, task)
		}
		c.turn(m, reading)
	case reading:
		c.guess = 0
		c.turn(m, predicting)
	case predicting:
		return c.watch(m)
	case watching:
		c.turn(m, revealing)
	case revealing:
		return c.begin(m, c.firstTask())
	case working:
		return c.grade(m)
	case grading:
		return c.afterVerdict(m)
	case refuting:
		return c.resume(m, working)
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
		delete(c.attempts, c.task())
		return c.begin(m, c.taskAt+1)
	case c.verdict.Counterexample != nil:
		return c.play(m, refuting, c.verdict.Counterexample)
	default:
		return c.resume(m, working)
	}
	return nil
}

// backward is Esc.
func (c *course) backward(m *model) tea.Cmd {
	switch c.stage {
	case choosing:
		if len(m.list.all) > 0 {
			m.leaveCourse()
		}
	case working:
		c.putAside(m.player)
		c.leftAt[c.lesson()] = c.taskAt
		c.turn(m, choosing)
	case predicting:
		c.turn(m, reading)
	case watching:
		c.turn(m, predicting)
	case revealing:
		c.turn(m, watching)
	case grading, refuting:
		return c.resume(m, working)
	default:
		c.turn(m, choosing)
	}
	return nil
}

func (c *course) update(m *model, msg tea.Msg) tea.Cmd {
	key, _ := msg.(tea.KeyMsg)
	switch name := key.String(); name {
	case "enter", " ":
		return c.forward(m)
	case "esc":
		return c.backward(m)
	case "q":
		return tea.Quit
	case "?":
		m.openScreenHelp("A lesson tells a story, asks what you think will happen, and plays it. Then come its tasks: break a run, or fix one.",
			keyHelp{"enter", "Go on"}, keyHelp{"↑↓", "Choose, or scroll"}, keyHelp{"q", "Quit; the lessons that you have done are remembered"})
	default:
		switch c.stage {
		case choosing:
			return c.pressInList(m, name)
		case predicting:
			c.guess = choose(c.guess, len(c.lesson().Answers), name)
		default:
			c.page.press(name)
		}
	}
	return nil
}

func (c *course) pressInList(m *model, key string) tea.Cmd {
	switch key {
	case "r":
		return c.offerFreshStart(m)
	case "s":
		c.turn(m, reading)
	default:
		c.at = choose(c.at, len(c.lessons), key)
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
