package scenarios

import "slices"

const horizonMeaning = "How long a run goes on with nothing but retries left. Default: 1h."

func fileShape() *shape {
	return table("the file", nil,
		property{"service", "The services, by name. Each owns one SQLite database.", byName(table("a service", nil,
			property{"schema", "SQL that creates the service's tables and their first rows.", textShape},
			property{"schema_file", "A .sql file that holds the schema, by its path from this file.", textShape},
			property{"external", "It is not ours: no rollback or prepare reaches it, and advice never changes it.", boolShape}))},
		property{"saga", "The sagas, by name.", byName(table("a saga", nil,
			property{"input", "The saga's variables and their default values. SQL binds them as :name.", inputShape()},
			property{"signal", "The events that a person or another system can send it, by name.", byName(table("a signal", nil,
				property{"input", "The signal's variables and their default values.", inputShape()},
				property{"cancels", "Whether it aborts the saga, as a deadline does.", boolShape}))},
			property{"step", "The local transactions, in order.", listOf(defined("step"))}))},
		property{"handler", "Local transactions that events set off.", listOf(defined("handler"))},
		property{"job", "Pollers and reconcilers, which belong to no saga.", listOf(defined("job"))},
		property{"invariant", "What must hold across services.", listOf(table("an invariant", []string{"name", "never"},
			property{"name", "Its finding is invariant:NAME.", textShape},
			property{"never", "A query over all services and sim.sagas. Each row is a violation.", textShape},
			property{"when", "Check once the run is over (the default), or after every commit.", wordOf("end", "always")}))},
		property{"design", "The mechanisms, for every scenario of this file or its model.", defined("design")},
		property{"scenario", "What happens, and what should come of it.", listOf(defined("scenario"))},
		property{"live", "For `sagasim verify`: how to reach the real services, by name.", byName(liveShape())},
		property{"lesson", "A lesson for `sagasim learn`, built on this file's scenarios.", lessonShape()},
	)
}

func presetShape() *shape {
	return table("a preset", []string{"design"},
		property{"title", "The framework's name.", textShape},
		property{"version", "The version that it describes.", textShape},
		property{"about", "How the framework runs a saga, in a sentence or two.", textShape},
		property{"assumes", "How the framework is taken to be used.", namesShape},
		property{"approximates", "Where the keys only come near it.", namesShape},
		property{"sources", "Where the facts come from.", namesShape},
		property{"design", "The keys that it has out of the box.", defined("design")},
		property{"change", "What a user of the framework can change.", listOf(table("a change", []string{"how", "design"},
			property{"how", "What to do, in the framework's terms.", textShape},
			property{"design", "The keys that stand for it.", defined("design")}))})
}

var workProperties = []property{
	{"name", "The name by which faults, patches and findings refer to it.", textShape},
	{"service", "The service in whose database it runs.", textShape},
	{"do", "SQL, run as one local transaction.", textShape},
	{"undo", `The compensation. "" says that the step's effect may stay.`, textShape},
	{"confirm", "SQL that runs once every step has succeeded.", textShape},
	{"require", "A query. Unless its first value is true, the request is refused.", textShape},
	{"wait", "A query. The request waits until its first value is true.", textShape},
	{"when", "An SQL expression over variables. Unless it is true, the step is skipped.", textShape},
	{"after", "The steps that must succeed first. Default: the step above.", namesShape},
	{"pivot", "The point of no return: later steps are retried and never undone.", boolShape},
	{"on", "The event that sets it off, or a list that must all have arrived.", namesShape},
	{"delay", "How much later the event is delivered.", durationShape},
	{"emit", "The events published on success.", namesShape},
	{"refused", "The events published on refusal.", namesShape},
	{"end", "How its success ends the saga.", wordOf(Completed, Aborted, "")},
	{"undoes", "The step or handler of the same service that this one compensates.", textShape},
	{"repeats", "Whether it runs once for each event, and not once for each saga.", boolShape},
	{"await", "The signal that must have come before the step is asked for.", textShape},
	{"await_for", "How long it waits for that. Time running out counts as its refusal.", durationShape},
	{"for_each", "A query over variables. The step runs once for each row.", textShape},
	{"catch", "A variable: 1 if the step was refused, else 0. The saga goes on either way.", textShape},
	{"every", "How often it runs.", durationShape},
}

