package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const get = "GET"

var (
	methods    = []string{get, "POST", "PUT", "PATCH", "DELETE"}
	headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
	// ownHeaders say where a request goes and how it is framed.
	ownHeaders = []string{"host", "connection", "content-length", "transfer-encoding", "upgrade"}
)

// CanSetHeader says that a name is that of a header which a user may set.
func CanSetHeader(name string) bool {
	return headerName.MatchString(name) && !slices.Contains(ownHeaders, strings.ToLower(name))
}

func (r *reader) live(n *node) *Live {
	f := r.fields(n, "a live service", "reset", "headers", "refused", "accepted", "step", "same")
	r.need(f, "reset", "step", "same")
	l, shared := &Live{Service: r.name(keyAsName(n)), Pos: n.pos}, r.inherit(Request{}, f)
	set(&l.Reset, f.get["reset"], func(n *node) *Request { return r.request(n, Request{Headers: shared.Headers}) })
	if steps := r.distinct(f.get["step"], "step"); r.fit(steps, MaxStepsAndHandlers, "steps of a live service") {
		l.Steps = each(steps, func(n *node) LiveStep { return r.liveStep(n, shared) })
	}
	if pairs := f.get["same"].list(); r.fit(pairs, MaxSame, "entries of `same`") {
		l.Same = each(pairs, func(n *node) Same { return r.same(n, Request{Headers: shared.Headers}) })
	}
	if same := f.get["same"]; same != nil && len(same.list()) == 0 {
		r.fail(same.pos, "same is empty, so no data would be compared")
	}
	return l
}

func (r *reader) liveStep(n *node, shared Request) LiveStep {
	f := r.fields(n, "a live step", "do", "undo", "confirm", "headers", "refused", "accepted", "take")
	r.need(f, "do")
	step := LiveStep{Name: r.name(keyAsName(n)), Pos: n.pos}
	shared = r.inherit(shared, f)
	for phase := range Confirm + 1 {
		set(&step.Requests[phase], f.get[phase.String()], func(n *node) *Request { return r.request(n, shared) })
		// Only a do returns variables.
		if shared.Take = nil; phase != Do && step.Requests[phase] != nil && step.Requests[phase].Take != nil {
			r.fail(step.Requests[phase].Pos, "only a do can take variables from its answer")
		}
	}
	return step
}

// request reads a table, or a call alone.
func (r *reader) request(n *node, shared Request) *Request {
	call := n
	if n.isTable() {
		f := r.fields(n, "a request", "call", "json", "headers", "refused", "accepted", "take")
		r.need(f, "call")
		call, shared = f.get["call"], r.inherit(shared, f)
		set(&shared.Body, f.get["json"], r.jsonTemplate)
	}
	if shared.Pos = n.pos; call != nil {
		shared.Method, shared.Target = r.call(call)
	}
	return &shared
}

// inherit adds the keys that hold for every request below a table. The nearer one wins.
func (r *reader) inherit(shared Request, f fields) Request {
	for _, e := range r.distinct(f.get["headers"], "headers") {
		others := slices.DeleteFunc(slices.Clone(shared.Headers), func(h Header) bool { return strings.EqualFold(h.Name, e.key) })
		shared.Headers = append(others, r.header(e))
	}
	statuses := func(n *node) []int { return each(n.list(), r.count(400, 599)) }
	set(&shared.Refused, f.get["refused"], statuses)
	set(&shared.Accepted, f.get["accepted"], statuses)
	for _, e := range r.distinct(f.get["take"], "take") {
		shared.Take = append(slices.Clip(shared.Take), Take{r.variable("variable")(keyAsName(e)), r.pointer(e), e.pos})
	}
	return shared
}

func (r *reader) header(n *node) Header {
	value := n.text
	switch {
	case nested(n):
		r.wrong(n, "text in quotes")
	case !CanSetHeader(n.key):
		r.fail(n.pos, "%q is not a header that a file can set", clip(n.key))
	case strings.ContainsFunc(value, unicode.IsControl):
		r.fail(n.pos, "the header %s has a control character in it", n.key)
	}
	return Header{n.key, r.template(n.pos, value, InHeader)}
}

func (r *reader) call(n *node) (method string, target Template) {
	words := strings.Fields(n.text)
	if len(words) != 2 || nested(n) {
		r.wrong(n, `a method and a path, such as "POST /charges"`)
		return "", nil
	}
	method, known := spelled(words[0], methods)
	switch {
	case !known:
		r.unknown(n.pos, "method", words[0], methods)
	case strings.Contains(words[1], "://") && !strings.HasPrefix(words[1], "/"):
		r.fail(n.pos, "a call has a path and no host: the address is given on the command line, with --url")
	case !StaysInside(words[1]) || strings.ContainsAny(words[1], `\#`) || strings.ContainsFunc(words[1], unicode.IsControl):
		r.fail(n.pos, `the path %q must begin with one /, and have no . or .. segment, no \, no # and no stray %%`, clip(words[1]))
	}
	path, query, asks := strings.Cut(words[1], "?")
	if target = r.template(n.pos, path, InPath); asks {
		target = append(target, r.template(n.pos, "?"+query, InQuery)...)
	}
	return method, target
}

var looksLikeCall = regexp.MustCompile(`^\s*(\pL+\s+)?(/[^*]|\w+://)`)

func (r *reader) same(n *node, shared Request) Same {
	f := r.fields(n, "a pair of queries", "model", "real", "rows")
	r.need(f, "model", "real")
	s := Same{Pos: n.pos}
	set(&s.Model, f.get["model"], r.sql)
	set(&s.Rows, f.get["rows"], r.pointer)
	switch source := f.get["real"]; {
	case source == nil:
	case source.isTable() || looksLikeCall.MatchString(source.text):
		if s.Get = r.request(source, shared); s.Get.Method != "" && s.Get.Method != get {
			r.fail(source.pos, "real must be a GET or a query, so that looking changes nothing")
		}
	case f.get["rows"] != nil:
		r.fail(f.get["rows"].pos, "rows points into the answer to a GET, and real is a query")
	default:
		s.Query = r.sql(source)
	}
	return s
}

// checkLive finds a mapping for a service that no scenario of its file has.
func (r *reader) checkLive(file *File) {
	var services []string
	for _, sc := range file.Scenarios {
		for _, s := range sc.Model.Services {
			if !slices.Contains(services, s.Name) {
				services = append(services, s.Name)
			}
		}
	}
	for _, l := range file.Live {
		if len(meant(l.Service, services)) == 0 {
			r.unknown(l.Pos, "service", l.Service, services)
		}
	}
}
