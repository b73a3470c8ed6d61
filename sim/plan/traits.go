package plan

import "sagasim/scenarios"

// Driver is who decides which step of a saga comes next.
type Driver uint8

// The drivers.
const (
	// ByCoordinator has one node call each step, and wait for its answer.
	ByCoordinator Driver = iota
	// ByServices has each service pass the saga on. Nobody waits for an answer.
	ByServices
	// ByDatabase runs all the steps as one transaction, with no network between them.
	ByDatabase
)

// Traits are all that the program knows of a protocol, outside package protocol.
type Traits struct {
	// Legend tells a newcomer what it is, in one line.
	Legend string
	Driver Driver
	// Compensates says that an abort runs the undos.
	Compensates bool
	// Prepares says that a step holds its locks, and commits only with the saga's decision.
	Prepares bool
	// Precommits says that services hear that all have said yes before any commits, so that they can finish without the coordinator.
	Precommits bool
	// Joins says that services run steps in parallel, and wait for all the branches that meet in them.
	Joins bool
	// Routed says that a message names the services that it has yet to visit, so that none need know another.
	Routed bool
	// CarriesDeadline says that messages carry the saga's deadline, and that a service refuses a step which comes after it.
	// Otherwise the node that took the start keeps a timer.
	CarriesDeadline bool
}

// Coordinated says that a coordinator calls the steps, and waits for their answers.
func (t *Traits) Coordinated() bool { return t.Driver == ByCoordinator }

// Forgetful says that a crash makes the coordinator forget its sagas. It may then begin one again, and await its old messages anew.
func (p *Plan) Forgetful() bool { return p.Coordinated() && !p.Design.SagaLog }

// SharesQueues says that one saga's message can wait behind another's.
func (p *Plan) SharesQueues() bool { return p.Design.Ordering == scenarios.ByService }

// OneTransaction says that all of a saga's steps run as one transaction.
func (t *Traits) OneTransaction() bool { return t.Driver == ByDatabase }

// Atomic says that no step commits before all have succeeded.
func (t *Traits) Atomic() bool { return t.Prepares || t.OneTransaction() }

// Abandons says that an abort leaves behind what the earlier steps have committed.
func (t *Traits) Abandons() bool { return !t.Atomic() && !t.Compensates }
