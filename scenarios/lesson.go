package scenarios

import (
	"embed"
	"io/fs"
	"path"
	"slices"
)

// Lesson is a story, a prediction, a scenario to play, and tasks that the engine grades.
type Lesson struct {
	// File tells it from other lessons.
	File         string
	Title, Story string
	Question     string
	Answers      []Answer
	// Play is the run that settles the question. Beside is one to set beside that, or nil.
	Play, Beside *Scenario
	Tasks        []*Task
	Takeaway     string
}

// Answer is one choice of a prediction.
type Answer struct {
	Text, Why string
	Right     bool
}

// TaskKind is what a task asks for.
type TaskKind string

// The kinds of task.
const (
	Break TaskKind = "break"
	Fix   TaskKind = "fix"
)

// Task is something for the learner to do to a scenario.
type Task struct {
	Kind       TaskKind
	Goal, Hint string
	// Scenario is where the learner starts. It expects nothing, and allows what the file's does.
	Scenario *Scenario
	// Faults is how many the learner may use to break it, or the search to test a fix.
	Faults int
	// Open lists the design keys that may change. One with a Value may change only to the values listed.
	Open []Setting

	// Findings and Outcomes are what a break must reach.
	Findings []string
	Outcomes []ExpectedOutcome

	// Kinds narrows the faults that test a fix, unless it is empty.
	Kinds []FaultKind
	// MustComplete says that after a fix, each saga must complete in some run.
	MustComplete    bool
	Countermeasures []Countermeasure
}

// Countermeasure is a change to the model, right or wrong, that a fix can switch on.
type Countermeasure struct {
	Name, About string
	// Scenario is the task's, so changed. No other has its Model.
	Scenario *Scenario
}

// Permits says whether the learner may make a setting. An override goes by the key that it overrides.
func (t *Task) Permits(s Setting) bool {
	key := PlainKey(s.Key)
	return s.Value == t.Scenario.Design.Get(s.Key) || slices.Contains(t.Open, Setting{Key: key}) || slices.Contains(t.Open, Setting{key, s.Value})
}

// Breach finds a value of an edit's design that the task does not permit. It looks at every key, as a preset changes many.
func (t *Task) Breach(sc *Scenario) (Setting, bool) {
	plain := each(designKeys, func(k Key) Setting { return Setting{Key: k.Name} })
	for _, s := range slices.Concat(plain, sc.Changed(), t.Scenario.Changed()) {
		if s.Value = sc.Design.Get(s.Key); !t.Permits(s) {
			return s, true
		}
	}
	return Setting{}, false
}

// Chosen is the index of the countermeasure that an edit of the task's scenario has on, or -1.
func (t *Task) Chosen(sc *Scenario) int {
	return slices.IndexFunc(t.Countermeasures, func(c Countermeasure) bool { return c.Scenario.Model == sc.Model })
}

// Under is the task's scenario with a countermeasure, or with none for -1, and with the design of another.
func (t *Task) Under(countermeasure int, designed *Scenario) *Scenario {
	sc := *t.Scenario
	if countermeasure >= 0 {
		sc = *t.Countermeasures[countermeasure].Scenario
	}
	sc.Preset, sc.Design, sc.Settings = designed.Preset, designed.Design, designed.Settings
	return &sc
}

//go:embed lessons/*.toml
var lessonFiles embed.FS

// Lessons gives the lesson of each file.
func Lessons(files []*File) []*Lesson { return each(files, func(f *File) *Lesson { return f.Lesson }) }

// Course reads the built-in lessons, in order.
func Course() ([]*File, error) {
	names, err := fs.Glob(lessonFiles, "lessons/*.toml")
	if err != nil {
		return nil, err
	}
	files := make([]*File, len(names))
	for i, name := range names {
		data, err := lessonFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if files[i], err = Parse("built-in "+path.Base(name), data); err != nil {
			return nil, err
		}
	}
	return files, nil
}
