package verify

import (
	"context"
	"fmt"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
)

// furtherTrials is how many are made in all once there is a mismatch, to tell which design the service follows.
const furtherTrials = 200

// player gives the real service the sequences, and fills in a result.
type player struct {
	*Mapping
	*Result
	real  Service
	model *model
	// rivals are the other designs that the real service has agreed with so far.
	rivals []*rival
	trials int
	// unfit says that a reset has not given the first rows, so that nothing more can be tried.
	unfit bool
	// met has what the model has done with each of the mapping's requests.
	met         map[*scenarios.Request]coverage
	metTwoSagas bool
}

// playAll goes by the shortest sequence that has not been played. It plays that on to an end, which covers longer ones too.
func (p *player) playAll(ctx context.Context, t *tree, progress func(played, of int)) error {
	for i := 0; i < len(t.all) && !p.unfit; i++ {
		s := t.all[i]
		if s.standing != unplayed {
			continue
		}
		if len(p.Mismatches) > 0 && p.trials >= furtherTrials && s.length >= len(p.Mismatches[0].Exchanges) {
			break
		}
		for len(s.next) > 0 {
			s = s.next[0]
		}
		if err := p.play(ctx, s.path()); err != nil {
			return err
		}
		progress(i+1, len(t.all))
	}
	return nil
}

// play makes one trial, of as much of a sequence as can be played.
func (p *player) play(ctx context.Context, path []*sequence) error {
	t, err := p.newTrial(path)
	if err != nil {
		return err
	}
	if n := t.playable(); n < len(path) {
		path[n].giveUp()
		if n == 0 || path[n-1].standing == played {
			return nil
		}
		return p.play(ctx, path[:n])
	}
	if err := p.reset(ctx); p.unfit || err != nil {
		return err
	}
	p.trials++
	agrees := true
	for i, s := range path {
		if err := t.send(ctx, i, t.matters(i)); err != nil {
			return err
		}
		if t.seen[i].data, err = p.look(ctx); err != nil {
			return err
		}
		if agrees && !t.agrees(i, t.expected, p.model) {
			agrees = false
			m := t.mismatch(i)
			m.Erratic = s.agreed
			p.add(m)
		}
		s.standing, s.agreed = played, s.agreed || agrees
	}
	p.weedRivals(t)
	p.cover(t)
	return nil
}

func (p *player) resetCall() Call {
	c := Call{Request: p.Live.Reset, Values: map[string]Value{}, Insists: true}
	for _, name := range c.Variables() {
		c.Values[name] = Text(p.Scenario.Name)
	}
	return c
}

// reset has the service go back to the model's first rows. If it does not, that is a mismatch.
func (p *player) reset(ctx context.Context) error {
	answer, err := p.real.Send(ctx, p.resetCall())
	if err != nil {
		return err
	}
	if answer.Verdict != protocol.Succeeded {
		return fmt.Errorf("%s answers its reset (%s) with %s", p.Live.Service, p.Live.Reset.Pos, answer.Said)
	}
	first, err := p.model.first()
	if err != nil {
		return err
	}
	data, err := p.look(ctx)
	if err == nil && !sameData(first, data) {
		p.unfit, p.rivals = true, nil
		p.add(&Mismatch{Reset: p.resetCommand(), Tables: p.tables(first, data), Erratic: p.trials > 0})
	}
	return err
}

func (p *player) resetCommand() string { return p.real.Commands([]Call{p.resetCall()})[0] }

// look reads the real rows of each `same`.
func (p *player) look(ctx context.Context) (data []rows, err error) {
	for i := range p.Live.Same {
		same, columns := &p.Live.Same[i], p.model.queries[i].Columns
		found, err := p.real.Rows(ctx, same, columns)
		switch {
		case err != nil:
			return nil, err
		case len(found) > MaxRows:
			return nil, fmt.Errorf("%s has more than the limit of %d rows for the `same` at %s", p.Live.Service, MaxRows, same.Pos)
		case len(found) > 0 && len(found[0]) != len(columns):
			cause := fmt.Sprintf("same: model has %d columns, and real has %d", len(columns), len(found[0]))
			return nil, scenarios.Mistakes{{Pos: same.Pos, Cause: cause}}
		}
		data = append(data, rowsOf(found))
	}
	return data, nil
}
