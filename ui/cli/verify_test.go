package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sagasim/sim/verify"
)

// rooms is a model that is not the shop, with a service whose ids are its own.
const rooms = `
service.hotel.schema = "CREATE TABLE bookings (id INTEGER PRIMARY KEY, guest TEXT, state TEXT)"
service.bank.schema  = "CREATE TABLE paid (saga)"
saga.stay.input = { guest = "Ann", late = true, nights = [1, 2], rate = 9.5 }
saga.stay.step = [
  { name = "book", service = "hotel", do = "INSERT INTO bookings (guest, state) VALUES (:guest, 'held')", undo = "UPDATE bookings SET state = 'freed'", confirm = "UPDATE bookings SET state = 'sold'" },
  { name = "pay", service = "bank", do = "INSERT INTO paid VALUES (:saga)", pivot = true },
]

[live.hotel]
reset = "POST /reset"
step.book.do      = { call = "POST /bookings/{saga}", json = { guest = "{guest}" }, take = { code = "/booking/code" } }
step.book.undo    = "DELETE /bookings/{saga}"
step.book.confirm = "POST /codes/{code}"
step.book.refused = 410
same = { model = "SELECT guest, state FROM bookings", real = "GET /bookings" }
`

// hotel is a right service for that model. A test changes it by answering some requests first.
type hotel struct {
	mu       sync.Mutex
	bookings map[string]*booking
	issued   int
	first    func(http.ResponseWriter, *http.Request) (answered bool)
}

type booking struct{ Guest, State, code string }

func (h *hotel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.first != nil && h.first(w, r) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	kind, key, _ := strings.Cut(r.URL.Path[1:], "/")
	switch known := h.bookings[key]; {
	case kind == "reset":
		h.bookings = map[string]*booking{}
	case r.Method == http.MethodGet:
		var all []*booking
		for _, b := range h.bookings {
			if b.code != "" {
				all = append(all, b)
			}
		}
		_ = json.NewEncoder(w).Encode(all)
	case kind == "codes":
		for _, b := range h.bookings {
			if b.code == key {
				b.State = "sold"
			}
		}
	case r.Method == http.MethodDelete && known == nil:
		h.bookings[key] = &booking{}
	case r.Method == http.MethodDelete:
		known.State = "freed"
	case known != nil && known.code == "":
		w.WriteHeader(http.StatusGone)
	default:
		if known == nil {
			h.issued++
			known = &booking{State: "held", code: fmt.Sprintf("bk/%d?", h.issued)}
			_ = json.NewDecoder(r.Body).Decode(known)
			h.bookings[key] = known
		}
		_, _ = fmt.Fprintf(w, `{"booking": {"code": %q}}`, known.code)
	}
}

// verifyRooms runs verify on the model with some of its text replaced.
func verifyRooms(t *testing.T, h *hotel, edits []string, env []string, args ...string) outcome {
	t.Helper()
	server := httptest.NewServer(h)
	defer server.Close()
	defer server.CloseClientConnections()
	dir := t.TempDir()
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(rooms, edits[i]) {
			t.Fatalf("the model has no %q", edits[i])
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "rooms.toml"), []byte(strings.NewReplacer(edits...).Replace(rooms)), 0o600); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.Join(args, " "), "--url") {
		args = append(args, "--url", "hotel=http://HOST")
	}
	args = append([]string{"verify", "rooms.toml", "--faults", "1"}, args...)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "HOST", server.Listener.Addr().String())
	}
	return runIn(t, dir, env, "sagasim", args...)
}

// answering has a hotel give one answer to the requests that begin so.
func answering(request string, status int, body string) *hotel {
	return &hotel{first: func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.Method+" "+r.URL.Path, request) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}}
}

