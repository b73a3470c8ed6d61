package check

import (
	"cmp"
	"fmt"
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// Countermeasure is what a model can do about an isolation anomaly or a deadlock, or about what an external service does. It is empty for the rest.
func Countermeasure(p *plan.Plan, f *trace.Finding) string {
	if f.Raced {
		return cmp.Or(aroundExternal(p, f.Key), withinTransaction(f.Key))
	}
	return cmp.Or(aroundExternal(p, f.Key), betweenSagas(p, f.Key))
}

// aroundExternal takes the place of advice that would change the SQL of an external service.
func aroundExternal(p *plan.Plan, key trace.Key) string {
	a := actionNamed(p, key.Step)
	switch {
	case a == nil || !a.Node.External:
	case key.Harmless:
		return "Nothing has to change."
	case key.Kind == Orphan && movable(p, key.Step):
		return OnOurSide(a.Node.Name) + " Or move " + key.Step + " past the pivot."
	case key.Kind == Orphan, key.Kind == DuplicateEffect, key.Kind == EmptyUndo, Isolation(key.Kind):
		return OnOurSide(a.Node.Name)
	}
	return ""
}

func actionNamed(p *plan.Plan, name string) *plan.Action {
	for _, a := range p.Actions() {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// betweenSagas is the countermeasure for sagas that get in each other's way, which no design cures. It offers nothing that the saga has already.
func betweenSagas(p *plan.Plan, key trace.Key) string {
	waits, requires := guardsOf(p, key.Step)
	lock, reread := "take a semantic lock", "reread the value in the `require` of "+key.Step
	if waits {
		lock = "hold its lock from before the first read until after the last write"
	}
	if requires {
		reread = "make the `require` of " + key.Step + " compare the data with the very value that was read"
	}
	switch key.Kind {
	case DirtyRead:
		if key.Harmless {
			return fmt.Sprintf("Nothing has to change. To keep %s from seeing such work at all, give it a `wait` for the other saga to end.", key.Step)
		}
		lock = fmt.Sprintf("a semantic lock: the writer marks the row as pending, and %s has a `wait` for the mark to go", key.Step)
		if waits {
			lock = "making the `wait` hold " + key.Step + " back for as long as the write can be undone"
		}
		if !movableBeside(p, key.Step) {
			return "Try " + lock + "."
		}
		return "Try " + lock + ". Or move the write past the pivot, where it is never undone."
	case LostUpdate:
		return fmt.Sprintf("Try a commutative update in %s (SET n = n - 1), or %s, or %s.", key.Step, reread, lock)
	case FuzzyRead:
		return fmt.Sprintf("Try reading once and passing the value on, or %s, or %s.", reread, lock)
	case ReadSkew:
		ways := fmt.Sprintf("Try a semantic lock that %s waits for, or read from one read model", key.Step)
		if Framework(p.Scenario) != nil {
			return ways + "."
		}
		return ways + `, or use protocol = "2pc".`
	case WriteSkew:
		return fmt.Sprintf("Try checking and writing in one transaction, with a `require` or a constraint in the step that writes, or %s.", lock)
	case CrossedWrites:
		return fmt.Sprintf("Try checking again in %s what an earlier step found, or a version that the first write returns, so that an older one is ignored, or %s.", key.Step, lock)
	case Deadlock:
		return "Try taking the locks in one order in every saga."
	}
	return ""
}

// guardsOf says whether a step's saga has a `wait`, and whether the step has a `require`.
func guardsOf(p *plan.Plan, step string) (waits, requires bool) {
	for _, a := range p.Actions() {
		if a.Name == step {
			waits = waits || slices.ContainsFunc(a.Definition.Actions, func(o *plan.Action) bool { return o.Wait != nil })
			requires = requires || a.Do.SQL != nil && a.Do.SQL.Tx.Statements[0].Guard
		}
	}
	return waits, requires
}

// advise says what to change in the model, for a finding that no safeguard cures.
func advise(p *plan.Plan, f *trace.Finding) string {
	_, otherwise := concernsOf(p, f.Key)
	// The usual words name keys that a framework may fix, or that do nothing for a step that hangs.
	if a := actionNamed(p, f.Step); f.Kind == Stuck && (Framework(p.Scenario) != nil || a != nil && a.Exhausted == scenarios.Hang) {
		otherwise = "If something keeps failing, mend the cause. If the saga waits, try a timer or a job that ends it."
	}
	return cmp.Or(Countermeasure(p, f), otherwise)
}

// Safeguards lists the changes that may cure a finding: the ones that are likely to, and the others. It gives none where no design helps.
func Safeguards(p *plan.Plan, key trace.Key) (likely, others []scenarios.Change) {
	concerns, _ := concernsOf(p, key)
	if concerns == nil {
		return nil, nil
	}
	framework := Framework(p.Scenario) != nil
	for _, c := range Changes(p.Scenario) {
		switch {
		case !framework && !weakened(p, c.Settings[0].Key):
		case Sets(c, concerns...):
			likely = append(likely, c)
		case framework || Sets(c, safeguardKeys...):
			others = append(others, c)
		}
	}
	if split := key.Kind == SplitOutcome || key.Kind == Orphan; split && !framework && p.Precommits && p.Design.Patience != scenarios.Forever {
		likely = append(likely, scenarios.Change{Settings: []scenarios.Setting{{Key: "patience", Value: "never"}}})
	}
	return likely, others
}

// safeguardKeys are those whose default keeps a promise. The rest only set times and numbers.
var safeguardKeys = []string{
	"dedup", "dedup_ttl", "barrier", "undo_unknown", "undo_refused", "publish", "delivery", "transport", "saga_log", "exhausted", "recovery_retries", "give_up",
}

func concernsOf(p *plan.Plan, key trace.Key) (keys []string, otherwise string) {
	switch key.Kind {
	case DuplicateEffect:
		what := key.Step
		if a := actionNamed(p, key.Step); a != nil && a.UndoneBy != nil {
			what += " and its undos"
		}
		return []string{"dedup", "dedup_ttl"}, "Try making " + what + " idempotent, so that a second run changes nothing."
	case EmptyUndo:
		return []string{"barrier", "undo_refused"}, "Try an undo that changes nothing unless its do has."
	case Orphan:
		return []string{"protocol", "barrier", "undo_unknown", "recovery_retries", "dedup", "publish", "exhausted", "transport", "give_up", "undo_order"},
			"Try giving " + key.Step + " an undo that always follows" + orPastPivot(p, key.Step) + "."
	case MissingEffect:
		return []string{"publish", "dedup", "recovery_retries", "delivery"}, "Try ending the saga only after " + key.Step + " has committed."
	case SplitOutcome:
		return []string{"publish", "dedup", "dedup_ttl", "barrier"},
			"Try a `require` on both endings, so that only the first to commit can end the saga."
	case Parked:
		return []string{"recovery_retries", "exhausted", "transport", "give_up"}, "Try mending what keeps failing."
	case Stuck:
		keys = []string{"publish", "saga_log", "delivery", "timeout", "exhausted", "transport", "give_up"}
		if key.Step == "" {
			return keys, "Try a deadline or a timer that ends the saga when nothing else does."
		}
		return keys, "If it keeps failing, mend the cause, or set recovery_retries so that a person gets a ticket. If it waits, try a deadline or a timer."
	}
	return nil, ""
}

// weakened says whether a key that is not at its default gives up a promise.
func weakened(p *plan.Plan, key string) bool {
	switch value := p.Design.Get(key); scenarios.PlainKey(key) {
	case "protocol":
		return p.Abandons()
	case "publish":
		return value == string(scenarios.SendAfter) || value == string(scenarios.SendFirst)
	case "give_up":
		return value != string(scenarios.Degrade)
	case "timeout":
		return value == "never"
	}
	return true
}
