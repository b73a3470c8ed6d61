package serial

import (
	"cmp"
	"slices"

	"sagasim/store"
)

// ground is why a serial order does not explain a run.
type ground uint8

const (
	// onRefusal: a commit would not go through. With onDependence it would not even go first, as it needs another saga under way.
	onRefusal ground = iota
	onDependence
	// onAnswer: a saga would be told something else, and show it or act on it.
	onAnswer
	// onData: each saga would do the same, and the data would end otherwise.
	onData
)

// objection says why one serial order does not explain a run.
type objection struct {
	ground ground
	order  []*Saga
	// commit is the one that would be refused, would act otherwise, or leaves the data otherwise.
	commit *Commit
	// difference is nil for a refusal and for a reader.
	difference *difference
	// got is an answer of the interleaving, and want the one that the order gives in its place. They may be nil.
	got, want *answer
	// turned says that the commit is refused in the run or in the order, and goes through in the other.
	turned bool
	// serial is the replay of the order, and differences are all the rows that it leaves otherwise. They are for the story.
	serial      *replay
	differences []difference
}

// objections has one for each serial order, or is nil if some order explains the run.
func (t *trial) objections(strict bool) (all []*objection) {
	var replays []*replay
	for _, order := range permutations(t.sagas) {
		serial := t.play(t.inOrder(order))
		o := t.object(serial, order, strict)
		if o == nil {
			return nil
		}
		all, replays = append(all, o), append(replays, serial)
	}
	for i, serial := range replays {
		for variant := range serial.otherWays {
			// Once the budget is spent, there is no verdict anyway.
			if !t.world.Spend(1) {
				return nil
			}
			o := t.object(variant, all[i].order, strict)
			if o == nil {
				return nil
			}
			// The sagas can run in this order after all.
			if all[i].ground < onAnswer && o.ground >= onAnswer {
				all[i] = o
			}
		}
	}
	return all
}

// object gives nil if a replay of the sagas in some order explains how they ended.
// Unless it is strict, it leaves aside which saga got which share of what a transaction hands out: a prize, a number, a place in a queue.
func (t *trial) object(serial *replay, order []*Saga, strict bool) *objection {
	if len(serial.refused) > 0 {
		o := &objection{ground: onRefusal, order: order, commit: serial.refused[0]}
		if o.commit.Saga == order[0].Index {
			o.ground = onDependence
		}
		return o
	}
	if c := t.misshown(serial); c != nil {
		return &objection{ground: onAnswer, order: order, commit: c, serial: serial}
	}
	found := differences(t.actual, serial)
	if len(found) == 0 {
		return nil
	}
	telling := surplus(found)
	if i := slices.IndexFunc(found, func(d difference) bool { return d.shared() }); i >= 0 {
		telling = &found[i]
	}
	for i := 0; strict && telling == nil && i < len(found); i++ {
		if !t.besideRecord(&found[i]) {
			telling = &found[i]
		}
	}
	o := t.actsOtherwise(serial)
	if o == nil {
		o = t.turnedRound(serial, telling != nil)
	}
	switch {
	case o != nil:
		o.difference = cmp.Or(telling, &found[0])
	case telling != nil:
		o = &objection{ground: onData, commit: t.blame(telling), difference: telling}
	default:
		o = t.miscopied(found, serial)
	}
	if o != nil {
		o.order, o.differences = order, found
	}
	return o
}

// blame finds the last commit to write a differing row: in the run if any did there, if only to delete another saga's.
func (t *trial) blame(d *difference) *Commit {
	deleted := slices.DeleteFunc(t.actual.written(), func(f *fate) bool { return f.Table != d.got.Table || f.last != "" || !f.shared() })
	for _, f := range slices.Concat([]*fate{d.got}, deleted, []*fate{d.want}) {
		if len(f.edits) > 0 {
			return f.edits[len(f.edits)-1].turn.Commit
		}
	}
	return nil
}

