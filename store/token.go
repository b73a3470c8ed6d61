package store

import (
	"iter"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	quotedName
	literal
	number
	parameter
)

// token is a word of SQL. Tokens answer the few questions that SQLite's authorizer cannot.
type token struct {
	kind   tokenKind
	text   string
	offset int
	// depth is how many parentheses are open around it. A parenthesis is outside itself.
	depth int
}

// is says whether the token is one of these keywords or symbols.
func (t token) is(words ...string) bool {
	return (t.kind == word || t.kind == symbol) && slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, t.text) })
}

// name is the identifier that the token spells, in lower case, or empty.
func (t token) name() string {
	switch {
	case t.kind == word:
		return strings.ToLower(t.text)
	case t.kind == quotedName && len(t.text) >= 2:
		mark := t.text[len(t.text)-1:]
		return strings.ToLower(strings.ReplaceAll(t.text[1:len(t.text)-1], mark+mark, mark))
	}
	return ""
}

// spelling is the name where one must stand, since SQLite then takes a text for it too.
func (t token) spelling() string {
	if t.kind == literal {
		t.kind = quotedName
	}
	return t.name()
}

func (t token) end() int { return t.offset + len(t.text) }

type tokens []token

func lex(sql string) tokens { return slices.Collect(scan(sql)) }

// at is a blank token outside the text, which spares callers their bounds checks.
func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{depth: -1}
	}
	return ts[i]
}

func (ts tokens) has(words ...string) bool {
	return slices.ContainsFunc(ts, func(t token) bool { return t.is(words...) })
}

// outermost is the first of these keywords outside all parentheses, or -1.
func (ts tokens) outermost(words ...string) int {
	return slices.IndexFunc(ts, func(t token) bool { return t.depth == 0 && t.is(words...) })
}

// inside is what stands between the parenthesis at i and its partner.
func (ts tokens) inside(i int) tokens {
	end := i + 1
	for ts.at(end).depth > ts[i].depth {
		end++
	}
	return ts[i+1 : end]
}

func scan(sql string) iter.Seq[token] {
	return func(yield func(token) bool) {
		depth := 0
		for i := leadingBlank(sql); i < len(sql); i += leadingBlank(sql[i:]) {
			kind, n := measure(sql[i:])
			if sql[i] == ')' {
				depth = max(0, depth-1)
			}
			if !yield(token{kind, sql[i : i+n], i, depth}) {
				return
			}
			if sql[i] == '(' {
				depth++
			}
			i += n
		}
	}
}

func measure(s string) (tokenKind, int) {
	switch c := s[0]; {
	case c == '\'':
		return literal, quotedLen(s, '\'')
	case c == '"' || c == '`':
		return quotedName, quotedLen(s, c)
	case c == '[':
		return quotedName, through(s, 1, "]")
	case c == ':':
		return parameter, 1 + wordLen(s[1:])
	case c >= '0' && c <= '9':
		n := wordLen(s)
		if strings.HasPrefix(s[n:], ".") {
			n += 1 + wordLen(s[n+1:])
		}
		return number, n
	case wordLen(s) > 0:
		return word, wordLen(s)
	}
	for _, op := range [...]string{"->>", "->", "||", "<=", ">=", "<>", "!=", "==", "<<", ">>"} {
		if strings.HasPrefix(s, op) {
			return symbol, len(op)
		}
	}
	return symbol, 1
}

func wordLen(s string) int {
	for i := range len(s) {
		c := s[i]
		if letter := c|' ' >= 'a' && c|' ' <= 'z'; !letter && c < 0x80 && c != '_' && c != '$' && (c < '0' || c > '9') {
			return i
		}
	}
	return len(s)
}

func quotedLen(s string, mark byte) int {
	n := through(s, 1, string(mark))
	for n < len(s) && s[n] == mark {
		n = through(s, n+1, string(mark))
	}
	return n
}

// through is the length of s up to and with the first closer after from.
func through(s string, from int, closer string) int {
	if i := strings.Index(s[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(s)
}

// leadingBlank is the length of the white space and comments that s begins with.
func leadingBlank(s string) int {
	rest := s
	for {
		switch rest = strings.TrimLeft(rest, " \t\n\r\f"); {
		case strings.HasPrefix(rest, "--"):
			rest = rest[through(rest, 2, "\n"):]
		case strings.HasPrefix(rest, "/*"):
			rest = rest[through(rest, 2, "*/"):]
		default:
			return len(s) - len(rest)
		}
	}
}