func TestAVariableIsTakenFromTheRealAnswer(t *testing.T) {
	verifyRooms(t, &hotel{}, nil, nil).want(t, 0, "pass hotel in default", "the SQL of book refuses in no sequence")
	verifyRooms(t, &hotel{}, []string{"/booking/code", "/code"}, nil).want(t, 1, "the answer has nothing at /code, where rooms.toml:12 takes code from")
	verifyRooms(t, &hotel{}, []string{`"DELETE /bookings/{saga}"`, `"DELETE /codes/{code}"`}, nil).
		want(t, 1, "This request needs {code}, which its sender does not have")

	fickle := &hotel{}
	fickle.first = func(w http.ResponseWriter, r *http.Request) bool {
		fickle.mu.Lock()
		defer fickle.mu.Unlock()
		again := r.Method == http.MethodPost && r.URL.Path == "/bookings/o1" && fickle.bookings["o1"] != nil
		if again {
			_, _ = io.WriteString(w, `{"booking": {"code": "other"}}`)
		}
		return again
	}
	verifyRooms(t, fickle, nil, nil).want(t, 1, `the answer has "other" for code, where the first had "bk/`)
}

func TestValuesKeepTheirTypesAndTheirPlaces(t *testing.T) {
	var got atomic.Pointer[string]
	spy := &hotel{first: func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.RawQuery != "" {
			body, _ := io.ReadAll(r.Body)
			got.Store(new(fmt.Sprintf("%s\n%s\n%s", r.RequestURI, r.Header.Get("Guest"), body)))
		}
		return false
	}}
	verifyRooms(t, spy, []string{
		`"Ann"`, `"a/b?c&d \"e\"\r\nf"`,
		`"POST /codes/{code}"`, `{ call = "POST /codes/{code}?for={guest}", headers.Guest = "{guest}", ` +
			`json = { all = ["{late}", "{nights}", "{rate}", "{guest}"], text = "{{{rate}}} for {guest}", "{saga}" = 1 } }`,
	}, nil, "--faults", "0").want(t, 0)
	want := `?for=a%2Fb%3Fc%26d+%22e%22%0D%0Af
a/b?c&d "e"%0D%0Af
{"all":[true,[1,2],9.5,"a/b?c&d \"e\"\r\nf"],"text":"{9.5} for a/b?c&d \"e\"\r\nf","o1":1}`
	if request := *got.Load(); !strings.HasPrefix(request, "/codes/bk%2F") || !strings.HasSuffix(request, "%3F"+want) {
		t.Errorf("got %s\nwant %s", request, want)
	}
}

func TestAnAnswerCountsOnlyWhileItIsAwaited(t *testing.T) {
	// Nobody waits for a do that its undo has overtaken.
	verifyRooms(t, &hotel{}, []string{"refused = 410", "refused = 409"}, nil).want(t, 0)
	h := &hotel{}
	h.first = func(w http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		again := r.Method == http.MethodPost && h.bookings[strings.TrimPrefix(r.URL.Path, "/bookings/")] != nil
		if again {
			w.WriteHeader(http.StatusGone)
		}
		return again
	}
	verifyRooms(t, h, nil, nil).want(t, 1, "when o1's book comes again", "the model answers yes, and hotel answers no")
}

func TestARaceThatIsSeldomLostIsFound(t *testing.T) {
	// Only in a heat do two requests come with no look at the rows between them.
	var last string
	var heats int
	h := &hotel{}
	h.first = func(_ http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		request := r.Method + " " + r.URL.Path
		if request == "POST /bookings/o1" && last == request {
			if heats++; heats == verify.MinHeats+5 {
				h.bookings["twin"] = &booking{Guest: "Ann", State: "held", code: "twin"}
			}
		}
		last = request
		return false
	}
	verifyRooms(t, h, nil, nil).want(t, 1, "hotel has a race between two copies of o1's book")
}

