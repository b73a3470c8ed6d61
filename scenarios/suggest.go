package scenarios

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest ends a sentence about an unknown name: with the nearest right one, or else with the choices.
func Suggest(name string, known []string) string {
	const listed, longest = 8, 200
	if len(known) == 0 || len(name) > longest {
		return ""
	}
	nearest, least := "", len(name)/3+2
	for _, k := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(k)); d < least {
			nearest, least = k, d
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(known) > listed:
		return "; choose from " + strings.Join(known[:listed], ", ") + ", ..."
	}
	return "; choose from " + strings.Join(known, ", ")
}
