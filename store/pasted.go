package store

import "strings"

// pastedStatements cuts SQL into statements from an offset on, as PostgreSQL and MySQL would.
// Their function bodies, rows of data and comments may hold semicolons and stray quotes, which would mislead scan.
// A line that is no SQL, such as a # comment, is a statement of its first token.
func pastedStatements(sql string, from int) (statements []tokens) {
	var current tokens
	depth := 0
	for i := from + leadingBlank(sql[from:]); i < len(sql); i += leadingBlank(sql[i:]) {
		kind, n := measurePasted(sql[i:])
		t := token{kind, sql[i : i+n], i, depth}
		i += n
		switch {
		case t.is("#") && !strings.HasPrefix(sql[i:], ">"), t.is(`\`), t.is("DELIMITER") && current == nil:
			statements = append(statements, tokens{t})
			i = through(sql, i, "\n")
			continue
		case t.is(";"):
			if current.at(0).is("COPY") && current.has("stdin") {
				i = through(sql, i, "\n\\.")
			}
			if current != nil {
				statements = append(statements, current)
			}
			current, depth = nil, 0
			continue
		case t.is("("):
			depth++
		case t.is(")"):
			depth = max(0, depth-1)
			t.depth = depth
		}
		current = append(current, t)
	}
	if current != nil {
		statements = append(statements, current)
	}
	return statements
}

func measurePasted(s string) (tokenKind, int) {
	for _, op := range [...]string{"::", "<=>", "@>", "<@", "#>>", "#>", "!~", "~*"} {
		if strings.HasPrefix(s, op) {
			return symbol, len(op)
		}
	}
	kind, n := measure(s)
	if tag, _, closed := strings.Cut(s[1:n], "$"); s[0] == '$' && closed {
		return literal, through(s, len(tag)+2, "$"+tag+"$")
	}
	// In 'O\'Neil' the text goes on.
	for kind == literal && strings.HasSuffix(s[:n], `\'`) && wordLen(s[n:]) > 0 {
		n = through(s, n, "'")
	}
	return kind, n
}
