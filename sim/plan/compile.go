package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sagasim/scenarios"
	"sagasim/store"
)

// An invariant holds in every run of a search, so it sees nothing that only records history.
const (
	invariantTables = "CREATE TABLE sagas (id TEXT PRIMARY KEY, name TEXT, input TEXT, outcome TEXT)"
	simTables       = `
CREATE TABLE sagas (id TEXT PRIMARY KEY, name TEXT, input TEXT, outcome TEXT,
  started_ms INTEGER, ended_ms INTEGER, waited_ms INTEGER, messages INTEGER);
CREATE TABLE vars (saga TEXT, name TEXT, value);
CREATE TABLE commits (seq INTEGER, at_ms INTEGER, service TEXT, saga TEXT, step TEXT, phase TEXT, changes TEXT);
CREATE TABLE notices (at_ms INTEGER, kind TEXT, saga TEXT, step TEXT)`
)

type compiler struct {
	*Plan
	mistakes scenarios.Mistakes
	budget   store.Budget
	// unread is the SQL that did not compile, or had no schema to be compiled against.
	unread []string
}

// Compile checks all of a scenario's SQL and makes its plan. The error is scenarios.Mistakes.
func Compile(sc *scenarios.Scenario, traits *Traits) (*Plan, error) {
	c := &compiler{Plan: &Plan{Scenario: sc, Design: &sc.Design, Traits: traits}}
	c.nodes()
	// Past the budget, some services have no node.
	if c.budget.Err() == nil {
		for i := range sc.Model.Sagas {
			c.Definitions = append(c.Definitions, c.saga(&sc.Model.Sagas[i]))
		}
		c.jobs()
		c.idleHandlers()
		c.groups()
		c.queries()
		c.variables()
		c.checkEmitters()
	}
	if len(c.mistakes) > 0 {
		c.Close()
		return nil, c.mistakes.Sorted()
	}
	for _, def := range c.AllDefinitions() {
		def.rankWorks()
		def.traceSequels()
		def.findLastHandlers()
	}
	c.Warnings = c.Warnings.Sorted()
	c.TimeReader = c.timeReader()
	return c.Plan, nil
}

// CheckDraft finds the mistakes in a draft's SQL that do not follow from what is missing in it.
func CheckDraft(d scenarios.Draft, traits *Traits) error {
	if d.Whole {
		p, err := Compile(d.Scenario, traits)
		if err == nil {
			p.Close()
		}
		return err
	}
	c := &compiler{Plan: &Plan{Scenario: d.Scenario, Design: &d.Design, Traits: traits}}
	c.nodes()
	defer c.Close()
	if c.budget.Err() != nil {
		return c.mistakes
	}
	services := d.Model.ServiceNames()
	for _, saga := range d.Model.Sagas {
		for _, step := range saga.Steps {
			if slices.Contains(services, step.Service) {
				c.stepSQL(c.action(&Definition{}, step.Name, step.Service), &step)
				c.eachQuery(&step)
			}
		}
	}
	for _, h := range d.Model.Handlers {
		if slices.Contains(services, h.Service) {
			c.handler(&Definition{}, &h)
		}
	}
	for _, job := range d.Model.Jobs {
		if slices.Contains(services, job.Service) {
			c.job(&Definition{}, &job)
		}
	}
	c.queries()
	if len(c.mistakes) > 0 {
		return c.mistakes
	}
	return nil
}

// Blame turns an error of package store into a mistake in one of the texts that it was given.
func Blame(what string, err error, texts ...scenarios.SQL) scenarios.Mistake {
	var e *store.Error
	if !errors.As(err, &e) {
		e = &store.Error{Message: err.Error()}
	}
	text, hint := texts[min(e.Part, len(texts)-1)], scenarios.Suggest(e.Unknown, e.Choices())
	if advice := e.Advice(); advice != "" {
		hint = "; " + advice
	}
	var others []string
	for _, idiom := range e.Idioms {
		others = append(others, fmt.Sprintf("`%s` (line %d)", idiom.Name, text.Pos.Down(idiom.Line).Line))
	}
	if others != nil {
		hint += "; docs/sql.md says what to write for the rest: " + strings.Join(others, ", ")
	}
	return scenarios.Mistake{Pos: within(text, e.Offset), Cause: what + ": " + e.Message + hint}
}

func within(sql scenarios.SQL, offset int) scenarios.Pos {
	return sql.Pos.Down(strings.Count(sql.Text[:min(offset, len(sql.Text))], "\n"))
}

func (c *compiler) node(name string, schema *store.Schema) NodeID {
	n := &Node{ID: NodeID(len(c.Nodes)), Name: name, Schema: schema, ServiceDesign: c.Design.Service(name)}
	c.Nodes = append(c.Nodes, n)
	return n.ID
}

