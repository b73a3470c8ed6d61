package sim_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
)

// everyPlace has a gap in each place that takes SQL, which is harmless as it stands.
const everyPlace = `[service.a]
schema = """
CREATE TABLE t (x);
<SELECT 1>;
CREATE TRIGGER g AFTER INSERT ON t BEGIN
<SELECT 1>;
END"""
[[saga.s.step]]
name = "one"
service = "a"
when = "<1>"
wait = "<SELECT 1>"
require = "<SELECT 1>"
do = """INSERT INTO t VALUES (1);
<SELECT 1>"""
undo = "<DELETE FROM t>"
confirm = "<SELECT 1>"
[[handler]]
name = "h"
service = "a"
on = "one.done"
do = "<SELECT 1>"
[[invariant]]
name = "i"
never = "<SELECT * FROM a.t WHERE x > 1>"
[[scenario]]
name = "x"
setup.a = "<SELECT 1>"
expect.sql."<SELECT 1>" = 1
`

var gap = regexp.MustCompile(`<(.*)>`)

func TestRefusedSQLIsNamedInEveryPlace(t *testing.T) {
	check := func(text string) error {
		file, err := scenarios.Parse("f.toml", []byte(gap.ReplaceAllString(text, "$1")))
		if err == nil {
			_, err = sim.Check(file.Scenarios[0])
		}
		return err
	}
	if err := check(everyPlace); err != nil {
		t.Fatal(err)
	}
	for sql, what := range map[string]string{
		"attach ':memory:' AS o": "ATTACH", "VACUUM INTO ''": "VACUUM", "PRAGMA foreign_keys=ON": "PRAGMA", "BEGIN": "BEGIN",
		"/* c */ Commit": "COMMIT", "SELECT load_extension('')": "load_extension", "SELECT * FROM pragma_table_list": "pragma_table_list",
	} {
		for _, at := range gap.FindAllStringIndex(everyPlace, -1) {
			before := everyPlace[:at[0]]
			want := regexp.MustCompile(fmt.Sprintf(`^f.toml:%d: .*: %s is not allowed: \w`, strings.Count(before, "\n")+1, what))
			if err := check(before + sql + everyPlace[at[1]:]); err == nil || !want.MatchString(err.Error()) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

// FuzzRun holds that any file is refused as a mistake or runs, and that it runs the same twice.
func FuzzRun(f *testing.F) {
	base := gap.ReplaceAllString(everyPlace, "$1")
	f.Add(base + "start = { count = 3, every = '5ms' }\ndesign = { protocol = ['2pc', 'choreography'], jitter = '9ms' }\nfaults = { kind = 'crash', at = '*', chance = 0.5 }")
	f.Add(base + "moves = ['o1 start', 'o1 one: delay', 'o1 one: timer', '@2s a: kill', 'a: restart']\ndesign = { publish = 'event-store', ordering = 'saga' }")
	f.Add("[[scenario]]\nname = 'x'\nstart.count = 2\ndesign = { dedup = 'none', deadline = '2s', reconcile = '1m', recovery_retries = 1, give_up = 'degrade' }\n" +
		"faults = [{ kind = 'duplicate', at = 'charge', times = 2 }, { kind = 'error', at = 'reserve.undo', times = 9 }, { kind = 'outage', node = 'order', for = '9s' }]")
	namesAFile, enough := regexp.MustCompile(`(?i)model|\\[ux]`), errors.New("enough")
	f.Fuzz(func(t *testing.T, text string) {
		if namesAFile.MatchString(text) {
			t.Skip("a model's path could lead anywhere on the disk")
		}
		file, err := scenarios.Parse("fuzz.toml", []byte(text))
		if err != nil {
			return
		}
		for _, sc := range file.Scenarios[:min(2, len(file.Scenarios))] {
			var digests [2]string
			for i := range digests {
				r, err := sim.Run(sc, sim.Options{Trace: true, Interrupt: func() error { return enough }})
				if _, mistaken := errors.AsType[scenarios.Mistakes](err); err != nil && (!mistaken || strings.Contains(err.Error(), "internal error")) {
					t.Fatal(err)
				} else if err == nil {
					digests[i] = r.Digest
				}
			}
			if digests[0] != digests[1] {
				t.Errorf("%s ran in two ways", sc.Name)
			}
		}
	})
}
