package store

import (
	"slices"
	"strings"
)

// A pattern describes a run of tokens in one statement. Spaces part its elements:
//
//	A|B     one of these keywords or symbols
//	A|B?    the same, or nothing
//	!A|B    nothing, and none of these comes next
//	^       the start of the statement
//	...     any tokens, up to the end of the parentheses around them
//	<name>  a name, with any dots
//	<text>  a text in quotes
//	<any>   any one token
//	<args>  parentheses and what they hold
//
// What an element in angle brackets matches is a blank of the phrase.

// phrase is where a pattern matches a statement.
type phrase struct {
	statement tokens
	from, to  int
	blanks    []tokens
}

// phraseTokens bounds a match, so that trying one at each token of a huge statement is cheap.
const phraseTokens = 500

func (ts tokens) phraseAt(i int, pattern []string) (phrase, bool) {
	return phrase{statement: ts[:min(len(ts), i+phraseTokens)], from: i, to: i}.extend(pattern)
}

func (p phrase) extend(pattern []string) (phrase, bool) {
	for i, element := range pattern {
		if element == "..." {
			return p.skipTo(pattern[i+1:])
		}
		if !p.take(element) {
			return p, false
		}
	}
	return p, true
}

func (p phrase) skipTo(pattern []string) (phrase, bool) {
	depth := p.statement[p.from].depth
	for ; p.statement.at(p.to).depth >= depth; p.to++ {
		if p.statement[p.to].depth > depth {
			continue
		}
		if whole, ok := p.extend(pattern); ok {
			return whole, true
		}
	}
	return p, false
}

// take moves past one element, if it comes next.
func (p *phrase) take(element string) bool {
	ts, next := p.statement, p.statement.at(p.to)
	switch {
	case element == "^":
		return p.to == 0
	case element == "<name>":
		end := p.to + 1
		for ts.at(end).is(".") && ts.at(end+1).name() != "" {
			end += 2
		}
		return next.name() != "" && p.fill(ts[p.to:end], end)
	case element == "<text>":
		return next.kind == literal && p.fill(tokens{next}, p.to+1)
	case element == "<any>":
		return p.to < len(ts) && p.fill(tokens{next}, p.to+1)
	case element == "<args>":
		if !next.is("(") {
			return false
		}
		args := ts.inside(p.to)
		return p.fill(args, min(len(ts), p.to+len(args)+2))
	case element[0] == '!':
		return !next.among(element[1:])
	}
	choices, optional := strings.CutSuffix(element, "?")
	if !next.among(choices) {
		return optional
	}
	p.to++
	return true
}

func (p *phrase) fill(blank tokens, end int) bool {
	p.blanks = append(slices.Clip(p.blanks), blank)
	p.to = end
	return true
}

func (t token) among(choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if t.is(choice) {
			return true
		}
	}
	return false
}

func (p phrase) first() token  { return p.statement[p.from] }
func (p phrase) before() token { return p.statement.at(p.from - 1) }

// covers says that a byte of the SQL lies in the phrase.
func (p phrase) covers(offset int) bool {
	return p.first().offset <= offset && offset < p.statement[p.to-1].end()
}

// Words after which a parenthesis opens an expression, and not their arguments.
const beforeExpression = "SELECT|WHERE|AND|OR|NOT|ON|WHEN|THEN|ELSE|BY|HAVING|DEFAULT|RETURNING|BETWEEN|IS|LIKE|DISTINCT|LIMIT"

// operand is the value just before the phrase: a token, a name with dots, a call or parentheses.
func (p phrase) operand() tokens {
	ts, start := p.statement, p.from-1
	if ts.at(start).is(")") {
		start--
		for ts.at(start).depth > p.before().depth {
			start--
		}
		if name := ts.at(start - 1); name.kind == word && !name.among(beforeExpression) {
			start--
		}
	}
	for ts.at(start - 1).is(".") {
		start -= 2
	}
	return ts[max(0, start):p.from]
}

// quoted gives the user's words for a message, or dots for many. A query's tables may have been renamed, so it is never quoted.
func (ts tokens) quoted() string {
	const longest = 60
	text := strings.TrimSpace(ts.sql())
	if len(text) > longest || ts.has("SELECT") || strings.Contains(text, "\n") {
		return "..."
	}
	return text
}
