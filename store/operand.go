package store

// Operand is a constant of some SQL. Numbers that are multiplied, as in 7 * 24 * 3600, count as one.
type Operand struct {
	Value Value
	// Beside has the words of the condition in which it stands, in lower case.
	Beside []string
}

// Operands lists those of some SQL, in order.
func Operands(sql string) (all []Operand) {
	ts := lex(sql)
	ends := ts.conditionEnds()
	for i, t := range ts {
		constant := Constants(t.text)
		switch last := len(all) - 1; {
		case len(constant) == 0:
		case t.kind == number && ts.at(i-1).is("*") && ts.at(i-2).kind == number:
			all[last].Value = Float(all[last].Value.Number() * constant[0].Number())
		case last >= 0 && ts.at(i-1).is(",") && ts.at(i-2).kind == t.kind:
			// The items of a list share their condition.
			all = append(all, Operand{constant[0], all[last].Beside})
		default:
			all = append(all, Operand{constant[0], append(ts.wordsFrom(i, -1, ends), ts.wordsFrom(i, +1, ends)...)})
		}
	}
	return all
}

// conditionEnds marks the tokens that part one condition from the next.
func (ts tokens) conditionEnds() []bool {
	ends, between := make([]bool, len(ts)), map[int]bool{}
	for i, t := range ts {
		switch {
		case t.is("BETWEEN"):
			between[t.depth] = true
		case t.is("AND") && between[t.depth]:
			between[t.depth] = false
		default:
			ends[i] = t.is("AND", "OR", "SELECT", "FROM", "WHERE", "ON", "HAVING", "SET", "WHEN", "THEN", "ELSE", ";")
		}
	}
	return ends
}

// wordsFrom walks one way from a token to the end of its condition, out of parentheses and through whole subqueries.
func (ts tokens) wordsFrom(start, step int, ends []bool) (words []string) {
	depth := ts[start].depth
	for i := start; i >= 0 && i < len(ts); i += step {
		if depth = min(depth, ts[i].depth); ends[i] && ts[i].depth == depth {
			break
		}
		if name := ts[i].name(); name != "" {
			words = append(words, name)
		}
	}
	return words
}

// Calls says whether some SQL calls a function.
func Calls(sql, function string) bool {
	ts := lex(sql)
	for i := range ts {
		if ts.callsOneOf(i, function) {
			return true
		}
	}
	return false
}
