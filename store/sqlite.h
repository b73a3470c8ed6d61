// The driver compiles SQLite into the program. These are the few calls that the Go side makes on it.
#include <stdint.h>
#include <stdlib.h>

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;

// What a piece of SQL may do.
enum { TRUSTED, SCHEMA, TRANSACTION, QUERY };

// The tags of encoded values are SQLite's own type codes.
enum { T_INTEGER = 1, T_REAL, T_TEXT, T_BLOB, T_NULL };

typedef struct {
	char *bytes;
	size_t len, cap;
} buffer;

// One of the functions of costly.c, on one connection.
enum { COSTLY = 9 };
typedef struct {
	struct conn *c;
	sqlite3_stmt *stmt;
} costly_call;

typedef struct conn {
	sqlite3 *db, *plain;
	costly_call calls[COSTLY];
	int rights, recording, denied;
	int64_t now, budget, work_left, memory_left, max_memory, max_output;
	uint64_t random;

	// The last statement's rows, and the rows that it changed or, while recording, the columns that it touches.
	buffer rows, log;
	int64_t row_count;
	size_t first_len;
	int truth, matched;
} conn;

void sg_configure(void);
int sg_open(conn *c, const char *path, int writes, int max_value, int max_columns);
void sg_close(conn *c);
int sg_prepare(conn *c, const char *sql, int len, int rights, int recording, sqlite3_stmt **stmt, int *used);
int sg_run(uintptr_t connection, uintptr_t statement, const char *args, size_t len, int rights);
int sg_pump(sqlite3_stmt *from, sqlite3_stmt *to, int64_t *count);
int sg_backup(conn *from, conn *to);
int sg_broken_keys(conn *c);
void sg_enforce(conn *c, int on);
void sg_explain_triggers(conn *c);

int sqlite3_finalize(sqlite3_stmt *);
int sqlite3_changes(sqlite3 *);
long long sqlite3_last_insert_rowid(sqlite3 *);
int sqlite3_get_autocommit(sqlite3 *);
int sqlite3_error_offset(sqlite3 *);
int sqlite3_system_errno(sqlite3 *);
const char *sqlite3_errmsg(sqlite3 *);
int sqlite3_stmt_readonly(sqlite3_stmt *);
int sqlite3_column_count(sqlite3_stmt *);
const char *sqlite3_column_name(sqlite3_stmt *, int);
int sqlite3_bind_parameter_count(sqlite3_stmt *);
const char *sqlite3_bind_parameter_name(sqlite3_stmt *, int);
void sqlite3_set_last_insert_rowid(sqlite3 *, long long);
int sqlite3_table_column_metadata(sqlite3 *, const char *, const char *, const char *, const char **, const char **, int *, int *, int *);
