package scenarios

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Schema is a JSON Schema of a file, for editors. It knows each word and list in its usual spelling, and nothing of a model's own names.
func Schema() ([]byte, error) {
	root := fileShape()
	// Draft 7 is the newest that TOML editors agree on.
	root.Version, root.Description = "http://json-schema.org/draft-07/schema#", "A sagasim file: a model, a design, scenarios, or any mix of them; or else a preset."
	for _, p := range presetShape().Properties {
		if p.key != "design" {
			root.Properties = append(root.Properties, property{p.key, "Only in a preset's file. " + p.meaning, p.shape})
		}
	}
	root.Definitions = definitions()
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// definitions are the shapes that would otherwise be written out more than once.
func definitions() map[string]*shape {
	return map[string]*shape{
		"step": workShape("a step", stepKeys, "name", "service"), "handler": workShape("a handler", handlerKeys, "name", "service", "on"),
		"job":    workShape("a job", jobKeys, "name", "service", "every", "do"),
		"design": designShape(), "scenario": scenarioShape(), "start": startShape(), "patch": patchShape(), "fault": faultShape(), "task": taskShape(),
		"request": requestShape(),
	}
}

// table has no keys but these. Its title is what the reader calls it in a mistake.
func table(title string, required []string, keys ...property) *shape {
	return &shape{Title: title, Type: "object", Required: required, Properties: keys, AdditionalProperties: &otherKeys{}}
}

// described picks the properties for one of the reader's lists of keys.
func described(keys []string, all []property) []property {
	return each(keys, func(key string) property {
		i := slices.IndexFunc(all, func(p property) bool { return p.key == key })
		if i < 0 {
			panic(fmt.Sprintf("the schema does not describe the key %q", key))
		}
		return all[i]
	})
}

func typeShape(name string) *shape { return &shape{Type: name} }
func defined(name string) *shape   { return &shape{AllOf: []*shape{{Ref: "#/$defs/" + name}}} }
func either(of ...*shape) *shape   { return &shape{AnyOf: of} }
func listOf(item *shape) *shape    { return &shape{Type: "array", Items: item} }
func oneOrMore(item *shape) *shape { return either(item, listOf(item)) }
func byName(value *shape) *shape {
	return &shape{Type: "object", AdditionalProperties: &otherKeys{value}}
}
func textLike(regexp string) *shape { return &shape{Type: "string", Pattern: regexp} }

func between(least, most int) *shape {
	return &shape{Type: "integer", Minimum: &least, Maximum: &most}
}

func wordOf[T ~string](words ...T) *shape {
	return &shape{Type: "string", Enum: each(words, func(word T) string { return string(word) })}
}

var (
	textShape  = typeShape("string")
	boolShape  = typeShape("boolean")
	namesShape = oneOrMore(textShape)
	valueShape = either(textShape, typeShape("number"), boolShape)
	// Only zero can do without a unit.
	durationShape = either(textLike(`^(([0-9]*\.?[0-9]+ *[a-z]+ *)+|0|forever|never)$`), between(0, 0))
)

func designShape() *shape {
	scoped := func(scope string) (properties []property) {
		for _, k := range designKeys {
			if k.fits(scope) {
				properties = append(properties, property{k.Name, k.Meaning + " Default: " + k.Default + ".", oneOrMore(k.shape())})
			}
		}
		return properties
	}
	design := table("design", nil, append(scoped(""),
		property{horizonKey, horizonMeaning, oneOrMore(durationShape)},
		property{serviceScope, "Overrides for one service, by its name.", byName(table("the design of a service", nil, scoped(serviceScope)...))},
		property{stepScope, "Overrides for one step or handler, by its name.", byName(table("the design of a step", nil, scoped(stepScope)...))},
	)...)
	// An override may also be one key in quotes, as --set writes it.
	design.PatternProperties = map[string]*shape{}
	for _, scope := range []string{serviceScope, stepScope} {
		for _, p := range scoped(scope) {
			design.PatternProperties[`^`+scope+`\.[^.]+\.`+p.key+`$`] = p.shape
		}
	}
	return design
}

// shape asks the key's own reader what it takes beyond the usual values.
func (k Key) shape() *shape {
	takes := func(text string) bool {
		r := newReader()
		k.read(r, &Design{}, textNode(k.Name, text, Pos{}))
		return r.err() == nil
	}
	switch {
	case takes("some-name"):
		return either(wordOf(k.Values...), textShape)
	case takes("some.toml"):
		return either(wordOf(k.Values...), textLike(`\.[tT][oO][mM][lL]$`))
	case takes("true"):
		return boolShape
	case takes("7s"):
		return either(wordOf(k.Values...), durationShape)
	case takes("7"):
		return either(between(0, MaxRetries), wordOf("forever"))
	}
	return wordOf(k.Values...)
}
