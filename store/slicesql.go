package store

import (
	"fmt"
	"slices"
	"strings"
)

// program is the SQL that keeps track of one slicing, beside a mirror's copies of its tables.
type program struct {
	// setup makes its tables and triggers. The triggers put each unit that a change may concern in the table of suspects.
	setup    []string
	suspects string
	// everyUnit puts all of them there.
	everyUnit []string
	// load fills the slices of a unit, query asks them, and nulls are queries that find a row while slices do not suffice.
	load  []loadStep
	query string
	nulls []string
}

type loadStep struct {
	sql       string
	takesUnit bool
}

// programmer writes a program.
type programmer struct {
	*slicing
	program
	// whole is the text of the whole query.
	whole tokens
	// routes counts those from a changed row to its units. Nested unions multiply them.
	routes int
}

const maxRoutes = 1000

// newProgram gives nil where slicing would gain nothing. With is what stands before the query.
func newProgram(z *slicing, with, whole tokens) *program {
	p := &programmer{slicing: z, whole: whole}
	p.suspects = quote(fmt.Sprint("suspects ", z.text[0].offset))
	// NUMERIC makes one unit of a key 5.0 and a rowid 5.
	p.addSetup("CREATE TABLE %s (unit NUMERIC PRIMARY KEY) WITHOUT ROWID;", p.suspects)
	p.everyUnit = p.suspectAll()
	var edits []edit
	for _, m := range z.mentions {
		if m.rowid() == "" {
			return nil
		}
		edits = append(edits, m.edits()...)
		if m.summary != nil {
			p.keepSummary(m)
		}
	}
	for _, m := range z.mentions {
		if m.sliced {
			p.loadSlice(m)
		}
		p.watch(m)
	}
	for _, at := range z.strict {
		p.nulls = append(p.nulls, fmt.Sprintf("SELECT 1 FROM %s WHERE %s = %s LIMIT 1", p.lookUp(at, "x"), at.key("x."), nullKey))
	}
	p.query = slices.Concat(with, z.text).edited(edits).sql()
	if p.routes > maxRoutes || len(edits) == 0 && len(z.mentions) > 0 {
		return nil
	}
	return &p.program
}

func (p *programmer) addSetup(format string, names ...any) {
	if sql := fmt.Sprintf(format, names...); !slices.Contains(p.setup, sql) {
		p.setup = append(p.setup, sql)
	}
}

func (m *mention) name(role string) string { return fmt.Sprint(role, " ", m.at.offset) }

// data is the table with all of the mention's rows.
func (m *mention) data() string {
	if m.summary != nil {
		return quote(m.name("summary"))
	}
	return quote(m.table.String())
}

func (m *mention) slice() string { return quote(m.name("slice")) }

// rowid is a name for the rowid of a copy, which has one even if its table has none. It is empty if columns take them all.
func (m *mention) rowid() string {
	for _, name := range rowidNames {
		if m.table.column(name) < 0 {
			return name
		}
	}
	return ""
}

// edits point the query at the mention's slice or summary.
func (m *mention) edits() (edits []edit) {
	if m.summary != nil {
		edits = slices.Clone(m.summary.edits)
	}
	table := m.data()
	if m.sliced {
		table = m.slice()
	} else if m.summary == nil {
		return nil
	}
	if !m.aliased {
		table += " AS " + m.at.text
	}
	return append(edits, edit{tokens{m.at}, table})
}

func (m *mention) own() place { return place{mention: m, columns: m.key} }

// looseKey is the same for any two values that some affinity, or the collation NOCASE, takes for equal.
const (
	nullKey  = "''"
	looseKey = "iif(CAST(%[1]s AS NUMERIC) = %[1]s, CAST(%[1]s AS REAL) + 0.0, ifnull('t' || lower(%[1]s), " + nullKey + "))"
)

// key is the SQL for the key of a row, whose columns have a prefix such as "new.".
func (at place) key(prefix string) string {
	if at.columns == nil {
		return prefix + at.mention.rowid()
	}
	var parts []string
	for _, name := range at.mention.table.names(at.columns) {
		parts = append(parts, fmt.Sprintf(looseKey, prefix+quote(name)))
	}
	return strings.Join(parts, " || ',' || ")
}

// lookUp is an entry for a FROM that finds the rows of a place by their key.
func (p *programmer) lookUp(at place, alias string) string {
	data := at.mention.data()
	if at.columns == nil {
		return data + " AS " + alias
	}
	index := quote(fmt.Sprint(data, " by ", at.columns))
	p.addSetup("CREATE INDEX IF NOT EXISTS %s ON %s (%s);", index, data, at.key(""))
	return fmt.Sprintf("%s AS %s INDEXED BY %s", data, alias, index)
}

