package scenarios

import (
	"regexp"
	"strconv"
	"strings"
)

// ValueKind is the type of a Value.
type ValueKind uint8

// The kinds of value. A boolean is the integer 0 or 1, as in SQLite.
const (
	Integer ValueKind = iota
	Real
	Text
)

// Value is a TOML value that SQL can take or give.
type Value struct {
	Kind ValueKind
	Int  int64
	Real float64
	Text string
}

// A leading zero marks a code, such as 007, and not a number.
var decimal = regexp.MustCompile(`^[+-]?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?$`)

// ParseValue reads a value as a person types it: a number, true or false, or else text. Quotes make anything text.
func ParseValue(text string) Value {
	text = strings.TrimSpace(text)
	if v, ok := parseNumber(text); ok {
		return v
	}
	switch {
	case strings.EqualFold(text, "true"):
		return Value{Int: 1}
	case strings.EqualFold(text, "false"):
		return Value{}
	case len(text) >= 2 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0]:
		text = text[1 : len(text)-1]
	}
	return Value{Kind: Text, Text: text}
}

func parseNumber(text string) (Value, bool) {
	if !decimal.MatchString(text) {
		return Value{}, false
	}
	if !strings.ContainsAny(text, ".eE") {
		i, err := strconv.ParseInt(text, 10, 64)
		return Value{Int: i}, err == nil
	}
	f, err := strconv.ParseFloat(text, 64)
	return Value{Kind: Real, Real: f}, err == nil
}

// String is the value without quotes. A Real always shows that it is one.
func (v Value) String() string {
	switch v.Kind {
	case Integer:
		return strconv.FormatInt(v.Int, 10)
	case Real:
		text := strconv.FormatFloat(v.Real, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	return v.Text
}
