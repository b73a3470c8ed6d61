package report

import (
	"strings"
	"testing"

	"sagasim/sim/trace"
)

func TestAContrastIsATableWhereItFits(t *testing.T) {
	c := &trace.Contrast{Actual: "happened", Expected: "should be", Differences: []trace.Difference{{What: "name in a.people (id = 1)", Actual: "'\x1b[2J'", Expected: "'Bo'"}}}
	for width, want := range map[int]string{
		80: "                           happened   should be\nname in a.people (id = 1)  '\\x1b[2J'  'Bo'\n",
		40: "name in a.people (id = 1)\n  happened   '\\x1b[2J'\n  should be  'Bo'\n",
	} {
		var out strings.Builder
		p := newPage(&out, Style{Width: width})
		p.contrast("", c)
		if err := p.out.Flush(); err != nil || out.String() != want {
			t.Errorf("at %d columns (%v):\n%s", width, err, out.String())
		}
	}
}
