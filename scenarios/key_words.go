package scenarios

func risky(does, risk string) Effect     { return Effect{Does: does, Risk: risk} }
func sound(does, tradeOff string) Effect { return Effect{Does: does, TradeOff: tradeOff} }

// effects has the words for each value of each key. They say in short what docs/language.md does.
var effects = map[string]map[string]Effect{
	PresetKey: {
		NoPreset: sound("No framework. A key that is not set has its default, and the defaults have every safeguard on.",
			"Real frameworks come with fewer safeguards. Pick one to see which."),
	},
	"protocol": {
		"orchestration": sound("A coordinator calls each step and waits for its reply. After a refusal, or retries used up, it undoes the steps in reverse.",
			"Every step needs the coordinator, and other sagas see work that may yet be undone."),
		"choreography": sound("No coordinator: each step's event is the next one's request, and a refusal starts a chain of undos.",
			"Nobody waits, so timeout does nothing and nobody misses a lost event."),
		"routing-slip": sound("No coordinator: one message goes through the steps in file order, and back along them after a refusal.",
			"Nobody misses a lost slip, and a copy forks it unless an inbox stops that."),
		"2pc": sound("Each step is prepared and holds its locks, until the coordinator commits or aborts them all. No undo runs.",
			"Whoever needs a locked row waits, for as long as the coordinator is down. Sagas can deadlock."),
		"3pc": sound("As 2pc, but services that hear nothing for a while (patience) finish without the coordinator.",
			"It takes one more round, and a partition or a late message can make one service commit while another aborts."),
		"direct": risky("The calls of orchestration, with no undo. This is the problem that the others solve.",
			"When a step fails, those before it stay done: paid, and no order."),
		"monolith": sound("All steps run in one transaction, which commits or rolls back whole.",
			"It needs one database for all services, and cannot roll back an external one."),
	},
	orchestratorKey: {
		Standalone: sound("The coordinator is a node of its own, and outlives the crash of any service.", "It is one more node that can go down."),
		FirstService: sound("The coordinator lives in the service of the model's first step, leaving out external ones.",
			"When that service crashes, so does the coordinator."),
		anyValue: sound("The coordinator lives in the service {}.", "When that service crashes, so does the coordinator."),
	},
	"saga_log": {
		"true":  sound("The coordinator stores its state and timers, and goes on from them after a crash.", "It needs a database, and a write at each step."),
		"false": risky("The coordinator keeps its sagas in memory alone.", "A crash forgets them half done: nobody finishes them, and nobody undoes them."),
	},
	"patience": {
		"never": sound("Under 3pc, a prepared service never decides without the coordinator.", "As under 2pc, it holds its locks for as long as the coordinator is down."),
		anyValue: sound("Under 3pc, a prepared service that hears nothing new for {} decides without the coordinator.",
			"Shorter frees locks sooner, but takes a slow coordinator for a dead one, and services may then disagree."),
	},

	"transport": {
		"broker": sound("Commands and replies go through the broker, and wait there for a service that is down.", "A message can come late, or twice."),
		"call": risky("The coordinator calls the service itself. A call is never duplicated, and if it breaks the caller gets an error.",
			"The step may have committed all the same, and a service that is down uses up the retries."),
	},
	"publish": {
		"outbox": sound("Messages commit with the data. A relay sends them within poll, then marks them sent.",
			"Each waits for the relay, and a crash before the mark sends it twice."),
		"cdc": sound("Messages commit with the data. A log reader sends them at once, and saves its place each poll.",
			"After a crash it sends again all that came after that place."),
		"event-store": sound("As outbox, but the log of commits is the truth, and the tables are made from it.",
			"A crash loses the tables, which are rebuilt by replaying the log."),
		"send-after": risky("A dual write: the service commits, and then sends.",
			"A crash in between, or a broker that is down, loses the message: the work is done, and nobody hears of it."),
		"send-first": risky("A dual write: the service sends, and then commits.",
			"An error or a crash can undo the commit when success has been sent: the saga goes on without the work."),
	},
	"poll": {
		"0ms": sound("A relay sends each message as soon as it has committed.", "No real poller is so quick, so the wait in the outbox does not show."),
		anyValue: sound("Every {} a relay empties the outbox, or a log reader saves its place.",
			"Longer makes each message wait longer or, under cdc, more of them come twice after a crash."),
	},
	"delivery": {
		"at-least-once": sound("A message that was not acknowledged is delivered again.", "A crash between the commit and the acknowledgement brings it twice, so services need dedup."),
		"at-most-once":  risky("The broker hands a message over once, and never again.", "A crash while it is being handled loses it. Only a sender that times out and retries makes up for that."),
	},
	"redeliver": {
		anyValue: sound("A message that was not acknowledged comes again {} later.", "Longer keeps its saga waiting, and the copy may come after a retry or an undo."),
	},
	"ordering": {
		"none":    sound("Messages arrive in any order, and a late one holds up no other.", "An undo can overtake its step, so services need the barrier."),
		"saga":    sound("Each receiver gets the messages of one saga in the order in which they were sent.", "One that is late blocks that saga's next ones. A duplicate still comes out of turn."),
		"service": sound("Each receiver gets all its messages in the order in which they were sent.", "One that is late blocks those behind it, of every saga."),
	},
	"latency": {
		anyValue: sound("Each message takes {} to arrive, plus its jitter.", "Longer makes sagas overlap more. If a request and its reply outlast the timeout, a step that worked is retried."),
	},
	"jitter": {
		"0ms":    sound("Every message takes just its latency.", "Messages seldom overtake each other, so a timed run shows fewer races than a search."),
		anyValue: sound("Each message takes up to {} longer, by a draw from the seed.", "Messages overtake each other, and a slow reply can outlast its timeout."),
	},
	MaxDelayKey: {
		"forever": sound("A search lets a message be late, or a node be down, for any length of time.", "It may find runs that need a longer delay than you will ever see."),
		anyValue: sound("A search assumes that no message is late, and no node down, for more than {}. No timed run changes.",
			"A pass then holds only as long as that assumption does."),
	},

	"dedup": {
		"inbox": sound("The service stores its answer to each step in the same transaction as the work. A repeat gets that answer, and does nothing.",
			"Each service needs a table of the requests that it has handled."),
		"message-id": risky("The service stores each message's id with the work, so a copy of that message does nothing.",
			"A retry is a new message with a new id, so it does the work twice."),
		"mark-after": risky("The service does the work, and then marks the request as handled in a second transaction.",
			"A crash between the two leaves no mark, so the repeat does the work twice."),
		"mark-first": risky("The service marks the request as handled, and then does the work in a second transaction.",
			"A crash or an error between the two leaves only the mark, so the repeat reports success for work that was never done."),
		"none": risky("The service runs every request that arrives.", "A retry or a copy does the work twice, unless its SQL is idempotent."),
	},
	"dedup_ttl": {
		"forever": sound("A service never forgets a request that it has handled.", "Its table of them only grows."),
		anyValue:  risky("A service forgets a request {} after it has handled it.", "A repeat that comes later than that looks new, and does the work twice."),
	},

	"timeout": {
		"never": risky("The coordinator waits for each answer for as long as it takes.", "If a request or its reply is lost, the saga is stuck until a deadline or a sweep comes."),
		anyValue: sound("The coordinator waits {} for the answer to one attempt, and ignores a later one.",
			"Shorter retries steps that were only slow. Longer is slow to notice a lost message."),
	},
	"retries": {
		"0":       sound("A step gets one attempt.", "One error or timeout is enough to give it up."),
		"forever": sound("A step is tried again after each error or timeout, until it says yes or no.", "One that always fails keeps its saga open, unless there is a deadline."),
		anyValue: sound("After an error or a timeout, a step has further attempts: up to {}.",
			"More outlast a longer outage, but each may repeat work that has committed, so services need dedup."),
	},
	"exhausted": {
		"abort": sound("When a step's retries run out, the saga aborts and is undone.", "An outage that outlasts the retries aborts sagas that could have completed."),
		"park":  risky("When a step's retries run out, the saga is parked with a ticket, and nothing is undone.", "It stays half done until a person or a sweep tries again."),
		"hang":  risky("When a step's retries run out, nothing more is done.", "The saga stays half done, and there is no ticket to say so."),
	},
	"backoff": {
		"0ms": sound("A retry follows at once, with no pause.", "A short outage can use up all the retries."),
		anyValue: sound("The first retry comes after a pause of {}, and each later pause is twice as long.",
			"Longer outlasts a longer outage, but keeps the saga half done meanwhile."),
	},
	"backoff_max": {
		anyValue: sound("The pause between retries doubles no further than {}.", "Longer sends fewer requests in an outage, but is slower to notice its end."),
	},
	"deadline": {
		"never": sound("A saga may take any length of time.", "One that waits for something that never comes is never cancelled."),
		anyValue: sound("A saga that has not asked for its pivot or its confirms {} after its start is cancelled.",
			"It also cancels sagas that were only slow, and its undos can overtake their steps."),
	},

	"barrier": {
		"true": sound("An undo whose step has not committed does nothing, and a step that arrives after its undo is refused.",
			"Each service must record its steps and undos, in their own transactions."),
		"false": risky("A service runs each step and each undo that arrives, in whatever order.",
			"An undo can take back what was never done, and a late step can commit after its undo and stay."),
	},
	"undo_unknown": {
		"true":  sound("A step that was given up without a yes or a no is undone too, since it may have committed.", "It may never have run, so its undo needs the barrier."),
		"false": risky("A step that was given up without a yes or a no is taken not to have happened.", "If only its reply was lost, its work stays when the saga has aborted."),
	},
	"undo_refused": {
		"false": sound("A step that said no is not undone.", "This relies on a refusal changing nothing, which holds here: it rolls back."),
		"true":  risky("The coordinator also undoes the step that said no.", "Without the barrier, that undo takes back what was never done."),
	},
	"undo_order": {
		"reverse":  sound("The coordinator asks for the undos one at a time, the last step's first.", "An undo that keeps failing holds up the rest."),
		"parallel": sound("The coordinator asks for all the undos at once.", "They commit in any order, so none may rely on another."),
	},
	"recovery_retries": {
		"forever": sound("An undo, a confirm, a handler, the pivot and the steps after it are tried until they work.", "One that always fails keeps its saga open, and there is no ticket."),
		"0":       risky("An undo, a confirm, a handler, the pivot and the steps after it get one attempt. Then give_up applies.", "One error leaves the saga half done."),
		anyValue: risky("An undo, a confirm, a handler, the pivot and the steps after it have further attempts: up to {}. Then give_up applies.",
			"An outage that outlasts them leaves the saga half done."),
	},
	"give_up": {
		"ticket": sound("When recovery_retries run out, the saga is parked and a ticket is opened.", "It stays half done until a person or a sweep tries again."),
		"degrade": sound("As ticket, and no new saga of that name starts while this one is parked.",
			"One parked saga turns all new customers away."),
		"email":  risky("When recovery_retries run out, that work is dropped and a notice is sent. The other steps go on.", "The saga can end with work missing or not undone, and nothing tries again."),
		"ignore": risky("When recovery_retries run out, that work is dropped in silence. The other steps go on.", "The saga can end with work missing or not undone, and nobody knows."),
		"stop":   risky("When recovery_retries run out, the saga is parked for good.", "It stays half done: there is no ticket, and no sweep or person tries again."),
	},
	"reconcile": {
		"never": sound("There is no sweep.", "Parked work waits for a person."),
		anyValue: sound("Every {} a sweep tries parked work again, and logged calls that have no timer.",
			"It cannot find a message that nobody recorded, and what it repeats needs dedup."),
	},

	IsolationKey: {
		"serializable": sound("Each transaction runs as if it were alone in its database.", "That holds for one step. Other sagas still come between two steps."),
		"repeatable-read": risky("A transaction sees the data as it was at its first statement, and fails if it writes a row that has changed since.",
			"Two can each check a rule, write different rows, and break it together: write skew."),
		"read-committed": risky("Each statement sees what had committed when it began. This is PostgreSQL's default.",
			"Two transactions can read one value, and the second write wipes out the first: a lost update."),
	},
}
