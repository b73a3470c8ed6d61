package export

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"sagasim/sim/plan"
	"sagasim/sim/trace"
)

// The messages of OTLP/JSON, in which ids are hex, enums are numbers and 64-bit integers are strings.
type (
	otlpTraces struct {
		ResourceSpans []otlpResourceSpans `json:"resourceSpans"`
	}
	otlpResourceSpans struct {
		Resource   otlpResource     `json:"resource"`
		ScopeSpans []otlpScopeSpans `json:"scopeSpans"`
	}
	otlpResource struct {
		Attributes []otlpAttribute `json:"attributes"`
	}
	otlpScopeSpans struct {
		Scope otlpScope  `json:"scope"`
		Spans []otlpSpan `json:"spans"`
	}
	otlpScope struct {
		Name string `json:"name"`
	}
	otlpSpan struct {
		TraceID      string          `json:"traceId"`
		SpanID       string          `json:"spanId"`
		ParentSpanID string          `json:"parentSpanId,omitempty"`
		Name         string          `json:"name"`
		Kind         spanKind        `json:"kind"`
		Start        uint64          `json:"startTimeUnixNano,string"`
		End          uint64          `json:"endTimeUnixNano,string"`
		Attributes   []otlpAttribute `json:"attributes"`
		Events       []otlpEvent     `json:"events,omitempty"`
		Status       otlpStatus      `json:"status,omitzero"`
	}
	otlpEvent struct {
		Time       uint64          `json:"timeUnixNano,string"`
		Name       string          `json:"name"`
		Attributes []otlpAttribute `json:"attributes,omitempty"`
	}
	otlpStatus struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	}
	otlpAttribute struct {
		Key   string    `json:"key"`
		Value otlpValue `json:"value"`
	}
	otlpValue struct {
		String *string `json:"stringValue,omitempty"`
		Int    *int64  `json:"intValue,string,omitempty"`
		Bool   *bool   `json:"boolValue,omitempty"`
	}
)

const statusError = 2

func text(key, value string) otlpAttribute {
	return otlpAttribute{key, otlpValue{String: new(plain(value))}}
}

func number(key string, value int64) otlpAttribute { return otlpAttribute{key, otlpValue{Int: &value}} }

// OTLP writes a trace for each saga and for each round of a job, as one line: the body of an export request.
func (r *Report) OTLP(w io.Writer) error {
	times, byNode := r.timestamps(), make([][]otlpSpan, len(r.run.Plan.Nodes))
	for _, s := range spansOf(r.run) {
		byNode[s.node] = append(byNode[s.node], r.otlpSpan(s, times))
	}
	all := otlpTraces{ResourceSpans: []otlpResourceSpans{}}
	for node, spans := range byNode {
		if spans != nil {
			resource := resourceOf(r.run.Plan.Nodes[node])
			all.ResourceSpans = append(all.ResourceSpans, otlpResourceSpans{resource, []otlpScopeSpans{{otlpScope{"sagasim"}, spans}}})
		}
	}
	return json.NewEncoder(w).Encode(all)
}

func resourceOf(n *plan.Node) otlpResource {
	attributes := []otlpAttribute{text("service.name", n.Name), text("service.namespace", "sagasim")}
	if n.External {
		attributes = append(attributes, otlpAttribute{"sagasim.external", otlpValue{Bool: new(true)}})
	}
	return otlpResource{attributes}
}

// timestamps ends the run at r.Ended, since tracing tools look at the recent past. Events of one instant are set apart, to keep their order.
func (r *Report) timestamps() []uint64 {
	times, last := make([]uint64, len(r.run.Events)), time.Duration(0)
	for i := range times {
		last = max(last+time.Microsecond, time.Duration(r.run.Events[i].At))
		times[i] = uint64(last)
	}
	start := uint64(max(0, r.Ended.Add(-last).Truncate(time.Millisecond).UnixNano()))
	for i := range times {
		times[i] += start
	}
	return times
}

// id is the same whenever the same run is reported.
func (r *Report) id(bytes int, of string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %s %s", r.Scenario.Name, r.Scenario.Seed, r.run.Result.Digest, of))
	return hex.EncodeToString(sum[:bytes])
}

func (r *Report) spanID(s *span) string {
	return r.id(8, fmt.Sprint("span ", s.first, s.parent == nil))
}

func (r *Report) otlpSpan(s *span, times []uint64) otlpSpan {
	out := otlpSpan{TraceID: r.id(16, fmt.Sprint("saga ", s.saga)), SpanID: r.spanID(s), Kind: s.kind, Start: times[s.first], End: times[s.last]}
	switch {
	case s.saga == trace.NoSaga:
		out.TraceID, out.Name = r.id(16, fmt.Sprint("job ", s.first)), plain(s.work.Role)
		out.Attributes = []otlpAttribute{text("sagasim.job", s.work.Role), text("sagasim.scenario", r.Scenario.Name)}
	case s.parent == nil:
		out.Name, out.Attributes = plain(r.run.Plan.Group(s.saga).Definition.Name), r.sagaAttributes(s)
	default:
		out.Name, out.ParentSpanID, out.Attributes = plain(s.work.Role), r.spanID(s.parent), r.workAttributes(s)
	}
	if s.failure != "" {
		out.Status = otlpStatus{statusError, plain(s.failure)}
	}
	for _, i := range s.events {
		// What is found after a saga's end still belongs inside its span.
		out.Events = append(out.Events, r.otlpEvent(&r.run.Events[i], min(times[i], out.End)))
	}
	return out
}

func (r *Report) sagaAttributes(s *span) []otlpAttribute {
	return []otlpAttribute{
		text("saga.id", r.run.Plan.ID(s.saga)), text("saga.outcome", string(r.run.Result.Outcome(int(s.saga)))),
		text("sagasim.scenario", r.Scenario.Name), number("sagasim.seed", r.Scenario.Seed), text("sagasim.summary", r.summary()),
	}
}

func (r *Report) workAttributes(s *span) []otlpAttribute {
	step := s.work.Action
	attributes := []otlpAttribute{
		text("saga.id", r.run.Plan.ID(s.saga)), text("saga.step", step.Name), text("saga.phase", s.work.Phase.String()), number("saga.attempt", int64(s.attempt)),
	}
	if step.Each != nil {
		attributes = append(attributes, number("saga.row", int64(step.Row+1)))
	}
	return attributes
}

func (r *Report) otlpEvent(e *trace.Event, at uint64) otlpEvent {
	switch f := e.Finding; {
	case f != nil:
		return otlpEvent{at, plain("finding: " + f.String()), []otlpAttribute{text("sagasim.detail", f.Detail), text("sagasim.advice", f.Advice)}}
	case e.Fault != "":
		return otlpEvent{at, "fault: " + string(e.Fault), []otlpAttribute{text("sagasim.detail", tell(r.run, e))}}
	}
	return otlpEvent{Time: at, Name: tell(r.run, e)}
}
