package store

// The idioms of PostgreSQL and MySQL. They only explain an error, and never cause one: misread.go has those that SQLite accepts.

const (
	nowAdvice        = "the virtual time is :now, in milliseconds, or `datetime('now')`"
	numberAdvice     = "declare the column as `INTEGER PRIMARY KEY`, which SQLite numbers"
	fractionAdvice   = "for a fraction from 0 to 1, write `(abs(random() % 1000000) / 1e6)`"
	isolationAdvice  = "delete the statement, and set the design key `isolation`"
	differenceAdvice = "`unixepoch(later) - unixepoch(earlier)` gives the seconds between two times"
	unsignedAdvice   = "SQLite does not enforce UNSIGNED, so write `CHECK (column >= 0)` in its place"
	defaultAdvice    = "leave the column out of the INSERT, or write its default value"
	deleteAdvice     = "write `DELETE FROM a WHERE EXISTS (SELECT 1 FROM b WHERE ...)`"
	joinAdvice       = "write `UPDATE {1} SET ... FROM other WHERE ...`"
	regexpAdvice     = "SQLite has no regular expressions, so use `LIKE` or `GLOB`"
	noSession        = "delete the statement: SQLite has no session settings"
	noUsers          = "delete the statement: SQLite has no users"
	oneDatabase      = "delete the statement: a service has one database, with one schema"
	noRoutines       = "SQLite has no stored routines, so put the statements in a step or a trigger"
	moveConstraint   = "move the constraint into the table's `CREATE TABLE`"
	changeColumn     = "change the column in its `CREATE TABLE`"
	lockRow          = "for a lock that outlasts a step, write a row, and `wait` until there is none"
	noLocks          = "delete the statement: a serializable transaction needs no lock; " + lockRow
)

// statementIdioms are whole statements, whose patterns match from their start.
var statementIdioms = []idiom{
	{"\\", "\\", "delete this line, which is for psql"},
	{"#", "#", "begin a comment with `--`"},
	{"DELIMITER", "DELIMITER", "delete this line, and end each statement with `;`, in a trigger too"},
	{"SET TRANSACTION", "SET SESSION|GLOBAL|LOCAL? CHARACTERISTICS? AS? TRANSACTION", isolationAdvice},
	{"ISOLATION LEVEL", "BEGIN|START ... ISOLATION LEVEL", isolationAdvice},
	{"START TRANSACTION", "START TRANSACTION", "delete it and its COMMIT: this SQL is one transaction already"},
	{"SET @name", "SET @ <name>", "a result's column defines a variable: write `SELECT ... AS {1}`, and then `:{1}`"},
	{"SET", "SET", noSession},
	{"set_config", "SELECT pg_catalog? .? set_config (", noSession},
	{"USE", "USE <name>", oneDatabase},
	{"CREATE SCHEMA", "CREATE SCHEMA|DATABASE", oneDatabase},
	{"OWNER TO", "ALTER ... OWNER TO", noUsers},
	{"GRANT", "GRANT|REVOKE", noUsers},
	{"COMMENT ON", "COMMENT ON", "delete the statement, or make it a `--` comment"},
	{"CREATE EXTENSION", "CREATE EXTENSION", "delete the statement: SQLite has no extensions here"},
	{"CREATE SEQUENCE", "CREATE|ALTER|DROP SEQUENCE", "delete the statement, and " + numberAdvice},
	{"setval", "SELECT pg_catalog? .? setval (", "delete the statement: an `INTEGER PRIMARY KEY` goes on from the highest in its table"},
	{"CREATE TYPE", "CREATE TYPE|DOMAIN",
		"delete the statement, and declare such a column as `TEXT CHECK (column IN ('a', 'b'))` or the like"},
	{"CREATE FUNCTION", "CREATE OR? REPLACE? FUNCTION|PROCEDURE", noRoutines},
	{"CALL", "CALL|DO", noRoutines},
	{"EXECUTE FUNCTION", "CREATE ... EXECUTE FUNCTION|PROCEDURE", "a trigger holds its own statements: write `FOR EACH ROW BEGIN ...; END`"},
	{"COPY", "COPY <name>", "write `INSERT INTO ... VALUES (...)`, as `pg_dump --inserts` does"},
	{"AS IDENTITY", "ALTER TABLE ... AS IDENTITY", "delete the statement, and " + numberAdvice},
	{"nextval", "ALTER TABLE ... DEFAULT nextval", "delete the statement, and " + numberAdvice},
	{"ADD CONSTRAINT", "ALTER TABLE ... ADD CONSTRAINT <name> PRIMARY|UNIQUE|FOREIGN", moveConstraint},
	{"ADD CONSTRAINT", "ALTER TABLE ... ADD PRIMARY|UNIQUE|FOREIGN", moveConstraint},
	{"ALTER COLUMN", "ALTER TABLE ... ALTER COLUMN? <name> SET? DEFAULT|TYPE|DATA", changeColumn},
	{"KEY", "ALTER TABLE <name> ADD KEY|INDEX <name> ( <name>", "write `CREATE INDEX {2} ON {1} (...)`"},
	{"ALTER COLUMN", "ALTER TABLE <name> MODIFY|CHANGE", changeColumn},
	{"TRUNCATE", "TRUNCATE TABLE? ONLY? <name>", "write `DELETE FROM {1}`"},
	{"LOCK TABLE", "LOCK|UNLOCK", noLocks},
	{"pg_advisory_xact_lock", "SELECT pg_advisory_xact_lock (", noLocks},
	{"MERGE", "MERGE INTO", "write `INSERT ... ON CONFLICT (key) DO UPDATE SET column = excluded.column`"},
	{"NOTIFY", "NOTIFY|LISTEN", "delete the statement: a step publishes STEP.done, and a handler has `emit`"},
}

