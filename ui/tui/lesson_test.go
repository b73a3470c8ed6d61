package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
)

// learner takes the built-in course.
type learner struct{ screen }

func learn(t *testing.T, number int) learner {
	t.Helper()
	files, err := scenarios.Course()
	if err != nil {
		t.Fatal(err)
	}
	l := learner{screen{t, newLearner(scenarios.Lessons(files), number-1, Options{})}}
	l.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return l
}

func (l learner) does(words string, shows ...string) learner {
	l.Helper()
	l.keys(words).shows(shows...)
	return l
}

// toTask goes from a story to its first task.
const toTask = " enter enter v enter "

func TestALessonFromTheListToItsTick(t *testing.T) {
	l := learn(t, 0).does("", "One database", "no ✓")
	l.does("5 enter", "Lesson 5 of 14", "waits one second").does("enter", "How does this checkout end?", "no ✓")
	l.does("1 enter", "playing", "[4] Findings", "How does this checkout end?").does("G", "duplicate-effect", "[v] gives the answer")
	l.does("v", "Not quite", "pays 30  ← your answer", "✓ It completes, and the customer pays 60")
	l.does("enter", "Break it (task 1 of 2)", "[f] adds a fault", "no design").does("e a x d", "Break it", " Messages", "no Design")
	l.does("v", "Not yet", "ends with no findings", "Hint").does("enter f u", "That is not it").does("v", "Not yet").does("enter u", "1 left")
	l.does("g l l l f u", "That does it").does("v", "Solved", "duplicate-effect")
	l.does("enter", "Fix it", "[d] changes").does("d", "dedup", "retries", "no barrier")
	l.does("mark-after enter v", "Not yet", "found another", "watch it go wrong")
	l.does("enter G", "defeats your fix", "charge ran twice", "[v] goes back to try again").does("v", "Fix it", "dedup=mark-after")
	l.does("d barrier=false enter", "does not allow barrier=false").does("esc esc d inbox enter v", "Solved")
	l.does("enter", "What to remember").does("enter", "Lesson 6").does("esc", "✓  5", "1 of 14 done")
}

// Each task is done as its hint says, so that the keys on offer are known to be enough.
func TestTheWholeCourseByKeys(t *testing.T) {
	t.Parallel()
	l := learn(t, 1)
	for _, tasks := range [][]string{
		{"f r"},
		{"l l l f r"},
		{"l l l f l"},
		{"d right enter", "l f d"},
		{"l l l f u", "d right enter"},
		{"d right enter"},
		{"f b", "d outbox enter"},
		{"d forever enter"},
		{"l l l f l", "l l l f l", "p 2 enter"},
		{"p 4 enter", "p 4 enter"},
		{"p 3 enter", "d repeatable-read enter"},
		{"p 2 enter", "d serializable enter"},
		{"l l l f right h", "p 3 enter"},
		{"d dedup=inbox enter", "l l l f r", "d dedup=inbox down barrier=true enter"},
	} {
		l.does("", "The story", "no scroll").does("enter enter v", "your answer", "no scroll").does("enter")
		for _, keys := range tasks {
			l.does("", l.course.task().Goal).does(keys+" v", "Solved", "no scroll").does("enter")
		}
		l.does("", "What to remember", "no scroll").does("enter")
	}
	l.does("", "14 of 14 done")
}

func TestAWrongCountermeasureFailsAndASkippedTaskEarnsNoTick(t *testing.T) {
	l := learn(t, 9).does(toTask+"s s", "[p] chooses").does("i", "two reads").does("enter p 3 enter v", "deposit ever completes")
	l.does("enter p", "Refuse deposits  (on)").does("2 enter v", "Solved").does("enter esc", "Lessons", "no ✓")
}

func TestRandomKeysInACourseFitAndAlwaysShowAWayOn(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("enter enter enter enter v v v s esc space l l l h G g j k 1 2 3 f r u d p i z m right down ?")
	random := rand.New(rand.NewPCG(3, 4))
	for _, number := range []int{1, 4, 7, 9} {
		l := learn(t, number)
		for range 150 {
			l.does(keys[random.IntN(len(keys))])
			if view := ansi.Strip(l.View()); l.top() == nil && !strings.Contains(view, " › ") || l.top() == l.course && !strings.Contains(view[strings.LastIndex(view, "\n"):], "enter") {
				t.Fatalf("no next key in\n%s", view)
			}
			l.Update(tea.WindowSizeMsg{Width: random.IntN(100), Height: random.IntN(30)})
			l.fits()
			l.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		}
	}
}
