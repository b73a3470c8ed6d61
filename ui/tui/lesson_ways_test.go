package tui

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"sagasim/scenarios"
	"sagasim/ui/ticks"
)

// sitting opens the list of the built-in suite, with the ticks in a file.
func sitting(t *testing.T, file string) learner {
	t.Helper()
	l := learner{start(t, suite, "")}
	l.options.Progress = ticks.At(file)
	return l
}

func newcomer(t *testing.T) learner { return sitting(t, filepath.Join(t.TempDir(), "progress.json")) }

func TestTheTourNamesEachKeyInTurn(t *testing.T) {
	l := newcomer(t).does("", "›  Take the tour", "Take the course", "happy-path")
	l.does("enter", "Tour 1/5", "[→] takes one step").does("right", "[→] again").does("G", "[←] until").does("g")
	for l.player.run.Cursor() < l.course.faultBeat {
		l.does("right")
	}
	l.does("", "[f] breaks").does("f", "[t] picks").does("r", "survives", "[u]").does("u f t", "[space] plays on")
	l.does("esc", "Take the tour").does("enter", "Tour 3/5", "+1 fault").does("G", "duplicate-effect", "[!] marks")
	l.does("!", "[d] opens").does("d", "to inbox", "no barrier").does("mark-first enter u G ! d right enter", "[b] shows both runs")
	l.does("b", "before", "after", "[space] plays both").does("G", "That is the tour").does("v", "Lessons", "One database")
	l.does("esc", "›  Take the tour").does("enter", "Tour 1/5")
}

func TestTheGuidesGiveWayToAFilterAndToTheUsersOwnScenarios(t *testing.T) {
	newcomer(t).does("/ happy-path enter", "›  happy-path ", "no Take the").does("enter", " Messages", "no Tour")
	newcomer(t).does("/ nonesuch enter enter", "No scenario matches", "no Tour")
	learner{start(t, suite, "card-declined")}.does("", "card-declined", "paused").does("esc", "›  card-declined")
	m, err := newModel(Options{Path: odd, Load: func() ([]*scenarios.Scenario, error) { return start(t, odd, "").list.all, nil }})
	if err != nil {
		t.Fatal(err)
	}
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	learner{screen{t, m}}.does("", " 1 of ", "Take the tour", "no ›  Take").does("k enter", "Lessons").does("esc k enter", "Tour 1/5")
}

func TestTheListMarksAnExperimentThatIsKept(t *testing.T) {
	l := learner{start(t, suite, "happy-path")}.does("l f d esc j k", "(changed) happy-path", "[enter] goes on with")
	l.does("enter u esc", "no (changed)")
}

func TestTicksLastFromOneSittingToTheNext(t *testing.T) {
	file := filepath.Join(t.TempDir(), "progress.json")
	first := sitting(t, file).does("j enter enter"+toTask+"f r v", "Solved").does("enter esc", "1 of 14 done")
	sitting(t, file).does("j enter 5 enter"+toTask+"l l l f u v", "Solved")
	first.does("enter esc", "1 of 2 tasks")
	l := sitting(t, file).does("j enter", "✓  1", "›    2", "1 of 2 tasks").does("5 enter"+toTask, "task 2 of 2")
	l.does("esc r enter", "✓  1").does("r y", "›    1", "no ✓", "no tasks", "no at task")
	sitting(t, file).does("j enter", "Lessons", "no ✓")
}

func TestABrokenFileOfTicksStopsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "progress.json")
	if err := os.WriteFile(file, []byte("{oops"), 0o600); err != nil {
		t.Fatal(err)
	}
	l := sitting(t, file).does("j enter", "not being saved").does("enter"+toTask+"f r v", "Solved", "not being saved")
	l.does("enter esc", "✓  1").does("r y", "could not be read is now", "no ✓", "no not being saved")
}

func TestNoEscLosesAnAttempt(t *testing.T) {
	l := newcomer(t).does("j enter 5 enter"+toTask+"l l l f u", "That does it")
	l.does("esc", "at task 1", " back to task 1").does("esc esc", "Take the course").does("enter enter", "That does it", "+1 fault")
	l.does("n d inbox enter esc s", "The story").does(toTask, "task 1 of 2", "+1 fault").does("v enter", "task 2 of 2", "[v] tests your fix")
	// This change is left before it has been played.
	l.send("u")
	l.does("esc enter", "dedup=none", "[d] changes").does("G", "duplicate-effect")
}

func TestATaskShowsBeforeItsRunIsThere(t *testing.T) {
	l := learn(t, 5).does("enter enter v")
	l.send("enter")
	l.shows("Break it", "running…", " skip")
}

