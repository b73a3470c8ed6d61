package store

import "strings"

// traits is what SQL needs beyond its tables and variables.
type traits struct {
	clock, random, rowid bool
	// replaces says that a write may delete the rows in its way.
	replaces bool
	// combines says that one value may rest on several rows, as a sum does.
	combines bool
}

var (
	dateFunctions = []string{"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"}
	combiners     = []string{"JOIN", "GROUP", "ORDER", "LIMIT", "DISTINCT", "OVER", "UNION", "EXCEPT", "INTERSECT"}
)

func traitsOf(ts tokens) traits {
	var found traits
	var from bool
	for i, t := range ts {
		call := ts.at(i + 1).is("(")
		from = t.is("FROM") || from && !t.is("WHERE", ";")
		switch {
		case t.is("CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP"), t.kind == literal && strings.EqualFold(t.text, "'now'"):
			found.clock = true
		case call && t.is(dateFunctions...):
			found.clock = found.clock || mayMeanNow(t, ts.inside(i+1))
		case call && t.is("random", "randomblob"):
			found.random = true
		case call && t.is("last_insert_rowid"):
			found.rowid = true
		case !call && t.is("REPLACE"):
			found.replaces = true
		case ts.gathers(i), t.is(combiners...),
			t.is("SELECT") && t.depth > 0, t.is(",") && from, t.is("IN") && !call:
			found.combines = true
		}
	}
	return found
}

// gathers says that token i calls an aggregate function of any kind.
func (ts tokens) gathers(i int) bool {
	t := ts.at(i)
	return ts.isAggregate(i) || ts.at(i+1).is("(") && (t.is("string_agg") || strings.Contains(t.name(), "group_"))
}

// mayMatchMany says that a query's first row may be any of several, so that it takes a change to each to leave it without one.
func (ts tokens) mayMatchMany(s *Schema) bool {
	from := ts.outermost("FROM")
	return from >= 0 && !ts.oneRow(from, ts, s.Tables)
}

// mayMeanNow says whether a date function is left without a time, or takes one from a variable that could be 'now'.
func mayMeanNow(function token, args tokens) bool {
	if function.is("strftime") {
		args = args[min(2, len(args)):]
	}
	return len(args) == 0 || args[0].kind == parameter || strings.HasPrefix(strings.ToLower(args[0].text), "'subsec")
}

func (t traits) or(o traits) traits {
	return traits{t.clock || o.clock, t.random || o.random, t.rowid || o.rowid, t.replaces || o.replaces, t.combines || o.combines}
}
