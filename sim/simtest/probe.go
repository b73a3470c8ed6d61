package simtest

import (
	"reflect"
	"slices"

	"sagasim/store"
)

// HashProbe finds the fields of a state that its hash never depends on, by changing each in turn.
type HashProbe[State any] struct {
	hashed map[string]bool
	// seen has a few values of each type that has no obvious other value.
	seen map[reflect.Type][]reflect.Value
}

// NewHashProbe makes a probe that has seen no field change the hash.
func NewHashProbe[State any]() *HashProbe[State] {
	return &HashProbe[State]{hashed: map[string]bool{}, seen: map[reflect.Type][]reflect.Value{}}
}

// leaf is a value in a state, and the fields that lead to it.
type leaf struct {
	value reflect.Value
	path  []string
}

// survey is what one state holds: its leaves, and the flags that say that a hash has been kept.
type survey struct {
	leaves []leaf
	kept   []reflect.Value
}

func (s *survey) walk(v reflect.Value, path []string) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			field, inner := t.Field(i), path
			if ours(t) {
				inner = append(slices.Clip(path), t.String()+"."+field.Name)
			}
			switch {
			case field.Name == "cache":
				s.kept = append(s.kept, fieldOf(fieldOf(v, i), 1))
			case field.Tag.Get("hash") != "-":
				s.walk(fieldOf(v, i), inner)
			}
		}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		for i := range v.Len() {
			s.walk(v.Index(i), path)
		}
	case t.Kind() == reflect.Map:
		for _, element := range v.Seq2() {
			if element.Kind() == reflect.Pointer {
				s.walk(element.Elem(), path)
			}
		}
	case opaque(t) || t.Kind() != reflect.Pointer:
		s.leaves = append(s.leaves, leaf{v, path})
	case !v.IsNil():
		s.walk(v.Elem(), path)
	}
}

// Try changes each field of a state that has not yet been seen to matter, and puts it back.
func (p *HashProbe[State]) Try(state *State, hash func(*State) store.Hash) {
	var s survey
	s.walk(reflect.ValueOf(state).Elem(), nil)
	afresh := func() (sum store.Hash, ok bool) {
		for _, kept := range s.kept {
			kept.SetBool(false)
		}
		// A changed index may lead nowhere, which shows nothing.
		defer func() { ok = recover() == nil }()
		return hash(state), true
	}
	before, _ := afresh()
	for _, l := range s.leaves {
		if !slices.ContainsFunc(l.path, func(field string) bool { return !p.hashed[field] }) {
			continue
		}
		original := copyOf(l.value)
		for _, other := range p.othersThan(original) {
			l.value.Set(other)
			if after, ok := afresh(); ok && after != before {
				for _, field := range l.path {
					p.hashed[field] = true
				}
			}
		}
		l.value.Set(original)
	}
	afresh()
}

func copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

func (p *HashProbe[State]) othersThan(v reflect.Value) []reflect.Value {
	const enough = 8
	t, other := v.Type(), copyOf(v)
	switch {
	case v.CanInt():
		other.SetInt(v.Int() ^ 1)
	case v.CanUint():
		other.SetUint(v.Uint() ^ 1)
	case t.Kind() == reflect.Bool:
		other.SetBool(!v.Bool())
	default:
		if !slices.ContainsFunc(p.seen[t], v.Equal) {
			p.seen[t] = append(p.seen[t], v)
		}
		return append([]reflect.Value{reflect.Zero(t)}, p.seen[t][max(0, len(p.seen[t])-enough):]...)
	}
	return []reflect.Value{other}
}

// Unhashed lists the fields that have changed no hash, and lack the tag `hash:"-"`.
func (p *HashProbe[State]) Unhashed() (fields []string) {
	for _, t := range structsIn(reflect.TypeFor[State](), "hash", nil) {
		for field := range t.Fields() {
			if name := t.String() + "." + field.Name; field.Tag.Get("hash") != "-" && !p.hashed[name] {
				fields = append(fields, name)
			}
		}
	}
	return fields
}
