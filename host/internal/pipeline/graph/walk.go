package graph

import (
	"context"
	"slices"
)

// Machine runs the steps that a walk chooses.
type Machine interface {
	Execute(ctx context.Context, step int) error
	IsTrue(ctx context.Context, slot int) (bool, error)
}

// signal is what an edge has heard from its source in this pass.
type signal uint8

const (
	silent signal = iota
	finished
	skipped
)

// task is a node whose turn has come, or the end of a pass through a loop.
type task struct {
	node, trigger int
	endOfPass     bool
}

// walk keeps its own stack, so that neither a long chain nor a long loop
// deepens Go's.
type walk struct {
	*Plan
	machine Machine
	signals []signal
	unheard []bool      // by edge: signalled since its node last took a turn
	due     []bool      // by node: has an unheard edge
	waiting []int       // by node: its silent edges, closing ones aside
	again   map[int]int // by head: the node that asked for another pass
	stack   []task
	lastRun int
}

// Walk runs the pipeline once, and stops at the first error.
func (p *Plan) Walk(ctx context.Context, machine Machine) error {
	w := &walk{
		Plan: p, machine: machine, again: map[int]int{}, lastRun: -1,
		signals: make([]signal, len(p.edges)), unheard: make([]bool, len(p.edges)),
		due: make([]bool, len(p.Steps)), waiting: make([]int, len(p.Steps)),
	}
	for e, role := range p.roles {
		if role != closing {
			w.waiting[p.edges[e].to]++
		}
	}
	for node, in := range slices.Backward(p.in) {
		if len(in) == 0 {
			w.due[node] = true
			w.stack = append(w.stack, task{node: node, trigger: -1})
		}
	}
	for len(w.stack) > 0 {
		next := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		err := ctx.Err()
		switch {
		case err != nil:
		case next.endOfPass:
			err = w.endPass(ctx, next.node)
		case w.due[next.node] && w.waiting[next.node] == 0:
			err = w.takeTurn(ctx, next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) takeTurn(ctx context.Context, turn task) (err error) {
	runs := w.isReached(turn.node)
	w.due[turn.node] = false
	for _, e := range w.in[turn.node] {
		w.unheard[e] = false
	}
	if runs {
		runs, err = w.conditionsHold(ctx, turn)
		if err != nil {
			return err
		}
	}
	if !runs {
		w.announce(turn.node, skipped)
		return nil
	}
	return w.run(ctx, turn.node)
}

// isReached reports whether some dependency has newly finished. Inside a
// loop only the loop's own nodes count: a list made before the loop must not
// bring a skipped body to life.
func (w *walk) isReached(node int) bool {
	head := w.loopOf[node]
	inBody := head != noLoop && head != node
	return len(w.in[node]) == 0 || slices.ContainsFunc(w.in[node], func(e int) bool {
		return w.roles[e] != gate && w.unheard[e] && w.signals[e] == finished && (!inBody || w.isWithin(w.edges[e].from, head))
	})
}

func (w *walk) isWithin(node, head int) bool {
	for at := w.loopOf[node]; at != noLoop; at = w.outer[at] {
		if at == head {
			return true
		}
	}
	return false
}

func (w *walk) conditionsHold(ctx context.Context, turn task) (bool, error) {
	for _, e := range w.in[turn.node] {
		guard := w.edges[e]
		if guard.condition == always {
			continue
		}
		if w.signals[e] == skipped {
			return false, nil
		}
		if guard.from != turn.trigger && guard.from != w.lastRun {
			if err := w.execute(ctx, guard.from); err != nil {
				return false, err
			}
		}
		if holds, err := w.machine.IsTrue(ctx, guard.condition); !holds {
			return false, err
		}
	}
	return true, nil
}

func (w *walk) execute(ctx context.Context, node int) error {
	w.lastRun = node
	return w.machine.Execute(ctx, node)
}

func (w *walk) run(ctx context.Context, node int) error {
	if err := w.execute(ctx, node); err != nil {
		return err
	}
	w.announce(node, finished)
	return nil
}

// announce tells a node's dependents what became of it, and queues their turns.
func (w *walk) announce(node int, what signal) {
	if w.loopOf[node] == node {
		w.stack = append(w.stack, task{node: node, endOfPass: true})
	}
	for _, e := range slices.Backward(w.out[node]) {
		to := w.edges[e].to
		if w.roles[e] == closing {
			if what == finished {
				w.again[to] = node
			}
			continue
		}
		if w.signals[e] == silent {
			w.waiting[to]--
		}
		w.signals[e], w.unheard[e], w.due[to] = what, true, true
		if w.roles[e] != trailing {
			w.stack = append(w.stack, task{node: to, trigger: node})
		}
	}
}

// endPass starts the loop's next pass, or else goes on to what follows it.
func (w *walk) endPass(ctx context.Context, head int) error {
	if trigger, asked := w.again[head]; asked {
		delete(w.again, head)
		holds, err := w.conditionsHold(ctx, task{node: head, trigger: trigger})
		if err != nil {
			return err
		}
		if holds {
			w.silence(head)
			return w.run(ctx, head)
		}
	}
	for _, e := range slices.Backward(w.afterLoop[head]) {
		w.stack = append(w.stack, task{node: w.edges[e].to, trigger: w.edges[e].from})
	}
	return nil
}

// silence forgets the last pass downstream of head, so that joins wait again.
func (w *walk) silence(head int) {
	for frontier := []int{head}; len(frontier) > 0; frontier = frontier[1:] {
		for _, e := range w.out[frontier[0]] {
			if w.signals[e] == silent {
				continue
			}
			w.signals[e] = silent
			to := w.edges[e].to
			if w.waiting[to]++; w.waiting[to] == 1 {
				frontier = append(frontier, to)
			}
		}
	}
}