func (c *compiler) define(name string, level scenarios.Isolation, texts ...scenarios.SQL) *store.Schema {
	define := c.budget.Define
	if level != scenarios.Serializable {
		define = c.budget.DefineConcurrent
	}
	scripts := make([]string, len(texts))
	for i, sql := range texts {
		scripts[i] = sql.Text
		c.seeded = c.seeded || strings.Contains(strings.ToLower(sql.Text), "random")
	}
	schema, err := define(name, c.Roll(store.HashOf(name).A), scripts...)
	if err != nil {
		c.mistakes = append(c.mistakes, Blame("service "+name, err, texts...))
	}
	return schema
}

func (c *compiler) nodes() {
	for _, service := range c.Scenario.Model.Services {
		texts := []scenarios.SQL{service.Schema}
		for _, setup := range c.Scenario.Setup {
			if setup.Service == service.Name {
				texts = append(texts, setup.SQL)
			}
		}
		level := c.isolationOf(service)
		n := c.Nodes[c.node(service.Name, c.define(service.Name, level, texts...))]
		n.External, n.Prepares, n.Isolation = service.External, c.Prepares && !service.External, level
		n.Called = n.Transport == scenarios.ByCall && c.Coordinated()
		if c.budget.Err() != nil {
			c.Services = len(c.Nodes)
			return
		}
	}
	c.Services = len(c.Nodes)
	c.Sim, c.pure = c.define("sim", scenarios.Serializable, scenarios.SQL{Text: simTables}), c.define("when", scenarios.Serializable, scenarios.SQL{})
	switch {
	case c.Driver == ByServices:
		c.Coordinator = Nowhere
	case c.OneTransaction():
		c.Coordinator = c.node(string(c.Design.Protocol), nil)
		c.Nodes[c.Coordinator].Isolation = c.weakestIsolation()
	case c.host() == scenarios.Standalone:
		c.Coordinator = c.node(scenarios.OrchestratorNode, nil)
	default:
		c.Coordinator = c.Node(c.host())
	}
	c.Broker, c.Client = c.node(scenarios.BrokerNode, nil), c.node(scenarios.ClientNode, nil)
}

// host names the service that the coordinator lives in, or is scenarios.Standalone.
// The first service is that of the model's first step which is in a service of ours.
func (c *compiler) host() string {
	model, host := c.Scenario.Model, c.Design.Orchestrator
	if host != scenarios.FirstService || slices.Contains(model.ServiceNames(), host) {
		return host
	}
	for _, saga := range model.Sagas {
		for _, step := range saga.Steps {
			if !c.Nodes[c.Node(step.Service)].External {
				return step.Service
			}
		}
	}
	return scenarios.Standalone
}

func (c *compiler) queries() {
	// A query may name any service's tables.
	if slices.Contains(c.Schemas(), nil) {
		return
	}
	if invariants := c.Scenario.Model.Invariants; len(invariants) > 0 {
		narrow := c.define("sim", scenarios.Serializable, scenarios.SQL{Text: invariantTables})
		defer narrow.Close()
		c.compileQueries(append(c.Schemas()[:c.Services], narrow), func(compile queryCompiler) {
			for _, inv := range invariants {
				compile("invariant "+inv.Name, inv.Never)
			}
		})
	}
	checked := len(c.mistakes) == 0
	c.compileQueries(c.Schemas(), func(compile queryCompiler) {
		for _, inv := range c.Scenario.Model.Invariants {
			if checked {
				c.Invariants = append(c.Invariants, &Invariant{inv, compile("invariant "+inv.Name, inv.Never)})
			}
		}
		for _, expected := range c.Scenario.Expect.SQL {
			c.Expected = append(c.Expected, compile("expect.sql", expected.Query))
		}
	})
}

type queryCompiler func(what string, sql scenarios.SQL) *store.Query

func (c *compiler) compileQueries(schemas []*store.Schema, use func(queryCompiler)) {
	mirror, err := store.NewMirror(schemas)
	if err != nil {
		c.mistakes = append(c.mistakes, scenarios.Mistake{Pos: c.Scenario.Pos, Cause: err.Error()})
		return
	}
	defer mirror.Close()
	use(func(what string, sql scenarios.SQL) *store.Query {
		q, err := mirror.Compile(sql.Text)
		if err != nil {
			c.mistakes = append(c.mistakes, Blame(what, err, sql))
		}
		return q
	})
}

func (c *compiler) warn(pos scenarios.Pos, cause string) {
	c.Warnings = append(c.Warnings, scenarios.Mistake{Pos: pos, Cause: cause})
}

func (c *compiler) fail(pos scenarios.Pos, cause string) {
	c.mistakes = append(c.mistakes, scenarios.Mistake{Pos: pos, Cause: cause})
}
