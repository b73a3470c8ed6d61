package store

import (
	"slices"
	"strings"
)

// stamps says that an assignment gives nothing but a stamp, perhaps by way of excluded.column or a trigger's new.column.
// The others are those that can lead to it.
func stamps(a assignment, others []assignment, fixed []string) bool {
	upserted, passed := a.value.field(0, "excluded"), a.value.field(0, "new")
	if len(a.value) != 3 || upserted+passed == "" {
		return isStamp(a.value, fixed)
	}
	var sources, rest []assignment
	for _, o := range others {
		sibling := o.by == a.by && o.statement == a.statement
		if sibling && o.inserted && o.column == a.table.column(upserted) || a.by != nil && o.feeds(a.by, a.by.table.column(passed)) {
			sources = append(sources, o)
		} else {
			rest = append(rest, o)
		}
	}
	return sources != nil && !slices.ContainsFunc(sources, func(o assignment) bool { return !stamps(o, rest, fixed) })
}

// sameMoment are the arguments of a date function that do not move the time.
var sameMoment = []string{"'now'", "'unixepoch'", "'auto'", "'localtime'", "'utc'", "'subsec'", "'subsecond'"}

// isStamp says that a value is a fixed variable or the time, in whatever format or unit. A deadline or a verdict on the time is none.
func isStamp(value tokens, fixed []string) bool {
	found := traitsOf(value).clock
	for i, t := range value {
		before := value.at(i - 1)
		switch {
		case t.kind == parameter && IndexOfName(fixed, t.text[1:]) >= 0:
			found = true
		case t.is("(", ")", ",", "*", "/", "SELECT", "CAST", "AS"), before.is("AS"), t.kind == number && before.is("*", "/"):
		case t.is("CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP"), t.is(dateFunctions...) && value.at(i+1).is("("):
		case t.kind == literal && (value.at(i-2).is("strftime") || slices.Contains(sameMoment, strings.ToLower(t.text))):
		default:
			return false
		}
	}
	// The text 'now' alone is no time.
	return found && (value.has(dateFunctions...) || !slices.ContainsFunc(value, func(t token) bool { return t.kind == literal }))
}
