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
	// met has what the model has done with each of the mapping's requests.
	met map[*scenarios.Request]coverage
}

// playAll goes by the shortest sequence that has not been played. It plays that on to an end, which covers longer ones too.
func (p *player) playAll(ctx context.Context, t *tree, progress func(played, of int)) error {
	for _, s := range t.all {
		if s.played {
			continue
		}
		if len(p.Mismatches) > 0 && p.trials >= furtherTrials && s.length >= len(p.Mismatches[0].Exchanges) {
			break
		}
		for len(s.next) > 0 {
			s = s.next[0]
		}
		if started, err := p.play(ctx, s.path()); !started || err != nil {
			return err
		}
		progress(p.Sequences, len(t.all))
	}
	return nil
}

// play makes one trial, and says whether the service was fit to begin it.
func (p *player) play(ctx context.Context, path []*sequence) (started bool, err error) {
	t, err := p.newTrial(path)
	if err != nil {
		return false, err
	}
	if started, err = p.reset(ctx); !started || err != nil {
		return false, err
	}
	p.trials++
	right := true
	for i, s := range path {
		if err := t.send(ctx, i, t.matters(i)); err != nil {
			return false, err
		}
		if t.seen[i].data, err = p.look(ctx); err != nil {
			return false, err
		}
		if !s.played {
			s.played = true
			p.Sequences++
		}
		if right && !t.agrees(i, t.expected, p.model) {
			right = false
			m := t.mismatch(i)
			m.Erratic = s.right
			p.add(m)
		}
		s.right = s.right || right
	}
	p.weedRivals(t)
	p.cover(t)
	return true, nil
}

func (p *player) resetCall() Call {
	c := Call{Request: p.Live.Reset, Values: map[string]Value{}, Insists: true}
	for _, name := range c.Variables() {
		c.Values[name] = text(p.Scenario.Name)
	}
	return c
}

// reset says whether the service has gone back to the model's first rows. If not, that is a mismatch.
func (p *player) reset(ctx context.Context) (bool, error) {
	answer, err := p.real.Send(ctx, p.resetCall())
	if err != nil {
		return false, err
	}
	if answer.Verdict != protocol.Succeeded {
		return false, fmt.Errorf("%s answers its reset (%s) with %s", p.Live.Service, p.Live.Reset.Pos, answer.Said)
	}
	first, err := p.model.first()
	if err != nil {
		return false, err
	}
	data, err := p.look(ctx)
	if err != nil || sameData(first, data) {
		return err == nil, err
	}
	p.rivals = nil
	p.add(&Mismatch{Reset: p.real.Command(p.resetCall()), Tables: p.tables(first, data), Erratic: p.trials > 0})
	return false, nil
}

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
