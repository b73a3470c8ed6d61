package check

import (
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// withinTransaction is what the SQL of one transaction can do about a race.
func withinTransaction(key trace.Key) string {
	switch key.Kind {
	case LostUpdate:
		return fmt.Sprintf("Try `FOR UPDATE` on the read in %s, or one conditional UPDATE that reads and writes at once (SET n = n - 1 WHERE n > 0).", key.Step)
	case WriteSkew:
		return fmt.Sprintf("Try a unique key or a constraint that states the rule, or `FOR UPDATE` on the read in %s. "+
			"If the rule is about a row that is not there yet, lock its parent first.", key.Step)
	}
	return fmt.Sprintf("Try reading it all in one statement of %s, or `FOR UPDATE` on its first read.", key.Step)
}

// StrongerIsolation lists the ways to raise the level of a step's database, the smallest first.
func StrongerIsolation(p *plan.Plan, step string) (ways [][]scenarios.Setting) {
	a := actionNamed(p, step)
	if a == nil || a.Node.External {
		return nil
	}
	if a.Node.Isolation == scenarios.ReadCommitted {
		ways = append(ways, raised(p, a.Node, scenarios.RepeatableRead))
	}
	return append(ways, raised(p, a.Node, scenarios.Serializable))
}

// raised changes the keys that give a service its level. Where all services are one database, each of them has a say.
func raised(p *plan.Plan, service *plan.Node, level scenarios.Isolation) (settings []scenarios.Setting) {
	for _, n := range p.Nodes[:p.Services] {
		if n != service && (!p.OneTransaction() || n.External) {
			continue
		}
		was, _ := p.Scenario.Place(scenarios.ServiceKey(n.Name, scenarios.IsolationKey))
		setting := scenarios.Setting{Key: was.Key, Value: string(level)}
		if was != setting && was.Value != string(scenarios.Serializable) && !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	return settings
}
