package graph

import (
	"slices"
	"strings"
)

// Row is one line of a drawing: a node, or only the lines that fork or join.
type Row struct {
	// Node is nil in a row of lines. Its sign stands between Left and Right.
	Node        *Node
	Left, Right string
	// Spare says that it only lengthens the lines, and can go where room is short.
	Spare bool
}

// draw gives each edge a lane of two columns, as `git log --graph` does. The nodes are in order, so that every edge leads down.
func draw(nodes []*Node) (rows []Row) {
	// Each lane has the node that it leads to, or nil while it is free.
	var lanes []*Node
	linked := slices.ContainsFunc(nodes, func(n *Node) bool { return len(n.next) > 0 })
	for _, n := range nodes {
		own := slices.Index(lanes, n)
		// Without a gap, a node that nothing leads to would seem to follow the one above.
		if linked && len(rows) > 0 && (own < 0 || rows[len(rows)-1].Node != nil && !slices.Contains(lanes[own+1:], n)) {
			rows = append(rows, Row{Left: strings.TrimRight(passing(lanes), " "), Spare: own >= 0})
		}
		if own < 0 {
			lanes, own = take(lanes, 0, n)
		}
		var joining []int
		for i := own + 1; i < len(lanes); i++ {
			if lanes[i] == n {
				joining, lanes[i] = append(joining, i), nil
			}
		}
		rows = append(rows, junction(lanes, own, joining, "┴", "╯")...)
		rows = append(rows, Row{Node: n, Left: passing(lanes[:own]), Right: strings.TrimRight(" "+passing(lanes[own+1:]), " ")})
		lanes[own] = nil
		var forks []int
		for _, next := range n.next {
			var lane int
			if lanes, lane = take(lanes, own, next); lane != own {
				forks = append(forks, lane)
			}
		}
		rows = append(rows, junction(lanes, own, forks, "┬", "╮")...)
	}
	return rows
}

// take gives a node the first free lane from some lane on.
func take(lanes []*Node, from int, n *Node) ([]*Node, int) {
	if i := slices.Index(lanes[from:], nil); i >= 0 {
		lanes[from+i] = n
		return lanes, from + i
	}
	return append(lanes, n), len(lanes)
}

func passing(lanes []*Node) string {
	var b strings.Builder
	for _, to := range lanes {
		if to == nil {
			b.WriteString("  ")
		} else {
			b.WriteString("│ ")
		}
	}
	return b.String()
}

// junction ties some lanes to one on their left. Those that it only crosses stay unbroken.
func junction(lanes []*Node, own int, others []int, tee, corner string) []Row {
	if len(others) == 0 {
		return nil
	}
	last, line := others[len(others)-1], passing(lanes[:own])+"├─"
	for i := own + 1; i < last; i++ {
		switch {
		case slices.Contains(others, i):
			line += tee + "─"
		case lanes[i] != nil:
			line += "│─"
		default:
			line += "──"
		}
	}
	return []Row{{Left: strings.TrimRight(line+corner+" "+passing(lanes[last+1:]), " ")}}
}

// ordered puts each node after those that lead to it, and keeps a chain together. An edge that closes a circle becomes a note.
func ordered(nodes []*Node) []*Node {
	seen, onPath, before := map[*Node]bool{}, map[*Node]bool{}, map[*Node]int{}
	var cut func(n *Node)
	cut = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n], onPath[n] = true, true
		n.next = slices.DeleteFunc(n.next, func(next *Node) bool {
			if onPath[next] {
				n.note(Again, "back to "+next.Name)
			}
			return onPath[next]
		})
		for _, next := range n.next {
			before[next]++
			cut(next)
		}
		onPath[n] = false
	}
	for _, n := range nodes {
		cut(n)
	}
	var order []*Node
	var place func(n *Node)
	place = func(n *Node) {
		order = append(order, n)
		for _, next := range n.next {
			if before[next]--; before[next] == 0 {
				place(next)
			}
		}
	}
	for _, root := range slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return before[n] > 0 }) {
		place(root)
	}
	return order
}
