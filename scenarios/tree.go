package scenarios

import (
	"bytes"
	"errors"

	"github.com/pelletier/go-toml/v2/unstable"
)

// treeBuilder turns the parser's expressions into nodes.
type treeBuilder struct {
	*reader
	source *source
	parser unstable.Parser
	values int
}

// tree parses a file. It gives nil if the file is not TOML.
func (r *reader) tree(path string, data []byte) *node {
	b := treeBuilder{reader: r, source: r.decode(path, data)}
	if b.source == nil {
		return nil
	}
	text := []byte(b.source.text)
	b.parser.Reset(text)
	root := tableNode(nil, b.source.pos(0))
	for current := root; b.parser.NextExpression(); {
		if e := b.parser.Expression(); e.Kind == unstable.KeyValue {
			b.assign(current, e)
		} else {
			current = b.header(root, e)
		}
		if b.values > MaxValues {
			return nil
		}
	}
	if err, ok := errors.AsType[*unstable.ParserError](b.parser.Error()); ok {
		// The highlight is a slice of the text, so their capacities give its offset.
		pos := b.source.pos(min(cap(text)-cap(err.Highlight), len(text)-1))
		r.fail(pos, "this is not valid TOML: %s", syntaxCause(err.Message, b.source.line(pos.Line)))
		return nil
	}
	return root
}

// add puts a new node in a table or a list. After a mistake the node belongs to nothing, so that reading can go on.
func (b *treeBuilder) add(parent *node, kind unstable.Kind, key string, pos Pos) *node {
	n := &node{kind: kind, key: key, pos: pos, textPos: pos, depth: parent.depth + 1}
	b.values++
	switch earlier := parent.byKey[key]; {
	case !b.within(pos, b.values, MaxValues, "values in one file"):
	case n.depth > MaxNesting:
		b.fail(pos, "tables and lists are nested deeper than the limit of %d", MaxNesting)
	case earlier != nil:
		b.fail(pos, "%q is already set on line %d", clip(key), earlier.pos.Line)
	case parent.isList():
		parent.items = append(parent.items, n)
	default:
		if parent.byKey == nil {
			parent.byKey = map[string]*node{}
		}
		parent.items, parent.byKey[key] = append(parent.items, n), n
	}
	return n
}

// walk follows a dotted key, and gives the table that holds its last part.
func (b *treeBuilder) walk(table *node, e *unstable.Node) (parent *node, key string, pos Pos) {
	for parts := e.Key(); parts.Next(); {
		key, pos = string(parts.Node().Data), b.source.pos(int(parts.Node().Raw.Offset))
		switch next := table.byKey[key]; {
		case parts.IsLast() || table.depth > MaxNesting:
			return table, key, pos
		case next == nil || next.sealed:
			table = b.add(table, unstable.Table, key, pos)
		case next.isList():
			table = next.last()
		default:
			table = next
		}
	}
	return table, key, pos
}

// last is the newest table under a [[header]]. There is none if it was nested too deep.
func (n *node) last() *node {
	if len(n.items) == 0 {
		return n
	}
	return n.items[len(n.items)-1]
}

func (b *treeBuilder) header(root *node, e *unstable.Node) *node {
	parent, key, pos := b.walk(root, e)
	n := parent.byKey[key]
	if e.Kind == unstable.ArrayTable {
		if n == nil || n.sealed || !n.isList() {
			n = b.add(parent, unstable.Array, key, pos)
		}
		return b.add(n, unstable.Table, key, pos)
	}
	if n == nil || n.sealed || n.headed || !n.isTable() {
		n = b.add(parent, unstable.Table, key, pos)
	}
	n.headed = true
	return n
}

func (b *treeBuilder) assign(table *node, e *unstable.Node) {
	parent, key, pos := b.walk(table, e)
	b.value(parent, key, pos, e.Value())
}

func (b *treeBuilder) value(parent *node, key string, pos Pos, v *unstable.Node) {
	if v.Raw.Length > 0 {
		pos = b.source.pos(int(v.Raw.Offset))
	}
	n := b.add(parent, v.Kind, key, pos)
	n.sealed = true
	if n.depth > MaxNesting {
		return
	}
	switch v.Kind {
	case unstable.InlineTable:
		n.kind = unstable.Table
		for items := v.Children(); b.values <= MaxValues && items.Next(); {
			b.assign(n, items.Node())
		}
	case unstable.Array:
		for items := v.Children(); b.values <= MaxValues && items.Next(); {
			b.value(n, key, pos, items.Node())
		}
	case unstable.String:
		n.text, n.textPos = string(v.Data), pos.Down(trimmedLines(b.parser.Raw(v.Raw)))
	default:
		n.text = string(v.Data)
	}
}

// trimmedLines counts the newlines that TOML drops from the beginning of a multi-line string.
func trimmedLines(raw []byte) int {
	if bytes.HasPrefix(raw, []byte("\"\"\"\n")) || bytes.HasPrefix(raw, []byte("'''\n")) {
		return 1
	}
	rest, _ := bytes.CutPrefix(raw, []byte(`"""\`))
	return bytes.Count(rest[:len(rest)-len(bytes.TrimLeft(rest, " \t\n"))], []byte("\n"))
}
