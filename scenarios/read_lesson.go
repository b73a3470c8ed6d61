package scenarios

import (
	"slices"
	"strings"
)

// The keys of a task: those of every task, and those of each kind.
var (
	taskKeys  = []string{"kind", "goal", "hint", "scenario", "faults", "lock", "unlock"}
	breakKeys = []string{"findings", "outcomes"}
	fixKeys   = []string{"kinds", "must_complete", "countermeasure"}
)

// lesson reads the [lesson] of a file whose scenarios have no mistakes.
func (r *reader) lesson(n *node, all []*Scenario) *Lesson {
	f := r.fields(n, "a lesson", "title", "story", "play", "beside", "question", "answer", "task", "takeaway")
	r.need(f, "title", "story", "question", "answer", "task", "takeaway")
	l := &Lesson{File: n.pos.File, Play: r.scenarioNamed(f.get["play"], all, all[0]), Beside: r.scenarioNamed(f.get["beside"], all, nil)}
	set(&l.Title, f.get["title"], r.name)
	set(&l.Story, f.get["story"], r.prose)
	set(&l.Question, f.get["question"], r.prose)
	set(&l.Answers, f.get["answer"], r.answers)
	set(&l.Takeaway, f.get["takeaway"], r.prose)
	if tasks := f.get["task"]; tasks != nil && r.choices(tasks, 1, "tasks in one lesson") {
		l.Tasks = each(tasks.list(), func(n *node) *Task { return r.task(n, all, l.Play) })
	}
	return l
}

func (r *reader) prose(n *node) string {
	text := strings.TrimSpace(r.text(n))
	if text == "" {
		r.wrong(n, "text in quotes")
	}
	r.within(n.pos, len([]rune(text)), MaxProse, "characters in one text of a lesson")
	return text
}

// choices reports whether a list has enough items, and no more than the digit keys can choose from.
func (r *reader) choices(n *node, least int, what string) bool {
	if len(n.list()) < least {
		r.fail(n.pos, "too few %s: there must be at least %d", what, least)
	}
	return r.fit(n.list(), MaxChoices, what)
}

func (r *reader) scenarioNamed(n *node, all []*Scenario, usual *Scenario) *Scenario {
	if n == nil {
		return usual
	}
	names := each(all, func(sc *Scenario) string { return sc.Name })
	if name := r.name(n); name != "" && r.resolve(n.pos, "scenario", &name, names) {
		return all[slices.Index(names, name)]
	}
	return usual
}

func (r *reader) answers(n *node) []Answer {
	if !r.choices(n, 2, "answers to one question") {
		return nil
	}
	answers := each(n.list(), func(n *node) (a Answer) {
		f := r.fields(n, "an answer", "text", "why", "right")
		r.need(f, "text", "why")
		set(&a.Text, f.get["text"], r.prose)
		set(&a.Why, f.get["why"], r.prose)
		set(&a.Right, f.get["right"], r.boolean)
		return a
	})
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Right }) {
		r.fail(n.pos, "no answer is right; give one of them right = true")
	}
	return answers
}

func (r *reader) task(n *node, all []*Scenario, played *Scenario) *Task {
	f := r.fields(n, "a task", slices.Concat(taskKeys, breakKeys, fixKeys)...)
	r.need(f, "kind", "goal", "hint")
	sc := *r.scenarioNamed(f.get["scenario"], all, played)
	// What the story shows going wrong is what a fix must cure, even if it is harmless.
	shown := sc.Expect.Findings
	sc.Explore, sc.Expect = nil, sc.Expect.Standards()
	sc.Expect.Forbid = slices.Concat(sc.Expect.Forbid, shown)
	t := &Task{Scenario: &sc, Faults: 1}
	set(&t.Kind, f.get["kind"], oneOf(r, "kind of task", Break, Fix))
	set(&t.Goal, f.get["goal"], r.prose)
	set(&t.Hint, f.get["hint"], r.prose)
	set(&t.Faults, f.get["faults"], r.count(0, MaxSearchFaults))
	t.Open = r.open(f, t.Kind)
	for _, key := range map[TaskKind][]string{Break: fixKeys, Fix: breakKeys}[t.Kind] {
		if f.get[key] != nil {
			r.fail(f.get[key].pos, "a task of the kind %q does not take %s", t.Kind, key)
		}
	}
	switch t.Kind {
	case Break:
		names := r.scopeOf(&sc)
		t.Findings, t.Outcomes = names.findings(f.get["findings"]), names.outcomes(f.get["outcomes"], "outcomes")
		if t.Findings == nil && t.Outcomes == nil && !f.doubtful {
			r.fail(n.pos, "a task to break something needs findings or outcomes to reach")
		}
	case Fix:
		t.Kinds = each(f.get["kinds"].list(), oneOf(r, "fault kind", Drop, Duplicate, Delay, Error, Reject, Crash, Outage))
		t.MustComplete = true
		set(&t.MustComplete, f.get["must_complete"], r.boolean)
		if offered := f.get["countermeasure"].list(); r.fit(offered, MaxChoices, "countermeasures in one task") {
			t.Countermeasures = each(offered, func(n *node) Countermeasure { return r.countermeasure(n, sc) })
		}
		if t.Open == nil && t.Countermeasures == nil && !f.doubtful {
			r.fail(n.pos, "nothing can fix this: every design key is locked, and the task has no countermeasure")
		}
	}
	return t
}

// open lists the design keys that a task lets the learner change.
func (r *reader) open(f fields, kind TaskKind) (open []Setting) {
	lock, unlock := f.get["lock"], f.get["unlock"]
	if lock != nil && unlock != nil {
		r.fail(unlock.pos, "a task takes either lock, for the keys that must stay, or unlock, for those that may change")
	}
	if unlock != nil || lock == nil && kind == Break {
		return each(unlock.list(), r.unlocked)
	}
	locked := each(lock.list(), func(n *node) string { return oneOf(r, "design key", keyNames("")...)(n) })
	for _, name := range keyNames("") {
		if !slices.Contains(locked, name) {
			open = append(open, Setting{Key: name})
		}
	}
	return open
}

// unlocked reads a key, or key=value.
func (r *reader) unlocked(n *node) Setting {
	name, value, valued := strings.Cut(r.text(n), "=")
	s := Setting{Key: oneOf(r, "design key", keyNames("")...)(textNode(n.key, name, n.pos))}
	if valued && s.Key != "" {
		s, _ = r.setting(textNode(s.Key, unquoted(value), n.pos))
	}
	return s
}

func (r *reader) countermeasure(n *node, sc Scenario) Countermeasure {
	f := r.fields(n, "a countermeasure", "name", "about", "patch", "start")
	r.need(f, "name", "about")
	if f.get["start"] == nil {
		r.need(f, "patch")
	}
	c := Countermeasure{Scenario: &sc}
	set(&c.Name, f.get["name"], r.name)
	set(&c.About, f.get["about"], r.prose)
	own := *r.patched(sc.Model, f.get["patch"])
	if sc.Model = &own; f.get["start"] != nil {
		sc.Starts = r.starts(sc.Model, f.get["start"], n.pos)
		names := r.scopeOf(&sc)
		for _, signal := range sc.Signals {
			if signal.Saga != "" {
				names.sagaID(textNode("saga", signal.Saga, f.get["start"].pos))
			}
		}
		for _, fault := range sc.Faults {
			if fault.Saga != "" {
				names.sagaID(textNode("saga", fault.Saga, f.get["start"].pos))
			}
		}
	}
	return c
}
