package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/verify"
	"sagasim/ui/report"
)

// MaxAnswer is the most bytes in the body of an answer, and in its headers.
const MaxAnswer = 8 << 20

// pauses come before the further attempts at a request that has met an error.
var pauses = []time.Duration{5 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond, 400 * time.Millisecond}

type response struct {
	status int
	body   string
}

// failure is an error status of one request.
type failure struct {
	request *scenarios.Request
	status  int
}

// failures are those that no pause has cured. Pausing for them in every sequence would take minutes.
type failures struct{ sync.Map }

func (f *failures) add(one failure) { f.Store(one, true) }

func (f *failures) has(one failure) bool {
	_, found := f.Load(one)
	return found
}

// brokenError is an exchange that has ended with no answer, and may have one the next time.
type brokenError struct{ error }

// Send makes a call. An error says that there is no answer to judge.
func (s *Service) Send(ctx context.Context, c verify.Call) (verify.Answer, error) {
	got, err := s.insist(ctx, c)
	if err != nil {
		return verify.Answer{}, err
	}
	answer := verify.Answer{Verdict: verdict(c, got.status), Said: s.said(got)}
	for i := 0; i < len(c.Take) && answer.Verdict == protocol.Succeeded; i++ {
		answer.Taken = append(answer.Taken, taken(got.body, c.Take[i].Pointer))
	}
	return answer, nil
}

func verdict(c verify.Call, status int) protocol.Verdict {
	switch {
	case status/100 == 2 || slices.Contains(c.Accepted, status):
		return protocol.Succeeded
	case slices.Contains(c.Refused, status):
		return protocol.Refused
	}
	return protocol.Failed
}

// said is an answer in few words.
func (s *Service) said(got response) string {
	const longest = 100
	if got.status/100 == 3 {
		return fmt.Sprintf("%d, a redirect, which is not followed", got.status)
	}
	body := report.OneLine(s.Hide(got.body))
	if short := fmt.Sprintf("%.*s", longest, body); len(short) < len(body) {
		body = short + "..."
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s", got.status, body))
}

func (s *Service) insist(ctx context.Context, c verify.Call) (response, error) {
	r := s.request(c)
	if !scenarios.StaysInside(r.target) {
		return response{}, scenarios.Mistakes{{Pos: c.Pos, Cause: fmt.Sprintf("with its variables, this call would leave its path: %s", s.Hide(r.String()))}}
	}
	for attempt := 0; ; attempt++ {
		got, err := s.exchange(ctx, r)
		_, broken := errors.AsType[brokenError](err)
		again := broken || err == nil && c.Insists && verdict(c, got.status) == protocol.Failed
		if !again {
			return got, err
		}
		if attempt == len(pauses) {
			s.lasting.add(failure{c.Request, got.status})
			return got, err
		}
		if !s.lasting.has(failure{c.Request, got.status}) {
			time.Sleep(pauses[attempt])
		}
	}
}

// exchange makes one attempt. One that times out is the last, as it may yet take effect at any moment.
func (s *Service) exchange(ctx context.Context, r request) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	got, err := s.roundTrip(ctx, r)
	who := fmt.Sprintf("%s at %s", s.options.Name, s.address.base)
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return got, fmt.Errorf("%s has not answered %s within %s (--timeout)", who, s.Hide(r.String()), s.options.Timeout)
	case err != nil:
		return got, brokenError{fmt.Errorf("%s gives no answer to %s", who, s.Hide(fmt.Sprintf("%s: %v", r, err)))}
	case len(got.body) > MaxAnswer:
		return got, fmt.Errorf("%s answers %s with more than the limit of %d MB", who, s.Hide(r.String()), MaxAnswer>>20)
	}
	return got, nil
}

func (s *Service) roundTrip(ctx context.Context, r request) (response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, s.address.base+r.target, strings.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	req.Header = s.headers(r)
	resp, err := s.client.Do(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close() //nolint:errcheck // It was only read.
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxAnswer+1))
	return response{resp.StatusCode, string(body)}, err
}
