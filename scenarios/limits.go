package scenarios

// The limits of the language, all well above real use. Input past one is refused at once.
const (
	// MaxFileSize is in bytes.
	MaxFileSize = 16 << 20
	// MaxNesting counts tables and lists inside each other.
	MaxNesting = 16
	// MaxValues counts the values of one file, tables and lists too.
	MaxValues = 1_000_000
	// MaxDesignKeys holds for one design table, overrides included.
	MaxDesignKeys = 500
	// MaxPresetChanges bounds the designs that `advise` can try.
	MaxPresetChanges = 16
	// MaxName is in characters.
	MaxName = 200
	// MaxMistakes is where one reading stops reporting.
	MaxMistakes = 1000

	// MaxServices, MaxSagaKinds, MaxInvariants and MaxStepsAndHandlers hold for one model.
	MaxServices         = 200
	MaxSagaKinds        = 200
	MaxInvariants       = 1000
	MaxStepsAndHandlers = 1000
	// MaxSteps and MaxInputs hold for one saga.
	MaxSteps  = 64
	MaxInputs = 200
	// MaxEvents holds for one `on`, `emit` or `refused`, and for the signals of one saga.
	MaxEvents = 64

	// MaxJobs holds for one model, and MaxSignals for the entries of one scenario.
	MaxJobs    = 100
	MaxSignals = 100_000
	// MaxScenarios holds for one file, and counts each combination of the lists in a design.
	MaxScenarios = 10_000
	// MaxCombinations, MaxSagas, MaxStarts and MaxFaults hold for one scenario. MaxStarts counts entries, and MaxSagas their runs.
	MaxCombinations = 1000
	MaxSagas        = 5_000_000
	MaxStarts       = 100_000
	MaxFaults       = 100_000

	// MaxDuration also bounds the moment of the last start.
	MaxDuration = 3650 * Day
	// MaxRetries holds for `retries` and `recovery_retries`.
	MaxRetries = 1_000_000
	// MaxCount holds for `times`, `skip`, `first` and `explore.runs`.
	MaxCount = 1_000_000_000
	// MaxSearchFaults holds for `explore.faults`.
	MaxSearchFaults = 100

	// MaxSame holds for the `same` of one live service.
	MaxSame = 100

	// MaxChoices holds for a lesson's answers and tasks, and for a task's countermeasures.
	MaxChoices = 9
	// MaxProse is in characters, and holds for each text of a lesson.
	MaxProse = 5000
)