func TestAnErrorIsTriedAgain(t *testing.T) {
	var requests atomic.Int32
	flaky := &hotel{first: func(w http.ResponseWriter, _ *http.Request) bool {
		fails := requests.Add(1)%50 == 0
		if fails {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return fails
	}}
	verifyRooms(t, flaky, nil, nil).want(t, 0)
	verifyRooms(t, answering("POST /bookings", 500, "no room"), nil, nil).want(t, 1, "hotel answers 500 no room")
}

func TestAServiceInTroubleIsNamedAndNeverPasses(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	slow := &hotel{first: func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }}
	moved := &hotel{first: func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		return true
	}}
	verifyRooms(t, &hotel{}, nil, nil, "--url", "hotel="+gone.URL).want(t, 3, "hotel at "+gone.URL+" gives no answer to POST /reset")
	verifyRooms(t, slow, nil, nil, "--timeout", "50ms").want(t, 3, "has not answered POST /reset within 50ms")
	verifyRooms(t, moved, nil, nil).want(t, 3, "hotel answers its reset", "307, a redirect, which is not followed")
	verifyRooms(t, answering("GET", 200, "<html>\x1b[2J"), nil, nil).want(t, 3, `hotel answers GET /bookings with 200 <html>\x1b[2J, but same needs a JSON list`)
	verifyRooms(t, answering("GET", 200, ""), nil, nil).want(t, 3, "same needs a JSON list")
	verifyRooms(t, answering("GET", 200, `[["Ann"]]`), nil, nil).want(t, 3, "each row must have the model's columns: guest, state")
	verifyRooms(t, answering("GET", 404, "[]"), nil, nil).want(t, 3, "hotel answers GET /bookings with 404")
	verifyRooms(t, answering("GET", 200, strings.Repeat(" ", 9<<20)+"[]"), nil, nil).want(t, 3, "more than the limit of 8 MB")
	verifyRooms(t, answering("GET", 200, `{"data": []}`), []string{`real = `, `rows = "/data", real = `}, nil).want(t, 1, "≠ 'Ann', 'held' (no row)")
	verifyRooms(t, answering("GET", 200, `[{"name": "Bo", "state": null}]`), nil, nil).want(t, 1, "does not have the model's first rows", "≠ (no row) 'Bo', NULL")
}

func TestAResetThatLeavesTheInboxIsNamed(t *testing.T) {
	h := &hotel{bookings: map[string]*booking{}}
	h.first = func(_ http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, b := range h.bookings {
			if r.URL.Path == "/reset" {
				b.code = ""
			}
		}
		return r.URL.Path == "/reset"
	}
	verifyRooms(t, h, nil, nil).want(t, 1, "the reset leaves something behind")
}

func TestNothingIsSentAfterAMistake(t *testing.T) {
	untouched := &hotel{first: func(_ http.ResponseWriter, r *http.Request) bool { t.Errorf("%s was sent", r.URL); return true }}
	for _, c := range []struct{ old, edit, says string }{
		{"POST /reset", "POST http://127.0.0.1:1/reset", "rooms.toml:11: a call has a path and no host"},
		{"POST /reset", "POST //127.0.0.1:1/reset", "must begin with one /"},
		{"POST /reset", "POST @127.0.0.1:1/reset", "must begin with one /"},
		{"POST /reset", "POST /a/%2e%2E/reset", "no . or .. segment"},
		{"POST /reset", "CONNECT /reset", `unknown method "CONNECT"`},
		{"POST /reset", "POST /reset/{saga}", "nothing defines {saga} for this request"},
		{"GET /bookings", "POST /bookings", "real must be a GET or a query"},
		{"GET /bookings", "SELECT 1, 2", "rooms.toml:16: this is a query on the real database, so add --database hotel="},
		{"json = {", "headers.host = 'x', json = {", `"host" is not a header that a file can set`},
		{"{guest}", "{gest}", `nothing defines {gest} for this request; did you mean "guest"?`},
		{"{guest}", "{guest", "not part of a {variable}"},
		{"take = { code", "take = { guest", "book cannot take guest"},
		{`"/booking/code"`, `"booking.code"`, "must be a JSON Pointer"},
		{"refused = 410", "refused = 200", "refused must be at least 400"},
		{"step.book.", "step.pay.", `unknown step or handler of hotel "pay"`},
		{"live.hotel", "live.hotell", `unknown service "hotell"; did you mean "hotel"?`},
		{"SELECT guest, state FROM bookings", "SELECT saga FROM paid", "rooms.toml:16: same, model: no such table: paid"},
		{"same =", "#", `needs the key "same"`},
		{"[live.hotel]", "design.dedup = 'message-id'\n[live.hotel]", "this request must have {message} in it"},
	} {
		verifyRooms(t, untouched, []string{c.old, c.edit}, nil).want(t, 2, c.says)
	}
	for says, args := range map[string][]string{
		"hotel.invalid is not loopback":           {"--url", "hotel=http://hotel.invalid"},
		"127.0.0.1.invalid is not loopback":       {"--url", "hotel=http://127.0.0.1.invalid"},
		"db.invalid is not loopback":              {"--database", "hotel=postgres://localhost,db.invalid/x"},
		"as in --url hotel=http://127.0.0.1:8081": {"--url", "http://HOST"},
		`there is no [live.bank]`:                 {"--url", "bank=http://HOST"},
		"it must be an address such as":           {"--url", "hotel=file:///reset"},
		"variable for Authorization is not set":   {"--header-env", "hotel=Authorization:SAGASIM_TEST_UNSET"},
	} {
		verifyRooms(t, untouched, nil, nil, args...).want(t, 2, says)
	}
}

