package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// synonyms are the words that people bring from other tools, and that no spelling would lead from.
var synonyms = map[string]string{
	"compensate": "undo", "compensation": "undo", "rollback": "undo", "action": "do", "sql": "do", "step": "at", "after": "delay",
	"status": "outcome", "completed": "done", "succeeded": "done",
}

// Suggest ends a sentence about an unknown name: with the nearest right one, or else with the choices.
// It never offers the name itself, which has just been refused.
func Suggest(name string, known []string) string {
	const listed, longest = 8, 200
	known = slices.DeleteFunc(slices.Clone(known), func(k string) bool { return k == name })
	if len(known) == 0 || len(name) > longest {
		return ""
	}
	nearest, least := "", len(name)/3+2
	for _, k := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(strings.ReplaceAll(k, `"`, ""))); d < least {
			nearest, least = k, d
		}
	}
	stem, ending := "", name
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		stem, ending = name[:dot+1], name[dot+1:]
	}
	if meant := stem + synonyms[strings.ToLower(ending)]; meant != stem && slices.Contains(known, meant) {
		nearest = meant
	}
	switch {
	case strings.Contains(nearest, `"`):
		// SQL's own quotes must be typed, and Go's escapes must not.
		return "; did you mean `" + printable(nearest) + "`?"
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(known) > listed:
		return "; choose from " + strings.Join(known[:listed], ", ") + ", ..."
	}
	return "; choose from " + strings.Join(known, ", ")
}
