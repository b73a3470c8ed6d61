package scenarios

// FaultKind is a way for things to go wrong.
type FaultKind string

// The kinds of fault.
const (
	Drop      FaultKind = "drop"
	Duplicate FaultKind = "duplicate"
	Delay     FaultKind = "delay"
	Timeout   FaultKind = "timeout"
	Error     FaultKind = "error"
	Reject    FaultKind = "reject"
	Crash     FaultKind = "crash"
	Outage    FaultKind = "outage"
	Partition FaultKind = "partition"
)

// CrashPoint is how far a node gets with a message before it dies.
type CrashPoint string

// The points of a crash.
const (
	BeforeCommit CrashPoint = "before-commit"
	AfterCommit  CrashPoint = "after-commit"
	AfterPublish CrashPoint = "after-publish"
)

// Phase is which of a step's transactions is meant.
type Phase uint8

// The phases. A handler has only Do.
const (
	Do Phase = iota
	Undo
	Confirm
)

func (p Phase) String() string { return [...]string{"do", "undo", "confirm"}[p] }

// The names that a role or a node can have besides the model's own.
const (
	StartRole        = "start"
	AnyRole          = "*"
	OrchestratorNode = "orchestrator"
	BrokerNode       = "broker"
	ClientNode       = "client"
)

// Role names a message by what it is for: start, *, charge, charge.reply, charge.undo.reply.
type Role struct {
	// Name is a step, a handler, StartRole or AnyRole.
	Name  string
	Phase Phase
	Reply bool
}

func (r Role) String() string {
	s := r.Name
	if r.Phase != Do {
		s += "." + r.Phase.String()
	}
	if r.Reply {
		s += ".reply"
	}
	return s
}

// Fault is one scripted failure, with its defaults filled in.
type Fault struct {
	Kind FaultKind
	At   Role
	// Times is Endless for "always", and for a Chance without `times`.
	Times, Skip int
	Saga        string
	// Random says that the fault has a Chance.
	Random bool
	Chance float64
	// By is negative for a timeout that leaves it to the design.
	By    Duration
	Point CrashPoint

	Node      string
	Between   [2]string
	Both      bool
	From, For Duration
	Pos       Pos
}

// Move is one line of `moves`. Package sim gives it its meaning.
type Move struct {
	Line string
	Pos  Pos
}
