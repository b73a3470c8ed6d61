// The walls around users' SQL: what it may touch, how much it may spend, and a clock and dice that repeat.
#include <string.h>
#include <time.h>

#include "api.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

// SQLite's allocator and clock get no connection, so they find it here.
__thread conn *sg_running;

enum { OPS_PER_TICK = 1000 };

static int tick(void *p) {
	conn *c = p;
	return c == sg_running && (c->work_left -= OPS_PER_TICK) < 0;
}

// A run begins at the Unix epoch, given here in Julian milliseconds.
static int virtual_time(sqlite3_vfs *vfs, long long *ms) {
	*ms = 210866760000000LL + (sg_running ? sg_running->now : 0);
	return OK;
}

#ifdef _WIN32
static int utc(const void *t, void *tm) { return gmtime_s(tm, t); }
#else
static int utc(const void *t, void *tm) { return !gmtime_r(t, tm); }
#endif

void sg_configure(void) {
	enum { CONFIG_MALLOC = 4, CONFIG_MEMSTATUS = 9, CONFIG_LOOKASIDE = 13, TESTCTRL_LOCALTIME = 18, FILE_SIZE = 256 };
#ifdef __GLIBC__
	// Otherwise a database that grows makes a system call for every other page.
	mallopt(M_TOP_PAD, 64 << 20);
#endif
	sqlite3_config(CONFIG_MEMSTATUS, 0);
	sqlite3_config(CONFIG_MALLOC, &sg_heap);
	// Each write makes a frame for the trigger that logs it, which is too large for the default slots of 1200 bytes.
	sqlite3_config(CONFIG_LOOKASIDE, 4096, 24);

	static sqlite3_vfs vfs;
	vfs = *sqlite3_vfs_find(0);
	vfs.name = "sagasim";
	// Each temporary table pays for room for the platform's handle of a file, so all platforms ask for the same.
	if (vfs.file_size < FILE_SIZE) vfs.file_size = FILE_SIZE;
	vfs.current_time_ms = virtual_time;
	sqlite3_vfs_register(&vfs, 0);
	// The 'localtime' modifier must not depend on the machine.
	sqlite3_test_control(TESTCTRL_LOCALTIME, 2, utc);
}

// SplitMix64.
static uint64_t roll(conn *c) {
	uint64_t z = c->random += 0x9e3779b97f4a7c15u;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
	z = (z ^ z >> 27) * 0x94d049bb133111ebu;
	return z ^ z >> 31;
}

static void seeded_random(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
	sqlite3_result_int64(ctx, roll(sqlite3_user_data(ctx)));
}

static void seeded_randomblob(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
	conn *c = sqlite3_user_data(ctx);
	long long n = sqlite3_value_int64(argv[0]);
	if (n < 1) n = 1;
	unsigned char *bytes = n <= sqlite3_limit(c->db, 0, -1) ? malloc(n) : 0;
	if (!bytes) return sqlite3_result_error_toobig(ctx);
	c->work_left -= n;
	for (long long i = 0; i < n; i++) bytes[i] = roll(c);
	sqlite3_result_blob(ctx, bytes, n, free);
}

enum {
	CREATE_INDEX = 1, CREATE_TABLE = 2, CREATE_TRIGGER = 7, CREATE_VIEW = 8, DELETE = 9, DROP_INDEX = 10, DROP_TABLE = 11,
	DROP_TRIGGER = 16, DROP_VIEW = 17, INSERT = 18, READ = 20, SELECT = 21, UPDATE = 23, ALTER_TABLE = 26, REINDEX = 27,
	FUNCTION = 31, RECURSIVE = 33
};

static int allowed(int rights, int action, const char *a, const char *b, const char *database) {
	switch (action) {
	case SELECT: case RECURSIVE:
		return 1;
	case READ:
		return sqlite3_strnicmp(a, "pragma_", 7) != 0;
	case FUNCTION:
		return sqlite3_stricmp(b, "load_extension") && sqlite3_stricmp(b, "fts3_tokenizer") && sqlite3_stricmp(b, "total_changes");
	case INSERT: case UPDATE: case DELETE:
		// The first use of json_each asks to update the schema table, which SQLite itself guards.
		return rights != QUERY || (action == UPDATE && !strcmp(a, "sqlite_master"));
	case CREATE_INDEX: case CREATE_TABLE: case CREATE_TRIGGER: case CREATE_VIEW: case REINDEX:
	case DROP_INDEX: case DROP_TABLE: case DROP_TRIGGER: case DROP_VIEW:
		return rights == SCHEMA && !strcmp(database, "main");
	case ALTER_TABLE:
		return rights == SCHEMA;
	}
	return 0;
}

static int authorize(void *p, int action, const char *a, const char *b, const char *database, const char *inside) {
	conn *c = p;
	if (c->rights == TRUSTED) return OK;
	if (!allowed(c->rights, action, a, b, database)) {
		c->denied = action;
		return DENY;
	}
	if (c->recording && (action == READ || action == INSERT || action == UPDATE || action == DELETE)) {
		const char *words[] = {action == READ ? "read" : action == INSERT ? "insert" : action == UPDATE ? "update" : "delete", a, b, inside};
		for (int i = 0; i < 4; i++)
			if (!sg_append_string(c, &c->log, T_TEXT, words[i], words[i] ? strlen(words[i]) : 0)) return DENY;
	}
	return OK;
}

void sg_sandbox(conn *c, int max_value, int max_columns) {
	enum { LIMIT_LENGTH = 0, LIMIT_COLUMN = 2, LIMIT_ATTACHED = 7, DEFENSIVE = 1010, DQS_DML = 1013, DQS_DDL = 1014, UTF8 = 1 };
	sqlite3_limit(c->db, LIMIT_LENGTH, max_value);
	sqlite3_limit(c->db, LIMIT_COLUMN, max_columns);
	sqlite3_limit(c->db, LIMIT_ATTACHED, 0);
	sqlite3_db_config(c->db, DEFENSIVE, 1, (int *)0);
	// Otherwise a misspelt "name" silently becomes a string.
	sqlite3_db_config(c->db, DQS_DML, 0, (int *)0);
	sqlite3_db_config(c->db, DQS_DDL, 0, (int *)0);
	sqlite3_create_function(c->db, "random", 0, UTF8, c, seeded_random, 0, 0);
	sqlite3_create_function(c->db, "randomblob", 1, UTF8, c, seeded_randomblob, 0, 0);
	sqlite3_progress_handler(c->db, OPS_PER_TICK, tick, c);
	sqlite3_set_authorizer(c->db, authorize, c);
}
