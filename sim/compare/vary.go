package compare

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
)

// ProtocolKey is the key that is varied when no other is.
const ProtocolKey = "protocol"

// Vary gives every combination of some lists, each written key=a,b,c. The last changes fastest.
// A key alone stands for the values that are worth trying, and no list at all for every protocol.
func Vary(sc *scenarios.Scenario, lists ...string) ([]Design, error) {
	if len(lists) == 0 {
		lists = []string{ProtocolKey}
	}
	designs := []Design{nil}
	for _, list := range lists {
		settings, err := parseList(sc, list)
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc(designs[0], func(s scenarios.Setting) bool { return s.Key == settings[0].Key }):
			return nil, fmt.Errorf("%s is varied twice; give all its values in one list", settings[0].Key)
		case len(designs)*len(settings) > scenarios.MaxCombinations:
			return nil, fmt.Errorf("%d designs are past the limit of %d", len(designs)*len(settings), scenarios.MaxCombinations)
		}
		var longer []Design
		for _, design := range designs {
			for _, s := range settings {
				longer = append(longer, append(slices.Clone(design), s))
			}
		}
		designs = longer
	}
	return designs, nil
}

func parseList(sc *scenarios.Scenario, list string) ([]scenarios.Setting, error) {
	key, text, given := scenarios.CutSetting(list)
	values := strings.Split(strings.Trim(text, "[] "), ",")
	if !given {
		values = worthTrying(sc, key)
		if values == nil {
			return nil, fmt.Errorf("%q is not key=a,b,c, as in publish=outbox,cdc%s", list, scenarios.Suggest(key, keyNames()))
		}
	}
	var settings []scenarios.Setting
	for _, value := range values {
		s, err := scenarios.ParseSetting(key + "=" + value)
		if err != nil {
			return nil, err
		}
		if _, err := sc.With(s); err != nil {
			return nil, err
		}
		if slices.Contains(settings, s) {
			return nil, fmt.Errorf("%s lists %s twice", s.Key, s.Value)
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func keyNames() (names []string) {
	for _, k := range scenarios.Keys() {
		names = append(names, k.Name)
	}
	return names
}

func worthTrying(sc *scenarios.Scenario, key string) []string {
	name := strings.ToLower(strings.TrimSpace(scenarios.PlainKey(key)))
	switch i := slices.Index(keyNames(), name); {
	case i < 0:
		return nil
	case name == scenarios.OrchestratorNode:
		return append([]string{scenarios.Standalone}, sc.Model.ServiceNames()...)
	default:
		return scenarios.Keys()[i].Values
	}
}
