package scenarios

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"time"
)

// Duration is a span of virtual time, or a moment counted from the start of the run.
type Duration time.Duration

// Units of virtual time.
const (
	Millisecond = Duration(time.Millisecond)
	Second      = Duration(time.Second)
	Minute      = Duration(time.Minute)
	Hour        = Duration(time.Hour)
	Day         = 24 * Hour
)

const (
	// Forever stands for `forever` and `never`.
	Forever Duration = math.MaxInt64
	// Endless stands for a count of `forever` or `always`.
	Endless = math.MaxInt32
)

// Milliseconds is the value of :now at that moment.
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }

// String spells the duration as a file would: 250ms, 1.5s, 1m30s, 2h, 30d or forever.
func (d Duration) String() string {
	switch {
	case d == Forever:
		return "forever"
	case d < 0:
		return "-" + (-max(d, -Forever)).String()
	case d < Second:
		return d.in(Millisecond) + "ms"
	}
	var text string
	for _, unit := range []struct {
		size Duration
		name string
	}{{Day, "d"}, {Hour, "h"}, {Minute, "m"}} {
		// No unit is left out in the middle, or 3d20s would be read as 3 days and 20 hours.
		if d >= unit.size || text != "" && d > 0 {
			text += fmt.Sprintf("%d%s", int64(d/unit.size), unit.name)
			d %= unit.size
		}
	}
	if d > 0 {
		text += d.in(Second) + "s"
	}
	return text
}

// in is the exact number of units, with no needless zeros.
func (d Duration) in(unit Duration) string {
	text := fmt.Sprintf("%d.%09d", int64(d/unit), int64(d%unit*(Second/unit)))
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

var (
	durationPart = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?|\.[0-9]+)\s*([a-z]*)\s*`)
	units        = map[string]Duration{
		"ms": Millisecond, "millisecond": Millisecond, "milliseconds": Millisecond,
		"s": Second, "sec": Second, "secs": Second, "second": Second, "seconds": Second,
		"m": Minute, "min": Minute, "mins": Minute, "minute": Minute, "minutes": Minute,
		"h": Hour, "hr": Hour, "hrs": Hour, "hour": Hour, "hours": Hour,
		"d": Day, "day": Day, "days": Day,
	}
)

// ParseDuration reads 250ms, 1.5s, 1m30s, 2h or 30d, in any letter case and with spaces. `forever` and `never` are Forever.
func ParseDuration(text string) (Duration, error) {
	notOne := fmt.Errorf("%q is not a duration; write it as 250ms, 1.5s, 1m30s, 2h or 30d", clip(text))
	whole := strings.ToLower(strings.Join(strings.Fields(text), " "))
	switch {
	case whole == "forever" || whole == "never":
		return Forever, nil
	case whole == "" || len(whole) > MaxName:
		return 0, notOne
	case whole[0] == '-':
		return 0, errors.New("a duration cannot be negative")
	}
	// Fractions keep 1.1s exact, and cannot overflow.
	var total big.Rat
	for rest := whole; rest != ""; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, notOne
		}
		amount, _ := new(big.Rat).SetString(part[1])
		unit, ok := units[part[2]]
		switch bare := part[1] == whole; {
		case bare && amount.Sign() != 0:
			return 0, fmt.Errorf(`%s is ambiguous without a unit; write "%[1]sms" or "%[1]ss"`, whole)
		case !bare && !ok:
			return 0, notOne
		}
		total.Add(&total, amount.Mul(amount, big.NewRat(int64(unit), 1)))
		rest = rest[len(part[0]):]
	}
	if total.Cmp(big.NewRat(int64(MaxDuration), 1)) > 0 {
		return 0, fmt.Errorf("%s is longer than the limit of %s", whole, MaxDuration)
	}
	return Duration(new(big.Int).Quo(total.Num(), total.Denom()).Int64()), nil
}
