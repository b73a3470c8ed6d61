// Runs a statement in one call from Go, with values going both ways in the encoding of row.go.
#include <string.h>

#include "api.h"

static int grow(conn *c, buffer *b, size_t len) {
	if (len > (size_t)c->max_output) return 0;
	char *grown = realloc(b->bytes, 2 * len);
	if (!grown) return 0;
	b->bytes = grown;
	b->cap = 2 * len;
	return 1;
}

static inline int append(conn *c, buffer *b, const void *bytes, size_t len) {
	if (b->len + len > b->cap && !grow(c, b, b->len + len)) return 0;
	if (len) memcpy(b->bytes + b->len, bytes, len);
	b->len += len;
	return 1;
}

int sg_append_string(conn *c, buffer *b, int tag, const void *bytes, uint32_t len) {
	char head[5] = {tag};
	memcpy(head + 1, &len, 4);
	return append(c, b, head, 5) && append(c, b, bytes, len);
}

static int append_value(conn *c, buffer *b, sqlite3_value *v) {
	char cell[9] = {sqlite3_value_type(v)};
	switch (cell[0]) {
	case T_INTEGER:
		memcpy(cell + 1, &(long long){sqlite3_value_int64(v)}, 8);
		return append(c, b, cell, 9);
	case T_REAL:
		memcpy(cell + 1, &(double){sqlite3_value_double(v)}, 8);
		return append(c, b, cell, 9);
	case T_NULL:
		return append(c, b, cell, 1);
	}
	const void *bytes = sqlite3_value_blob(v);
	return sg_append_string(c, b, cell[0], bytes, sqlite3_value_bytes(v));
}

// A row in the log is a blob of its values, and empty where there is no row.
static int append_row(conn *c, sqlite3_value **values, int n) {
	if (!sg_append_string(c, &c->log, T_BLOB, 0, 0)) return 0;
	size_t start = c->log.len;
	for (int i = 0; i < n; i++)
		if (!append_value(c, &c->log, values[i])) return 0;
	memcpy(c->log.bytes + start - 4, &(uint32_t){c->log.len - start}, 4);
	return 1;
}

// sagasim_change(table, how many old values, the old values..., the new values...) is what the TEMP triggers call.
static void log_change(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
	conn *c = sqlite3_user_data(ctx);
	int old = sqlite3_value_int64(argv[1]);
	if (!append_value(c, &c->log, argv[0]) || !append_row(c, argv + 2, old) || !append_row(c, argv + 2 + old, argc - 2 - old))
		sqlite3_result_error_toobig(ctx);
}

// sagasim_among(list, values...) is the place of the values in a list that keyList has made, from 1, or else 0.
static void among(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
	conn *c = sqlite3_user_data(ctx);
	const char *list = sqlite3_value_blob(argv[0]);
	// The end of the log is free to spell the key in.
	size_t start = c->log.len;
	for (int i = 1; i < argc; i++)
		if (!append_value(c, &c->log, argv[i])) return sqlite3_result_error_toobig(ctx);
	size_t len = c->log.len - start;
	c->log.len = start;
	uint32_t low = 0, high = 0;
	if (list) memcpy(&high, list, 4);
	while (low < high) {
		struct { uint32_t offset, len, place; } entry;
		uint32_t middle = (low + high) / 2;
		memcpy(&entry, list + 4 + middle * sizeof entry, sizeof entry);
		// No key begins with another, so the shorter length decides.
		int order = memcmp(c->log.bytes + start, list + entry.offset, len < entry.len ? len : entry.len);
		if (order == 0) return sqlite3_result_int64(ctx, entry.place);
		if (order < 0) high = middle;
		else low = middle + 1;
	}
	sqlite3_result_int64(ctx, 0);
}

int sg_open(conn *c, const char *path, int writes, int max_value, int max_columns) {
	enum { READONLY = 1, READWRITE = 2, CREATE = 4, NOMUTEX = 0x8000, UTF8 = 1, STABLE_PLANS = 1007 };
	int rc = sqlite3_open_v2(path, &c->db, (writes ? READWRITE | CREATE : READONLY) | NOMUTEX, "sagasim");
	if (rc != OK) return rc;
	// Otherwise a statement with a variable in a LIMIT or a LIKE is compiled again each time that it runs.
	sqlite3_db_config(c->db, STABLE_PLANS, 1, (int *)0);
	sg_sandbox(c, max_value, max_columns);
	sg_meter(c);
	rc = sqlite3_create_function(c->db, "sagasim_among", -1, UTF8, c, among, 0, 0);
	if (rc != OK) return rc;
	return sqlite3_create_function(c->db, "sagasim_change", -1, UTF8, c, log_change, 0, 0);
}

void sg_close(conn *c) {
	for (sqlite3_stmt *stmt; (stmt = sqlite3_next_stmt(c->db, 0));) sqlite3_finalize(stmt);
	sqlite3_close(c->db);
	for (int i = 0; i < COSTLY; i++) sqlite3_finalize(c->calls[i].stmt);
	sqlite3_close(c->plain);
	free(c->rows.bytes);
	free(c->log.bytes);
	free(c);
}

