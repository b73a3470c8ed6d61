package store

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// idiom is a piece of PostgreSQL's or MySQL's SQL that SQLite spells otherwise.
type idiom struct {
	// name stands for it in a list, and in docs/sql.md.
	name    string
	pattern string
	// advice says what to write. {1}, {2} and so on are the blanks of the phrase.
	advice string
}

// rule is an idiom, ready to be looked for.
type rule struct {
	idiom
	elements []string
	// whole says that the statement must go or be written anew, so that nothing else in it matters.
	whole bool
	// advise stands in for advice that takes more than blanks. It gives nothing for a phrase that is no idiom after all.
	advise func(phrase) string
}

func (i idiom) rule() *rule { return &rule{idiom: i, elements: strings.Fields(i.pattern)} }

// by makes a rule with advice of its own making.
func by(name, pattern string, advise func(phrase) string) *rule {
	r := idiom{name: name, pattern: pattern}.rule()
	r.advise = advise
	return r
}

// rules are in the order in which they explain an error that several of them cover.
var rules = sync.OnceValue(func() (all []*rule) {
	for _, i := range statementIdioms {
		r := i.rule()
		r.whole = true
		all = append(all, r)
	}
	all = append(all, spelledIdioms()...)
	for _, i := range slices.Concat(tableIdioms, clauseIdioms) {
		all = append(all, i.rule())
	}
	for _, i := range functionIdioms {
		all = append(all, by(i.name, i.pattern, i.adviseCall))
	}
	return all
})

func (i idiom) filled(p phrase) string {
	var pairs []string
	for n, blank := range p.blanks {
		pairs = append(pairs, "{"+strconv.Itoa(n+1)+"}", blank.quoted())
	}
	return strings.NewReplacer(pairs...).Replace(i.advice)
}

func (i idiom) adviseCall(p phrase) string {
	indexed := p.before().is("ON") && p.statement.has("INDEX")
	// A table may have the name of a function.
	if indexed || p.before().among("INTO|TABLE|EXISTS|REFERENCES|VIEW|WITH|RECURSIVE") {
		return ""
	}
	if p.before().is("DEFAULT") {
		return i.filled(p) + "; after DEFAULT, put it in parentheses"
	}
	return i.filled(p)
}

// usage is an idiom in the user's SQL.
type usage struct {
	phrase
	rule   *rule
	advice string
}

func (r *rule) usageAt(statement tokens, i int) (usage, bool) {
	p, ok := statement.phraseAt(i, r.elements)
	switch {
	case !ok:
		return usage{}, false
	case r.advise != nil:
		advice := r.advise(p)
		return usage{p, r, advice}, advice != ""
	case r.whole:
		p.statement, p.to = statement, len(statement)
	}
	return usage{p, r, r.filled(p)}, true
}

func usagesIn(statement tokens) (found []usage) {
	for _, r := range rules() {
		if r.whole {
			if u, ok := r.usageAt(statement, 0); ok {
				return []usage{u}
			}
			continue
		}
		for i := range statement {
			if u, ok := r.usageAt(statement, i); ok {
				found = append(found, u)
			}
		}
	}
	return found
}

// usagesFrom lists the idioms from an offset on. It reads only so far, since a dump may hold any number of rows.
func usagesFrom(sql string, offset int) (found []usage) {
	const reach = 128 << 10
	for _, statement := range pastedStatements(sql[:min(len(sql), offset+reach)], offset) {
		found = append(found, usagesIn(statement)...)
	}
	return found
}
