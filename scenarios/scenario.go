package scenarios

// Scenario is what happens to a model under a design, and what should come of it.
// It is never changed once loaded: whoever wants another copies it.
type Scenario struct {
	Name, About, Topic string
	// Base is Name without the [key=value] that a list in the design adds.
	Base string
	Pos  Pos
	// Model has the scenario's patches applied.
	Model  *Model
	Design Design
	// Preset is nil without one.
	Preset *Preset
	// Settings are the keys, but for the preset, that some layer set, each with the value that won.
	Settings []Setting
	// beneath are those that have given way to the preset, and hold again if another takes its place.
	beneath []Setting
	// places has where each was set, by its key.
	places map[string]Pos
	Seed   int64
	// Horizon is how long a run goes on with nothing but retries left.
	Horizon Duration
	Setup   []Setup
	Starts  []Start
	Signals []Sending
	Faults  []Fault
	Moves   []Move
	// Explore is nil unless the scenario asks for a search.
	Explore *Explore
	Expect  Expect
}

// Setup is SQL that runs in a service after its schema.
type Setup struct {
	Service string
	SQL     SQL
}

// Start begins Count runs of a saga, the first at At and then one each Every.
type Start struct {
	// The runs are called Prefix+First, Prefix+(First+1) and so on. With First 0, the one run is called Prefix.
	Prefix string
	First  int
	Saga   string
	At     Duration
	Count  int
	Every  Duration
	// Input has an entry for each of the saga's inputs, in the saga's order.
	Input []Input
	Pos   Pos
}

// Input is a saga's variable: Value, or else one of Pick, or else with Ranged a whole number from Min to Max.
type Input struct {
	Name     string
	Value    Value
	Pick     []Value
	Ranged   bool
	Min, Max int64
	// Nested says that it is a list or a table, whose Value is JSON.
	Nested bool
	// Boolean says that it was written as true or false.
	Boolean bool
}

// Drawn says that the input has several values.
func (in Input) Drawn() bool { return in.Ranged || len(in.Pick) > 0 }

// Sending is an entry of a scenario's `signals`.
type Sending struct {
	Name string
	// Saga is the id of the one that gets it. Without one, each saga does that has such a signal.
	Saga string
	At   Duration
	// Input has the values that replace the signal's own.
	Input []Input
	Pos   Pos
}

// Outcome is how a saga ended.
type Outcome string

// The outcomes, in the order in which they apply. A saga is Running only while its run is.
const (
	Parked     Outcome = "parked"
	Aborted    Outcome = "aborted"
	Completed  Outcome = "completed"
	Stuck      Outcome = "stuck"
	NotStarted Outcome = "not-started"
	Running    Outcome = "running"
)

// Explore asks for a search: of Runs random runs, or with Runs 0 of every run with up to Faults faults.
type Explore struct {
	Faults int
	Runs   int
	// Kinds narrows the faults. Empty means all.
	Kinds []FaultKind
}

// Expect is what must hold for a scenario to pass.
type Expect struct {
	Outcomes []ExpectedOutcome
	// Findings and Allow hold kinds, such as "orphan", "invariant:paid-once" and "dirty-read@reserve".
	Findings, Allow []string
	// Forbid holds those that fail even where they are harmless.
	Forbid []string
	SQL    []ExpectedRows
	// Pos is where a wrong set of findings is reported.
	Pos Pos
}

// Standards is what it holds any run to, without what it expects of its own.
func (e Expect) Standards() Expect { return Expect{Allow: e.Allow, Forbid: e.Forbid, Pos: e.Pos} }

// ExpectedOutcome is how one saga must end.
type ExpectedOutcome struct {
	Saga    string
	Outcome Outcome
	Pos     Pos
}

// ExpectedRows is what a query over all services must return. A single value is one row of one column.
type ExpectedRows struct {
	Query SQL
	Rows  [][]Value
}