// loadSlice makes a table like the copy, with the same rowids and indexes, so that the query meets its rows in the same order.
func (p *programmer) loadSlice(m *mention) {
	columns := quoteAll(m.table.Columns)
	if y := m.summary; y != nil {
		columns = slices.Concat([]string{`"#key"`}, quoteAll(m.table.names(y.kept)), y.counters())
		p.addSetup("CREATE TABLE %s (%s);", m.slice(), strings.Join(y.definitions(m.table), ", "))
	} else {
		p.addSetup("%s %s", m.table.createCopy(m.name("slice")), m.table.indexCopy(m.name("slice")))
	}
	insert := fmt.Sprintf("INSERT OR IGNORE INTO %s (%s, %s) SELECT x.%[2]s, x.* FROM ", m.slice(), m.rowid(), strings.Join(columns, ", "))
	rows := fmt.Sprintf("%s WHERE %s = ", p.lookUp(m.own(), "x"), m.own().key("x."))
	p.load = append(p.load, loadStep{sql: "DELETE FROM " + m.slice()})
	if m.parents == nil {
		p.load = append(p.load, loadStep{insert + rows + "?", true})
	}
	for _, parent := range m.parents {
		p.load = append(p.load, loadStep{sql: insert + parent.mention.slice() + " AS p CROSS JOIN " + rows + parent.key("p.")})
	}
}

func (p *programmer) keepSummary(m *mention) {
	y, table, copied := m.summary, m.data(), quote(m.table.String())
	p.addSetup(`CREATE TABLE %s (%s, UNIQUE ("#key"));`, table, strings.Join(y.definitions(m.table), ", "))
	p.addSetup("%s", y.merge(m.table, table, copied, +1))
	// The row is read from its table, where its columns have their affinities and collations.
	row := func(which string) string {
		return fmt.Sprintf("(SELECT * FROM %s WHERE %s = %s.%[2]s)", copied, m.rowid(), which)
	}
	add, remove := y.merge(m.table, table, row("new"), +1), y.merge(m.table, table, row("old"), -1)
	p.trigger(m, "AFTER INSERT", copied, add)
	p.trigger(m, "BEFORE DELETE", copied, remove)
	if update := p.update(m); update != "" {
		p.trigger(m, "BEFORE "+update, copied, remove)
		p.trigger(m, "AFTER "+update, copied, add)
	}
	p.trigger(m, "AFTER UPDATE", table+` WHEN new."#rows" = 0`, fmt.Sprintf("DELETE FROM %s WHERE %s = new.%[2]s;", table, m.rowid()))
}

// update is the event of an update that the query may notice, or empty.
func (p *programmer) update(m *mention) string {
	for i := range p.whole {
		if p.whole.isStar(i) {
			return "UPDATE"
		}
	}
	if columns := p.whole.columnsNamed(m.table); columns != nil {
		return "UPDATE OF " + strings.Join(quoteAll(m.table.names(columns)), ", ")
	}
	return ""
}

func (p *programmer) trigger(m *mention, event, table string, body ...string) {
	name := quote(m.name(fmt.Sprint("trigger ", len(p.setup))))
	p.addSetup("CREATE TRIGGER %s %s ON %s BEGIN %s END;", name, event, table, strings.Join(body, " "))
}

// watch makes each change to a mention's rows a reason to look at the units whose slices have them.
func (p *programmer) watch(m *mention) {
	var old, fresh, both []string
	if m.sliced {
		old, fresh = p.suspect(m, m.own().key("old."), nil, nil), p.suspect(m, m.own().key("new."), nil, nil)
		both = slices.Concat(old, fresh)
	} else {
		old, fresh, both = p.everyUnit, p.everyUnit, p.everyUnit
	}
	update := p.update(m)
	if m.summary != nil {
		update, both = "UPDATE", fresh
	}
	p.trigger(m, "AFTER INSERT", m.data(), fresh...)
	p.trigger(m, "AFTER DELETE", m.data(), old...)
	if update != "" {
		p.trigger(m, "AFTER "+update, m.data(), both...)
	}
}

// suspect gives a statement for each route from the rows of a mention with some key up to their units. From and where are the route so far.
func (p *programmer) suspect(m *mention, key string, from, where []string) (statements []string) {
	if p.routes++; m.parents == nil || p.routes > maxRoutes {
		return []string{p.addSuspects(key, from, where)}
	}
	for _, parent := range m.parents {
		above := parent.mention
		if slices.Equal(parent.columns, above.key) {
			statements = append(statements, p.suspect(above, key, from, where)...)
			continue
		}
		alias := fmt.Sprint("p", len(from))
		joined := append(slices.Clip(from), p.lookUp(parent, alias))
		matched := append(slices.Clip(where), parent.key(alias+".")+" = "+key)
		statements = append(statements, p.suspect(above, above.own().key(alias+"."), joined, matched)...)
	}
	return statements
}

func (p *programmer) suspectAll() (statements []string) {
	for _, root := range p.roots {
		statements = append(statements, p.addSuspects(root.own().key(""), []string{root.data()}, nil))
	}
	if statements == nil {
		return []string{p.addSuspects("0", nil, nil)}
	}
	return statements
}

// addSuspects uses ON CONFLICT, since the statement that sets a trigger off would overrule an OR IGNORE.
func (p *programmer) addSuspects(key string, from, where []string) string {
	sql := fmt.Sprintf("INSERT INTO %s SELECT %s", p.suspects, key)
	if from != nil {
		sql += " FROM " + strings.Join(from, " CROSS JOIN ")
	}
	return sql + " WHERE " + strings.Join(append(where, "1"), " AND ") + " ON CONFLICT DO NOTHING;"
}