// tableIdioms are parts of definitions.
var tableIdioms = []idiom{
	{"public.", "public .", "leave out `public.`: a service has one schema"},
	{"AUTO_INCREMENT", "AUTO_INCREMENT !=", numberAdvice},
	{"AS IDENTITY", "GENERATED ALWAYS? BY? DEFAULT? AS IDENTITY", numberAdvice},
	{"nextval", "nextval|currval <args>", numberAdvice + "; leave it out of the INSERT, and read it with `RETURNING`"},
	{"ENGINE=", ") ENGINE|AUTO_INCREMENT|DEFAULT|CHARSET|COMMENT CHARSET? =", "delete the options after the table's closing parenthesis"},
	{"ENUM", "<name> ENUM <args>", "write `{1} TEXT CHECK ({1} IN ({2}))`"},
	{"UNIQUE KEY", "UNIQUE KEY|INDEX <name> <args>", "write `UNIQUE ({2})`"},
	{"UNIQUE KEY", "UNIQUE KEY", "write `UNIQUE`, without KEY"},
	{"ON UPDATE CURRENT_TIMESTAMP", "ON UPDATE CURRENT_TIMESTAMP|now", "delete it, and set the column to `CURRENT_TIMESTAMP` in each UPDATE"},
	{"CHARACTER SET", "CHARACTER SET <name> !=", "delete it: all text is UTF-8"},
	{"UNSIGNED", ") UNSIGNED", unsignedAdvice},
	{"UNSIGNED", "INT|INTEGER|BIGINT|MEDIUMINT|SMALLINT|TINYINT UNSIGNED", unsignedAdvice},
	{"WITH TIME ZONE", ") WITH|WITHOUT TIME ZONE", "declare the column as `TEXT`: all times are UTC"},
	{"USING btree", "USING btree|hash|gin|gist|brin", "leave out USING and its method"},
	{"CONCURRENTLY", "INDEX CONCURRENTLY !ON <any>", "leave out CONCURRENTLY"},
	{"CREATE INDEX ON", "CREATE UNIQUE? INDEX ON", "give the index a name: `INDEX name ON`"},
	{"CREATE OR REPLACE", "CREATE OR REPLACE", "leave out OR REPLACE"},
	{"CASCADE", "^ DROP ... CASCADE", "leave out CASCADE"},
	{"ALTER TABLE ONLY", "ALTER TABLE ONLY <name> ADD|ALTER", "leave out ONLY"},
}

