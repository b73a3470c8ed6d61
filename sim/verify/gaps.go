package verify

import (
	"slices"

	"sagasim/scenarios"
	"sagasim/sim/plan"
	"sagasim/sim/protocol"
	"sagasim/sim/service"
	"sagasim/store"
)

// coverage has each way in which the model has dealt with a request.
type coverage map[outcome]bool

func (p *player) cover(t *trial) {
	for i, e := range t.expected {
		request := p.request(t.requests[i].Work)
		if p.met[request] == nil {
			p.met[request] = coverage{}
		}
		p.met[request][outcome{e.Handling, e.Verdict}] = true
		p.metTwoSagas = p.metTwoSagas || t.requests[i].Saga != t.requests[0].Saga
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
			case !c[outcome{service.Ran, protocol.Succeeded}]:
				gaps = append(gaps, "the SQL of "+role.String()+" commits in no sequence")
			case !c[outcome{service.Ran, protocol.Refused}] && slices.ContainsFunc(p.works(), refusable):
				gaps = append(gaps, "the SQL of "+role.String()+" refuses in no sequence")
			}
		}
	}
	return gaps
}

// untriedSafeguards finds a barrier that no undo has met before its do, and says if no two sagas have met.
func (p *player) untriedSafeguards() (gaps []string) {
	for _, w := range p.works() {
		c, sent := p.met[p.request(w)]
		gap := "no sequence has " + w.Role + " with nothing to undo, so its barrier is not tried"
		if sent && p.node.Barrier && w.Compensates() != nil && !c[outcome{service.Barred, protocol.Succeeded}] && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	if !p.metTwoSagas {
		gaps = append(gaps, "no sequence has two sagas")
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
