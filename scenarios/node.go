package scenarios

import (
	"github.com/pelletier/go-toml/v2/unstable"
)

// node is a TOML value with its place. The library's decoder would lose the order of keys and their lines.
type node struct {
	// kind is unstable.Table, unstable.Array or that of a scalar.
	kind unstable.Kind
	// key is the key that the value stands under, for an item of a list too.
	key  string
	text string
	pos  Pos
	// textPos is where the text of a string begins.
	textPos Pos
	items   []*node
	byKey   map[string]*node
	depth   int
	// A table is headed once it has had its [header], and nothing can be added to a sealed value.
	headed, sealed bool
}

// textNode lets a flag's value be read as a file's is.
func textNode(key, text string, pos Pos) *node {
	return &node{kind: unstable.String, key: key, text: text, pos: pos, textPos: pos}
}

func tableNode(items []*node, pos Pos) *node {
	return &node{kind: unstable.Table, items: items, pos: pos}
}

func listNode(key string, items []*node, pos Pos) *node {
	return &node{kind: unstable.Array, key: key, items: items, pos: pos}
}

func (n *node) isTable() bool { return n.kind == unstable.Table }

func (n *node) isList() bool { return n.kind == unstable.Array }

// list gives the items of a list, and takes any other value as a list of one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.items
	}
	return []*node{n}
}