// clauseIdioms are parts of queries and changes.
var clauseIdioms = []idiom{
	{"INSERT IGNORE", "INSERT IGNORE", "write `INSERT OR IGNORE`, or `ON CONFLICT DO NOTHING` to pass over duplicates alone"},
	{"ON DUPLICATE KEY UPDATE", "ON DUPLICATE KEY UPDATE", "write `ON CONFLICT DO UPDATE SET`, and `excluded.column` for VALUES(column)"},
	{"ON CONFLICT ON CONSTRAINT", "ON CONFLICT ON CONSTRAINT <name>", "name the columns of {1}: `ON CONFLICT (a, b)`"},
	{"INSERT ... SET", "INTO <name> SET", "write `INTO {1} (a, b) VALUES (1, 2)`"},
	{"DEFAULT", "(|,|= DEFAULT ,|)|WHERE", defaultAdvice},
	{"DEFAULT", "= DEFAULT", defaultAdvice},
	{"DELETE ... USING", "DELETE FROM ... USING !(", deleteAdvice},
	{"DELETE ... JOIN", "DELETE <name> FROM", deleteAdvice},
	{"UPDATE ... JOIN", "^ UPDATE <name> AS? <name> INNER|LEFT? JOIN", joinAdvice},
	{"UPDATE ... JOIN", "^ UPDATE <name> INNER|LEFT? JOIN", joinAdvice},
	{"UPDATE t alias", "^ UPDATE !OR <name> !SET <name> SET", "write `UPDATE {1} AS {2}`"},
	{"UPDATE t alias", "^ DELETE FROM <name> !WHERE <name> WHERE", "write `DELETE FROM {1} AS {2}`"},
	{"SET t.column", "UPDATE ... SET <any> . <any> =", "write `SET {2} =`, without the table"},
	{"UPDATE ... LIMIT", "^ UPDATE|DELETE ... ORDER|LIMIT",
		"pick the rows with a subquery: `WHERE rowid IN (SELECT rowid FROM ... ORDER BY ... LIMIT 1)`"},
	{"WITH ... AS (UPDATE", "AS ( INSERT|UPDATE|DELETE",
		"make it a statement of its own: each column of the first row of its `RETURNING` is a variable, such as `:id`, in the next"},
	{"SELECT ... INTO", "^ SELECT ... INTO", "a result's column defines a variable: write `SELECT ... AS name`, and then `:name`"},
	{"DISTINCT ON", "DISTINCT ON <args>",
		"select `row_number() OVER (PARTITION BY {1} ORDER BY ...)` in a subquery, and keep the rows where it is 1"},
	{"FETCH FIRST", "FETCH FIRST|NEXT ROW|ROWS ONLY", "write `LIMIT 1`"},
	{"FETCH FIRST", "OFFSET <any> ROW|ROWS FETCH FIRST|NEXT <any> ROW|ROWS", "write `LIMIT {2} OFFSET {1}`"},
	{"FETCH FIRST", "FETCH FIRST|NEXT <any> ROW|ROWS", "write `LIMIT {1}`"},
	{"LATERAL", "JOIN|, LATERAL <args>", "use a subquery for each of its columns"},
	{"FROM dual", "FROM dual", "leave out FROM dual"},
	{"ILIKE", "ILIKE !,|)|=|FROM <any>", "write `LIKE`, which ignores the case of ASCII letters"},
	{"REGEXP", "REGEXP|RLIKE|~|~*|!~ <text>", regexpAdvice},
	{"REGEXP", "SIMILAR TO", regexpAdvice},
	{"= ANY", "= ANY|SOME <args>", "write `IN (a, b)` or `IN (SELECT ...)`, or for a JSON array `IN (SELECT value FROM json_each(...))`"},
	{"<> ALL", "<>|!= ALL <args>", "write `NOT IN (a, b)` or `NOT IN (SELECT ...)`"},
	{"<=>", "<=>", "write `IS`"},
	{"@>", "@>|<@", "compare one value, as in `doc ->> 'key' = 'value'`, or look in `json_each(doc)`"},
	{"#>>", "#>|#>>", "write `->` or `->>` with a path such as `'$.a.b'`"},
	{"AT TIME ZONE", "AT TIME ZONE", "leave it out: all times are UTC"},
	{"SEPARATOR", "SEPARATOR <text>", "give it as a second argument: `group_concat(value, {1})`"},
	{"LOCALTIMESTAMP", "LOCALTIMESTAMP|UTC_TIMESTAMP !(", nowAdvice},
}

