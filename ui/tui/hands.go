package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"sagasim/scenarios"
	"sagasim/sim/fault"
	"sagasim/sim/plan"
	"sagasim/sim/trace"
	"sagasim/ui/moment"
	"sagasim/ui/tui/edit"
	"sagasim/ui/tui/ink"
)

// listedMessages is the most that a menu offers.
const listedMessages = 50

// acting is the pick of a menu item that edits the run.
func acting(action edit.Action, done string) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd { return m.act(action, done) }
}

func (m *model) openFaults(int) tea.Cmd {
	r := m.player.run
	var pages []menuPage
	for _, msg := range edit.Messages(r, listedMessages) {
		page := menuPage{heading: msg.Name() + ", to " + r.Name(msg.To)}
		if msg.Held {
			page.items = append(page.items, menuItem{"h", tag(moment.Asked, "release"), "It arrives now.", acting(msg.Deliver(), "Released "+msg.Name()+".")})
		}
		for _, f := range msg.Faults() {
			it := faultItem(f, msg, r.Name(msg.To))
			if slices.ContainsFunc(page.items, func(o menuItem) bool { return o.key == it.key }) {
				it.key = ""
			}
			page.items = append(page.items, it)
		}
		if msg.InNetwork() && msg.Movable() {
			page.items = append(page.items, menuItem{"h", tag(moment.Waiting, "hold"), "It waits until you release it, with [f] or [m].",
				acting(msg.Hold(), "Holding "+msg.Name()+": [f] or [m] releases it. It goes by itself once nothing else is left.")})
		}
		pages = append(pages, page)
	}
	return m.offer("Break something", "Nothing can be broken at this moment.", append(pages, nodePage(r))...)
}

func faultItem(f scenarios.Fault, msg edit.Message, receiver string) menuItem {
	item := func(key string, look moment.Look, label, words string) menuItem {
		return menuItem{key, tag(look, label), words, acting(msg.Strike(f), "Added a fault: "+f.String()+". [u] takes it back.")}
	}
	switch step := f.At.String(); {
	case f.Kind == scenarios.Drop:
		return item("d", moment.Lost, "drop", "It is lost on the way.")
	case f.Kind == scenarios.Delay:
		return item("l", moment.Late, "delay", "It arrives "+f.By.String()+" late.")
	case f.Kind == scenarios.Duplicate:
		return item("u", moment.Copy, "duplicate", "It arrives twice.")
	case f.Kind == scenarios.Timeout:
		return item("t", moment.Timer, "timeout", step+" runs, but its reply is late.")
	case f.Kind == scenarios.Error && f.Times == 1:
		return item("e", moment.Failed, "error", step+" fails and rolls back, this once.")
	case f.Kind == scenarios.Error:
		return item("a", moment.Failed, "error, always", step+" fails now, and at every retry.")
	case f.Kind == scenarios.Reject:
		return item("r", moment.Refused, "reject", step+" is refused: a business no.")
	case f.Point == scenarios.BeforeCommit:
		return item("b", moment.Crashed, "crash before commit", receiver+" dies with nothing saved.")
	case f.Point == scenarios.AfterCommit:
		return item("c", moment.Crashed, "crash after commit", receiver+" saves, and dies before it sends.")
	}
	return item("p", moment.Crashed, "crash after publish", receiver+" sends, and dies before its ack.")
}

func nodePage(r *moment.Run) menuPage {
	var items []menuItem
	others := slices.DeleteFunc(slices.Clone(r.Lanes), func(id plan.NodeID) bool { return id == r.Plan.Broker })
	for _, id := range append(others, r.Plan.Broker) {
		name, words := r.Name(id), whileDown(r.Plan, id)
		switch {
		case !fault.CanGoDown(r.Plan, id):
		case slices.Contains(r.Down, id):
			items = append(items, menuItem{"", tag(moment.Restarted, "restart "+name), "It comes back, with what it had saved.", acting(edit.At(r).Restart(id), "Restarted "+name+".")})
		default:
			items = append(items, menuItem{"", tag(moment.Crashed, "kill "+name), words, acting(edit.At(r).Kill(id), "Killed "+name+": [f] restarts it.")})
		}
	}
	return menuPage{"Nodes", numbered(items)}
}

// whileDown says what killing a node does.
func whileDown(p *plan.Plan, id plan.NodeID) string {
	switch {
	case id == p.Broker && p.PlainCalls():
		return "Only plain calls move until you restart it."
	case id == p.Broker:
		return "No message moves until you restart it."
	case p.Nodes[id].Called, id == p.Coordinator && p.PlainCalls():
		return "It is down until you restart it. Its calls break."
	}
	return "It is down until you restart it. Messages wait."
}

func (m *model) openArrivals(int) tea.Cmd {
	r := m.player.run
	var items []menuItem
	for _, msg := range edit.Messages(r, listedMessages) {
		words := "to " + r.Name(msg.To) + ", now"
		switch {
		case !msg.Movable():
			continue
		case msg.Held:
			words += ": it is held"
		case msg.Last == trace.Queued:
			words = "to " + r.Name(msg.To) + ", as soon as " + r.Name(msg.From) + " sends it"
		}
		items = append(items, menuItem{"", ink.Plain.Text(msg.Name()), words, acting(msg.Deliver(), "Delivered "+msg.Name()+". [u] takes it back.")})
	}
	return m.offer("Which message arrives next?", "No message is on its way at this moment.", menuPage{items: numbered(items)})
}

func (m *model) openRetries(int) tea.Cmd {
	r := m.player.run
	var items []menuItem
	add := func(saga int32, w *plan.Work) {
		name := r.Plan.ID(saga) + " " + w.Role
		items = append(items, menuItem{"", tag(moment.Parked, name), "One more attempt, at " + w.Action.Node.Name + ".", acting(edit.At(r).Retry(saga, w), "You try "+name+" again.")})
	}
	none := "No saga is parked at this moment."
	for _, s := range r.Sagas {
		for _, w := range s.Parked {
			if w.Final() {
				none = w.Role + " has stopped for good. Nothing can retry it."
			} else {
				add(s.Index, w)
			}
		}
	}
	if len(items) == 1 {
		return items[0].pick(m)
	}
	return m.offer("Retry by hand", none, menuPage{items: numbered(items)})
}