func workShape(title string, keys []string, required ...string) *shape {
	return table(title, required, described(append([]string{"name"}, keys...), workProperties)...)
}

func patchShape() *shape {
	return byName(either(
		table("the patch of a step", nil, described(stepKeys, workProperties)...),
		table("the patch of a handler", nil, described(handlerKeys, workProperties)...),
		table("the patch of a job", nil, described(jobKeys, workProperties)...)))
}

func inputShape() *shape {
	return byName(either(valueShape, typeShape("array"), typeShape("object"), table("a drawn input", nil,
		property{"pick", "Draw one of these values.", oneOrMore(valueShape)},
		property{"min", "The least whole number to draw.", typeShape("integer")},
		property{"max", "The greatest whole number to draw.", typeShape("integer")})))
}

func startShape() *shape {
	return oneOrMore(table("a start", nil,
		property{"id", "The run's id. Default: o1, o2 and so on.", textShape},
		property{"saga", "The saga to run. Default: the model's first.", textShape},
		property{"at", "When it starts. Default: 0ms.", durationShape},
		property{"input", "Values in place of the saga's defaults.", inputShape()},
		property{"count", "How many runs to start.", between(1, MaxSagas)},
		property{"every", "The time between those runs.", durationShape},
		property{"first", "The number in the id of the first of them.", between(1, MaxCount)}))
}

var (
	outcomesShape = byName(wordOf(Parked, Aborted, Completed, Stuck, NotStarted))
	findingsShape = oneOrMore(either(wordOf(findingKinds...), textLike("^"+InvariantPrefix+".|.@.")))
)

func scenarioShape() *shape {
	searched := slices.DeleteFunc(slices.Clone(FaultKinds), func(kind FaultKind) bool { return kind.Searchable(true) != nil })
	return table("a scenario", []string{"name"},
		property{"name", "The name that -s chooses it by.", textShape},
		property{"about", "What it shows, in a sentence.", textShape},
		property{"topic", "The heading under which it is listed.", textShape},
		property{"model", "A built-in model, or a path relative to this file. Default: this file's model, else shop.", either(wordOf(BuiltInModels...), textShape)},
		property{"seed", "Decides every draw. Default: 1.", &shape{Type: "integer", Minimum: new(0)}},
		property{horizonKey, horizonMeaning, durationShape},
		property{"design", "The mechanisms. A list as a value runs the scenario once for each.", defined("design")},
		property{"setup", "SQL to run after a service's schema, by service.", byName(textShape)},
		property{"patch", "Keys to replace, by step or handler.", defined("patch")},
		property{"start", "The sagas to run. Default: the model's first, once.", defined("start")},
		property{"signals", "The signals to send.", oneOrMore(table("a signal to send", []string{"name"},
			property{"name", "A signal that the saga declares.", textShape},
			property{"saga", "The id of the saga that gets it. Default: each that has the signal.", textShape},
			property{"at", "When it is sent. Default: as the saga starts.", durationShape},
			property{"input", "Values in place of the signal's defaults.", inputShape()}))},
		property{"faults", "What goes wrong.", listOf(defined("fault"))},
		property{"moves", "The choices of a saved run, one a line.", namesShape},
		property{"explore", "Also search for the failures that nobody scripted.", table("explore", nil,
			property{"faults", "Try every run with up to this many faults.", between(0, MaxSearchFaults)},
			property{"runs", "Try this many random runs instead.", between(1, MaxCount)},
			property{"kinds", "Inject only these kinds of fault.", oneOrMore(wordOf(searched...))})},
		property{"expect", "What must hold for it to pass.", table("expect", nil,
			property{"outcomes", "How each saga ends, by id.", outcomesShape},
			property{"findings", "Exactly the kinds of finding that turn up: KIND, KIND@STEP or invariant:NAME. Default: none.", findingsShape},
			property{"allow", "Kinds of finding that may turn up or not.", findingsShape},
			property{"forbid", "Kinds of finding that fail the scenario even where they are harmless.", findingsShape},
			property{"sql", "For each query, the value or the rows that it returns at the end.", byName(oneOrMore(oneOrMore(valueShape)))})},
	)
}