// functionIdioms are calls.
var functionIdioms = []idiom{
	{"now()", "now|clock_timestamp|transaction_timestamp|statement_timestamp|sysdate|utc_timestamp|CURRENT_TIMESTAMP <args>", nowAdvice},
	{"CURDATE", "curdate|utc_date|CURRENT_DATE <args>", "write `date('now')`"},
	{"UNIX_TIMESTAMP", "unix_timestamp <args>", "write `unixepoch({1})`"},
	{"FROM_UNIXTIME", "from_unixtime|to_timestamp <args>", "for seconds, write `datetime({1}, 'unixepoch')`"},
	{"DATEDIFF", "datediff <args>", "write `julianday(date(a)) - julianday(date(b))`"},
	{"TIMESTAMPDIFF", "timestampdiff ( " + timeUnits, differenceAdvice},
	{"age", "age <args>", differenceAdvice},
	{"to_char", "to_char|date_format <args>", "write `strftime('%Y-%m-%d %H:%M:%S', time)` or the like"},
	{"GREATEST", "greatest <args>", "write `max({1})`, which is NULL if any of them is"},
	{"LEAST", "least <args>", "write `min({1})`, which is NULL if any of them is"},
	{"gen_random_uuid", "gen_random_uuid|uuid_generate_v4|uuidv4|uuid <args>", "write `lower(hex(randomblob(16)))`"},
	{"RAND", "rand <args>", fractionAdvice},
	{"ROW_COUNT", "row_count <args>", "write `changes()`"},
	{"LAST_INSERT_ID", "last_insert_id|lastval <args>", "write `last_insert_rowid()`, or end the INSERT with `RETURNING id`"},
	{"bool_and", "bool_and|every <args>", "write `min({1})`"},
	{"bool_or", "bool_or <args>", "write `max({1})`"},
	{"array_agg", "array_agg|json_agg|jsonb_agg|json_arrayagg <args>", "write `json_group_array({1})`"},
	{"jsonb_object_agg", "json_object_agg|jsonb_object_agg|json_objectagg <args>", "write `json_group_object({1})`"},
	{"jsonb_build_object", "json_build_object|jsonb_build_object <args>", "write `json_object({1})`"},
	{"jsonb_build_array", "json_build_array|jsonb_build_array <args>", "write `json_array({1})`"},
	{"jsonb_array_elements", "json_array_elements|jsonb_array_elements|json_array_elements_text|jsonb_array_elements_text|unnest <args>",
		"select from `json_each({1})`, whose column `value` holds each element"},
	{"jsonb_array_length", "jsonb_array_length|json_length|cardinality <args>", "write `json_array_length({1})`"},
	{"JSON_UNQUOTE", "json_unquote <args>", "leave it out: `->>` and json_extract give text without its quotes"},
	{"generate_series", "generate_series <args>",
		"begin with `WITH RECURSIVE series(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series WHERE n < 10)` or the like"},
	{"floor", "floor <args>", "write `CAST({1} AS INTEGER)`, which is the same unless the number is negative"},
	{"ceil", "ceil|ceiling <args>", "write `(CAST({1} AS INTEGER) + ({1} > CAST({1} AS INTEGER)))`"},
	{"mod", "mod <args>", "write `a % b`"},
	{"char_length", "char_length|character_length <args>", "write `length({1})`"},
	{"left", "left <args>", "write `substr(text, 1, n)`"},
	{"right", "right <args>", "write `substr(text, -n)`"},
	{"strpos", "strpos <args>", "write `instr({1})`"},
	{"position", "position|locate <args>", "write `instr(text, part)`"},
	{"pg_sleep", "pg_sleep|sleep <args>", "delete it: a transaction takes no time, so use a `delay` fault or a handler's `delay`"},
	{"pg_advisory_lock", "pg_advisory_lock|pg_try_advisory_lock|pg_try_advisory_xact_lock|get_lock <args>", lockRow},
}
