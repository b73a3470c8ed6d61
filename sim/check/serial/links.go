package serial

import (
	"slices"

	"sagasim/store"
)

// untie finds the schemas in which no foreign key can set one saga's rows against another's. It takes all the scopes of a plan.
func untie(scopes []*scope) {
	ties := map[*store.Schema]bool{}
	for _, s := range scopes {
		schema := s.table.Schema
		if _, known := ties[schema]; !known {
			ties[schema] = slices.ContainsFunc(schema.Links(), func(link store.Link) bool { return link.Acts || !untied(link, scopes) })
		}
		s.linked = ties[schema]
	}
}

// untied says that no parent ever comes or goes, or that a saga only ever writes parents and children whose key holds its own id.
func untied(link store.Link, scopes []*scope) bool {
	var parents, children []*scope
	for _, s := range scopes {
		rekeys := s.addsOrRemoves() || slices.ContainsFunc(link.To, func(c store.Column) bool { return s.Set.Has(c.Index) })
		if s.table == link.To[0].Table && rekeys {
			parents = append(parents, s)
		}
		if s.table == link.From[0].Table && s.Writes() {
			children = append(children, s)
		}
	}
	for i := range link.From {
		if allOwn(parents, link.To[i]) && allOwn(children, link.From[i]) {
			return true
		}
	}
	return len(parents) == 0
}

func allOwn(scopes []*scope, c store.Column) bool {
	return !slices.ContainsFunc(scopes, func(s *scope) bool {
		return !slices.ContainsFunc(s.Pins, func(pin store.Pin) bool { return pin.Column == c.Index && s.toSaga(pin) })
	})
}

// toSaga says that a pin is to the saga's id.
func (s *scope) toSaga(pin store.Pin) bool {
	return pin.Param >= 0 && store.SameName("saga", s.statement.Params[pin.Param])
}

// onlyChecksKeys says that a scope is no more than SQLite's look for a parent or a child, which finds no row of another saga.
func (s *scope) onlyChecksKeys() bool {
	return s.table.Schema.Linked && !s.linked && !s.Writes() && !s.statement.Names(s.table)
}
