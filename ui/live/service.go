// Package live reaches a real service for `verify`: by HTTP, and through its database. It goes only where the command line has said.
package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/store"
	"sagasim/ui/report"
)

// Options is all that the command line says of one service.
type Options struct {
	Name, URL string
	// Database is the address of a PostgreSQL database, the path of an SQLite file, or empty.
	Database string
	Secrets  []Secret
	// Timeout holds for each request and each query.
	Timeout time.Duration
	// Remote allows addresses that are not loopback.
	Remote bool
}

// Secret is a header whose value comes from an environment variable.
type Secret struct{ Header, Variable, Value string }

// Service is a verify.Service.
type Service struct {
	options Options
	address address
	client  *http.Client
	// database is nil without one.
	database database
	// secrets is nil without any.
	secrets *regexp.Regexp
	lasting failures
}

// database answers the queries of `same`.
type database interface {
	// rows gives a queryError for SQL that is wrong.
	rows(ctx context.Context, sql string) ([][]store.Value, error)
	// String is its address, without a password.
	String() string
	close()
}

type queryError struct{ error }

func (e queryError) Unwrap() error { return e.error }

// New checks a service's addresses, and connects to nothing yet. Close it when done.
func New(o Options) (*Service, error) {
	s := &Service{options: o, client: &http.Client{
		// A transport of its own asks no proxy.
		Transport:     &http.Transport{MaxResponseHeaderBytes: MaxAnswer},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	var err error
	if s.address, err = parseAddress(o.URL, o.Remote); err != nil {
		return nil, fmt.Errorf("--url %s: %w", o.Name, err)
	}
	secrets := s.address.secrets()
	switch {
	case o.Database == "":
	case !isFile(o.Database):
		db, err := newPostgres(o.Database, o.Remote)
		if err != nil {
			return nil, fmt.Errorf("--database %s: %w", o.Name, err)
		}
		s.database, secrets = db, append(secrets, db.config.Password)
	default:
		s.database = sqliteFile{o.Database, o.Timeout}
	}
	for _, secret := range o.Secrets {
		// A service may quote the token without the word before it.
		words := strings.Fields(secret.Value)
		secrets = append(secrets, secret.Value, words[len(words)-1])
	}
	s.secrets = anySpelling(secrets)
	return s, nil
}

// isFile does not take text for a path that may be an address, as a path is printed.
func isFile(database string) bool {
	_, err := os.Stat(database)
	return err == nil || !strings.ContainsAny(database, "=@") && !strings.Contains(database, "://")
}

// Close ends its connections.
func (s *Service) Close() {
	s.client.CloseIdleConnections()
	if s.database != nil {
		s.database.close()
	}
}

// Flags are those that name it again, with no password.
func (s *Service) Flags() []string {
	name := s.options.Name + "="
	flags := []string{"--url", name + s.address.shown()}
	if s.database != nil {
		flags = append(flags, "--database", name+s.database.String())
	}
	for _, secret := range s.options.Secrets {
		flags = append(flags, "--header-env", name+secret.Header+":"+secret.Variable)
	}
	return flags
}

// Hide takes the passwords and the secret headers out of a text.
func (s *Service) Hide(text string) string {
	if s.secrets == nil {
		return text
	}
	return s.secrets.ReplaceAllLiteralString(text, "xxxxx")
}

// Rows gives those of one `same`.
func (s *Service) Rows(ctx context.Context, same *scenarios.Same, columns []string) ([][]store.Value, error) {
	if same.Get != nil {
		return s.getRows(ctx, same, columns)
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	rows, err := s.database.rows(ctx, same.Query.Text)
	if _, wrong := errors.AsType[queryError](err); wrong {
		mistake := plan.Blame("same, real", err, same.Query)
		mistake.Cause = s.Hide(mistake.Cause)
		return nil, scenarios.Mistakes{mistake}
	}
	if err != nil {
		return nil, fmt.Errorf("the database of %s (%s) cannot be read: %s", s.options.Name, s.database, s.Hide(report.OneLine(err.Error())))
	}
	return rows, nil
}
