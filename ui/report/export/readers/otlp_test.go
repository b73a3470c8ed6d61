package readers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"sagasim/scenarios"
	"sagasim/ui/report/export"
)

type decoded struct {
	ptrace.Span
	service string
}

// decode gives the spans in the order of their starts.
func decode(t *testing.T, sc *scenarios.Scenario) (spans []decoded) {
	t.Helper()
	traces, err := (&ptrace.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalTraces([]byte(write(t, sc, (*export.Report).OTLP)))
	if err != nil {
		t.Fatal(err)
	}
	for _, resource := range traces.ResourceSpans().All() {
		service, _ := resource.Resource().Attributes().Get("service.name")
		for _, s := range resource.ScopeSpans().At(0).Spans().All() {
			spans = append(spans, decoded{s, service.Str()})
		}
	}
	slices.SortStableFunc(spans, func(a, b decoded) int { return a.StartTimestamp().AsTime().Compare(b.StartTimestamp().AsTime()) })
	return spans
}

func TestEverySagaIsATreeOfSpans(t *testing.T) {
	for _, sc := range suite(t) {
		spans, byID, roots := decode(t, sc), map[pcommon.SpanID]decoded{}, map[pcommon.TraceID]decoded{}
		for _, s := range spans {
			byID[s.SpanID()] = s
			if s.ParentSpanID().IsEmpty() {
				roots[s.TraceID()] = s
			}
		}
		if len(byID) != len(spans) || len(roots) != sc.Sagas() {
			t.Fatalf("%s: %d spans with %d ids, and %d traces for %d sagas", sc.Name, len(spans), len(byID), len(roots), sc.Sagas())
		}
		for _, s := range spans {
			parent, known := byID[s.ParentSpanID()]
			if !s.ParentSpanID().IsEmpty() && (!known || parent.TraceID() != s.TraceID() || parent.StartTimestamp() > s.StartTimestamp()) {
				t.Errorf("%s: %s has a wrong parent", sc.Name, s.Name())
			}
			if end := s.EndTimestamp(); end < s.StartTimestamp() || end > roots[s.TraceID()].EndTimestamp() || end.AsTime().After(time.Now()) {
				t.Errorf("%s: %s ends at %s", sc.Name, s.Name(), end)
			}
			for _, e := range s.Events().All() {
				if e.Timestamp() < s.StartTimestamp() || e.Timestamp() > s.EndTimestamp() {
					t.Errorf("%s: %q is outside %s", sc.Name, e.Name(), s.Name())
				}
			}
		}
	}
}

// outline draws a span's tree, with its errors, faults and findings.
func outline(spans []decoded, parent pcommon.SpanID, indent string) (out string) {
	for _, s := range spans {
		if s.ParentSpanID() != parent {
			continue
		}
		out += fmt.Sprintf("\n%s%s %s", indent, s.service, s.Name())
		if s.Status().Code() == ptrace.StatusCodeError {
			out += " ! " + s.Status().Message()
		}
		for _, e := range s.Events().All() {
			if strings.HasPrefix(e.Name(), "fault: ") || strings.HasPrefix(e.Name(), "finding: ") {
				out += " [" + e.Name() + "]"
			}
		}
		out += outline(spans, s.SpanID(), indent+"  ")
	}
	return out
}

func TestSpansTellTheStory(t *testing.T) {
	for name, want := range map[string]string{
		"retry-charges-twice": `
orchestrator checkout [finding: duplicate-effect@charge] [finding: invariant:paid-once]
  orchestrator reserve
    stock reserve
  orchestrator charge ! timed out [fault: timeout]
    payment charge
  orchestrator charge
    payment charge
  orchestrator create
    order create`,
		"paid-then-refunded-choreography": `
stock checkout ! aborted
  stock reserve
    payment charge
      order create ! error [fault: error]
      order create ! error [fault: error]
      order create ! error [fault: error]
      order create ! its retries are used up [fault: error]
        payment charge.undo
          stock reserve.undo`,
		"mark-after-charges-twice": `
orchestrator checkout [finding: duplicate-effect@charge] [finding: invariant:paid-once]
  orchestrator reserve
    stock reserve
  orchestrator charge
    payment charge ! crashed [fault: crash]
    payment charge
  orchestrator create
    order create`,
		markupName: strings.Repeat(`
orchestrator <b>注文 [finding: invariant:</title><s>]
  orchestrator <u>;%%
    end <u>;%%
  orchestrator end
    倉庫 end`, 2),
	} {
		if got := outline(decode(t, named(t, name)), pcommon.SpanID{}, ""); got != want {
			t.Errorf("%s: got%s\nwant%s", name, got, want)
		}
	}
}

func TestIDsFollowTheRun(t *testing.T) {
	ids := func(name string) string {
		s := decode(t, named(t, name))[1]
		return s.TraceID().String() + s.SpanID().String()
	}
	if first := ids("happy-path"); first != ids("happy-path") || first == ids("card-declined") {
		t.Error("want the same ids for the same run, and others for another")
	}
}
