/*
 * Is the default orchestration design safe for SAGAS concurrent checkouts with up to FAULTS faults?
 * A hand-made model of the built-in shop under the rules of docs/search.md.
 * -DNO_BARRIER takes one safeguard away, and must fail with FAULTS >= 1.
 *
 * Left out, compared with sagasim:
 *  - SQL. The data are a few counters, and no card runs out of credit.
 *  - Isolation anomalies, and the findings about history (duplicate-effect, orphan, empty-undo,
 *    missing-effect). Only end states are checked, and the search stops at the first violation.
 *  - The clock. Any waiting saga's timer may fire, not just the earliest, and a redelivery may come
 *    at any time. So one drop, one delay and a crash before commit are the same move.
 *  - The outbox and the saga log as such. They are taken to work, and a restart takes no time.
 *  - Faults on a start, and on a late answer, which is discarded at once.
 *  - Every other design, and counterexamples with the fewest faults.
 */
#ifndef SAGAS
#define SAGAS 2
#endif
#ifndef FAULTS
#define FAULTS 1
#endif
#ifndef STOCK
#define STOCK 10
#endif
#define RETRIES 3

#define RESERVE 0
#define CHARGE  1
#define CREATE  2

/* A saga's messages are counted by kind, so they have no order and no attempt numbers.
 * Kinds 0 to 5 are requests of past attempts: 2 * step + undoing. The rest belong to the current one. */
#define REQUEST 6
#define OK      7
#define REFUSED 8
#define FAILED  9
#define KINDS   10
#define CURRENT (2 * step + undoing)

mtype = { RUNNING, COMPLETED, ABORTED, DROP, DELAY, ERROR, CRASH_PUBLISHED };

byte  budget = FAULTS;
byte  deliverable;    /* Messages of all sagas that are in flight and not held. */
short available = STOCK;
short paid[SAGAS];
bool  placed[SAGAS];
mtype outcome[SAGAS];

inline send(kind) { flying[kind]++; deliverable++ }

#define TAKE_ANY(box) if \
	:: box[0] -> m = 0 :: box[1] -> m = 1 :: box[2] -> m = 2 :: box[3] -> m = 3 :: box[4] -> m = 4 \
	:: box[5] -> m = 5 :: box[6] -> m = 6 :: box[7] -> m = 7 :: box[8] -> m = 8 :: box[9] -> m = 9 \
	fi; box[m]--

/* The current attempt is over. Its requests may still arrive, but its answers are ignored. */
inline end_attempt() {
	d_step {
		flying[CURRENT] = flying[CURRENT] + flying[REQUEST];
		held[CURRENT] = held[CURRENT] + held[REQUEST];
		deliverable = deliverable - flying[OK] - flying[REFUSED] - flying[FAILED];
		for (i : REQUEST .. FAILED) { flying[i] = 0; held[i] = 0 }
		i = 0
	}
}

inline leave_step() { tries = 0; always[0] = 0; always[1] = 0 }

/* A step's do (sign 1) or undo (sign -1). */
inline apply(sign) {
	if
	:: target == RESERVE -> available = available - (sign)
	:: target == CHARGE  -> paid[_pid] = paid[_pid] + (sign)
	:: target == CREATE  -> placed[_pid] = (sign > 0)
	fi
}

/* A service handles request m: inbox, barrier, injected fault, data. */
inline serve() {
	request = (m == REQUEST -> CURRENT : m);
	target = request / 2;
	if
	:: inbox[request] -> skip
#ifndef NO_BARRIER
	:: !inbox[request] && request % 2 == 0 && inbox[request + 1] -> inbox[request] = REFUSED
	:: !inbox[request] && request % 2 == 1 && inbox[request - 1] != OK -> inbox[request] = OK
#endif
	:: else ->
		if
		:: m == REQUEST && always[0] == ERROR -> skip
		:: else ->
			if
			:: budget -> budget--    /* error */
			:: budget && m == REQUEST && !undoing && tries == 0 && !always[0] -> budget--; always[0] = ERROR
			:: budget && request % 2 == 0 -> budget--; inbox[request] = REFUSED    /* reject */
			:: request % 2 == 1 -> apply(-1); inbox[request] = OK
			:: request % 2 == 0 ->
				if
				:: target == RESERVE && available < 1 -> inbox[request] = REFUSED
				:: else -> apply(1); inbox[request] = OK
				fi
			fi
		fi
	fi;
	out = (m != REQUEST -> 0 : (inbox[request] -> inbox[request] : FAILED));
	request = 0; target = 0
}

