package store

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

const (
	ownDatabase = "a service's SQL sees its own database alone, and no file"
	noSettings  = "SQLite's settings are fixed, with foreign keys on"
	dumpAdvice  = "; just delete the PRAGMA, BEGIN and COMMIT lines"
)

// refusedVerb says why no statement may begin with a token, or is empty if one may.
func refusedVerb(t token, r rights) string {
	var why string
	switch {
	case t.is("ATTACH", "DETACH", "VACUUM"):
		why = ownDatabase
	case t.is("EXPLAIN", "ANALYZE"):
		why = "it is about SQLite's plans, and not about the data"
	case t.is("PRAGMA") && r == schemaRights:
		why = noSettings + dumpAdvice
	case t.is("PRAGMA"):
		why = noSettings
	case !t.is("BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE"):
		return ""
	case r == schemaRights:
		why = "a schema or setup needs no transaction" + dumpAdvice
	default:
		why = "this SQL is one transaction already"
	}
	return strings.ToUpper(t.text) + " is not allowed: " + why
}

// refusedWord says why a token may stand nowhere, or is empty if it may.
func refusedWord(before, t, after token) string {
	name := t.name()
	switch odd := strings.IndexFunc(t.text, unicode.IsSpace); {
	case t.kind != literal && t.kind != quotedName && odd >= 0:
		// SQLite would take it for a letter, and so two words for one.
		c, _ := utf8.DecodeRuneInString(t.text[odd:])
		return fmt.Sprintf("this line holds a %s (%U), so retype it with plain spaces", strings.ToLower(runenames.Name(c)), c)
	case strings.HasPrefix(name, ownPrefix):
		return "names that begin with " + ownPrefix + " are reserved"
	case name == "load_extension" && after.is("("):
		return "load_extension is not allowed: it would run code from a file"
	case strings.HasPrefix(name, "pragma_") && (before.is("FROM", "JOIN") || after.is("(")):
		return name + " is not allowed: it is a PRAGMA, and " + noSettings
	}
	return ""
}

// screen refuses by name and place. The authorizer stands behind it, but sees VACUUM and the bodies of triggers and views too late.
func screen(sql string, r rights) *Error {
	if i := strings.IndexByte(sql, 0); i >= 0 {
		return &Error{Message: "SQL cannot hold a NUL character", Offset: i}
	}
	ts := lex(sql)
	// body is the first token of the trigger's statements, once its BEGIN has come.
	inTrigger, body := false, 0
	for i, t := range ts {
		before := ts.at(i - 1)
		first := i == 0 || before.is(";") || i == body
		why := refusedWord(before, t, ts.at(i+1))
		switch {
		case t.is("TRIGGER") && before.is("CREATE", "TEMP", "TEMPORARY"):
			inTrigger, body = true, 0
		case inTrigger && body == 0 && t.is("BEGIN") && !before.is(".", ",", "OF", "ON"):
			body = i + 1
		case inTrigger && before.is(";") && t.is("END"):
			inTrigger = false
		case first && why == "":
			why = refusedVerb(t, r)
		}
		if why != "" {
			return &Error{Message: why, Offset: t.offset}
		}
	}
	return nil
}

// denial explains what the authorizer has refused, given SQLite's code for the action.
func denial(action int, r rights) *Error {
	const read, function = 20, 31
	why := "TEMP objects and virtual tables are not allowed: all data must be in ordinary tables"
	switch {
	case action == read:
		why = "the pragma_ tables are not allowed: " + noSettings
	case action == function:
		why = "total_changes and fts3_tokenizer are not allowed: they tell of the connection, and not of the data"
	case r == queryRights:
		why = "a change is not allowed here: a query only selects"
	case r == transactionRights:
		why = "CREATE, ALTER and DROP are not allowed here: only a schema or setup defines tables"
	}
	return &Error{Message: why}
}
