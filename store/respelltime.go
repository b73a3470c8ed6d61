package store

import (
	"fmt"
	"strconv"
	"strings"
)

// fields has the strftime format of each part of a time.
var fields = map[string]string{"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S", "dow": "%w", "doy": "%j"}

// timeOf quotes a time, with SQLite's word for now().
func timeOf(ts tokens) string {
	if len(ts) == 3 && ts[0].is("now") {
		return "'now'"
	}
	return ts.quoted()
}

func adviseExtract(p phrase) string {
	args := p.blanks[0]
	if !args.at(1).is("FROM") {
		return ""
	}
	field, time := args[0].spelling(), args[2:]
	switch format := fields[field]; {
	case field == "epoch" && time.has("-"):
		return "write `unixepoch(later) - unixepoch(earlier)`"
	case field == "epoch":
		return "write `unixepoch(" + timeOf(time) + ")`"
	case format != "":
		return fmt.Sprintf("write `CAST(strftime('%s', %s) AS INTEGER)`", format, timeOf(time))
	}
	return "use `strftime`"
}

func adviseTruncation(p phrase) string {
	args := p.blanks[0]
	unit, time := args.at(0).spelling(), timeOf(args[min(2, len(args)):])
	switch unit {
	case "year", "month", "day":
		return fmt.Sprintf("write `datetime(%s, 'start of %s')`", time, unit)
	case "hour":
		return "write `strftime('%Y-%m-%d %H:00:00', " + time + ")`"
	case "minute":
		return "write `strftime('%Y-%m-%d %H:%M:00', " + time + ")`"
	}
	return "write `datetime(time, 'start of day')` or the like"
}

const timeUnits = "MICROSECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|YEAR"

const shiftAdvice = "write `datetime(time, '+5 minutes')` or the like, or add milliseconds to :now"

// unitLengths has the milliseconds in each unit of time. Months and years have no one length.
var unitLengths = map[string]int{"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000, "month": 0, "year": 0}

// timeSpan reads what follows INTERVAL: '5 minutes', '5' MINUTE, 5 MINUTE or :n MINUTE. The unit is empty for anything else.
func timeSpan(ts tokens) (amount, unit string) {
	amount, unit = ts.at(0).text, ts.at(1).name()
	if ts.at(0).kind == literal {
		amount = ts[0].spelling()
	}
	if n, word, both := strings.Cut(amount, " "); both {
		amount, unit = n, word
	}
	unit = strings.TrimSuffix(unit, "s")
	n, err := strconv.ParseUint(amount, 10, 24)
	if err == nil && unit == "week" {
		return strconv.FormatUint(7*n, 10), "day"
	}
	if _, known := unitLengths[unit]; !known || err != nil && ts.at(0).kind != parameter {
		return "", ""
	}
	return amount, unit
}

// shift says how to move a time by the span that ts begins with.
func shift(time tokens, sign string, ts tokens) string {
	amount, unit := timeSpan(ts)
	inMilliseconds := strings.EqualFold(time.quoted(), ":now")
	switch {
	case unit == "", inMilliseconds && unitLengths[unit] == 0:
		return shiftAdvice
	case inMilliseconds:
		return fmt.Sprintf("write `:now %s %s * %d`", sign, amount, unitLengths[unit])
	case ts[0].kind == parameter:
		return fmt.Sprintf("write `datetime(%s, (%s%s) || ' %ss')`", timeOf(time), sign, amount, unit)
	}
	return fmt.Sprintf("write `datetime(%s, '%s%s %ss')`", timeOf(time), sign, amount, unit)
}

func adviseInterval(p phrase) string {
	rest := p.statement[p.from+2:]
	// Otherwise interval is a column.
	if kind := rest[0].kind; kind != literal && kind != number && kind != parameter {
		return ""
	}
	return shift(p.operand(), p.first().text, rest)
}

func adviseBareInterval(phrase) string { return shiftAdvice }

func adviseDateAdd(p phrase) string {
	args := p.blanks[0].split(",")
	if len(args) != 2 || !args[1].at(0).is("INTERVAL") {
		return shiftAdvice
	}
	if p.first().is("date_sub") {
		return shift(args[0], "-", args[1][1:])
	}
	return shift(args[0], "+", args[1][1:])
}
