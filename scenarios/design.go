package scenarios

// Protocol is how the steps of a saga are driven.
type Protocol string

// The protocols.
const (
	Orchestration Protocol = "orchestration"
	Choreography  Protocol = "choreography"
	RoutingSlip   Protocol = "routing-slip"
	TwoPhase      Protocol = "2pc"
	ThreePhase    Protocol = "3pc"
	Direct        Protocol = "direct"
	Monolith      Protocol = "monolith"
)

// Publish is how messages leave a node.
type Publish string

// The ways to publish.
const (
	Outbox     Publish = "outbox"
	CDC        Publish = "cdc"
	EventStore Publish = "event-store"
	SendAfter  Publish = "send-after"
	SendFirst  Publish = "send-first"
)

// Dedup is how a service recognises a repeat.
type Dedup string

// The ways to recognise a repeat.
const (
	Inbox     Dedup = "inbox"
	MessageID Dedup = "message-id"
	MarkAfter Dedup = "mark-after"
	MarkFirst Dedup = "mark-first"
	NoDedup   Dedup = "none"
)

// Isolation is how far a service's transactions are kept apart.
type Isolation string

// The isolation levels, the strongest first.
const (
	Serializable   Isolation = "serializable"
	RepeatableRead Isolation = "repeatable-read"
	ReadCommitted  Isolation = "read-committed"
)

// Delivery says whether an unacknowledged message comes again.
type Delivery string

// The promises of delivery.
const (
	AtLeastOnce Delivery = "at-least-once"
	AtMostOnce  Delivery = "at-most-once"
)

// Ordering says which messages keep their order.
type Ordering string

// The promises of order.
const (
	Unordered Ordering = "none"
	BySaga    Ordering = "saga"
	ByService Ordering = "service"
)

// GiveUp is what happens when recovery runs out of attempts.
type GiveUp string

// The ways to give up.
const (
	Ticket  GiveUp = "ticket"
	Degrade GiveUp = "degrade"
	Email   GiveUp = "email"
	Ignore  GiveUp = "ignore"
	Stop    GiveUp = "stop"
)

// Exhausted is what becomes of a step whose retries run out.
type Exhausted string

// The ends of such a step.
const (
	Abort Exhausted = "abort"
	Park  Exhausted = "park"
	Hang  Exhausted = "hang"
)

// Transport is how a coordinator reaches a service.
type Transport string

// The transports.
const (
	ByBroker Transport = "broker"
	ByCall   Transport = "call"
)

// UndoOrder is how a coordinator asks for a saga's undos.
type UndoOrder string

// The orders of undos.
const (
	Reverse  UndoOrder = "reverse"
	Parallel UndoOrder = "parallel"
)

// The values of `orchestrator` that name no service: a node of its own, and the service of the first step.
const (
	Standalone   = "standalone"
	FirstService = "first-service"
)

// Design is the mechanisms that carry a model, with every layer applied.
// A duration of `never` or `forever` is Forever, and a count of `forever` is Endless.
type Design struct {
	// Preset is the name or the path of the one that the other keys are laid over.
	Preset                   string
	Protocol                 Protocol
	Orchestrator             string
	SagaLog                  bool
	Delivery                 Delivery
	Ordering                 Ordering
	UndoOrder                UndoOrder
	UndoUnknown, UndoRefused bool

	Poll, Redeliver, Latency, Jitter Duration
	Backoff, BackoffMax              Duration
	Deadline, Reconcile, Patience    Duration
	// MaxDelay is an assumption of the searches, and changes no timed run.
	MaxDelay Duration

	// ServiceDesign and StepDesign hold for those that Services and Steps leave out.
	ServiceDesign
	StepDesign
	Services map[string]ServiceDesign
	Steps    map[string]StepDesign
}

// ServiceDesign is the keys that one service can override.
type ServiceDesign struct {
	Publish   Publish
	Dedup     Dedup
	DedupTTL  Duration
	Barrier   bool
	Isolation Isolation
	Transport Transport
}

// StepDesign is the keys that one step or handler can override.
type StepDesign struct {
	Timeout                  Duration
	Retries, RecoveryRetries int
	Exhausted                Exhausted
	GiveUp                   GiveUp
}

// Service is the design of the service with that name.
func (d *Design) Service(name string) ServiceDesign {
	if own, ok := d.Services[name]; ok {
		return own
	}
	return d.ServiceDesign
}

// Step is the design of the steps or the handler with that name.
func (d *Design) Step(name string) StepDesign {
	if own, ok := d.Steps[name]; ok {
		return own
	}
	return d.StepDesign
}
