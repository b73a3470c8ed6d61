// Functions whose time is the product of two lengths. One call is a single step, which nothing can interrupt, so each pays first.
#include "api.h"

static const struct { const char *name, *sql; int argc; } costly[COSTLY] = {
	{"instr", "SELECT instr(?, ?)", 2}, {"replace", "SELECT replace(?, ?, ?)", 3}, {"unhex", "SELECT unhex(?, ?)", 2},
	{"like", "SELECT like(?, ?)", 2}, {"like", "SELECT like(?, ?, ?)", 3}, {"glob", "SELECT glob(?, ?)", 2},
	{"trim", "SELECT trim(?, ?)", 2}, {"ltrim", "SELECT ltrim(?, ?)", 2}, {"rtrim", "SELECT rtrim(?, ?)", 2},
};

// Asking a number for its length would turn it into text.
static int64_t length(sqlite3_value *v) { return sqlite3_value_type(v) >= T_TEXT ? sqlite3_value_bytes(v) : 20; }

// The answer is SQLite's own, from a connection on which the function has not been replaced.
static void pay_and_call(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
	enum { PAIRS_PER_OP = 8, INTERRUPT = 9, READWRITE = 2, NOMUTEX = 0x8000, LIMIT_LENGTH = 0 };
	costly_call *call = sqlite3_user_data(ctx);
	conn *c = call->c;
	if (sg_running && (sg_running->work_left -= length(argv[0]) * length(argv[1]) / PAIRS_PER_OP) < 0) {
		sg_running->work_left = -1;
		return sqlite3_result_error_code(ctx, INTERRUPT);
	}
	int rc = OK;
	if (!call->stmt) {
		if (!c->plain) rc = sqlite3_open_v2(":memory:", &c->plain, READWRITE | NOMUTEX, "sagasim");
		if (rc == OK) rc = sqlite3_prepare_v3(c->plain, costly[call - c->calls].sql, -1, 0, &call->stmt, 0);
		if (rc != OK) return sqlite3_result_error_code(ctx, rc);
		sqlite3_limit(c->plain, LIMIT_LENGTH, sqlite3_limit(c->db, LIMIT_LENGTH, -1));
	}
	for (int i = 0; i < argc && rc == OK; i++) rc = sqlite3_bind_value(call->stmt, i + 1, argv[i]);
	if (rc == OK) rc = sqlite3_step(call->stmt);
	if (rc == ROW) {
		sqlite3_result_value(ctx, sqlite3_column_value(call->stmt, 0));
	} else {
		sqlite3_result_error(ctx, sqlite3_errmsg(c->plain), -1);
		sqlite3_result_error_code(ctx, rc);
	}
	sqlite3_reset(call->stmt);
}

void sg_meter(conn *c) {
	enum { UTF8 = 1, DETERMINISTIC = 0x800, INNOCUOUS = 0x200000 };
	for (int i = 0; i < COSTLY; i++) {
		c->calls[i].c = c;
		sqlite3_create_function(c->db, costly[i].name, costly[i].argc, UTF8 | DETERMINISTIC | INNOCUOUS, &c->calls[i], pay_and_call, 0, 0);
	}
}
