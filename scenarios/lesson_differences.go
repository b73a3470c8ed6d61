package scenarios

import (
	"fmt"
	"slices"
	"strings"
)

// Difference is something of the model that a countermeasure changes. A side is empty where the key is not set.
type Difference struct {
	// Key is such as "reserve.undo", or else "steps" for their order or "start" for the sagas that begin.
	Key           string
	Before, After string
}

// Differences lists what a countermeasure changes in the sagas that run, and in the handlers and jobs.
func (t *Task) Differences(c Countermeasure) (changes []Difference) {
	add := func(key, before, after string) {
		change := Difference{key, strings.TrimSpace(before), strings.TrimSpace(after)}
		if change.Before != change.After && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	compare := func(name string, before, after []Setting) {
		for i, s := range after {
			add(name+"."+s.Key, before[i].Value, s.Value)
		}
	}
	old, now := t.Scenario, c.Scenario
	for i, start := range now.Starts {
		was := old.Starts[min(i, len(old.Starts)-1)]
		before, after := old.Model.stepsOf(was.Saga), now.Model.stepsOf(start.Saga)
		add("steps", order(before), order(after))
		for _, step := range after {
			// A new step is told against a bare one.
			same := Step{Service: step.Service}
			if j := slices.IndexFunc(before, func(s Step) bool { return s.Name == step.Name }); j >= 0 {
				same = before[j]
			}
			compare(step.Name, same.written(), step.written())
			if order(before) == order(after) {
				add(step.Name+".after", strings.Join(same.After, ", "), strings.Join(step.After, ", "))
			}
		}
	}
	for i, h := range now.Model.Handlers {
		compare(h.Name, old.Model.Handlers[i].written(), h.written())
	}
	for i, j := range now.Model.Jobs {
		compare(j.Name, old.Model.Jobs[i].written(), j.written())
	}
	// Where the steps have told the difference, another saga's name and inputs add nothing.
	whole := changes == nil || slices.EqualFunc(old.Starts, now.Starts, func(a, b Start) bool { return a.Saga == b.Saga })
	if before, after := beginnings(old.Starts, whole), beginnings(now.Starts, whole); before != after {
		add("start", before, after)
	}
	return changes
}

func (m *Model) stepsOf(saga string) []Step { return m.Sagas[slices.Index(m.SagaNames(), saga)].Steps }

func order(steps []Step) string {
	return strings.Join(each(steps, func(s Step) string { return s.Name }), ", then ")
}

// beginnings has a line for each start: when it is and, if whole, of what.
func beginnings(starts []Start, whole bool) string {
	return strings.Join(each(starts, func(s Start) string {
		line := fmt.Sprintf("%s at %s", s.ID(0), s.At)
		if s.Count > 1 {
			line += fmt.Sprintf(", %d times, every %s", s.Count, s.Every)
		}
		if whole {
			line += ": " + strings.Join(append([]string{s.Saga}, each(s.Input, Input.shown)...), ", ")
		}
		return line
	}), "\n")
}

func (in Input) shown() string {
	switch {
	case in.Ranged:
		return fmt.Sprintf("%s = %d to %d", in.Name, in.Min, in.Max)
	case len(in.Pick) > 0:
		return in.Name + " = " + strings.Join(each(in.Pick, Value.String), " or ")
	}
	return in.Name + " = " + in.Value.String()
}

// written gives the keys in the order in which they act.
func (s Step) written() []Setting {
	return []Setting{
		{"service", s.Service}, {"await", s.Await}, {"await_for", unlessZero(s.AwaitFor)}, {"when", s.When.Text}, {"for_each", s.ForEach.Text},
		{"wait", s.Wait.Text}, {"require", s.Require.Text}, {"do", s.Do.Text}, {"undo", s.Undo.Text}, {"confirm", s.Confirm.Text},
		{"pivot", unlessZero(s.Pivot)}, {"catch", s.Catch},
	}
}

func (h Handler) written() []Setting {
	return []Setting{
		{"service", h.Service}, {"on", strings.Join(h.On, ", ")}, {"delay", unlessZero(h.Delay)}, {"wait", h.Wait.Text}, {"require", h.Require.Text},
		{"do", h.Do.Text}, {"emit", strings.Join(h.Emit, ", ")}, {"refused", strings.Join(h.Refused, ", ")}, {"end", string(h.End)},
		{"undoes", h.Undoes}, {"repeats", unlessZero(h.Repeats)},
	}
}

func (j Job) written() []Setting {
	return []Setting{{"service", j.Service}, {"every", j.Every.String()}, {"do", j.Do.Text}, {"emit", strings.Join(j.Emit, ", ")}}
}

func unlessZero[T bool | Duration](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(value)
}