func TestAMistakeThatOnlyARunShows(t *testing.T) {
	verifyRooms(t, &hotel{}, []string{`"Ann"`, `".."`, "POST /bookings/{saga}", "POST /bookings/{guest}"}, nil).want(t, 2, "would leave its path")
	verifyRooms(t, &hotel{}, []string{"step.book.undo ", "#"}, nil).want(t, 2, "it needs a request for that: live.hotel.step.book.undo")
}

func TestSecretsAreSentAndNeverPrinted(t *testing.T) {
	const secret = "s3cr3t"
	env := []string{"TOKEN=Bearer " + secret, "ODD=Bearer ab/" + secret + "+"}
	guarded := &hotel{first: func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		denied := password != secret && r.Header.Get("Authorization") != "Bearer "+secret
		if denied {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return denied
	}}
	header, user := []string{"--header-env", "hotel=Authorization:TOKEN"}, []string{"--url", "hotel=http://ann:" + secret + "@HOST"}
	verifyRooms(t, guarded, nil, env, "--faults", "0").want(t, 3, "401")
	for _, login := range [][]string{header, user} {
		verifyRooms(t, guarded, nil, env, append(login, "--faults", "0")...).want(t, 0)
	}
	database := func(address string) []string { return []string{"--database", "hotel=" + address, "--timeout", "100ms"} }
	onDatabase := []string{"GET /bookings", "SELECT 1, 2"}
	for _, c := range []struct {
		hotel       *hotel
		edits, args []string
	}{
		{answering("POST /bookings", 403, "bad token "+secret), nil, header},
		{answering("POST /bookings", 403, "bad password "+secret), nil, user},
		{answering("GET", 200, `[["`+secret+`", 1]]`), nil, header},
		{answering("POST /reset", 500, secret), nil, header},
		{answering("POST /reset", 500, `ab\/`+secret+`\u002B ab%2F`+secret+`%2b`), nil, []string{"--header-env", "hotel=Authorization:ODD"}},
		{&hotel{}, onDatabase, database("Host=localhost;Username=ann;Password=" + secret)},
		{&hotel{}, onDatabase, database("host=127.0.0.1 port = x password = " + secret)},
		{&hotel{}, onDatabase, database("postgres:/ann:" + secret + "@HOST/x")},
		{&hotel{}, onDatabase, database("ann:" + secret + "@HOST/x")},
		{answering("POST /bookings", 403, ""), nil, database("postgres://ann:" + secret + "@HOST/x")},
		{&hotel{}, onDatabase, database("postgres://ann:" + secret + "@HOST/x")},
		{&hotel{}, onDatabase, database("postgres://HOST/x?password=" + secret)},
		{&hotel{}, onDatabase, database("host=127.0.0.1 port=x password=" + secret)},
		{&hotel{}, onDatabase, database("postgres://ann:" + secret + "/@HOST/x")},
		{&hotel{}, onDatabase, database("mysql://ann:" + secret + "@HOST/x")},
		{&hotel{}, nil, []string{"--url", "http://ann:" + secret + "@HOST/?a=b"}},
		{&hotel{}, nil, []string{"--url", "hotel=http://ann:" + secret + "/x@HOST"}},
		{&hotel{}, nil, []string{"--database", "hotel", "postgres://ann:" + secret + "@HOST/x"}},
		{&hotel{}, nil, []string{"--header-env", "hotel=Authorization:" + secret}},
	} {
		for _, format := range []string{"text", "json"} {
			if got := verifyRooms(t, c.hotel, c.edits, env, append(c.args, "--format", format, "--faults", "0")...); got.status == 0 || strings.Contains(got.output, secret) {
				t.Errorf("%v: exit status %d:\n%s", c.args, got.status, got.output)
			}
		}
	}
}

