package graph

import "slices"

// adjacency indexes edges by the node that they enter and the one they leave.
func adjacency(nodes int, edges []edge) (in, out [][]int) {
	in, out = make([][]int, nodes), make([][]int, nodes)
	for i, e := range edges {
		in[e.to] = append(in[e.to], i)
		out[e.from] = append(out[e.from], i)
	}
	return in, out
}

func (g *Graph) everyNode() []int {
	all := make([]int, len(g.Steps))
	for i := range all {
		all[i] = i
	}
	return all
}

// cycles returns the strongly connected components of more than one node
// that are reached from roots over the edges that follow accepts, each in
// document order. It is Tarjan's algorithm.
func (g *Graph) cycles(roots []int, follow func(edge int) bool) [][]int {
	const assigned = int(^uint(0) >> 1)
	var found [][]int
	var stack []int
	order := make(map[int]int, len(roots))
	var visit func(node int) (low int)
	visit = func(node int) int {
		own, bottom := len(order), len(stack)
		order[node] = own
		stack = append(stack, node)
		low := own
		for _, e := range g.out[node] {
			if !follow(e) {
				continue
			}
			reach, seen := order[g.edges[e].to]
			if !seen {
				reach = visit(g.edges[e].to)
			}
			low = min(low, reach)
		}
		if low == own {
			component := stack[bottom:]
			stack = stack[:bottom]
			for _, member := range component {
				order[member] = assigned
			}
			if len(component) > 1 {
				found = append(found, slices.Sorted(slices.Values(component)))
			}
		}
		return low
	}
	for _, root := range roots {
		if _, seen := order[root]; !seen {
			visit(root)
		}
	}
	return found
}
