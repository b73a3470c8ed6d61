package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Row is values in a compact encoding, so that it compares and hashes as a string. The empty Row is no row.
type Row string

// Value is a Row of one. The empty Value is NULL too.
type Value string

// Kind is a value's SQLite type.
type Kind byte

// The kinds of value.
const (
	Integer Kind = iota + 1
	Real
	Text
	Blob
	Null
)

const null = Value(rune(Null))

// The bytes that a number takes, and that come before a text or blob.
const numberLen, headLen = 9, 5

// Int makes an integer.
func Int(n int64) Value { return Value(AppendInt(make([]byte, 0, numberLen), n)) }

// Bool makes 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Float makes a real number.
func Float(f float64) Value {
	return Value(binary.LittleEndian.AppendUint64([]byte{byte(Real)}, math.Float64bits(f)))
}

// String makes a text.
func String(s string) Value {
	var head [headLen]byte
	head[0] = byte(Text)
	binary.LittleEndian.PutUint32(head[1:], uint32(len(s)))
	return Value(string(head[:]) + s)
}

// AppendInt adds an integer to the bytes of a Row.
func AppendInt(row []byte, n int64) []byte {
	return binary.LittleEndian.AppendUint64(append(row, byte(Integer)), uint64(n))
}

// Append adds a value to the bytes of a Row.
func Append(row []byte, v Value) []byte {
	if v == "" {
		v = null
	}
	return append(row, v...)
}

// RowOf joins values.
func RowOf(values ...Value) Row {
	var row []byte
	for _, v := range values {
		row = Append(row, v)
	}
	return Row(row)
}

// Kind is the value's type.
func (v Value) Kind() Kind {
	if v == "" {
		return Null
	}
	return Kind(v[0])
}

// Int is the value of an Integer.
func (v Value) Int() int64 { return int64(binary.LittleEndian.Uint64([]byte(v[1:numberLen]))) }

// Float is the value of a Real.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int())) }

// Numeric says that the value is an Integer or a Real.
func (v Value) Numeric() bool { return v.Kind() == Integer || v.Kind() == Real }

// Number is the value of either.
func (v Value) Number() float64 {
	if v.Kind() == Integer {
		return float64(v.Int())
	}
	return v.Float()
}

// String is the value as a table shows it.
func (v Value) String() string {
	switch v.Kind() {
	case Integer:
		return strconv.FormatInt(v.Int(), 10)
	case Real:
		return strconv.FormatFloat(v.Float(), 'g', 15, 64)
	case Text:
		return string(v[headLen:])
	case Blob:
		return fmt.Sprintf("x'%x'", string(v[headLen:]))
	}
	return "NULL"
}

// Literal is the value as a sentence shows it: text in quotes, and cut short if it is long.
func (v Value) Literal() string {
	const longest = 60
	s := v.String()
	if short := fmt.Sprintf("%.*s", longest, s); len(short) < len(s) {
		s = short + "..."
	}
	if v.Kind() == Text {
		return "'" + s + "'"
	}
	return s
}

// Next splits off the first value.
func (r Row) Next() (Value, Row) {
	n := r.firstLen()
	return Value(r[:n]), r[n:]
}

func (r Row) firstLen() int {
	switch {
	case r == "" || Kind(r[0]) == Null:
		return min(1, len(r))
	case Kind(r[0]) <= Real:
		return numberLen
	}
	return headLen + int(binary.LittleEndian.Uint32([]byte(r[1:headLen])))
}

func (r Row) cut(n int) (head, rest Row) {
	for rest = r; n > 0; n-- {
		rest = rest[rest.firstLen():]
	}
	return r[:len(r)-len(rest)], rest
}

// At is the i-th value, or NULL past the end.
func (r Row) At(i int) Value {
	_, rest := r.cut(i)
	if rest == "" {
		return null
	}
	v, _ := rest.Next()
	return v
}

// With is the row with another i-th value.
func (r Row) With(i int, v Value) Row {
	head, rest := r.cut(i)
	_, rest = rest.Next()
	return head + RowOf(v) + rest
}

// Values decodes the row.
func (r Row) Values() []Value {
	var values []Value
	for r != "" {
		var v Value
		v, r = r.Next()
		values = append(values, v)
	}
	return values
}

// Describe shows values beside their names: sku = 'book', available = 9.
func Describe(names []string, values []Value) string {
	pairs := make([]string, len(values))
	for i, v := range values {
		pairs[i] = names[i] + " = " + v.Literal()
	}
	return strings.Join(pairs, ", ")
}
