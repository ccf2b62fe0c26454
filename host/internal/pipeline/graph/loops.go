package graph

import (
	"context"
	"slices"
)

// role is what an edge means to the walk.
type role uint8

const (
	// forward edges are waited for, and carry skips.
	forward role = iota
	// closing edges lead back to the head of a loop and start its next pass.
	closing
	// gate edges are not in the document. They hold a loop back until all
	// that its body depends on is there, so that it runs in one piece.
	gate
	// trailing edges hang on a loop's test and are followed when the loop ends.
	trailing
)

const noLoop = -1

// Plan is a graph with its loops worked out, which makes the rest acyclic.
type Plan struct {
	Graph
	roles []role
	// loopOf gives the head of the innermost loop around each node.
	loopOf []int
	// outer gives, for a head, the head of the loop around its own.
	outer map[int]int
	// afterLoop lists, for a head, the trailing edges of its loop.
	afterLoop map[int][]int
}

// Plan finds the loops. Its cost grows with their nesting, so it takes a context.
func (g *Graph) Plan(ctx context.Context) (*Plan, error) {
	p := &Plan{
		Graph:     *g,
		roles:     make([]role, len(g.edges)),
		loopOf:    slices.Repeat([]int{noLoop}, len(g.Steps)),
		outer:     map[int]int{},
		afterLoop: map[int][]int{},
	}
	owner := make(map[string]int, len(g.Steps))
	for i, step := range g.Steps {
		owner[step.Name] = i
	}
	var gates []edge
	gated := make([]bool, len(g.edges))
	pending := g.cycles(g.everyNode(), func(int) bool { return true })
	for ; len(pending) > 0; pending = pending[1:] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l := loop{Plan: p, members: pending[0], inside: map[int]bool{}, owner: owner}
		for _, node := range l.members {
			l.inside[node] = true
		}
		head := l.chooseHead()
		p.outer[head] = p.loopOf[head]
		for _, node := range l.members {
			p.loopOf[node] = head
			for _, e := range g.in[node] {
				switch from := g.edges[e].from; {
				case node == head && l.inside[from]:
					p.roles[e] = closing
				case node != head && !l.inside[from] && !gated[e]:
					gated[e] = true
					gates = append(gates, edge{from, head, always})
				}
			}
		}
		l.markTrailing(head)
		pending = append(pending, g.cycles(l.members, func(e int) bool { return p.roles[e] != closing && l.inside[g.edges[e].to] })...)
	}
	p.edges = slices.Concat(g.edges, gates)
	p.roles = append(p.roles, slices.Repeat([]role{gate}, len(gates))...)
	p.in, p.out = adjacency(len(g.Steps), p.edges)
	for _, out := range p.out {
		slices.SortStableFunc(out, func(a, b int) int { return p.edges[a].to - p.edges[b].to })
	}
	return p, nil
}

// loop is one strongly connected set of nodes.
type loop struct {
	*Plan
	members []int
	inside  map[int]bool
	owner   map[string]int
}

// chooseHead picks the node with which a pass starts, among those that are
// entered from outside: one that needs no value from the loop itself, and of
// those the nearest before a condition, so that the test comes before the body.
func (l loop) chooseHead() int {
	distance := l.distancesToCondition()
	head, best := l.members[0], -1
	for _, node := range l.members {
		if !slices.ContainsFunc(l.in[node], func(e int) bool { return !l.inside[l.edges[e].from] }) {
			continue
		}
		rank := 2 * distance[node]
		for _, e := range l.in[node] {
			if guard := l.edges[e]; guard.condition != always && l.inside[guard.from] && !l.readsFromLoop(guard.from) {
				rank = min(rank, 1)
			}
		}
		if l.readsFromLoop(node) {
			rank += 2 * len(l.members)
		}
		if best < 0 || rank < best {
			head, best = node, rank
		}
	}
	return head
}

// distancesToCondition counts the edges from each member to a node whose
// output is a condition of the loop.
func (l loop) distancesToCondition() map[int]int {
	distance := map[int]int{}
	var frontier []int
	for _, node := range l.members {
		if slices.ContainsFunc(l.out[node], l.isCondition) {
			distance[node] = 0
			frontier = append(frontier, node)
		}
	}
	for next := 0; next < len(frontier); next++ {
		for _, e := range l.in[frontier[next]] {
			from := l.edges[e].from
			if _, known := distance[from]; l.inside[from] && !known {
				distance[from] = distance[frontier[next]] + 1
				frontier = append(frontier, from)
			}
		}
	}
	return distance
}

func (l loop) isCondition(e int) bool {
	return l.edges[e].condition != always && l.inside[l.edges[e].to]
}

func (l loop) readsFromLoop(node int) bool {
	for _, input := range l.Steps[node].Inputs {
		if input.Constant == nil && l.inside[l.owner[l.Slots[input.Slot].NodeName]] {
			return true
		}
	}
	return false
}

// markTrailing finds the plain dependents of the loop's test that are written
// after its body. Depth first, their turn comes when the loop is over.
func (l loop) markTrailing(head int) {
	test := l.testOf(head)
	if test == noLoop {
		return
	}
	body := 0
	for _, e := range l.out[test] {
		if l.inside[l.edges[e].to] {
			body = max(body, l.edges[e].to)
		}
	}
	for _, e := range l.out[test] {
		if to := l.edges[e].to; !l.inside[to] && to > body && l.edges[e].condition == always && l.roles[e] == forward {
			l.roles[e] = trailing
			l.afterLoop[head] = append(l.afterLoop[head], e)
		}
	}
}

// testOf returns the node that decides whether there is another pass: the
// head's own condition, or else the first that every path from the head meets.
func (l loop) testOf(head int) int {
	for _, e := range l.in[head] {
		if l.roles[e] == closing && l.edges[e].condition != always {
			return l.edges[e].from
		}
	}
	for node, hops := head, 0; hops < len(l.members); hops++ {
		onward := slices.DeleteFunc(slices.Clone(l.out[node]), func(e int) bool { return !l.inside[l.edges[e].to] })
		if !slices.ContainsFunc(onward, func(e int) bool { return !l.isCondition(e) }) {
			return node
		}
		if len(onward) > 1 {
			break
		}
		node = l.edges[onward[0]].to
	}
	return noLoop
}