func faultShape() *shape {
	s := table("a fault", []string{"kind"},
		property{"kind", "What happens.", wordOf(FaultKinds...)},
		property{"at", "The message that it strikes: start, STEP, STEP.reply, STEP.undo, STEP.confirm or *.", textShape},
		property{"times", "How many occurrences it strikes. Default: 1.", either(between(1, MaxCount), wordOf("always"))},
		property{"skip", "How many occurrences it lets pass first.", between(0, MaxCount)},
		property{"saga", "Strike only the saga with this id.", textShape},
		property{"chance", "The chance that it strikes each occurrence.", &shape{Type: "number", Minimum: new(0), Maximum: new(1)}},
		property{"by", "How late the message or its copy is.", durationShape},
		property{"point", "How far the receiver gets before it dies. Default: after-commit.", wordOf(BeforeCommit, AfterCommit, AfterPublish)},
		property{"for", "How long it lasts.", durationShape},
		property{"node", "The service, orchestrator or broker that is down.", textShape},
		property{"from", "When it begins. Default: 0ms.", durationShape},
		property{"between", "The two nodes that are cut off from each other.", listOf(textShape)},
		property{"both", "Whether both directions are cut. Default: true.", boolShape})
	for _, kind := range FaultKinds {
		keys := faultKeys(kind)
		isKind := &shape{Required: []string{"kind"}, Properties: properties{{"kind", "", wordOf(kind)}}}
		s.AllOf = append(s.AllOf, &shape{If: isKind, Then: &shape{Required: keys[:1], PropertyNames: wordOf(append(keys, "kind")...)}})
	}
	return s
}

func taskShape() *shape {
	designKey := wordOf(keyNames("")...)
	task := described(slices.Concat(taskKeys, breakKeys, fixKeys), []property{
		{"kind", "Whether the learner breaks the scenario or fixes it.", wordOf(Break, Fix)},
		{"goal", "What the learner is asked to do.", textShape},
		{"hint", "Help, shown on request.", textShape},
		{"scenario", "Where the learner starts. Default: the one played.", textShape},
		{"faults", "How many faults may break it, or test a fix. Default: 1.", between(0, MaxSearchFaults)},
		{"lock", "The design keys that must stay.", oneOrMore(designKey)},
		{"unlock", "The design keys that may change, as KEY or KEY=VALUE.", oneOrMore(either(designKey, textLike(".=.")))},
		{"findings", "The findings that a break must reach.", findingsShape},
		{"outcomes", "The outcomes that a break must reach, by saga id.", outcomesShape},
		{"kinds", "The kinds of fault that test a fix.", oneOrMore(wordOf(Drop, Duplicate, Delay, Error, Reject, Crash, Outage))},
		{"must_complete", "Whether each saga must complete in some run after a fix. Default: true.", boolShape},
		{"countermeasure", "Changes to the model, right or wrong, that a fix can switch on.", listOf(table("a countermeasure", []string{"name", "about"},
			property{"name", "What the learner picks it by.", textShape},
			property{"about", "What it does.", textShape},
			property{"patch", "Keys to replace, by step or handler.", defined("patch")},
			property{"start", "The sagas to run in place of the scenario's.", defined("start")}))},
	})
	return table("a task", []string{"kind", "goal", "hint"}, task...)
}

func lessonShape() *shape {
	return table("a lesson", []string{"title", "story", "question", "answer", "task", "takeaway"},
		property{"title", "Its name in the list of lessons.", textShape},
		property{"story", "The situation.", textShape},
		property{"play", "The scenario that settles the question. Default: the first.", textShape},
		property{"beside", "A scenario that the learner can set beside the one that is played.", textShape},
		property{"question", "What the learner predicts.", textShape},
		property{"answer", "The choices.", listOf(table("an answer", []string{"text", "why"},
			property{"text", "The choice.", textShape},
			property{"why", "Why it is right or wrong.", textShape},
			property{"right", "Whether it is right.", boolShape}))},
		property{"task", "What the learner does next.", listOf(defined("task"))},
		property{"takeaway", "What to remember.", textShape})
}
