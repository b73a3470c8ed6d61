package simtest

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// opaque says that a state only refers to values of a type, which are part of the plan or of the store.
func opaque(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		return false
	}
	return t.Elem().PkgPath() == "sagasim/sim/plan" || t.Elem().PkgPath() == "sagasim/store"
}

// ours says that a struct is declared by a part of the engine, and so is held to its tags.
func ours(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.HasPrefix(t.PkgPath(), "sagasim/sim")
}

// structsIn lists the engine's structs that can be reached from a type, but not through a field with that tag.
func structsIn(t reflect.Type, tag string, found []reflect.Type) []reflect.Type {
	switch kind := t.Kind(); {
	case opaque(t) || slices.Contains(found, t):
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return structsIn(t.Elem(), tag, found)
	case ours(t):
		found = append(found, t)
		for field := range t.Fields() {
			if field.Tag.Get(tag) != "-" {
				found = structsIn(field.Type, tag, found)
			}
		}
	}
	return found
}

// fieldOf gives a struct's field so that it can be set, though it is not exported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

// Copiers lists the types in a state that have a CopyFrom.
func Copiers[State any]() []reflect.Type {
	return slices.DeleteFunc(structsIn(reflect.TypeFor[State](), "copy", nil), func(t reflect.Type) bool {
		method, ok := reflect.PointerTo(t).MethodByName("CopyFrom")
		return !ok || method.Type.In(1) != reflect.PointerTo(t)
	})
}

// Miscopied gives every field of a value, copies it, and says what is wrong with the copy. A field may have the tag `copy:"-"`.
func Miscopied(t reflect.Type) []string {
	from, into := reflect.New(t), reflect.New(t)
	fill(from.Elem())
	into.MethodByName("CopyFrom").Call([]reflect.Value{from})
	return compare(from.Elem(), into.Elem(), "")
}

func fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString("x")
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case kind == reflect.Array:
		fill(v.Index(0))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(fieldOf(v, i))
		}
	}
}

// compare takes what a pointer leads to as a value that never changes, or that is copied before it does.
func compare(from, into reflect.Value, name string) (wrong []string) {
	switch kind := from.Kind(); {
	case kind == reflect.Struct:
		for i := range from.NumField() {
			if field := from.Type().Field(i); field.Tag.Get("copy") != "-" {
				wrong = append(wrong, compare(fieldOf(from, i), fieldOf(into, i), strings.TrimPrefix(name+"."+field.Name, "."))...)
			}
		}
	case !reflect.DeepEqual(from.Interface(), into.Interface()):
		return []string{"leaves out " + name}
	case (kind == reflect.Slice || kind == reflect.Map) && from.UnsafePointer() == into.UnsafePointer():
		return []string{"shares the memory of " + name}
	}
	return wrong
}
