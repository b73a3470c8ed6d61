package live

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/sim/verify"
)

// request is a call with its variables filled in.
type request struct {
	method, target, body string
	headers              []header
}

type header struct{ name, value string }

var control = regexp.MustCompile(`\p{Cc}`)

// fill escapes each value for its place.
func fill(t scenarios.Template, values map[string]verify.Value) string {
	var filled strings.Builder
	for _, p := range t {
		text := values[p.Text].Text
		switch p.Place {
		case scenarios.Literal:
			text = p.Text
		case scenarios.InPath:
			text = url.PathEscape(text)
		case scenarios.InQuery:
			text = url.QueryEscape(text)
		case scenarios.InHeader:
			text = control.ReplaceAllStringFunc(text, url.PathEscape)
		case scenarios.InString:
			text = scenarios.InJSONString(text)
		case scenarios.AsValue:
			text = cmp.Or(values[p.Text].JSON, "null")
		}
		filled.WriteString(text)
	}
	return filled.String()
}

func (s *Service) request(c verify.Call) request {
	r := request{method: c.Method, target: fill(c.Target, c.Values), body: fill(c.Body, c.Values)}
	for _, h := range c.Headers {
		overridden := slices.ContainsFunc(s.options.Secrets, func(secret Secret) bool { return strings.EqualFold(secret.Header, h.Name) })
		if !overridden {
			r.headers = append(r.headers, header{h.Name, fill(h.Value, c.Values)})
		}
	}
	typed := slices.ContainsFunc(r.headers, func(h header) bool { return strings.EqualFold(h.name, "Content-Type") })
	if r.body != "" && !typed {
		r.headers = append(r.headers, header{"Content-Type", "application/json"})
	}
	return r
}

func (r request) String() string { return r.method + " " + r.target }

func (s *Service) headers(r request) http.Header {
	all := http.Header{"User-Agent": {"sagasim"}, "Accept": {"application/json, */*"}}
	if s.address.user != nil {
		all.Set("Authorization", "Basic "+s.address.authorization())
	}
	for _, h := range r.headers {
		all.Set(h.name, h.value)
	}
	for _, secret := range s.options.Secrets {
		all.Set(secret.Header, secret.Value)
	}
	return all
}
