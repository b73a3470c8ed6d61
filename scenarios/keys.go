package scenarios

import (
	"slices"
	"strconv"
)

// Key describes one key of a design.
type Key struct {
	Name string
	// Meaning is one line for a newcomer.
	Meaning string
	// Values are worth trying, the default first. A duration, a number or `orchestrator` takes others too.
	Values  []string
	Default string
	// PerService and PerStep say that service.NAME.KEY or step.NAME.KEY can override the key.
	PerService, PerStep bool

	binding
}

// binding ties a key to its field of a Design.
type binding struct {
	read func(r *reader, d *Design, n *node)
	show func(d *Design) string
}

const (
	orchestratorKey = "orchestrator"
	// horizonKey belongs to a scenario, but a design may hold it too.
	horizonKey = "horizon"
)

// designKeys each have a place in keyGroups, and words for their values in effects.
var designKeys = []Key{
	newKey(PresetKey, "A framework as it comes out of the box. Other keys are laid over it.",
		func(d *Design) *string { return &d.Preset }, (*reader).presetRef, func(s string) string { return s }, append([]string{NoPreset}, BuiltInPresets...)...),
	enumKey("protocol", "How the steps of a saga are driven.",
		func(d *Design) *Protocol { return &d.Protocol }, Orchestration, Choreography, RoutingSlip, TwoPhase, ThreePhase, Direct, Monolith),
	newKey(orchestratorKey, "Where the coordinator lives: on its own, or inside a service that it dies with.",
		func(d *Design) *string { return &d.Orchestrator }, (*reader).host, func(s string) string { return s }, Standalone, FirstService),
	boolKey("saga_log", "Whether the coordinator remembers its sagas after a crash.",
		func(d *Design) *bool { return &d.SagaLog }, true),
	enumKey("transport", "Whether the coordinator reaches a service through the broker, or by a plain call that fails if it breaks.",
		func(d *Design) *Transport { return &d.Transport }, ByBroker, ByCall).perService(),
	enumKey("publish", "How a service gets a message out together with its commit.",
		func(d *Design) *Publish { return &d.Publish }, Outbox, CDC, EventStore, SendAfter, SendFirst).perService(),
	durationKey("poll", "How often the outbox is emptied, or the log reader saves its place.",
		func(d *Design) *Duration { return &d.Poll }, (*reader).duration, "50ms", "0ms", "1s"),
	enumKey("dedup", "How a service recognises a request that it has already handled.",
		func(d *Design) *Dedup { return &d.Dedup }, Inbox, MessageID, MarkAfter, MarkFirst, NoDedup).perService(),
	durationKey("dedup_ttl", "How long a service remembers the requests that it has handled.",
		func(d *Design) *Duration { return &d.DedupTTL }, (*reader).span, "forever", "1s", "1m", "7d").perService(),
	boolKey("barrier", "Whether an undo that arrives first does nothing, and blocks its late step.",
		func(d *Design) *bool { return &d.Barrier }, true).perService(),
	enumKey(IsolationKey, "How far a service's transactions are kept apart. PostgreSQL's default is read-committed.",
		func(d *Design) *Isolation { return &d.Isolation }, Serializable, RepeatableRead, ReadCommitted).perService(),
	enumKey("delivery", "Whether a message that was not acknowledged is delivered again.",
		func(d *Design) *Delivery { return &d.Delivery }, AtLeastOnce, AtMostOnce),
	durationKey("redeliver", "How long the broker waits before it delivers a message again.",
		func(d *Design) *Duration { return &d.Redeliver }, (*reader).pause, "5s", "500ms", "30s"),
	enumKey("ordering", "Which messages must arrive in the order in which they were sent.",
		func(d *Design) *Ordering { return &d.Ordering }, Unordered, BySaga, ByService),
	durationKey("latency", "How long each message takes to arrive.",
		func(d *Design) *Duration { return &d.Latency }, (*reader).duration, "10ms", "0ms", "100ms", "1s"),
	durationKey("jitter", "The most that chance adds to a message's latency.",
		func(d *Design) *Duration { return &d.Jitter }, (*reader).duration, "0ms", "10ms", "100ms", "1s"),
	durationKey("timeout", "How long the coordinator waits for an answer to one attempt.",
		func(d *Design) *Duration { return &d.Timeout }, (*reader).pauseOrNever, "1s", "100ms", "10s", "never").perStep(),
	retriesKey("retries", "How many more times a step is tried after an error or a timeout.",
		func(d *Design) *int { return &d.Retries }, "3", "0", "1", "10", "forever").perStep(),
	enumKey("exhausted", "What becomes of a step whose retries run out: the saga aborts, parks, or waits for good.",
		func(d *Design) *Exhausted { return &d.Exhausted }, Abort, Park, Hang).perStep(),
	durationKey("backoff", "The pause before the first retry. It doubles each time.",
		func(d *Design) *Duration { return &d.Backoff }, (*reader).duration, "100ms", "0ms", "10ms", "1s"),
	durationKey("backoff_max", "The longest pause between retries.",
		func(d *Design) *Duration { return &d.BackoffMax }, (*reader).pause, "30s", "1s", "5m"),
	boolKey("undo_unknown", "Whether a step that never answered is undone too, in case it committed.",
		func(d *Design) *bool { return &d.UndoUnknown }, true),
	boolKey("undo_refused", "Whether a step that said no is undone too.",
		func(d *Design) *bool { return &d.UndoRefused }, false),
	enumKey("undo_order", "Whether a coordinator asks for the undos one at a time, last step first, or all at once.",
		func(d *Design) *UndoOrder { return &d.UndoOrder }, Reverse, Parallel),
	retriesKey("recovery_retries", "How many more times work that must not fail, such as an undo, is tried.",
		func(d *Design) *int { return &d.RecoveryRetries }, "forever", "0", "2", "10").perStep(),
	enumKey("give_up", "What happens when work that must not fail runs out of retries.",
		func(d *Design) *GiveUp { return &d.GiveUp }, Ticket, Degrade, Email, Ignore, Stop).perStep(),
	durationKey("deadline", "How long a saga may take to reach its point of no return.",
		func(d *Design) *Duration { return &d.Deadline }, (*reader).span, "never", "2s", "30s", "5m"),
	durationKey("reconcile", "How often a sweep tries parked and forgotten work again.",
		func(d *Design) *Duration { return &d.Reconcile }, (*reader).pauseOrNever, "never", "1m", "10m"),
	durationKey("patience", "How long a prepared service waits under 3pc before it decides without the coordinator.",
		func(d *Design) *Duration { return &d.Patience }, (*reader).pauseOrNever, "5s", "1s", "1m", "never"),
	durationKey(MaxDelayKey, "The longest that a search lets a message be late or a node be down.",
		func(d *Design) *Duration { return &d.MaxDelay }, (*reader).span, "forever", "1m", "1h"),
}

