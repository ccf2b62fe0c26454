package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/pause"
	"github.com/webhelm/webhelm/workspace"
)

const (
	// lastWords is how long a helper may go on once its step is known to fail. It may be waiting for the write's answer.
	lastWords = 300 * time.Millisecond
	// arrivalTimeout is how long a write that has begun may take to reach the gate, as after a preflight.
	arrivalTimeout = 2 * time.Second
)

// Call is what the gate needs to know of one run of a helper.
type Call struct {
	// Words is called on the helper's goroutine, as it sends input.
	Words func() Words
	// Deadline is when a call that gave its own timeout stops waiting for the person. It is zero for any other.
	Deadline time.Time
	// Scripted runs the caller's own code, and Navigates only loads documents.
	Scripted, Navigates bool
	// Looks tells of writes in its result, and does not fail for them.
	Looks bool
}

// step implements tab.Gate. The gate's lock guards it.
type step struct {
	Call
	gate *Gate
	// inputs are those that it has sent, by tab.
	inputs map[*tab.Tab]*input
	// returned is set once its helper has, and ended once it has its result.
	returned, ended bool
}

func (s *step) scriptRuns() bool { return s.Scripted && !s.returned }

// answersFor reports whether a step is to tell of what another's input led to.
func (s *step) answersFor(cause *step) bool { return cause == nil || cause == s || cause.ended }

// NoteInput implements tab.Gate.
func (s *step) NoteInput(t *tab.Tab) {
	words := s.Words()
	s.gate.update(func() {
		s.gate.noteInputLocked(t, s, words)
		s.inputs[t] = s.gate.latest
	})
}

// Blocker implements tab.Gate. Chrome answers no call while a tab's navigation is held.
func (s *step) Blocker(t *tab.Tab) (err error) {
	s.gate.update(func() {
		for _, w := range s.gate.held {
			if w.Top && w.TabID == t.ID() && w.prompt != nil && w.prompt.waiter != s && !s.adopts(w.prompt) {
				err = w.prompt.heldError("the tab cannot be used until the person answers, or goto_url() leaves the page")
			}
		}
	})
	return err
}

func (s *step) adopts(p *prompt) bool {
	return p.waiter == nil && !p.told && (p.cause == nil || s.answersFor(p.cause.step))
}

// Run runs a helper behind the gate. It waits for the person's answer to the writes that the
// helper's input causes, and fails if they are not sent. So it does for an earlier step's late ones.
func (g *Gate) Run(ctx context.Context, call Call, run func(context.Context) (any, error)) (any, error) {
	if !g.Active() {
		return run(ctx)
	}
	s := &step{Call: call, gate: g, inputs: map[*tab.Tab]*input{}}
	defer g.update(func() { s.returned, s.ended = true, true })
	if err := s.follow(ctx, func() bool { return true }); err != nil {
		return nil, err
	}
	running, interrupt := context.WithCancelCause(tab.WithGate(ctx, s))
	defer interrupt(nil)
	verdict, arrived := make(chan error, 1), false
	go func() {
		err := s.follow(ctx, func() bool { return arrived })
		if err != nil {
			time.AfterFunc(lastWords, func() { interrupt(err) })
		}
		verdict <- err
	}()
	result, err := func() (any, error) {
		defer g.update(func() { arrived = true }) // also after a panic
		defer s.awaitArrivals(running)
		return run(running)
	}()
	failure := <-verdict
	if failure == nil {
		return result, err
	}
	g.update(func() { _ = s.takeFailureLocked() }) // it has one to report already
	return nil, failure
}

// follow waits for the answer to each prompt that is the step's, until over is true or the step must fail.
func (s *step) follow(ctx context.Context, over func() bool) (failure error) {
	g := s.gate
	for {
		var next *prompt
		err := g.await(ctx, func() bool {
			if failure = s.takeFailureLocked(); failure != nil {
				return true
			}
			if at := slices.IndexFunc(g.prompts, s.adopts); at >= 0 {
				next, g.prompts[at].waiter = g.prompts[at], s
			}
			return next != nil || over()
		})
		if err != nil || next == nil {
			return cmp.Or(failure, err)
		}
		if err := s.awaitAnswer(ctx, next); err != nil {
			return err
		}
	}
}

