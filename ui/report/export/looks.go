package export

import (
	"fmt"

	"sagasim/ui/moment"
)

// look is how a family of happenings is drawn. No two that could be mistaken differ by colour alone.
type look struct {
	// Ink is a class of the style sheet, and Dash the pattern of a message's shaft.
	Ink, Dash string
	// Icon is a path around the origin, so that no font is needed for it.
	Icon    string
	Meaning string
}

// sagaColours is how many the style sheet has.
const sagaColours = 5

func sagaInk(saga int32) string { return fmt.Sprintf("saga%d", saga%sagaColours) }

const (
	cross  = "M-3-3l6 6M3-3l-6 6"
	square = "M-2.5-2.5h5v5h-5z"
)

var looks = [...]look{
	moment.Plain:     {"ink", "", "", "message"},
	moment.Begun:     {"accent", "", "M-2-3.5L3.5 0L-2 3.5z", "saga starts"},
	moment.Done:      {"good", "", "M-3.5 0L-1 2.7L3.5-2.7", "committed"},
	moment.Undone:    {"undo", "12 3 2 3", "M-1.5-4L-4-1.5L-1.5 1M-4-1.5H1.5a2.5 2.5 0 0 1 0 5H0", "undo"},
	moment.Prepared:  {"accent", "", "M-3-.5h6v4h-6zM-1.7-.5v-1.7a1.7 1.7 0 0 1 3.4 0v1.7", "prepared, holding locks"},
	moment.Refused:   {"bad", "", "M-4 0H4", "refused"},
	moment.Failed:    {"bad", "", "M0-4L4 3H-4z", "error, or given up"},
	moment.Skipped:   {"dim", "", "M-3 3L3-3", "ignored or skipped"},
	moment.Waiting:   {"warn", "1 5", "M-1.7-3v6M1.7-3v6", "waiting"},
	moment.Timer:     {"warn", "", "M0-4.5V0L3 2", "timer ran out"},
	moment.Retry:     {"warn", "", "M3.6 1.5A3.9 3.9 0 1 1 3.3-2M3.8-4.5V-1.5H.8", "another attempt"},
	moment.Late:      {"warn", "7 5", "M-3.5-3l3 3-3 3M.7-3l3 3-3 3", "late message"},
	moment.Lost:      {"bad", "2 4", cross, "lost message"},
	moment.Copy:      {"copy", "", "M-3.5-1.7h7M-3.5 1.7h7", "message comes twice"},
	moment.Crashed:   {"bad solid", "", "M1.5-4.5L-2.5.5H2.5L-1.5 4.5", "crash or outage"},
	moment.Restarted: {"good", "", "M0 4V-4M-3-1L0-4L3-1", "up again"},
	moment.Parked:    {"bad", "", "M-2.5 4.5V-4L3.5-1.5L-2.5 1", "left to a person"},
	moment.Completed: {"good solid", "", square, "saga completed"},
	moment.Aborted:   {"undo solid", "", cross, "saga aborted"},
	moment.Found:     {"bad solid", "", "M0-4V.7M0 3.7v.1", "finding"},
	moment.Signalled: {"accent", "", "M0-4L4 0L0 4L-4 0zM0 0v.1", "signal, or a job's event"},
	moment.Statement: {"ink", "", "M-3.5-2.5h7M-3.5 0h7M-3.5 2.5h4", "not yet committed"},
}