// misshown finds a step of a reader that shows something else in a serial order.
func (t *trial) misshown(serial *replay) *Commit {
	for _, u := range t.actual.turns {
		if !onlyReads(u.Work.Action.Definition) || !u.Work.Action.Step() {
			continue
		}
		other := serial.turnOf(u.Commit)
		if other == nil || !slices.EqualFunc(u.result.Replies, other.result.Replies, func(a, b store.Reply) bool { return a.All == b.All }) {
			return u.Commit
		}
	}
	return nil
}

// actsOtherwise plays a serial order again with the answers that the sagas really observed. If that ends otherwise, those mattered.
func (t *trial) actsOtherwise(serial *replay) *objection {
	o, again := &objection{ground: onAnswer}, serial.script
	again.held = func(a *answer) store.Value {
		was, fresh := t.actual.answerLike(a), serial.answerLike(a)
		if was == nil || fresh == nil || was.value == a.value || !t.observed(was, fresh, serial) {
			return a.value
		}
		if o.got == nil {
			o.got, o.want = was, fresh
		}
		return was.value
	}
	stale := t.play(again)
	if o.got == nil || len(stale.refused) == 0 && len(differences(stale, serial)) == 0 {
		return nil
	}
	o.commit = o.got.turn.Commit
	for _, c := range again.commits {
		if c.Saga == o.commit.Saga && !slices.Equal(stale.turnOf(c).changesMade(), serial.turnOf(c).changesMade()) {
			o.commit = c
			break
		}
	}
	return o
}

func (u *turn) changesMade() []store.Change {
	if u == nil {
		return nil
	}
	return u.result.Changes
}

func (r *replay) answerLike(a *answer) *answer {
	if u := r.turnOf(a.turn.Commit); u != nil {
		return u.gives[a.output]
	}
	return nil
}

// observed says that an answer tells what other sagas have done, and is no claim: its own transaction leaves it as it is.
func (t *trial) observed(was, fresh *answer, serial *replay) bool {
	i, _ := was.turn.Work.SQL.Tx.Source(was.output)
	st := was.turn.Work.SQL.Tx.Statements[i]
	if st.Verb != store.Select || !st.FromTable {
		return false
	}
	claims := func(u *turn) bool { return t.alters(u, i, u.before, u.result.Next) }
	seesOthers := func(r *replay, u *turn) bool { return t.alters(u, i, u.before, r.withoutOthers(u)) }
	return !claims(was.turn) && !claims(fresh.turn) && (seesOthers(t.actual, was.turn) || seesOthers(serial, fresh.turn))
}

// alters says whether a SELECT of a turn has another result in one state than in the other.
func (t *trial) alters(u *turn, statement int, a, b *store.State) bool {
	if a.Hash == b.Hash {
		return false
	}
	x, y := t.reask(u, statement, a), t.reask(u, statement, b)
	return x == nil || y == nil || x.All != y.All
}

// reask runs a SELECT of a turn in another state. It gives nil if that fails.
func (t *trial) reask(u *turn, statement int, state *store.State) *store.Reply {
	res := t.ask(u.Commit, state, u.Work.SQL.Tx.Statements[statement].Alone, u.argsOf(statement))
	if res == nil || res.Refused() {
		return nil
	}
	return &res.Replies[0]
}

func (u *turn) argsOf(statement int) store.Args {
	args := u.args
	args.Values = u.result.Replies[statement].Args
	return args
}

// withoutOthers is the data that a turn met, with the rows that other sagas had written put back.
func (r *replay) withoutOthers(u *turn) *store.State {
	var changes []store.Change
	for _, o := range r.turns[:slices.Index(r.turns, u)] {
		if o.Saga != u.Saga && o.service() == u.service() {
			changes = append(changes, o.result.Changes...)
		}
	}
	return r.patch(u.Commit, u.before, store.Reversed(changes...)...)
}
