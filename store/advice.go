package store

import (
	"cmp"
	"slices"
	"strings"
)

// missingName is the function, table, column or database that SQLite says it does not know, in lower case.
func missingName(message string) string {
	if strings.HasPrefix(message, "no such collation") {
		return "collate"
	}
	if !strings.Contains(message, "no such ") && !strings.Contains(message, "unknown ") {
		return ""
	}
	name := message[strings.LastIndex(message, " ")+1:]
	return strings.ToLower(strings.TrimPrefix(strings.TrimSuffix(name, "()"), "main."))
}

// explainFailure adds advice to SQLite's error about the statement at an offset, if an idiom has caused it.
func explainFailure(err *Error, sql string, offset int, r rights) *Error {
	if r == trusted || err.Limit {
		return err
	}
	missing, _, _ := strings.Cut(missingName(err.Message), ".")
	// Over all services a table needs its service's name, which the usual hint gives.
	if missing == "public" && r == queryRights {
		return err
	}
	found := usagesFrom(sql, offset)
	cause := slices.IndexFunc(found, func(u usage) bool {
		if missing != "" {
			return u.statement[0].offset == offset && (u.rule.whole || u.mentions(missing))
		}
		return u.covers(offset + err.Offset)
	})
	if cause < 0 {
		return err
	}
	if !found[cause].covers(offset + err.Offset) {
		err.Offset = found[cause].first().offset - offset
	}
	return err.advised(sql, found, cause)
}

// mentions says that a name is one of the idiom's own words here, and not one of the user's.
func (u usage) mentions(name string) bool {
	words := u.statement[u.from:u.to]
	own := slices.ContainsFunc(u.rule.elements, token{kind: word, text: name}.among)
	// In position(a IN b), SQLite takes b for a table.
	misplaced := u.first().is("position") && words.has("IN")
	return (own || misplaced) && slices.ContainsFunc(words, func(t token) bool { return t.name() == name })
}

// explainRefusal puts another database's statement before what screen has refused: that may be only the END in a function's body.
func explainRefusal(err *Error, sql string) *Error {
	found := usagesFrom(sql, 0)
	cause := slices.IndexFunc(found, func(u usage) bool { return u.rule.whole && u.first().offset <= err.Offset })
	if cause < 0 {
		return err
	}
	err = &Error{Message: "SQLite has no `" + found[cause].rule.name + "`", Offset: found[cause].first().offset}
	return err.advised(sql, found, cause)
}

// advised gives the error the advice of its cause, and the first line of each other idiom.
func (e *Error) advised(sql string, found []usage, cause int) *Error {
	e.advice = found[cause].advice
	named := []string{found[cause].rule.name}
	slices.SortStableFunc(found, func(a, b usage) int { return cmp.Compare(a.first().offset, b.first().offset) })
	for _, u := range found {
		if !slices.Contains(named, u.rule.name) {
			named = append(named, u.rule.name)
			e.Idioms = append(e.Idioms, Idiom{u.rule.name, strings.Count(sql[:u.first().offset], "\n")})
		}
	}
	return e
}

// Advice gives SQLite's spelling if the cause is SQL from another database, and is otherwise empty.
func (e *Error) Advice() string {
	if e.advice != "" || !strings.Contains(e.Message, " function: ") {
		return e.advice
	}
	// The call is in a default, a trigger or a view, and so not in the statement that has failed.
	if found := usagesIn(lex(missingName(e.Message) + "(...)")); len(found) > 0 {
		return "a default, trigger or view calls it; " + found[0].advice
	}
	return ""
}
