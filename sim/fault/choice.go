package fault

import (
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/plan"
)

// Choice is a fault that a move brings with it. The zero Choice is none.
type Choice struct {
	Kind  scenarios.FaultKind
	Point scenarios.CrashPoint
	// Always makes it persistent: it hits every attempt at the work, until its retries are used up.
	Always bool
	// Broker aims an outage at the broker, and not at the message's receiver. With a Point, an outage is a crash that lasts.
	Broker bool
	// Step aims an error or a reject at a later step of a saga that is one transaction. It counts from 1, and the confirms come last.
	Step uint8
}

// Choices is every fault that a move can bring, the simplest first.
var Choices = slices.Concat(plainChoices, laterChoices())

var plainChoices = []Choice{
	{Kind: scenarios.Reject}, {Kind: scenarios.Error}, {Kind: scenarios.Delay}, {Kind: scenarios.Drop}, {Kind: scenarios.Duplicate},
	{Kind: scenarios.Crash, Point: scenarios.BeforeCommit},
	{Kind: scenarios.Crash, Point: scenarios.AfterCommit},
	{Kind: scenarios.Crash, Point: scenarios.AfterPublish},
	{Kind: scenarios.Error, Always: true}, {Kind: scenarios.Drop, Always: true}, {Kind: scenarios.Delay, Always: true},
	{Kind: scenarios.Outage}, {Kind: scenarios.Outage, Broker: true},
	{Kind: scenarios.Outage, Point: scenarios.BeforeCommit},
	{Kind: scenarios.Outage, Point: scenarios.AfterCommit},
	{Kind: scenarios.Outage, Point: scenarios.AfterPublish},
}

func laterChoices() (all []Choice) {
	for step := uint8(secondStep); step <= scenarios.MaxSteps+1; step++ {
		all = append(all, Choice{Kind: scenarios.Reject, Step: step}, Choice{Kind: scenarios.Error, Step: step}, Choice{Kind: scenarios.Error, Always: true, Step: step})
	}
	return all
}

const secondStep = 2

// stepOf is the Step of a choice that aims at a work.
func stepOf(work *plan.Work) uint8 {
	if work.Phase == scenarios.Do {
		return uint8(work.Action.Index + 1)
	}
	return uint8(len(work.Action.Definition.Steps) + 1)
}

// StepMatters says that a saga is one transaction, and does not always end the same whichever of its steps a fault strikes.
func StepMatters(p *plan.Plan) bool {
	return p.OneTransaction() && slices.ContainsFunc(p.Actions(), func(a *plan.Action) bool { return a.Step() && (a.Node.External || a.Catch != "") })
}

// Precedes says that one delivery can meet this fault and then another: a duplicate or a crash leaves it to go on to its receiver.
func (c Choice) Precedes(next Choice) bool {
	injected := next.Kind == scenarios.Error || next.Kind == scenarios.Reject
	switch c.Kind {
	case scenarios.Duplicate:
		return injected || next.Kind == scenarios.Crash || next == Choice{Kind: scenarios.Delay}
	case scenarios.Crash:
		return injected
	case scenarios.Reject:
		return next.Step > c.Step
	case scenarios.Outage:
		return injected && (c.Broker || c.Point != "")
	}
	return false
}

// MostIntricate is the highest Intricacy.
const MostIntricate = 4

// Intricacy says how much a fault takes to explain: the least if it strikes one message, and the most if it keeps a node down.
func (c Choice) Intricacy() int {
	switch {
	case c.Kind == scenarios.Outage:
		return MostIntricate
	case c.Kind == scenarios.Delay && c.Always:
		return 3
	case c.Kind == scenarios.Crash || c.Always:
		return 2
	}
	return 1
}

func (c Choice) String() string {
	switch {
	case c.Step > 0:
		return fmt.Sprintf("%s in step %d", Choice{Kind: c.Kind, Always: c.Always}, c.Step)
	case c.Always:
		return string(c.Kind) + " always"
	case c.Broker:
		return string(c.Kind) + " " + scenarios.BrokerNode
	case c.Point != "":
		return string(c.Kind) + " " + string(c.Point)
	}
	return string(c.Kind)
}

// Chosen are the faults of one move, in the order in which they strike, and then zero Choices.
type Chosen [3]Choice

// Count is how many there are.
func (c Chosen) Count() (n int) {
	for n < len(c) && c[n].Kind != "" {
		n++
	}
	return n
}

func (c Chosen) String() string {
	var names []string
	for _, choice := range c[:c.Count()] {
		names = append(names, choice.String())
	}
	return strings.Join(names, " + ")
}

// ParseChosen reads what String writes. A text that is no fault may have been meant as one of the other words.
func ParseChosen(text string, others []string) (chosen Chosen, err error) {
	names := strings.Split(text, "+")
	if len(names) > 1 {
		others = nil
	}
	for i, name := range names {
		choice, err := parseChoice(strings.TrimSpace(name), others)
		if err != nil {
			return chosen, err
		}
		if i > 0 && !chosen[i-1].Precedes(choice) {
			return chosen, fmt.Errorf("%s cannot follow %s in one delivery: the order is duplicate, then delay or crash, then error or reject", choice, chosen[i-1])
		}
		if i == len(chosen) {
			return chosen, fmt.Errorf("one delivery can meet no more than %d faults", len(chosen))
		}
		chosen[i] = choice
	}
	return chosen, nil
}

func parseChoice(name string, others []string) (Choice, error) {
	if name == string(scenarios.Crash) {
		return Choice{Kind: scenarios.Crash, Point: scenarios.AfterCommit}, nil
	}
	known := slices.Clone(others)
	for _, c := range Choices {
		if c.String() == name {
			return c, nil
		}
		if c.Step == 0 {
			known = append(known, c.String())
		}
	}
	return Choice{}, fmt.Errorf("unknown move %q%s", name, scenarios.Suggest(name, known))
}

// Offer is the set of faults that could have struck a move.
type Offer struct {
	once, always kindSet
	outages      uint8
	// steps has a bit for each Step from the second on.
	steps uint64
}

// Has says whether a fault could have struck.
func (o Offer) Has(c Choice) bool {
	if c.Kind == scenarios.Outage {
		return o.outages&c.outageBit() != 0
	}
	if c.Step > 0 && o.steps&(1<<(c.Step-secondStep)) == 0 {
		return false
	}
	if c.Always {
		return o.always&setOf(c.Kind) != 0
	}
	return o.once&setOf(c.Kind) != 0
}

// kindSet has a bit for each kind of fault.
type kindSet uint16

func setOf(kind scenarios.FaultKind) kindSet { return 1 << indexOf(kind) }

func indexOf(kind scenarios.FaultKind) int { return slices.Index(scenarios.FaultKinds, kind) }
