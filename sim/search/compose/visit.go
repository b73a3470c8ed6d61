package compose

import (
	"iter"
	"slices"

	"sagasim/store"
)

// comparedVisits is how many of the last states with the same common parts a new one is compared with.
const comparedVisits = 32

// visits has the states of the product that have been reached.
type visits struct {
	// layers has the layer of each, by its hash.
	layers map[store.Hash]int32
	// last has the last of those with each hash of the common parts.
	last map[store.Hash]*visit
}

// visit is a state that is, or will be, expanded.
type visit struct {
	sets []*set
	// shares has a hash of each saga's part in the common ones.
	shares  []store.Hash
	layer   int32
	earlier *visit
}

// visit notes a state whose common parts are loaded, and says whether it is new.
// It is not if an earlier one has all the nodes of its sets that the faults can pay for.
func (p *Product) visit(s *state) bool {
	h := p.solo.HashCommon()
	h.Tangled = h.Tangled || slices.ContainsFunc(s.sets, func(own *set) bool { return own.tangled })
	common := h.Sum()
	p.shares = p.shares[:0]
	for saga := range s.sets {
		p.shares = append(p.shares, h.Share(int32(saga)))
		for t := range p.paidTiers(s, saga) {
			h.Add(int32(saga), t.hash)
		}
	}
	sum := h.Sum()
	if layer, seen := p.visits.layers[sum]; seen {
		s.layer = layer
		return false
	}
	last := p.visits.last[common]
	for v, left := last, comparedVisits; v != nil && left > 0; v, left = v.earlier, left-1 {
		if p.subsumed(s, v, 0, 0, h.Tangled) {
			s.layer, p.visits.layers[sum] = v.layer, v.layer
			return false
		}
	}
	p.visits.last[common] = &visit{s.sets, slices.Clone(p.shares), s.layer, last}
	p.visits.layers[sum], s.twins = s.layer, h.Twins()
	p.count()
	return true
}

// paidTiers yields those of a saga's set that the faults can pay for, beside the least that the other sagas need.
func (p *Product) paidTiers(s *state, saga int) iter.Seq[*tier] {
	return func(yield func(*tier) bool) {
		others := s.bill.minus(s.sets[saga].bill)
		for _, t := range s.sets[saga].tiers {
			if p.affords(others.plus(t.bill)) && !yield(t) {
				return
			}
		}
	}
}

// subsumed says that the sagas of a state, from one on, each have a place of their own in a visit. Taken has a bit for those that are not free.
// Unless the state is tangled, a saga may take the place of any that has the same share.
func (p *Product) subsumed(s *state, v *visit, saga int, taken uint64, tangled bool) bool {
	if saga == len(s.sets) {
		return true
	}
	for place, larger := range v.sets {
		free := taken&(1<<place) == 0 && (place == saga || !tangled) && v.shares[place] == p.shares[saga]
		if free && p.fits(s, saga, larger) {
			// To try the saga's other places too could take n! steps.
			return p.subsumed(s, v, saga+1, taken|1<<place, tangled)
		}
	}
	return false
}

func (p *Product) fits(s *state, saga int, larger *set) bool {
	if s.sets[saga].hash == larger.hash {
		return true
	}
	for t := range p.paidTiers(s, saga) {
		if !t.within(larger) {
			return false
		}
	}
	return true
}
