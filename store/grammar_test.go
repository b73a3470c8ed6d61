package store

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar has the choices for each <symbol>, with " | " between them. A choice that is written twice comes twice as often.
type grammar map[string]string

var nonterminal = regexp.MustCompile(`<[a-z]+>`)

func (g grammar) expand(dice *rand.Rand, text string) string {
	return nonterminal.ReplaceAllStringFunc(text, func(symbol string) string {
		rule, ok := g[strings.Trim(symbol, "<>")]
		if !ok {
			panic("no rule for " + symbol)
		}
		choices := strings.Split(rule, " | ")
		return g.expand(dice, strings.TrimSpace(choices[dice.IntN(len(choices))]))
	})
}

// The tables share their columns, so that any expression fits either, and names can be mistaken in a join.
// No key is the rowid, as that would store the rows in one order.
const shuffledTables = `
CREATE TABLE t (id TEXT PRIMARY KEY, n INTEGER CHECK (n < 9), r REAL, s TEXT, loose, end INTEGER, one INTEGER UNIQUE);
CREATE TABLE u (id TEXT, n INTEGER, r REAL, s TEXT, loose, end INTEGER, one INTEGER);`

// sqlGrammar has few values, so that ties are common, and only numbers whose sums are exact.
var sqlGrammar = grammar{
	"cells": "<whole>, <real>, <text>, <loose>, <whole>",
	"whole": "0 | 1 | 2 | 3 | 1 | 2 | NULL",
	"real":  "0.5 | 1 | 2 | NULL",
	"text":  "'x' | 'y' | 'X' | 'x' | NULL",
	"loose": "1 | 1.0 | 1 | 1.0 | 3 | 3.0 | NULL",
	"key":   "'a' | 'b' | 'c' | 'z'",

	"table":   "t | u",
	"column":  "n | n | n | r | s | s | loose | loose | end | id | one",
	"unique":  "id | one",
	"compare": "= | > | < | <> | IS",
	"value":   "<column> | <column> | <column> | <column> | <column> | <column> | <column> / 2 | coalesce(<column>, <loose>) | <odd>",
	"odd":     `rowid | "rowid" | typeof(loose) | s COLLATE NOCASE | row_number() OVER () | max(n, r) | n IS DISTINCT FROM r | random() % 2`,
	"fold":    "count | sum | min | max | total | avg",
	"total":   "count(*) | <fold>(<value>) | <fold>(<column>) | <fold>(<column>) | <fold>(DISTINCT <column>) | <oddtotal>",
	"oddtotal": `group_concat(s) | "group_concat"(s) | "max"(loose) | json_group_array(n) | count(*) FILTER (WHERE n > 1) | ` +
		"<column> + count(*)",

	"test":  "<plain> | <plain> | <plain> | <plain> AND <plain> | <plain> OR <plain> | <nested>",
	"plain": "<value> <compare> <whole> | n > 0 | s = <text> | id = <key> | <column> IS NOT NULL",
	"nested": "<column> IN (<set>) | <column> NOT IN (<set>) | EXISTS (<set>) | <column> <compare> (<scalar>) | " +
		"EXISTS (SELECT 1 FROM u AS o WHERE o.n = t.n + 1)",
	"where":  " |  | WHERE <test> | WHERE <test> | WHERE id = <key>",
	"order":  " |  |  |  | ORDER BY <column> | ORDER BY <column>, <column> DESC | ORDER BY <column> LIMIT 1 | LIMIT 2",
	"having": " | HAVING <total> <compare> <whole> | HAVING <value> <compare> <whole>",
	"side":   "t | u",
	"join":   "t JOIN u ON t.<column> = u.<column> | t LEFT JOIN u USING (<column>) | t, u",
	"merge":  "UNION | UNION ALL | EXCEPT | INTERSECT",

	"set": "SELECT <value> FROM <table> <where> <order> | SELECT DISTINCT <value> FROM <table> <where> | <groups> | <groups> | " +
		"SELECT <value> FROM t <merge> SELECT <value> FROM u | SELECT <side>.<column> FROM <join> | SELECT <total> FROM <table>",
	"groups": "SELECT <column> FROM <table> GROUP BY <column> <having> <order> | SELECT <total> FROM <table> GROUP BY <value> <having> | " +
		"SELECT n FROM <table> GROUP BY n <having> | SELECT n FROM <table> GROUP BY s ORDER BY <column> | " +
		"SELECT <total> AS <alias> FROM <source> GROUP BY s HAVING <alias> <compare> <whole> | " +
		"SELECT <side>.n FROM <join> GROUP BY <side>.n | SELECT count(*) FROM <join> GROUP BY <side>.n HAVING <side>.n <compare> <whole> | " +
		"SELECT n + (SELECT 0 * count(n)) FROM <table>",
	"alias":  "n | m",
	"source": "t | u | (SELECT * FROM t) | (SELECT *, n AS m FROM u)",
	"scalar": "SELECT <total> FROM <table> <where> | SELECT <total> FROM <table> <where> | SELECT <value> FROM <table> <where> <order> | " +
		"SELECT <value> FROM t WHERE id = <key> | SELECT <value> FROM <table> WHERE one = <whole> | " +
		"SELECT sum((SELECT o.n FROM <table> o WHERE o.<column> = <side>.<column>)) FROM <table> | SELECT <fold>(<side>.<column>) FROM <join> | SELECT count(*) FROM (<set>)",
	"select": "<scalar> | <scalar> | <set> | SELECT (<scalar>) AS v | SELECT <whole> IN (<set>) AS v | SELECT <whole> IN (<groups>) AS v | " +
		"SELECT EXISTS (<groups>) AS v | SELECT <fold>(n) AS v FROM (<groups>) | SELECT <quantifier> *, <total> FROM <table> | " +
		"SELECT n FROM t WHERE <plain> ORDER BY s AND id = <key>",
	"quantifier": " | ALL | DISTINCT",

	"or":        " |  |  | OR IGNORE | OR REPLACE",
	"assign":    "n = n + <whole> | <column> = <value> | one = one + 1 | one = <whole> | n = (<scalar>) | n = (SELECT sum(o.n) FROM t AS o WHERE o.s = t.s)",
	"returning": " |  |  | RETURNING <value> | RETURNING n AS v, id | RETURNING n AND id = <key>",
	"upsert":    " | ON CONFLICT DO NOTHING | ON CONFLICT (id) DO UPDATE SET <assign> | ON CONFLICT (one) DO UPDATE SET n = excluded.n",
	"row":       "(<key>, <cells>, <whole>)",
	"write": "UPDATE <or> <table> SET <assign> <where> <returning> | UPDATE <table> SET <assign> <where> <returning> | " +
		"UPDATE u SET n = t.n FROM t WHERE t.<unique> = u.<column> | " +
		"UPDATE t SET n = u.n FROM u WHERE t.<column> = u.<column> | DELETE FROM <table> <where> <returning> | " +
		"INSERT <or> INTO <table> VALUES <row>, <row> <returning> | INSERT INTO t VALUES <row> <upsert> <returning> | " +
		"INSERT <or> INTO t SELECT * FROM u WHERE <test> <upsert> | INSERT INTO u (n) VALUES ((<scalar>))",
	"body":  "<select> | <select> | <select> | <write> | <write> | <write>; <select> | SELECT (<scalar>) AS v; UPDATE u SET loose = :v <where>",
	"guard": " |  |  |  |  |  |  | <scalar>",
	"query": "<set> | <groups> | SELECT 1 WHERE <whole> IN (<groups>) | SELECT 1 WHERE (<scalar>) <compare> <whole> | SELECT * FROM t WHERE <test>",

	"amount": ":a | :a | :a | 1 | :a * 2 | r | n | (SELECT count(*) FROM u) | (SELECT sum(end) FROM t) | :a > 2 | :a & 2 | :a IS NULL",
	"picked": " | WHERE id = :k | WHERE id = :k | WHERE s = 'x' | WHERE n > :a",
	"step": "UPDATE <table> SET n = n + <amount> <picked> | UPDATE <table> SET n = n - <amount>, end = end + :a <picked> | " +
		"UPDATE <table> SET n = n + :a <picked> | UPDATE <or> t SET n = n + :a * 3 | UPDATE <table> SET n = <amount> <picked> | " +
		"UPDATE t SET n = n * 2 + :a | DELETE FROM <table> <picked> | INSERT INTO u (id, n) VALUES (:k, <amount>) | " +
		"INSERT <or> INTO t (id, n) VALUES ('z', :a) | INSERT INTO t (id, n) VALUES ('z', :a) ON CONFLICT DO UPDATE SET n = n + 1 | " +
		"INSERT INTO u SELECT * FROM t <picked>",
	"steps": "<step> | <step>; <step> | SELECT * FROM t WHERE id = 'a'; UPDATE t SET n = n + :n * :a",
}
