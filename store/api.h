// The rest of SQLite's C interface that this package uses. The driver ships its header under a private name.
#include "sqlite.h"

typedef struct sqlite3_value sqlite3_value;
typedef struct sqlite3_context sqlite3_context;
typedef struct sqlite3_backup sqlite3_backup;
typedef void (*sql_function)(sqlite3_context *, int, sqlite3_value **);

enum { OK = 0, DENY = 1, NOMEM = 7, TOOBIG = 18, ROW = 100, DONE = 101 };

typedef struct {
	void *(*malloc)(int);
	void (*free)(void *);
	void *(*realloc)(void *, int);
	int (*size)(void *);
	int (*round_up)(int);
	int (*init)(void *);
	void *shutdown, *data;
} sqlite3_mem_methods;

typedef struct sqlite3_vfs {
	int version, file_size, max_path;
	struct sqlite3_vfs *next;
	const char *name;
	void *data, *files_and_libraries[10], *current_time, *last_error;
	int (*current_time_ms)(struct sqlite3_vfs *, long long *);
	void *system_calls[3];
} sqlite3_vfs;

int sqlite3_config(int, ...);
int sqlite3_db_config(sqlite3 *, int, ...);
int sqlite3_test_control(int, ...);
int sqlite3_db_status(sqlite3 *, int, int *, int *, int);
int sqlite3_limit(sqlite3 *, int, int);
sqlite3_vfs *sqlite3_vfs_find(const char *);
int sqlite3_vfs_register(sqlite3_vfs *, int);
int sqlite3_open_v2(const char *, sqlite3 **, int, const char *);
int sqlite3_close(sqlite3 *);
sqlite3_stmt *sqlite3_next_stmt(sqlite3 *, sqlite3_stmt *);
int sqlite3_prepare_v3(sqlite3 *, const char *, int, unsigned, sqlite3_stmt **, const char **);
int sqlite3_step(sqlite3_stmt *);
int sqlite3_reset(sqlite3_stmt *);
int sqlite3_clear_bindings(sqlite3_stmt *);
int sqlite3_bind_int64(sqlite3_stmt *, int, long long);
int sqlite3_bind_double(sqlite3_stmt *, int, double);
int sqlite3_bind_text(sqlite3_stmt *, int, const char *, int, void (*)(void *));
int sqlite3_bind_blob(sqlite3_stmt *, int, const void *, int, void (*)(void *));
int sqlite3_bind_value(sqlite3_stmt *, int, const sqlite3_value *);
sqlite3_value *sqlite3_column_value(sqlite3_stmt *, int);
double sqlite3_column_double(sqlite3_stmt *, int);
int sqlite3_value_type(sqlite3_value *);
long long sqlite3_value_int64(sqlite3_value *);
double sqlite3_value_double(sqlite3_value *);
const void *sqlite3_value_blob(sqlite3_value *);
int sqlite3_value_bytes(sqlite3_value *);
void *sqlite3_user_data(sqlite3_context *);
void sqlite3_result_int64(sqlite3_context *, long long);
void sqlite3_result_blob(sqlite3_context *, const void *, int, void (*)(void *));
void sqlite3_result_error_toobig(sqlite3_context *);
void sqlite3_result_error(sqlite3_context *, const char *, int);
void sqlite3_result_error_code(sqlite3_context *, int);
void sqlite3_result_value(sqlite3_context *, sqlite3_value *);
int sqlite3_create_function(sqlite3 *, const char *, int, int, void *, sql_function, sql_function, void (*)(sqlite3_context *));
int sqlite3_set_authorizer(sqlite3 *, int (*)(void *, int, const char *, const char *, const char *, const char *), void *);
void sqlite3_progress_handler(sqlite3 *, int, int (*)(void *), void *);
int sqlite3_stricmp(const char *, const char *);
int sqlite3_strnicmp(const char *, const char *, int);
sqlite3_backup *sqlite3_backup_init(sqlite3 *, const char *, sqlite3 *, const char *);
int sqlite3_backup_step(sqlite3_backup *, int);
int sqlite3_backup_finish(sqlite3_backup *);

// Shared by the C files.
extern __thread conn *sg_running;
extern const sqlite3_mem_methods sg_heap;
void sg_sandbox(conn *c, int max_value, int max_columns);
void sg_meter(conn *c);
int sg_append_string(conn *c, buffer *b, int tag, const void *bytes, uint32_t len);