// MaxDelayKey is the one key that is an assumption about the world, and no choice of design.
const MaxDelayKey = "max_delay"

// IsolationKey is the key of the isolation level.
const IsolationKey = "isolation"

// Keys lists the keys of a design.
func Keys() []Key { return slices.Clone(designKeys) }

func keyNamed(name string) (Key, bool) {
	name = fold(name)
	i := slices.IndexFunc(designKeys, func(k Key) bool { return k.Name == name })
	if i < 0 {
		return Key{}, false
	}
	return designKeys[i], true
}

func (k Key) perService() Key { k.PerService = true; return k }
func (k Key) perStep() Key    { k.PerStep = true; return k }

func newKey[T any](name, meaning string, field func(*Design) *T, read func(*reader, *node) T, show func(T) string, values ...string) Key {
	return Key{Name: name, Meaning: meaning, Values: values, Default: values[0], binding: binding{
		read: func(r *reader, d *Design, n *node) { *field(d) = read(r, n) },
		show: func(d *Design) string { return show(*field(d)) },
	}}
}

func enumKey[T ~string](name, meaning string, field func(*Design) *T, words ...T) Key {
	read := func(r *reader, n *node) T { return oneOf(r, name, words...)(n) }
	return newKey(name, meaning, field, read, func(word T) string { return string(word) }, texts(words)...)
}

func boolKey(name, meaning string, field func(*Design) *bool, usual bool) Key {
	return newKey(name, meaning, field, (*reader).boolean, strconv.FormatBool, strconv.FormatBool(usual), strconv.FormatBool(!usual))
}

func durationKey(name, meaning string, field func(*Design) *Duration, read func(*reader, *node) Duration, values ...string) Key {
	show := func(d Duration) string {
		if d == Forever && slices.Contains(values, "never") {
			return "never"
		}
		return d.String()
	}
	return newKey(name, meaning, field, read, show, values...)
}

func retriesKey(name, meaning string, field func(*Design) *int, values ...string) Key {
	read := func(r *reader, n *node) int { return r.countOr("forever", 0, MaxRetries)(n) }
	show := func(count int) string {
		if count == Endless {
			return "forever"
		}
		return strconv.Itoa(count)
	}
	return newKey(name, meaning, field, read, show, values...)
}

func (r *reader) host(n *node) string {
	if word, ok := spelled(n.text, []string{Standalone, FirstService}); ok {
		return word
	}
	return r.name(n)
}

// pause is the time between two rounds of something that repeats. At 0 the clock would stand still.
func (r *reader) pause(n *node) Duration { return r.positive(r.duration)(n) }

func (r *reader) pauseOrNever(n *node) Duration { return r.positive(r.span)(n) }