// awaitAnswer waits as in a pause. The step is the prompt's waiter.
func (s *step) awaitAnswer(ctx context.Context, p *prompt) (failure error) {
	g := s.gate
	var timeUp error
	err := g.await(ctx, func() bool {
		timeUp = p.heldError("the person has not answered yet")
		return p.inboxID != "" || p.closed
	})
	if err == nil && g.config.CanAsk() {
		defer pause.Stall(ctx, timeUp)()
		waiting := ctx
		if !s.Deadline.IsZero() {
			var cancel context.CancelFunc
			waiting, cancel = context.WithDeadlineCause(ctx, s.Deadline, timeUp)
			defer cancel()
		}
		err = g.await(waiting, func() bool { return p.closed })
	}
	g.update(func() {
		p.waiter, p.told = nil, true
		blocksTab := slices.ContainsFunc(p.writes, func(w *held) bool { return w.Top })
		switch {
		case s.Looks && p.failure != nil:
			g.noteLocked(p.tabID, noteOf(p.failure))
		case p.closed:
			failure = p.failure
		case !s.Looks || blocksTab:
			failure = cmp.Or(err, p.heldError("nobody is there to ask"))
		}
	})
	return failure
}

// awaitArrivals waits for the writes that the step's inputs have begun, and that Chrome has yet to pause.
func (s *step) awaitArrivals(ctx context.Context) {
	g := s.gate
	var inputs []*input
	value := s.Words().Value // a field may be known to be public only once it is filled
	g.update(func() {
		g.noteTypedLocked(value)
		for _, in := range s.inputs {
			if inputs = append(inputs, in); s.Scripted {
				in.at = time.Now()
			}
		}
		s.returned = true
	})
	ctx, cancel := context.WithTimeout(ctx, arrivalTimeout)
	defer cancel()
	for _, in := range inputs {
		_ = in.tab.Await(ctx, func() bool { return !g.expects(in) }) // one that comes later is the next step's to report
	}
}

func (g *Gate) expects(in *input) bool {
	g.mu.Lock()
	sawDocument := in.sawDocument || in.left
	g.mu.Unlock()
	if asked := in.tab.Loads.Get().Asked; !sawDocument && strings.HasPrefix(asked, "http") && in.tab.Dialogs.Open() == nil {
		return true
	}
	return len(in.tab.Network.Matching(func(r *tab.Request) bool {
		return r.Pending && r.Status == 0 && !r.Gated && !r.Began.Before(in.began) && write.Request{Method: r.Method, URL: r.URL, Type: r.Type}.IsWrite()
	})) > 0
}

// Ask puts a held write before the person, and waits for their answer. The number 0 stands for the latest that they are asked about.
// It is called by a helper, under Run.
func (g *Gate) Ask(ctx context.Context, number int, timeout time.Duration) (err error) {
	s, gated := tab.GateOf(ctx).(*step)
	var p *prompt
	g.update(func() {
		var w *held
		for _, other := range g.held {
			if other.number == number || number == 0 && other.prompt != nil {
				w = other
			}
		}
		if !gated || w == nil {
			err = fault.New(fault.NotFound, "no such write is held").Then("look() lists those that are, and tells what became of the others")
			return
		}
		switch _, setting := g.settings(w.Request); {
		case w.prompt == nil && g.isGranted(w):
			g.sendLocked(w, activity.Granted)
			return
		case setting == workspace.DenyWrites:
			err = g.denied(w)
			return
		case w.prompt == nil:
			g.promptForLocked(w, nil)
		case w.prompt.waiter != nil:
			err = w.prompt.heldError("another call waits for the answer")
			return
		}
		p = w.prompt
		p.waiter, p.told, s.Deadline = s, false, time.Now().Add(timeout)
	})
	if p == nil {
		return err
	}
	return s.awaitAnswer(ctx, p)
}
