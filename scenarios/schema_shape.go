package scenarios

import (
	"encoding/json"
	"fmt"
)

// shape is as much of JSON Schema as a file needs.
type shape struct {
	Version              string            `json:"$schema,omitempty"`
	Ref                  string            `json:"$ref,omitempty"`
	Definitions          map[string]*shape `json:"$defs,omitempty"`
	AllOf                []*shape          `json:"allOf,omitempty"`
	AnyOf                []*shape          `json:"anyOf,omitempty"`
	If                   *shape            `json:"if,omitempty"`
	Then                 *shape            `json:"then,omitempty"`
	Items                *shape            `json:"items,omitempty"`
	Properties           properties        `json:"properties,omitempty"`
	PatternProperties    map[string]*shape `json:"patternProperties,omitempty"`
	AdditionalProperties *otherKeys        `json:"additionalProperties,omitempty"`
	PropertyNames        *shape            `json:"propertyNames,omitempty"`
	Type                 string            `json:"type,omitempty"`
	Enum                 []string          `json:"enum,omitempty"`
	Maximum              *int              `json:"maximum,omitempty"`
	Minimum              *int              `json:"minimum,omitempty"`
	Pattern              string            `json:"pattern,omitempty"`
	Required             []string          `json:"required,omitempty"`
	Title                string            `json:"title,omitempty"`
	Description          string            `json:"description,omitempty"`
}

// property is one key of a table.
type property struct {
	key, meaning string
	shape        *shape
}

// properties is a JSON object that keeps its order, which a map would lose.
type properties []property

func (all properties) MarshalJSON() ([]byte, error) {
	object := []byte("{")
	for i, p := range all {
		described := *p.shape
		described.Description = p.meaning
		value, err := json.Marshal(described)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = fmt.Appendf(object, "%q:%s", p.key, value)
	}
	return append(object, '}'), nil
}

// otherKeys is what a table takes under keys that it does not list. Without a shape it takes none.
type otherKeys struct{ shape *shape }

func (o otherKeys) MarshalJSON() ([]byte, error) {
	if o.shape == nil {
		return []byte("false"), nil
	}
	return json.Marshal(o.shape)
}