/* The orchestrator handles answer m. */
inline coordinate() {
	end_attempt();
	if
	:: m == FAILED && (undoing || tries < RETRIES) -> skip    /* Back off until the timer fires. */
	:: else ->
		leave_step();
		if
		:: m == FAILED -> undoing = true; out = REQUEST    /* Undo the unknown step too. */
		:: m == OK && !undoing ->
			if
			:: step == CREATE -> outcome[_pid] = COMPLETED
			:: else -> step++; out = REQUEST
			fi
		:: else ->
			undoing = true;
			if
			:: step == RESERVE -> outcome[_pid] = ABORTED
			:: else -> step--; out = REQUEST
			fi
		fi
	fi
}

#define IS_ANSWER (m > REQUEST)
#define FIRST_TRY (m >= REQUEST && !undoing && tries == 0 && !always[IS_ANSWER])

active [SAGAS] proctype checkout() {
	byte  step, tries;
	bool  undoing;
	byte  flying[KINDS], held[KINDS];
	byte  inbox[6];     /* The stored answer to each request. */
	mtype always[2];    /* The fault that hits this step's every request, and its every answer. */
	byte  m, out, request, target, i;    /* Scratch: zero between moves, so it adds no states. */
	mtype fault;

	atomic { outcome[_pid] = RUNNING; send(REQUEST) }
end:	do
	:: atomic {    /* A timeout or a backoff ends, but only when nothing is deliverable. */
		outcome[_pid] == RUNNING && deliverable == 0 ->
		end_attempt();
		if
		:: undoing -> skip    /* An undo is retried forever. */
		:: !undoing && tries < RETRIES -> tries++
		:: else -> leave_step(); undoing = true
		fi;
		send(REQUEST)
	}
	:: atomic {    /* Any one message arrives, or meets a fault. */
		if
		:: TAKE_ANY(held)
		:: TAKE_ANY(flying); deliverable--;
			if
			:: skip
			:: budget -> budget--; fault = DELAY    /* Or a drop, or a crash before commit. */
			:: budget && FIRST_TRY -> budget--; always[IS_ANSWER] = DELAY
			:: budget && FIRST_TRY -> budget--; always[IS_ANSWER] = DROP
			fi;
			if
			:: m >= REQUEST && always[IS_ANSWER] && always[IS_ANSWER] != ERROR -> fault = always[IS_ANSWER]
			:: else
			fi
		fi;
		if
		:: fault == DROP -> skip    /* Its redeliveries are lost too. */
		:: fault == DELAY -> held[m]++
		:: else ->
			if    /* A crash leaves the message unacknowledged, so it comes again. */
			:: skip
			:: budget -> budget--; send(m)    /* duplicate */
			:: budget -> budget--; held[m]++    /* crash after commit */
			:: budget -> budget--; held[m]++; fault = CRASH_PUBLISHED
			fi;
			if
			:: IS_ANSWER -> coordinate()
			:: else -> serve()
			fi;
			if
			:: out && fault == CRASH_PUBLISHED -> send(out); send(out)    /* The relay sends it again. */
			:: out && fault != CRASH_PUBLISHED -> send(out)
			:: else
			fi
		fi;
		m = 0; out = 0; fault = 0
	}
	od
}

/* Runs when nothing is left to happen. */
active proctype invariants() {
	byte s, sold;
	atomic {
		timeout;
		for (s : 0 .. SAGAS - 1) {
			assert(outcome[s] == (placed[s] -> COMPLETED : ABORTED));
			assert(paid[s] == placed[s]);    /* paid-once */
			sold = sold + placed[s]
		}
		assert(available == STOCK - sold)    /* stock-is-conserved */
	}
}
