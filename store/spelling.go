package store

import (
	"slices"
	"strings"
	"unicode"
)

// reserved are the keywords that SQLite does not always take for a name.
var reserved = strings.Fields(`ADD ALL ALTER AND AS AUTOINCREMENT BETWEEN CASE CAST CHECK COLLATE COMMIT CONSTRAINT CREATE
	CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DEFAULT DEFERRABLE DELETE DISTINCT DROP ELSE ESCAPE EXCEPT EXISTS FOREIGN FROM GROUP HAVING
	IN INDEX INSERT INTERSECT INTO IS ISNULL JOIN LIMIT NOT NOTHING NOTNULL NULL ON OR ORDER PRIMARY RAISE REFERENCES RETURNING SELECT SET
	TABLE THEN TO TRANSACTION UNION UNIQUE UPDATE USING VALUES WHEN WHERE WINDOW WITH`)

// Spelling is a name as SQL must have it: in quotes, if it is a keyword or no single word.
func Spelling(name string) string {
	if (token{kind: word, text: name}).is(reserved...) {
		return quote(name)
	}
	return dottedSpelling(name)
}

// dottedSpelling is Spelling beside a dot, where a query over all services takes a keyword for a name.
func dottedSpelling(name string) string {
	if ts := lex(name); len(ts) == 1 && ts[0].kind == word && ts[0].text == name && name[0] != '$' && !strings.ContainsFunc(name, unicode.IsSpace) {
		return name
	}
	return quote(name)
}

// Spelling is the table's name in a query over all services.
func (t *Table) Spelling() string {
	return dottedSpelling(t.Schema.Name) + "." + dottedSpelling(t.Name)
}

// quoteDotted quotes each keyword that a dot joins to a name, as in order.orders.
func quoteDotted(sql string) string {
	var out strings.Builder
	ts, done := lex(sql), 0
	for i, t := range ts {
		leads := ts.at(i+1).is(".") && (ts.at(i+2).name() != "" || ts.at(i+2).is("*"))
		follows := ts.at(i-1).is(".") && ts.at(i-1).end() == t.offset && ts.at(i-2).name() != ""
		if (leads || follows) && t.is(reserved...) {
			out.WriteString(sql[done:t.offset] + quote(t.text))
			done = t.end()
		}
	}
	return out.String() + sql[done:]
}

// Choices are the names to offer in place of the Unknown one, as they must be typed. Where that is known elsewhere, spelling is not the fault.
func (e *Error) Choices() (choices []string) {
	if IndexOfName(e.Known, e.Unknown) >= 0 {
		return nil
	}
	if e.tables != nil {
		return slices.Sorted(slices.Values(e.tables))
	}
	for _, name := range e.Known {
		choices = append(choices, Spelling(name))
	}
	return choices
}

// pointAt adds what only a query over all services can offer: the full names of tables, and those that have a missing column.
func (e *Error) pointAt(schemas []*Schema) *Error {
	var holders []string
	for _, s := range schemas {
		for _, t := range s.Tables {
			if strings.Contains(e.Message, "no such table: ") {
				e.tables = append(e.tables, t.Spelling())
			} else if e.Unknown != "" && t.column(e.Unknown) >= 0 {
				holders = append(holders, t.Spelling())
			}
		}
	}
	if e.advice == "" && holders != nil {
		e.advice = "it is a column of " + strings.Join(holders, " and ")
	}
	return e
}
