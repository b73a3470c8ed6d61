package scenarios

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Template is text with variables in it.
type Template []Piece

// Piece is some text, or the name of a variable.
type Piece struct {
	Text  string
	Place Place
}

// Place says where a variable stands, and so how its value is escaped.
type Place uint8

// The places.
const (
	// Literal is no variable.
	Literal Place = iota
	InPath
	InQuery
	InHeader
	// InString is inside a JSON string, and AsValue stands for a whole JSON value.
	InString
	AsValue
)

var braces = regexp.MustCompile(`\{\{|\}\}|\{\s*[\pL\pM\pN_]+\s*\}|[{}]`)

func literal(text string) Template { return Template{{Text: text}} }

// template finds each {name} in a text. Two braces stand for one.
func (r *reader) template(pos Pos, text string, place Place) (t Template) {
	end := 0
	for _, at := range braces.FindAllStringIndex(text, -1) {
		t, end = append(t, Piece{Text: text[end:at[0]]}), at[1]
		switch found := text[at[0]:at[1]]; found {
		case "{{", "}}":
			t = append(t, Piece{Text: found[:1]})
		case "{", "}":
			r.fail(pos, "%q has a %s that is not part of a {variable}; for the brace itself, write %[2]s%[2]s", clip(text), found)
		default:
			t = append(t, Piece{strings.Trim(found, "{} \t"), place})
		}
	}
	t = append(t, Piece{Text: text[end:]})
	return slices.DeleteFunc(t, func(p Piece) bool { return p.Text == "" })
}

// jsonTemplate reads a value as JSON in which any string may have variables.
func (r *reader) jsonTemplate(n *node) Template {
	switch n.kind {
	case unstable.Array:
		return enclose("[", each(n.items, r.jsonTemplate), "]")
	case unstable.Table:
		return enclose("{", each(n.items, func(e *node) Template {
			return slices.Concat(jsonString(r.template(e.pos, e.key, InString)), literal(":"), r.jsonTemplate(e))
		}), "}")
	case unstable.String:
		t := r.template(n.pos, n.text, InString)
		if len(t) == 1 && t[0].Place != Literal {
			return Template{{t[0].Text, AsValue}}
		}
		return jsonString(t)
	}
	return literal(r.json(n))
}

func enclose(open string, items []Template, shut string) Template {
	t := literal(open)
	for i, item := range items {
		if i > 0 {
			t = append(t, Piece{Text: ","})
		}
		t = append(t, item...)
	}
	return append(t, Piece{Text: shut})
}

func jsonString(t Template) Template {
	for i, p := range t {
		if p.Place == Literal {
			t[i].Text = InJSONString(p.Text)
		}
	}
	return slices.Concat(literal(`"`), t, literal(`"`))
}

// InJSONString escapes a text to stand between the quotes of a JSON string.
func InJSONString(text string) string {
	quoted := jsonText(text)
	return quoted[1 : len(quoted)-1]
}

// StaysInside says that a path and query, put after an address, cannot lead away from it.
func StaysInside(target string) bool {
	path, _, _ := strings.Cut(target, "?")
	leaves := func(segment string) bool {
		segment, _, _ = strings.Cut(segment, ";")
		plain, err := url.PathUnescape(segment)
		return err != nil || plain == "." || plain == ".."
	}
	return strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//") && !slices.ContainsFunc(strings.Split(path, "/"), leaves)
}

// Pointer is a JSON Pointer (RFC 6901). The empty one means the whole document.
type Pointer string

var (
	validPointer = regexp.MustCompile(`^(/([^~]|~[01])*)?$`)
	pointerMarks = strings.NewReplacer("~1", "/", "~0", "~")
)

// Keys lists the members and indexes that lead to its value.
func (p Pointer) Keys() []string {
	return each(strings.Split(string(p), "/")[1:], pointerMarks.Replace)
}

func (r *reader) pointer(n *node) Pointer {
	text := r.text(n)
	if !validPointer.MatchString(text) {
		r.wrong(n, `a JSON Pointer, such as "/id" or "/data/0/id"`)
	}
	return Pointer(text)
}
