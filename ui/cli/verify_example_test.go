package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// postgresVariable has the address of a PostgreSQL server on which the tests may make databases. Without it they use SQLite alone.
const postgresVariable = "SAGASIM_TEST_POSTGRES"

const exampleFolder = "../../docs/payment"

// outcome is what a command has done.
type outcome struct {
	status int
	// output has standard output, and then standard error.
	stdout, output string
}

func runIn(t *testing.T, dir string, env []string, name string, args ...string) outcome {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(os.Environ(), append(env, suiteVariable+"="+suitePath(t))...)
	if _, exited := errors.AsType[*exec.ExitError](cmd.Run()); !exited && cmd.ProcessState == nil {
		t.Fatalf("%s did not start", name)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stdout.String() + stderr.String()}
}

// want checks the status, and that the output has each phrase, however it is wrapped.
func (o outcome) want(t *testing.T, status int, phrases ...string) {
	t.Helper()
	if o.status != status {
		t.Fatalf("exit status %d, want %d:\n%s", o.status, status, o.output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(o.output), " "), strings.Join(strings.Fields(phrase), " ")) {
			t.Errorf("no %q in:\n%s", phrase, o.output)
		}
	}
}

type verifiedService struct {
	Name       string
	Passed     bool
	Sequences  int
	Mismatches []struct {
		What     string
		Race     bool
		Requests []struct{ Saga, Phase string }
	}
	BehavesLike json.RawMessage `json:"behaves_like"`
	Findings    []struct{ Kind string }
}

func (o outcome) services(t *testing.T) []verifiedService {
	t.Helper()
	var document struct{ Services []verifiedService }
	if err := json.Unmarshal([]byte(o.stdout), &document); err != nil || len(document.Services) == 0 {
		t.Fatalf("%v:\n%s", err, o.output)
	}
	return document.Services
}

// buildExample builds a copy, so that Go's cache of results sees which files the tests rest on.
func buildExample(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(exampleFolder)); err != nil {
		t.Fatal(err)
	}
	runIn(t, dir, nil, "go", "build", "-buildvcs=false", "-o", "payment", ".").want(t, 0)
	return dir
}

func startExample(t *testing.T, dir, database string, flaws ...string) (address string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "payment"), append(repeated("-flaw", flaws), "-listen", "127.0.0.1:0", "-database", database)...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test has killed it.
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
}

// newPostgres makes an empty database, and gives its address.
func newPostgres(t *testing.T) string {
	t.Helper()
	server := os.Getenv(postgresVariable)
	if server == "" {
		t.Skip(postgresVariable + " is not set")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgx.Connect(t.Context(), server)
	if err != nil {
		t.Fatal(err)
	}
	address.Path = fmt.Sprintf("/sagasim_test_%d_%x", os.Getpid(), t.Name()[max(0, len(t.Name())-16):])
	name := pgx.Identifier{address.Path[1:]}.Sanitize()
	if _, err := conn.Exec(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, err := conn.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")
		if err = errors.Join(err, conn.Close(context.Background())); err != nil {
			t.Error(err)
		}
	})
	return address.String()
}

var engines = map[string]func(*testing.T) string{
	"sqlite":   func(t *testing.T) string { return filepath.Join(t.TempDir(), "payment.db") },
	"postgres": newPostgres,
}

func TestEachFlawOfTheExampleIsCaughtAndExplained(t *testing.T) {
	dir := buildExample(t)
	for _, c := range []struct{ flaw, scenario, shortest, like, finding, says string }{
		{"no-inbox", "one-checkout", "o1 do, o1 do", `{"dedup":"none"}`, "duplicate-effect", "payment does the work again"},
		{"no-barrier", "one-checkout", "o1 undo", `{"barrier":false}`, "empty-undo", "payment takes back what was never done"},
		{"no-inbox no-barrier", "one-checkout", "o1 undo", `{"barrier":false,"dedup":"none"}`, "duplicate-effect", `dedup = "none" and barrier = false`},
		{"check-then-insert", "one-checkout", "o1 do, o1 do", `{}`, "", "payment has a race between two copies of o1's charge"},
		{"forget-refusal", "two-for-one-card", "o1 do, o2 do, o1 undo, o2 do", `{}`, "", "payment has forgotten its refusal"},
		{"wrong-refund", "one-checkout", "o1 do, o1 undo", `{}`, "", "≠ 'c1', 1000 'c1', 997"},
	} {
		for engine, newDatabase := range engines {
			t.Run(engine+"/"+c.flaw, func(t *testing.T) {
				database := newDatabase(t)
				address := startExample(t, dir, database, strings.Fields(c.flaw)...)
				args := []string{"verify", "payment.toml", "-s", c.scenario, "--url", "payment=" + address, "--database", "payment=" + database}
				runIn(t, dir, nil, "sagasim", args...).want(t, 1, c.says, "0 passed, 1 failed")
				got := runIn(t, dir, nil, "sagasim", append(args, "--format", "json")...).services(t)[0]
				var shortest []string
				for _, r := range got.Mismatches[0].Requests {
					shortest = append(shortest, r.Saga+" "+r.Phase)
				}
				if got.Passed || strings.Join(shortest, ", ") != c.shortest || string(got.BehavesLike) != c.like {
					t.Errorf("passed: %t, shortest: %v, behaves like %s", got.Passed, shortest, got.BehavesLike)
				}
				// This search has no copy and no early undo, and yet the races' orders show both.
				if strings.HasPrefix(c.flaw, "no-") {
					runIn(t, dir, nil, "sagasim", append(args, "--faults", "1", "--kinds", "reject")...).want(t, 1, "behaves like")
				}
				if c.finding != "" && !strings.Contains(fmt.Sprint(got.Findings), c.finding) {
					t.Errorf("findings %v, want %s", got.Findings, c.finding)
				}
			})
		}
	}
}