func TestVerifyHasTheFormatsOfRun(t *testing.T) {
	for format, says := range map[string]string{
		"junit":    `<failure type="failed" message="hotel differs from the model at o1&#39;s book.confirm">`,
		"github":   "::error file=rooms.toml,line=10,title=hotel in default%3A failed::",
		"markdown": "| hotel in default | failed | rooms.toml:10 | hotel differs from the model at o1's book.confirm |",
	} {
		verifyRooms(t, answering("POST /codes", 200, ""), nil, nil, "--format", format).want(t, 1, says)
	}
}

func TestOtherCommandsLeaveLiveAlone(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rooms.toml"), []byte(strings.Replace(rooms, "{guest}", "{gest}", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	runIn(t, dir, nil, "sagasim", "run", "rooms.toml").want(t, 0)
	runIn(t, dir, nil, "sagasim", "check", "rooms.toml").want(t, 2, "rooms.toml:12: nothing defines {gest}")
}

func TestAStatusCanBeTakenForAYes(t *testing.T) {
	h := &hotel{}
	h.first = func(w http.ResponseWriter, r *http.Request) bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		if known := h.bookings["o1"]; r.Method == http.MethodDelete && (known == nil || known.code == "") {
			w.WriteHeader(http.StatusNotFound)
		}
		return false
	}
	verifyRooms(t, h, nil, nil).want(t, 1, "An undo with nothing to undo must succeed")
	verifyRooms(t, h, []string{"step.book.refused", "accepted = 404\nstep.book.refused"}, nil).want(t, 0)
}

func TestEachRowOfAForEachHasItsOwnKey(t *testing.T) {
	rows := []string{`service = "hotel", do`, `service = "hotel", for_each = "SELECT value AS night FROM json_each(:nights)", do`, "'held')", "'held') RETURNING id",
		"'freed'", "'freed' WHERE id = :id", "'sold'", "'sold' WHERE id = :id"}
	verifyRooms(t, &hotel{}, rows, nil, "--faults", "0").want(t, 1, "at o1's book row 2", "put {row} in the request's key")
	verifyRooms(t, &hotel{}, append(rows, "/bookings/{saga}", "/bookings/{saga}-{row}"), nil, "--kinds", "duplicate,reject").want(t, 0)
}

// In the search a mark may expire, or be lost in a crash, and the step then returns another id. The real service has made none.
func TestTheModelsOwnIDIsNeverSent(t *testing.T) {
	strict := &hotel{first: func(_ http.ResponseWriter, r *http.Request) bool {
		if code, confirms := strings.CutPrefix(r.URL.Path, "/codes/"); confirms && !strings.HasPrefix(code, "bk/") {
			t.Errorf("the code %s was sent", code)
		}
		return false
	}}
	for _, design := range []string{"dedup_ttl=1s", "dedup=mark-after"} {
		verifyRooms(t, strict, []string{"'held')", "'held') RETURNING id AS code"}, nil, "--set", design, "--faults", "2", "--kinds", "crash,delay").want(t, 0)
	}
}

func TestThePrintedRequestsPassOnWhatTheyTake(t *testing.T) {
	for _, program := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	confirmed := make(chan string, 100)
	server := httptest.NewServer(&hotel{first: func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/bookings/o1" && r.UserAgent() != "sagasim" {
			_, _ = io.WriteString(w, `{"booking": {"code": "anew"}}`)
			return true
		}
		if strings.HasPrefix(r.URL.Path, "/codes/") && r.UserAgent() != "sagasim" {
			confirmed <- r.URL.Path
		}
		return strings.HasPrefix(r.URL.Path, "/codes/")
	}})
	defer server.Close()
	got := verifyRooms(t, &hotel{}, nil, nil, "--url", "hotel="+server.URL)
	runIn(t, ".", []string{"no_proxy=*"}, "sh", "-c", regexp.MustCompile(`(?s)curl .*?\n\n`).FindString(got.stdout)).want(t, 0)
	if len(confirmed) != 1 || <-confirmed != "/codes/anew" {
		t.Errorf("the code was not passed on by:\n%s", got.stdout)
	}
}
