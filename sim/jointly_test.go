package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sagasim/scenarios"
	"sagasim/sim"
)

// ledger has sagas that book an amount unless the sum is the one that they avoid, and then stay prepared for a while.
const ledger = `design = { protocol = "2pc", timeout = "1h" }
service.bank.schema = "CREATE TABLE ledger (amount); INSERT INTO ledger VALUES (0)"
service.slow.schema = ""
[saga.post]
input = { amount = 0, avoid = 99 }
step = [
  { name = "book", service = "bank", require = "SELECT sum(amount) != :avoid FROM ledger", do = "INSERT INTO ledger VALUES (:amount)" },
  { name = "linger", service = "slow", do = "SELECT 1" },
]
[[scenario]]
name = "x"
`

type posting struct{ amount, avoid, seconds int }

func post(t *testing.T, postings ...posting) (*sim.Result, string) {
	t.Helper()
	var text strings.Builder
	text.WriteString(ledger)
	for i, p := range postings {
		fmt.Fprintf(&text, "[[scenario.start]]\ninput = { amount = %d, avoid = %d }\n", p.amount, p.avoid)
		fmt.Fprintf(&text, "[[scenario.faults]]\nkind = \"delay\"\nat = \"linger\"\nsaga = \"o%d\"\nby = \"%ds\"\nchance = 1\n", i+1, p.seconds)
	}
	file, err := scenarios.Parse("f.toml", []byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Run(file.Scenarios[0], sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r, text.String()
}

func TestAFewPreparedSagasCommitWhatTheyPromised(t *testing.T) {
	for seed := range uint64(300) {
		dice := rand.New(rand.NewPCG(seed, 0))
		var postings []posting
		for range 5 {
			postings = append(postings, posting{dice.IntN(7) - 3, dice.IntN(13) - 6, 1 + dice.IntN(9)})
		}
		if r, text := post(t, postings...); !r.Passed() {
			t.Fatalf("%s %v\n%s", r.Incomplete, r.Findings, text)
		}
	}
}

func TestACommitThatBreaksItsPromiseLeavesNoVerdict(t *testing.T) {
	crowd := []posting{{1, 99, 1}, {1, 99, 1}, {1, 99, 9}, {1, 99, 9}, {1, 99, 9}}
	for avoid, verdict := range map[int]bool{2: false, 7: true} {
		if r, text := post(t, append(crowd, posting{0, avoid, 5})...); (r.Incomplete == "") != verdict {
			t.Errorf("incomplete: %q\n%s", r.Incomplete, text)
		}
	}
}