func TestTheExamplePassesWhenItIsRight(t *testing.T) {
	dir := buildExample(t)
	for engine, newDatabase := range engines {
		t.Run(engine, func(t *testing.T) {
			database := newDatabase(t)
			args := []string{"verify", "payment.toml", "--url", "payment=" + startExample(t, dir, database), "--database", "payment=" + database}
			runIn(t, dir, nil, "sagasim", args...).want(t, 0, "61 sequences played", "2 passed, 0 failed")
			runIn(t, dir, nil, "sagasim", append(args, "--set", "protocol=choreography")...).want(t, 0)
			// A safeguard that the model lacks is a difference too.
			runIn(t, dir, nil, "sagasim", append(args, "-s", "one-checkout", "--set", "dedup=none")...).want(t, 1, `behaves like dedup = "inbox"`, "nothing new")
			runIn(t, dir, nil, "sagasim", append(args, "--max-sequences", "5")...).want(t, 3, "more sequences than the limit of 5")
		})
	}
}

func TestAQueryOnTheRealDatabaseOnlyReads(t *testing.T) {
	dir := buildExample(t)
	mapping, err := os.ReadFile(filepath.Join(dir, "payment.toml"))
	if err != nil {
		t.Fatal(err)
	}
	const query = "SELECT holder, balance FROM accounts"
	for engine, newDatabase := range engines {
		t.Run(engine, func(t *testing.T) {
			database, leak := newDatabase(t), filepath.Join(t.TempDir(), "leak")
			args := []string{"verify", "changed.toml", "-s", "one-checkout", "--faults", "0", "--url", "payment=" + startExample(t, dir, database), "--database", "payment=" + database}
			for sql, status := range map[string]int{
				query + ";":             0,
				query + " -- a comment": 0,
				"SELECT holder, balance * 1.0 FROM accounts":                         0,
				"SELECT holder FROM accounts":                                        2,
				"SELECT holder, balanse FROM accounts":                               2,
				"DELETE FROM accounts RETURNING holder, balance":                     2,
				"WITH gone AS (DELETE FROM accounts RETURNING *) SELECT * FROM gone": 2,
				query + "; DELETE FROM accounts":                                     2,
				"ATTACH '" + leak + "' AS other":                                     2,
				"VACUUM INTO '" + leak + "'":                                         2,
				"COPY accounts TO '" + leak + "'":                                    2,
				"SELECT pg_read_file('PG_VERSION'), 1":                               2,
			} {
				if err := os.WriteFile(filepath.Join(dir, "changed.toml"), bytes.Replace(mapping, []byte(query), []byte(sql), 1), 0o600); err != nil {
					t.Fatal(err)
				}
				if got := runIn(t, dir, nil, "sagasim", args...); got.status != status || status == 2 && !strings.Contains(got.output, "changed.toml:1") {
					t.Errorf("%s: exit status %d, want %d:\n%s", sql, got.status, status, got.output)
				}
			}
			if _, err := os.Stat(leak); err == nil {
				t.Error("a query has written a file")
			}
		})
	}
}

// The page's output is that of its commands, and the requests that it prints do again what they are said to.
func TestThePageGoesFromRedToGreen(t *testing.T) {
	page, err := os.ReadFile("../../docs/verify.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := buildExample(t)
	shown := regexp.MustCompile("(?s)```text\n(.*?)```").FindAllSubmatch(page, 2)
	for i, flaws := range [][]string{{"no-inbox"}, nil} {
		database := filepath.Join(t.TempDir(), "payment.db")
		address := startExample(t, dir, database, flaws...)
		got := runIn(t, dir, nil, "sagasim", "verify", "payment.toml", "-s", "one-checkout", "--url", "payment="+address, "--database", "payment="+database)
		got.want(t, 1-i, strings.Split(strings.ReplaceAll(string(shown[i][1]), "http://127.0.0.1:8081", address), "    ...\n")...)
		if _, err := exec.LookPath("curl"); err != nil || flaws == nil {
			continue
		}
		commands := regexp.MustCompile(`(?s)curl .*?\n\n`).FindString(got.stdout)
		runIn(t, dir, []string{"no_proxy=*"}, "sh", "-c", commands+"curl "+address+"/test/entries").
			want(t, 0, `[{"order_id":"o1","amount":30},{"order_id":"o1","amount":30}]`)
	}
}