func TestACountermeasureShowsWhatItChanges(t *testing.T) {
	l := learn(t, 10).does(toTask+"p", "write.require", "+ SELECT :seen >= 10")
	l.does("down", "write.do", "- UPDATE accounts SET balance = :seen - 10", "+ UPDATE accounts SET balance = balance - 10", "no write.require")
	l.does("4", "look.wait", "look.confirm", "write.pivot", "no start").does("esc n p 4", "- reserve, then charge", "+ charge, then take")
	l.does("3", "reserve.undo", "- UPDATE items", "no + UPDATE")
	learn(t, 13).does(toTask+"n p", "expire.delay", "- 15m", "+ 1h")
	learn(t, 11).does(toTask+"p 2", "  SELECT balance AS seen", "+ SELECT id FROM cards FOR UPDATE", "no - SELECT")
	l = learn(t, 10).does(toTask + "p 4")
	l.Update(tea.WindowSizeMsg{Width: 80, Height: 16})
	l.does("", "↓ more", "no write.pivot").does("pgdown pgdown pgdown", "write.pivot", "no ↓ more")
}

func TestEveryBuiltInCountermeasureFitsTheScreen(t *testing.T) {
	l := learn(t, 0)
	for _, lesson := range l.course.lessons {
		for _, task := range lesson.Tasks {
			for i := range task.Countermeasures {
				l.player, l.overlays = &player{scenario: task.Scenario}, []overlay{&measures{task: task, chosen: i}}
				l.shows("no ↓ more", "no Nothing that runs")
			}
		}
	}
}

func TestTwoRunsInALessonLeaveItsGradingAlone(t *testing.T) {
	learn(t, 4).does("enter enter", "[b] sets orchestration beside it").does("b G", " orchestration ", " choreography ", "[v] gives the answer")
	learn(t, 5).does(toTask+"n d mark-after enter", "[b] shows before and after").does("b G", "before: dedup=none", "after: dedup=mark-after").
		does("v", "Not yet", "found another").does("esc d inbox enter", "after: dedup=inbox").does("v", "Solved")
	learn(t, 11).does(toTask+"p 4 enter b G", "lost-update", "2 completed  no findings").does("v", "Solved")
}

func TestARunChosenFromTheComparisonIsNotTheTasks(t *testing.T) {
	l := learn(t, 2).does("enter enter")
	batch, _ := l.send("c")().(tea.BatchMsg)
	l.finish(batch[0])
	l.does("g left left left left left left b G", "another protocol", " direct ").does("v enter", "Break it", "direct", "no before")
	l.does("v", "Not yet").does("enter l l l f r v", "Solved")
}

func TestASignalCanBeSentInATaskToBreakASagaThatHasThem(t *testing.T) {
	learn(t, 13).does(toTask+"l s", "pays", "task 1 of 2")
}

func TestNoTickStandsAboveAFailure(t *testing.T) {
	for _, keys := range []string{"enter 1 enter v", "enter 2 enter v", "enter 3 enter v", toTask + "l l l f u v"} {
		view := ansi.Strip(learn(t, 5).does(keys, "✓").View())
		if _, below, _ := strings.Cut(view, "✓"); strings.Contains(below, "✗") || strings.Contains(below, "! ") {
			t.Errorf("after %s:\n%s", keys, view)
		}
	}
}

func TestEachTaskToBreakSomethingSaysHowToGoBack(t *testing.T) {
	for number, lesson := range learn(t, 0).course.lessons {
		l := learn(t, number+1).does(toTask)
		for _, task := range lesson.Tasks {
			if task.Kind == scenarios.Break {
				l.does("right", "] goes back").does("G", "[g] goes back").does("g", "[f] adds a fault")
			}
			l.does("n")
		}
	}
}

func TestRandomKeysThroughTheListTheTourAndTheCourse(t *testing.T) {
	t.Parallel()
	keys := strings.Fields("enter enter enter enter v v n s esc esc esc space l l l h G g j k 1 2 3 f f t r y u d p i z m b b ! / right down pgdown ?")
	random := rand.New(rand.NewPCG(5, 6))
	for i, way := range []string{"", "enter", "enter l l l f t", "j enter 4 enter enter enter", "j enter G k k enter" + toTask, "j enter G k enter" + toTask} {
		l := newcomer(t).does(way)
		l.options.ASCII = i%2 == 1
		for range 150 {
			cmd := l.send(keys[random.IntN(len(keys))])
			l.fits()
			l.await(cmd)
			l.Update(tea.WindowSizeMsg{Width: random.IntN(130), Height: random.IntN(30)})
			l.fits()
			l.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		}
	}
}