static void enter(conn *c, int rights) {
	c->rights = rights;
	c->denied = c->rows.len = c->log.len = 0;
	c->work_left = c->budget;
	c->memory_left = c->max_memory;
	sg_running = rights == TRUSTED ? 0 : c;
}

static void leave(conn *c) {
	c->rights = TRUSTED;
	c->recording = 0;
	sg_running = 0;
}

int sg_prepare(conn *c, const char *sql, int len, int rights, int recording, sqlite3_stmt **stmt, int *used) {
	enum { PERSISTENT = 1 };
	const char *tail = sql;
	enter(c, rights);
	c->recording = recording;
	int rc = sqlite3_prepare_v3(c->db, sql, len, PERSISTENT, stmt, &tail);
	leave(c);
	*used = tail - sql;
	return rc;
}

static int bind(sqlite3_stmt *stmt, const char *p, const char *end) {
	int rc = OK;
	for (int i = 1; p < end && rc == OK; i++) {
		int tag = *p++;
		long long whole;
		double real;
		uint32_t len;
		switch (tag) {
		case T_INTEGER:
			memcpy(&whole, p, 8), p += 8;
			rc = sqlite3_bind_int64(stmt, i, whole);
			break;
		case T_REAL:
			memcpy(&real, p, 8), p += 8;
			rc = sqlite3_bind_double(stmt, i, real);
			break;
		case T_TEXT: case T_BLOB:
			memcpy(&len, p, 4), p += 4;
			rc = tag == T_TEXT ? sqlite3_bind_text(stmt, i, p, len, 0) : sqlite3_bind_blob(stmt, i, p, len, 0);
			p += len;
		}
	}
	return rc;
}

static int collect(conn *c, sqlite3_stmt *stmt) {
	int rc;
	while ((rc = sqlite3_step(stmt)) == ROW) {
		for (int i = 0, n = sqlite3_column_count(stmt); i < n; i++)
			if (!append_value(c, &c->rows, sqlite3_column_value(stmt, i))) return TOOBIG;
		if (!c->row_count++) {
			c->first_len = c->rows.len;
			c->truth = sqlite3_column_double(stmt, 0) != 0;
		}
	}
	return rc == DONE ? OK : rc;
}

// The pointers come as numbers, which cgo does not search for Go's own.
int sg_run(uintptr_t connection, uintptr_t statement, const char *args, size_t len, int rights) {
	conn *c = (conn *)connection;
	sqlite3_stmt *stmt = (sqlite3_stmt *)statement;
	enter(c, rights);
	c->row_count = c->first_len = c->truth = 0;
	int rc = bind(stmt, args, args + len);
	if (rc == OK) rc = collect(c, stmt);
	leave(c);
	c->matched = sqlite3_changes(c->db) > 0;
	sqlite3_reset(stmt);
	// The arguments are Go's memory, which C may not keep.
	if (len) sqlite3_clear_bindings(stmt);
	return rc;
}

int sg_pump(sqlite3_stmt *from, sqlite3_stmt *to, int64_t *count) {
	int rc, n = sqlite3_column_count(from);
	while ((rc = sqlite3_step(from)) == ROW) {
		for (int i = 0; i < n; i++) sqlite3_bind_value(to, i + 1, sqlite3_column_value(from, i));
		sqlite3_step(to);
		if ((rc = sqlite3_reset(to)) != OK) break;
		++*count;
	}
	sqlite3_reset(from);
	sqlite3_clear_bindings(to);
	return rc == DONE ? OK : rc;
}

int sg_backup(conn *from, conn *to) {
	sqlite3_backup *backup = sqlite3_backup_init(to->db, "main", from->db, "main");
	if (!backup) return NOMEM;
	int rc = sqlite3_backup_step(backup, -1);
	sqlite3_backup_finish(backup);
	// Only a backup gives extended codes, whose low byte is the plain one.
	return rc == DONE ? OK : rc & 0xff;
}

// A savepoint never checks deferred foreign keys, so the transaction asks.
int sg_broken_keys(conn *c) {
	enum { DEFERRED_FKS = 10 };
	int broken, unused;
	sqlite3_db_status(c->db, DEFERRED_FKS, &broken, &unused, 0);
	return broken;
}

// TEMP triggers fire either way.
void sg_enforce(conn *c, int on) {
	enum { ENABLE_FKEY = 1002, ENABLE_TRIGGER = 1003 };
	sqlite3_db_config(c->db, ENABLE_FKEY, on, (int *)0);
	sqlite3_db_config(c->db, ENABLE_TRIGGER, on, (int *)0);
}

void sg_explain_triggers(conn *c) {
	enum { TRIGGER_EQP = 1008 };
	sqlite3_db_config(c->db, TRIGGER_EQP, 1, (int *)0);
}
