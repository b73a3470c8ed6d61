package verify

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// coverage says which ways of the model's SQL a request has taken.
type coverage struct{ succeeded, refused bool }

func (p *player) cover(t *trial) {
	for i, e := range t.expected {
		request, ran := p.request(t.requests[i].Work), e.Handling == service.Ran
		c := p.met[request]
		p.met[request] = coverage{c.succeeded || ran && e.Verdict == protocol.Succeeded, c.refused || ran && e.Verdict == protocol.Refused}
	}
}

// untriedRequests finds those whose code no sequence has run, or has had say no.
func (p *player) untriedRequests() (gaps []string) {
	for _, step := range p.Live.Steps {
		for phase, request := range step.Requests {
			role := scenarios.Role{Name: step.Name, Phase: scenarios.Phase(phase)}
			refusable := func(w *plan.Work) bool { return p.request(w) == request && !w.MustSucceed && len(request.Refused) > 0 }
			switch c, sent := p.met[request]; {
			case request == nil:
			case !sent:
				gaps = append(gaps, "no sequence has "+role.String())
			case !c.succeeded:
				gaps = append(gaps, "the SQL of "+role.String()+" commits in no sequence")
			case !c.refused && slices.ContainsFunc(p.works(), refusable):
				gaps = append(gaps, "the SQL of "+role.String()+" refuses in no sequence")
			}
		}
	}
	return gaps
}

// unreadTables finds those that a request can change, and no `same` reads.
func (p *player) unreadTables() (gaps []string) {
	for i, table := range p.node.Schema.Tables {
		writes := func(w *plan.Work) bool {
			_, sent := p.met[p.request(w)]
			return sent && slices.ContainsFunc(w.Statements(), func(st *store.Statement) bool { return st.Access[i].Writes() })
		}
		reads := func(q *store.Query) bool {
			return slices.ContainsFunc(q.Tables, func(read *store.Table) bool { return read == table || read.View })
		}
		if slices.ContainsFunc(p.works(), writes) && !slices.ContainsFunc(p.model.queries, reads) {
			gaps = append(gaps, "no `same` reads the table "+table.Name)
		}
	}
	return gaps
}
