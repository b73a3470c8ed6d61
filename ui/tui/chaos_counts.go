package tui

import (
	"fmt"

	"sagasim/ui/report"
	"sagasim/ui/tui/ink"
)

// periodLines counts the latest periods, and tells of a change that no batch has run under yet.
func (s *chaosScreen) periodLines(width, height int) (lines []ink.Line) {
	if len(s.periods) == 0 || height == 0 {
		return nil
	}
	shown := s.periods[max(0, len(s.periods)-height):]
	for _, p := range shown {
		lines = append(lines, p.line(min(width, 96), s.dial.key))
	}
	last := shown[len(shown)-1]
	switch change := s.since(last.conditions); {
	case change != "" && s.job == nil:
		lines = append(lines, ink.Join(ink.Accent.Text("  "+change), ink.Plain.Keyed(" holds from the next batch. [space] plays on.")))
	case len(s.periods) == 1:
		next := cycle(s.dial.values, s.scenario.Design.Get(s.dial.key), false)
		lines = append(lines, ink.Join(ink.Plain.Keyed("  [t] turns "), ink.Plain.Text(s.dial.key+" to "+next), ink.Plain.Keyed(", and [d] changes any key.")))
	}
	return lines[max(0, len(lines)-height):]
}

// line names the first period by the value that the dial's key had in it.
func (p period) line(width int, dial string) ink.Line {
	name, style := p.change, ink.Alarm
	if name == "" {
		name = dial + "=" + p.scenario.Design.Get(dial)
	}
	if p.cases == 0 {
		style = ink.Success
	}
	batches := fmt.Sprintf("%d batches", p.batches)
	if p.batches == 1 {
		batches = "1 batch  "
	}
	counts := ink.Join(
		style.Text(fmt.Sprintf("%4.1f a batch", float64(p.cases)/float64(p.batches))),
		ink.Plain.Text(fmt.Sprintf(" %13s in %11s %3d%% completed", report.Count(p.cases, "finding"), batches, 100*p.completed/(p.batches*batchSagas))))
	// On a narrow screen the counts give way to the name.
	nameWidth := max(width-counts.Width()-3, min(width/3, len("dedup=message-id")))
	return ink.Join(ink.Title.Text(periodLetter(p.number)+" "), ink.Accent.Text(name).Fit(nameWidth), ink.Space(1), counts)
}

func (s *chaosScreen) latestTitle() ink.Line {
	if len(s.sightings) < 2 {
		return ink.Strong.Text(" The latest of each finding ")
	}
	return ink.Strong.Text(fmt.Sprintf(" The latest of each finding: %d of %d ", s.chosen+1, len(s.sightings)))
}

// latest gives the chosen finding two lines, and as many others as there is room for.
func (s *chaosScreen) latest(width, height int) (lines []ink.Line) {
	if len(s.sightings) == 0 {
		return []ink.Line{ink.Plain.Text("None so far. More faults or quicker arrivals may bring one.")}
	}
	top, spare := 0, height-len(s.sightings)-1
	for i, seen := range s.sightings {
		sign, words := seen.tell(s.periods[len(s.periods)-1])
		told := []ink.Line{words}
		// The height is fixed, so that the lines below keep still as the sentence changes.
		if i == s.chosen && height > 1 || i != s.chosen && spare > 0 {
			told = ink.Block(ink.Head(ink.Wrap(width-signWidth, words), width-signWidth, 2), width-signWidth, 2)
		}
		if i == s.chosen {
			top = len(lines)
		} else {
			spare--
		}
		lines = append(lines, indent(ink.Join(pointer(i == s.chosen), sign), told)...)
	}
	return lines[clamp(top-(height-1)/2, 0, len(lines)-height):]
}

// tell counts a finding's cases before and since the latest change. One that has not come since is no alarm.
func (seen sighting) tell(latest period) (sign, words ink.Line) {
	name, count := seen.String(), report.Count(seen.cases, "case")
	sign, style, counted := ink.Alarm.Text("! "), ink.Alarm, ink.Warn
	if seen.Harmless {
		name, style = name+" (harmless)", ink.Warn
	}
	switch {
	case seen.period < latest.number:
		count += ", none since " + periodLetter(seen.period+1)
		sign, style, counted = ink.Dim.Text("○ "), ink.Strong, ink.Good
	case latest.number > 0:
		count = fmt.Sprintf("%d before %s, %d since", seen.cases-seen.recent, periodLetter(latest.number), seen.recent)
	}
	return sign, ink.Join(style.Text(name+" "), counted.Text("("+count+") "), ink.Plain.Text(seen.detail))
}
