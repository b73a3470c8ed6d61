package store

import (
	"strconv"
	"strings"
)

// A misreading is an idiom that SQLite compiles, with another meaning. Each of these refuses SQL that would run,
// so it must match nothing that somebody could mean in SQLite. It looks at token i, and says what is wrong.
var misreadings = [...]func(ts tokens, i int) (cause, advice string){
	castOfVariable, castToNumber, sumOfTimes, sumWithSpan, wordAsDefault, randomAsFraction, subscript, pathInBraces, tableLike,
}

// misread refuses the statement between two offsets if it holds a misreading. The error's offset counts from the first.
func misread(sql string, from, to int) *Error {
	ts := lex(sql[from:to])
	for i, t := range ts {
		if t.kind != word && t.kind != parameter && !t.is("+", "-") {
			continue
		}
		for _, check := range misreadings {
			if cause, advice := check(ts, i); cause != "" {
				return &Error{Message: cause, Offset: t.offset, advice: advice}
			}
		}
	}
	return nil
}

func (ts tokens) callsOneOf(i int, functions ...string) bool {
	return ts.at(i+1).is("(") && ts[i].is(functions...)
}

// castOfVariable finds :amount::numeric.
func castOfVariable(ts tokens, i int) (cause, advice string) {
	if ts[i].kind != parameter || ts.at(i+1).text != ":" || ts.at(i+2).kind != parameter {
		return "", ""
	}
	kind := token{kind: word, text: ts[i+2].text[1:]}
	cast := phrase{statement: ts, from: i + 1, blanks: []tokens{{kind}}}
	return "SQLite takes " + ts[i:i+3].quoted() + " for the name of one variable", adviseColons(cast)
}

// castToNumber finds a CAST to a type that SQLite does not know, which makes 2024 of '2024-01-31'.
func castToNumber(ts tokens, i int) (cause, advice string) {
	if !ts.callsOneOf(i, "CAST") {
		return "", ""
	}
	parts := ts.inside(i + 1).split("AS")
	if len(parts) != 2 {
		return "", ""
	}
	value, kind := parts[0], parts[1].at(0).name()
	spelling, safe := castTo(value.quoted(), kind)
	cause = "in SQLite a CAST to " + kind + " keeps only the number that a text begins with"
	spelledTruth := len(value) == 1 && value[0].kind == literal && strings.HasPrefix(value[0].spelling(), "t")
	switch {
	case kind == "interval":
		return cause, shiftAdvice
	case !safe, spelledTruth && strings.HasPrefix(kind, "bool"):
		return cause, "write `" + spelling + "`"
	}
	return "", ""
}

// sumOfTimes finds CURRENT_DATE - 7 and datetime('now') - created.
func sumOfTimes(ts tokens, i int) (cause, advice string) {
	end := i + 1
	switch {
	case ts[i].is("CURRENT_DATE", "CURRENT_TIMESTAMP") && !ts.at(i-1).is("."):
	case ts.callsOneOf(i, "date", "datetime") && ts.at(i+2).spelling() == "now":
		end += len(ts.inside(i+1)) + 2
	default:
		return "", ""
	}
	if !ts.at(i-1).is("+", "-") && !ts.at(end).is("+", "-") {
		return "", ""
	}
	return "in SQLite " + ts[i:end].quoted() + " is a text, and + or - takes only its year",
		"write `date('now', '-7 days')` or the like, or `unixepoch() - unixepoch(earlier)` for the seconds between"
}

// sumWithSpan finds created + '5 minutes'.
func sumWithSpan(ts tokens, i int) (cause, advice string) {
	if !ts[i].is("+", "-") || ts.at(i+1).kind != literal {
		return "", ""
	}
	text := ts[i+1 : i+2]
	if _, unit := timeSpan(text); unit == "" {
		return "", ""
	}
	time := phrase{statement: ts, from: i}.operand()
	return "SQLite takes " + text.quoted() + " for the number that it begins with", shift(time, ts[i].text, text)
}

// wordAsDefault finds DEFAULT LOCALTIMESTAMP.
func wordAsDefault(ts tokens, i int) (cause, advice string) {
	if !ts[i].is("DEFAULT") || !ts.at(i+1).is("LOCALTIMESTAMP", "LOCALTIME", "UTC_TIMESTAMP") {
		return "", ""
	}
	return "SQLite would store the word " + ts[i+1].text, "write `DEFAULT CURRENT_TIMESTAMP`"
}

// randomAsFraction finds random() < 0.1 and random() * 100.
func randomAsFraction(ts tokens, i int) (cause, advice string) {
	if !ts.callsOneOf(i, "random") || ts.at(i-1).is("/", "%", "&", "*") || ts.at(i+5).is("/", "%", "&", "*") {
		return "", ""
	}
	n, err := strconv.ParseFloat(ts.at(i+4).text, 64)
	// Half of the integers are below 0.5 too.
	compared := ts.at(i+3).is("<", "<=", ">", ">=") && n > 0 && n < 1 && n != 0.5
	scaled := ts.at(i+3).is("*") && n > 1
	if err != nil || !compared && !scaled {
		return "", ""
	}
	return "in SQLite random() is any 64-bit integer", fractionAdvice
}

// subscript finds SELECT tags[1].
func subscript(ts tokens, i int) (cause, advice string) {
	next := ts.at(i + 1)
	if ts[i].kind != word || !strings.HasPrefix(next.text, "[") || next.offset != ts[i].end() || ts[i].is("AS", "SELECT") {
		return "", ""
	}
	n, err := strconv.Atoi(next.name())
	// In a table's definition it is part of a type.
	if err != nil || n < 1 || ts[0].is("CREATE", "ALTER") {
		return "", ""
	}
	return "SQLite takes " + next.text + " for the name of a column", "keep the list as JSON, and write `" + ts[i].text + " ->> " + strconv.Itoa(n-1) + "`"
}

// pathInBraces finds jsonb_set(doc, '{a,b}', 1), which fails only once it runs.
func pathInBraces(ts tokens, i int) (cause, advice string) {
	if !ts.callsOneOf(i, "jsonb_set") {
		return "", ""
	}
	args := ts.inside(i + 1).split(",")
	if len(args) < 2 || !strings.HasPrefix(args[1].quoted(), "'{") {
		return "", ""
	}
	path := strings.NewReplacer("{", "$.", ",", ".", "}", "", " ", "").Replace(args[1].quoted())
	return "a JSON path in SQLite begins with $", "write `json_set(" + args[0].quoted() + ", " + path + ", ...)`"
}

// tableLike finds CREATE TABLE a (LIKE b).
func tableLike(ts tokens, i int) (cause, advice string) {
	p := phrase{statement: ts, from: i}
	if !ts[i].is("LIKE") || !p.inCreateTable() || !p.before().is("(") || !ts.at(i+2).is(")") {
		return "", ""
	}
	return "SQLite would make one column, named LIKE", "write the table's columns out"
}
