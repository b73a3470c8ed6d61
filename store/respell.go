package store

import (
	"fmt"
	"strings"
)

// spelledIdioms are those whose advice depends on the user's words.
func spelledIdioms() []*rule {
	return []*rule{
		by("::", ":: <name>", adviseColons),
		by("DATE_ADD", "date_add|date_sub <args>", adviseDateAdd),
		by("INTERVAL", "+|- INTERVAL <any> "+timeUnits+"?", adviseInterval),
		by("INTERVAL", "INTERVAL <text>", adviseBareInterval),
		by("EXTRACT", "extract <args>", adviseExtract),
		by("date_trunc", "date_trunc <args>", adviseTruncation),
		by("TIMESTAMP '...'", "TIMESTAMP|TIMESTAMPTZ|DATE <text>", adviseTypedText),
		by("= ANY", "= ANY ( ARRAY <name> )", adviseArray("IN ")),
		by("<> ALL", "<>|!= ALL ( ARRAY <name> )", adviseArray("NOT IN ")),
		by("ARRAY[...]", "ARRAY <name>", adviseArray("json_array")),
		by("KEY", ", KEY|INDEX <name> <args>", adviseIndex),
		by("KEY", ", KEY|INDEX <args>", adviseIndex),
		by("serial", "<name> "+counterTypes, adviseSerial),
		by("COMMENT '...'", "COMMENT <text>", inDefinition("delete it, or make it a `--` comment")),
		by("COLLATE", "COLLATE <name>", adviseCollation),
		by("substring", "substring <args>", adviseSubstring),
		by("SELECT ... ON CONFLICT", "^ INSERT ... FROM ... ON CONFLICT ... DO", adviseUpsert),
		by(`\'`, "<text>", adviseQuoting),
	}
}

// castTo gives SQLite's way to a type, and says whether a CAST to that type is safe there too.
func castTo(value, kind string) (spelling string, safe bool) {
	t := token{kind: word, text: kind}
	switch {
	case t.among("int|integer|bigint|smallint|int2|int4|int8"):
		return "CAST(" + value + " AS INTEGER)", true
	case t.among("numeric|decimal|real|float|float4|float8|double|money"):
		return "CAST(" + value + " AS REAL)", true
	case t.among("text|varchar|char|character|bpchar"):
		return "CAST(" + value + " AS TEXT)", true
	case t.among("uuid|citext|inet"):
		return "CAST(" + value + " AS TEXT)", false
	case t.among("timestamp|timestamptz|datetime"):
		return "datetime(" + value + ")", false
	case t.among("date|time"):
		return kind + "(" + value + ")", false
	case t.among("json|jsonb"):
		return "json(" + value + ")", false
	case t.among("bool|boolean"):
		return "(lower(" + value + ") IN ('1', 't', 'true'))", true
	}
	return "", true
}

func adviseColons(p phrase) string {
	kind := p.blanks[0][0].name()
	if kind == "interval" {
		return shiftAdvice
	}
	spelling, _ := castTo(p.operand().quoted(), kind)
	switch {
	case spelling == "":
		return "leave out `::" + p.blanks[0].quoted() + "`"
	case p.statement.at(p.from - len(p.operand()) - 1).is("DEFAULT"):
		return "write `" + p.operand().quoted() + "`, without the cast"
	}
	return "write `" + spelling + "`"
}

func adviseTypedText(p phrase) string {
	spelling, _ := castTo(p.blanks[0].quoted(), p.first().name())
	return "write `" + spelling + "`"
}

// adviseArray puts an array's elements in parentheses after some words. The lexer takes its brackets for a quoted name.
func adviseArray(words string) func(phrase) string {
	return func(p phrase) string {
		if !strings.HasPrefix(p.blanks[0][0].text, "[") {
			return ""
		}
		return "write `" + words + "(" + strings.Trim(p.blanks[0].quoted(), "[]") + ")`"
	}
}

func (p phrase) inCreateTable() bool {
	return p.statement[0].is("CREATE") && p.statement.at(1).is("TABLE") && p.first().depth == 1
}

func inDefinition(advice string) func(phrase) string {
	return func(p phrase) string {
		if !p.inCreateTable() {
			return ""
		}
		return advice
	}
}

func adviseIndex(p phrase) string {
	columns := p.blanks[len(p.blanks)-1]
	// `key varchar(10)` is a column.
	if !p.inCreateTable() || columns.at(0).name() == "" || p.statement[p.from+2].is("CHECK", "AS", "DEFAULT", "ENUM") {
		return ""
	}
	name := "name"
	if len(p.blanks) > 1 {
		name = p.blanks[0].quoted()
	}
	open := p.statement.outermost("(")
	table := p.statement[open-1 : open]
	return fmt.Sprintf("delete it, or after the table write `CREATE INDEX %s ON %s (%s)`", name, table.quoted(), columns.quoted())
}

func adviseSerial(p phrase) string {
	if !p.inCreateTable() || !p.before().is("(", ",") {
		return ""
	}
	return numberAdvice
}

func adviseCollation(p phrase) string {
	if (token{kind: word, text: p.blanks[0][0].name()}).among("BINARY|NOCASE|RTRIM") {
		return ""
	}
	return "delete it, or write `COLLATE NOCASE` to ignore letter case"
}

func adviseSubstring(p phrase) string {
	if p.blanks[0].outermostOf("FROM") < 0 {
		return ""
	}
	return "write `substr(text, start, length)`"
}

func adviseUpsert(p phrase) string {
	if p.statement[:p.to].outermost("WHERE", "GROUP", "ORDER", "LIMIT") >= 0 {
		return ""
	}
	return "write `WHERE true ON CONFLICT`, or SQLite takes the ON for a join's"
}

func adviseQuoting(p phrase) string {
	text := p.first().text
	if text[0] == '$' || quotedLen(text, '\'') == len(text) {
		return ""
	}
	return "write a quote inside a text as `''`"
}
