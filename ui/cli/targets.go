package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/live"
)

const defaultTimeout = 10 * time.Second

// targets is the flags that say where the real services are. No message quotes their values, which may have passwords.
type targets struct {
	urls, databases, headers []string
	// timeout is zero unless the flag is given.
	timeout time.Duration
	remote  bool
	// services has each by its name in [live].
	services map[string]*live.Service
}

func (t *targets) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&t.urls, "url", nil, "where a service listens: `SERVICE=ADDRESS` (repeatable)")
	flags.StringArrayVar(&t.databases, "database", nil, "its database, to read: `SERVICE=ADDRESS`, which is postgres://... or an SQLite file (repeatable)")
	flags.StringArrayVar(&t.headers, "header-env", nil, "send a header from the environment: `SERVICE=HEADER:VARIABLE` (repeatable)")
	flags.BoolVar(&t.remote, live.RemoteFlag, false, "allow an address that is not loopback, though the data there is destroyed")
	flags.Func("timeout", fmt.Sprintf("wait this real `TIME` for each answer (default %s)", defaultTimeout), func(text string) (err error) {
		t.timeout, err = realTime(text)
		return err
	})
}

// words are the flags that hold for every service, as they would be typed again.
func (t *targets) words() (words []string) {
	if t.remote {
		words = append(words, "--"+live.RemoteFlag)
	}
	if t.timeout > 0 {
		words = append(words, "--timeout", scenarios.Duration(t.timeout.Milliseconds()*int64(scenarios.Millisecond)).String())
	}
	return words
}

func liveNames(entries []entry) (names []string) {
	for _, e := range entries {
		for _, l := range e.live {
			if !slices.Contains(names, l.Service) {
				names = append(names, l.Service)
			}
		}
	}
	return names
}

// byService splits the values of a flag at their first =.
func byService(flag, form string, values, names []string) (map[string][]string, error) {
	split := map[string][]string{}
	for _, text := range values {
		name, value, _ := strings.Cut(text, "=")
		name, value = scenarios.AsDeclared(strings.TrimSpace(name), names), strings.TrimSpace(value)
		switch {
		case value == "" || strings.ContainsAny(name, ":/@"):
			return nil, fmt.Errorf("--%s needs a service and a value, as in --%[1]s %s=%s", flag, names[0], form)
		case !slices.Contains(names, name):
			return nil, fmt.Errorf("--%s: there is no [live.%s]%s", flag, name, scenarios.Suggest(name, names))
		}
		split[name] = append(split[name], value)
	}
	return split, nil
}

// open checks the flags against the mappings, and connects to nothing.
func (t *targets) open(entries []entry) error {
	const urlForm = "http://127.0.0.1:8081"
	names := liveNames(entries)
	if names == nil {
		return errors.New("verify needs a file with a [live.SERVICE] table, which says how to reach a real service; docs/verify.md shows one")
	}
	urls, urlErr := byService("url", urlForm, t.urls, names)
	databases, databaseErr := byService("database", "postgres://localhost/NAME", t.databases, names)
	headers, headerErr := byService("header-env", "Authorization:TOKEN", t.headers, names)
	if err := cmp.Or(urlErr, databaseErr, headerErr); err != nil {
		return err
	}
	t.services = map[string]*live.Service{}
	for _, name := range names {
		switch {
		case urls[name] == nil && len(urls) > 0 && databases[name] == nil && headers[name] == nil:
			continue
		case urls[name] == nil:
			return fmt.Errorf("say where %s listens, as in --url %[1]s=%s", name, urlForm)
		case len(urls[name]) > 1 || len(databases[name]) > 1:
			return fmt.Errorf("%s can have one --url and one --database", name)
		}
		if err := t.add(name, urls[name][0], strings.Join(databases[name], ""), headers[name]); err != nil {
			return err
		}
		if query := firstQuery(entries, name); query != nil && databases[name] == nil {
			cause := fmt.Sprintf("this is a query on the real database, so add --database %s=ADDRESS: postgres://... or an SQLite file", name)
			return scenarios.Mistakes{{Pos: query.Pos, Cause: cause}}
		}
	}
	return nil
}

func (t *targets) add(name, url, database string, headers []string) error {
	options := live.Options{Name: name, URL: url, Database: database, Timeout: cmp.Or(t.timeout, defaultTimeout), Remote: t.remote}
	for _, text := range headers {
		secret, err := secretOf(text)
		if err != nil {
			return fmt.Errorf("--header-env %s: %w", name, err)
		}
		options.Secrets = append(options.Secrets, secret)
	}
	service, err := live.New(options)
	if err == nil {
		t.services[name] = service
	}
	return err
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// secretOf does not name the variable in a message: a shell may have put the secret itself there.
func secretOf(text string) (live.Secret, error) {
	header, variable, _ := strings.Cut(text, ":")
	s := live.Secret{Header: strings.TrimSpace(header), Variable: strings.TrimSpace(variable)}
	s.Value = strings.TrimSpace(os.Getenv(s.Variable))
	switch {
	case !scenarios.CanSetHeader(s.Header) || !variableName.MatchString(s.Variable):
		return s, errors.New("it must be a header and the name of an environment variable, with no $, as in Authorization:TOKEN")
	case s.Value == "":
		return s, fmt.Errorf("the environment variable for %s is not set, or is empty", s.Header)
	case strings.ContainsFunc(s.Value, unicode.IsControl):
		return s, fmt.Errorf("the environment variable for %s has a control character in it", s.Header)
	}
	return s, nil
}

// firstQuery finds a `same` of a service that reads its database.
func firstQuery(entries []entry, service string) *scenarios.SQL {
	for _, e := range entries {
		for _, l := range e.live {
			if i := slices.IndexFunc(l.Same, func(s scenarios.Same) bool { return s.Get == nil }); i >= 0 && l.Service == service {
				return &l.Same[i].Query
			}
		}
	}
	return nil
}

func (t *targets) serviceFor(l *scenarios.Live) *live.Service { return t.services[l.Service] }

// unnamed lists the services that have a mapping and no address.
func (t *targets) unnamed(entries []entry) (names []string) {
	for _, name := range liveNames(entries) {
		if t.services[name] == nil {
			names = append(names, name)
		}
	}
	return names
}

func (t *targets) close() {
	for _, s := range t.services {
		s.Close()
	}
}
