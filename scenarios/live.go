package scenarios

import "slices"

// Live says how to reach the real service that plays one of the model's. It has no address: that comes from the command line.
type Live struct {
	Service string
	// Reset puts the service back to the model's first rows.
	Reset *Request
	Steps []LiveStep
	Same  []Same
	Pos   Pos
}

// LiveStep has the requests for a step or a handler.
type LiveStep struct {
	Name string
	// Requests is indexed by Phase. Any may be nil.
	Requests [Confirm + 1]*Request
	Pos      Pos
}

// Request is an HTTP request, with variables to fill in.
type Request struct {
	Method string
	// Target is the path and the query.
	Target  Template
	Headers []Header
	// Body is JSON, or empty.
	Body Template
	// Refused are the statuses that mean no, and Accepted those besides 2xx that mean yes.
	Refused, Accepted []int
	Take              []Take
	Pos               Pos
}

// Header is one of a request's.
type Header struct {
	Name  string
	Value Template
}

// Take binds a variable from an answer.
type Take struct {
	Variable string
	Pointer  Pointer
	Pos      Pos
}

// Same pairs a query on the model with the rows of the real service.
type Same struct {
	Model SQL
	// Get is the request whose answer has the rows, at Rows. If it is nil, Query reads them from the database.
	Get   *Request
	Rows  Pointer
	Query SQL
	Pos   Pos
}

// The variables that a request has besides the model's own. Reset has only the last.
const (
	SagaVariable     = "saga"
	NowVariable      = "now"
	MessageVariable  = "message"
	RowVariable      = "row"
	ScenarioVariable = "scenario"
)

// Pieces lists those of all its templates.
func (r *Request) Pieces() []Piece {
	pieces := slices.Concat(r.Target, r.Body)
	for _, h := range r.Headers {
		pieces = append(pieces, h.Value...)
	}
	return pieces
}

// Variables names those that the request needs, each once.
func (r *Request) Variables() (names []string) {
	for _, p := range r.Pieces() {
		if p.Place != Literal && !slices.Contains(names, p.Text) {
			names = append(names, p.Text)
		}
	}
	return names
}

// For gives the mapping with its names spelt as a model has them, or nil if that has no such service. The error is Mistakes.
func (l *Live) For(m *Model) (*Live, error) {
	services := m.ServiceNames()
	if len(meant(l.Service, services)) == 0 {
		return nil, nil
	}
	r, own := newReader(), *l
	r.resolve(l.Pos, "service", &own.Service, services)
	own.Steps = slices.Clone(l.Steps)
	known := m.worksIn(own.Service)
	for i := range own.Steps {
		step := &own.Steps[i]
		r.resolve(step.Pos, "step or handler of "+own.Service, &step.Name, known)
		isHandler := slices.ContainsFunc(m.Handlers, func(h Handler) bool { return h.Name == step.Name })
		if isHandler && (step.Requests[Undo] != nil || step.Requests[Confirm] != nil) {
			r.fail(step.Pos, "%s is a handler, so it has only a do", step.Name)
		}
	}
	return &own, r.err()
}

// worksIn names the steps and handlers of a service.
func (m *Model) worksIn(service string) (names []string) {
	for _, saga := range m.Sagas {
		for _, step := range saga.Steps {
			if step.Service == service && !slices.Contains(names, step.Name) {
				names = append(names, step.Name)
			}
		}
	}
	for _, h := range m.Handlers {
		if h.Service == service {
			names = append(names, h.Name)
		}
	}
	return names
}

// Request gives that for one transaction of a step or a handler, or nil.
func (l *Live) Request(step string, phase Phase) *Request {
	i := slices.IndexFunc(l.Steps, func(s LiveStep) bool { return s.Name == step })
	if i < 0 || phase > Confirm {
		return nil
	}
	return l.Steps[i].Requests[phase]
}
