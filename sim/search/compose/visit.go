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
	earlier *visit
	bill    bill
	// replaced says that a later state of its layer has all that it has, and is expanded in its place.
	replaced bool
	layer    int32
}

// visit notes a state, and says whether it is new. It is not if an earlier one has all the nodes of its sets that the faults can pay for.
func (p *Product) visit(s *state) bool {
	h, v := p.solo.Hasher(), visit{sets: s.sets, shares: s.common.hash.Shares, bill: s.bill, layer: s.layer}
	h.Resume(s.common.hash)
	h.Tangled = h.Tangled || slices.ContainsFunc(s.sets, func(own *set) bool { return own.tangled })
	common := h.Sum()
	for saga := range s.sets {
		for t := range p.paidTiers(&v, saga) {
			h.Add(int32(saga), t.hash)
		}
	}
	sum := h.Sum()
	if layer, seen := p.visits.layers[sum]; seen {
		s.layer = layer
		return false
	}
	v.earlier = p.visits.last[common]
	for o, left := v.earlier, comparedVisits; o != nil && left > 0; o, left = o.earlier, left-1 {
		if p.subsumed(&v, o, h.Tangled) {
			s.layer, p.visits.layers[sum] = o.layer, o.layer
			return false
		}
	}
	p.dropLesser(&v, h.Tangled)
	s.visit, s.twins = new(v), h.Twins()
	p.visits.layers[sum], p.visits.last[common] = s.layer, s.visit
	p.count()
	return true
}

// dropLesser takes the visits that a new one subsumes out of its list. Those of its own layer then need not be expanded.
func (p *Product) dropLesser(v *visit, tangled bool) {
	link := &v.earlier
	for left := comparedVisits; *link != nil && left > 0; left-- {
		if o := *link; p.subsumed(o, v, tangled) {
			o.replaced, *link = o.layer == v.layer, o.earlier
		} else {
			link = &o.earlier
		}
	}
}

// paidTiers yields those of a saga's set that the faults can pay for, beside the least that the other sagas need.
func (p *Product) paidTiers(v *visit, saga int) iter.Seq[*tier] {
	return func(yield func(*tier) bool) {
		others := v.bill.minus(v.sets[saga].bill)
		for _, t := range v.sets[saga].tiers {
			if p.affords(others.plus(t.bill)) && !yield(t) {
				return
			}
		}
	}
}

// subsumed says that each saga of one visit has a place of its own in another. Unless they are tangled, that may be the place of any saga
// with the same share. It takes the first that fits, as to try them all could take n! steps.
func (p *Product) subsumed(v, by *visit, tangled bool) bool {
	var taken uint64
	for saga := range v.sets {
		place := 0
		for ; place < len(by.sets); place++ {
			free := taken&(1<<place) == 0 && (place == saga || !tangled) && by.shares[place] == v.shares[saga]
			if free && p.fits(v, saga, by.sets[place]) {
				break
			}
		}
		if place == len(by.sets) {
			return false
		}
		taken |= 1 << place
	}
	return true
}

func (p *Product) fits(v *visit, saga int, larger *set) bool {
	if v.sets[saga].hash == larger.hash {
		return true
	}
	for t := range p.paidTiers(v, saga) {
		if !t.within(larger) {
			return false
		}
	}
	return true
}
