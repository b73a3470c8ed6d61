package scenarios

import (
	"fmt"
	"regexp"
	"strings"
)

// pair is a key and a value, both as TOML text. The library's encoder cannot mix dotted keys with one inline table a line.
type pair struct{ key, value string }

type pairs []pair

func (ps *pairs) add(key, value string) { *ps = append(*ps, pair{key, value}) }

func (ps *pairs) addIf(wanted bool, key, value string) {
	if wanted {
		ps.add(key, value)
	}
}

func (ps pairs) inline() string {
	if len(ps) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(each(ps, func(p pair) string { return p.key + " = " + p.value }), ", ") + " }"
}

// lines aligns the values of plain keys, as a person would.
func (ps pairs) lines() string {
	const width = len("explore")
	return strings.Join(each(ps, func(p pair) string { return fmt.Sprintf("%-*s = %s\n", width, p.key, p.value) }), "")
}

func inlineList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func tallList(items []string) string {
	if len(items) < 2 {
		return inlineList(items)
	}
	return "[\n  " + strings.Join(items, ",\n  ") + ",\n]"
}

func quotedList(items []string) string { return inlineList(each(items, quote)) }

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func dotted(parts ...string) string {
	return strings.Join(each(parts, func(part string) string {
		if bareKey.MatchString(part) {
			return part
		}
		return quote(part)
	}), ".")
}

func quote(text string) string { return `"` + escape(text, `\n`) + `"` }

// quoteLines keeps the lines of SQL as lines.
func quoteLines(text string) string {
	if !strings.Contains(text, "\n") {
		return quote(text)
	}
	return `"""` + "\n" + escape(text, "\n") + `"""`
}

// escape uses only the escapes of TOML 1.0, which strconv.Quote does not keep to.
func escape(text, newline string) string {
	var b strings.Builder
	for _, c := range text {
		switch {
		case c == '\n':
			b.WriteString(newline)
		case c == '"' || c == '\\':
			b.WriteString(`\` + string(c))
		case isControl(c):
			fmt.Fprintf(&b, `\u%04X`, c)
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}

func (v Value) toml() string {
	if v.Kind == Text {
		return quote(v.Text)
	}
	return v.String()
}

func (d Duration) toml() string { return quote(d.String()) }
