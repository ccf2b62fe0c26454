package routine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/helper"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/write"
)

const (
	// optionalWait is how long an optional step's element may take to appear on a page that has finished.
	optionalWait = 300 * time.Millisecond
	// reportTimeout bounds the look and the picture of a failure.
	reportTimeout = 10 * time.Second
)

// Order is one run of a routine.
type Order struct {
	Routine *Routine
	Args    map[string]string
	// From is the number of the first step to do. 0 is 1.
	From int
	// BeforeWrite, if set, is called and awaited before each step that is expected to write. After an error that step is not done.
	BeforeWrite func(ctx context.Context, step int) error
	// TabStays says that the session outlives the run, so that its caller can mend a failure.
	TabStays bool
}

// player is the state of one run.
type player struct {
	Checker
	Order
	result Result
	tabs   tabList
	// begun has the steps that have been started, in order.
	begun []begunStep
	// elsewhere is an address that did not come, which the optional steps after it may yet lead to.
	elsewhere *detour
}

type begunStep struct {
	number int
	at     time.Time
}

type detour struct {
	step  int
	err   error
	kinds []string
}

// Play does a routine's steps on the session's current tab. A session can be played in again and again, by one run at a time.
func Play(ctx context.Context, s *session.Session, order Order) Result {
	p := &player{Checker: Checker{Session: s, Site: order.Routine.Site}, Order: order}
	p.result = Result{Routine: order.Routine.Name, SessionID: s.ID(), Read: map[string]json.RawMessage{}, Writes: []Write{}}
	for _, param := range order.Routine.Params {
		if param.Secret {
			s.Hide(order.Args[param.Name])
		}
	}
	var number int
	var err error
	if p.Args, err = order.Routine.Bind(order.Args, order.From); err == nil {
		number, err = p.playFrom(ctx, max(order.From, 1))
	}
	p.noteWrites(ctx, number, err)
	if fault.CodeOf(err) == fault.LoginExpired && !p.result.MayHaveWritten && order.From <= 1 && p.askToSignIn(ctx) {
		p.result.Skipped, p.page, p.elsewhere, p.begun = nil, nil, nil, nil
		number, err = p.playFrom(ctx, 1)
		p.noteWrites(ctx, number, err)
	}
	if p.result.OK = err == nil; !p.result.OK {
		p.fail(ctx, number, err)
	}
	if p.page != nil {
		p.result.URL = p.page.URL
	}
	return p.result
}

// playFrom returns the number of the step that failed.
func (p *player) playFrom(ctx context.Context, first int) (number int, err error) {
	if err := p.tabs.begin(ctx, p.Session, p.Routine.Steps); err != nil {
		return 0, err
	}
	steps := p.Routine.Steps
	for number = first; number <= len(steps); number++ {
		step := steps[number-1]
		optionalNext := number < len(steps) && steps[number].Optional
		p.mayDetour = optionalNext
		err = p.do(ctx, number, step)
		if differs, ok := errors.AsType[*mismatch](err); ok && differs.onlyAddress && optionalNext {
			p.elsewhere, err = cmp.Or(p.elsewhere, &detour{step: number, err: err}), nil
		}
		if d := p.elsewhere; d != nil && err == nil {
			d.kinds = append(d.kinds, step.Expect.Address)
			if !optionalNext {
				p.elsewhere = nil
				if !slices.ContainsFunc(d.kinds, func(kind string) bool { return kind != "" && p.page != nil && isOfKind(p.page.URL, kind, p.Site) }) {
					number, err = d.step, d.err
				}
			}
		}
		if err != nil {
			if ctx.Err() != nil {
				return number, context.Cause(ctx)
			}
			return number, p.Explain(ctx, err)
		}
	}
	return 0, nil
}

func (p *player) do(ctx context.Context, number int, step Step) error {
	p.sentInput = false
	if step.Optional {
		if there, err := p.isThere(ctx, number, step); err != nil || !there {
			if err == nil {
				p.result.Skipped = append(p.result.Skipped, number)
			}
			return err
		}
	}
	call, err := step.filled(p.Site, p.Args)
	if err == nil {
		err = p.tabs.resolve(ctx, p.Session, call)
	}
	if err == nil && p.BeforeWrite != nil && p.mayWrite(step) {
		err = p.BeforeWrite(ctx, number)
	}
	if err != nil {
		return err
	}
	p.begun = append(p.begun, begunStep{number, time.Now()})
	value, err := p.Do(ctx, call)
	answered := number < len(p.Routine.Steps) && p.Routine.Steps[number].Helper == "handle_dialog"
	if err == nil && p.page != nil && p.page.Dialog != nil && step.Expect.Dialog == "" && !answered {
		return &mismatch{code: fault.UnexpectedOutcome, expected: "no dialog", came: fmt.Sprintf("one says %q", p.Session.Scrub(p.page.Dialog.Message))}
	}
	if step.As != "" && err == nil {
		p.result.Read[step.As] = value
	}
	return err
}

// mayWrite reports whether a step is expected to write. In a routine that names no write, as one written by hand, any press may.
func (p *player) mayWrite(step Step) bool {
	namesNone := !slices.ContainsFunc(p.Routine.Steps, func(s Step) bool { return s.Expect.Writes != nil })
	return step.Expect.Writes != nil || traitsOf(step.Helper).Scripted || namesNone && presses(step)
}

func presses(step Step) bool {
	return traitsOf(step.Helper).Destructive && !slices.Contains([]string{"fill_input", "fill_secret", "type_text"}, step.Helper)
}

// isThere reports whether an optional step can be done. One without an element, such as Enter in a field, goes with the step before it.
func (p *player) isThere(ctx context.Context, number int, step Step) (bool, error) {
	afterSkip := slices.Contains(p.result.Skipped, number-1)
	h, err := helper.Lookup(step.Helper)
	if err != nil {
		return false, err
	}
	switch h.Name {
	case "handle_dialog":
		return p.page != nil && p.page.Dialog != nil, nil
	case "http_login":
		err := p.observe(ctx, followTimeout)
		return err == nil && p.page.Challenged, err
	}
	at := slices.IndexFunc(h.Params, func(param helper.Param) bool { return step.has(param.Name) && param.NamesElement() })
	if at < 0 {
		return !afterSkip, nil
	}
	probe := Step{Helper: "get_box", Targets: targets{"selector": step.Targets[h.Params[at].Name]}}
	call, err := probe.filled(p.Site, p.Args)
	if err != nil {
		return false, err
	}
	wait := optionalWait
	if afterSkip {
		wait = 0
	} else if seconds, given := step.Args["timeout"].(float64); given {
		wait = time.Duration(seconds * float64(time.Second))
	}
	var selector string
	_ = json.Unmarshal(call.Args["selector"], &selector) // filled wrote it
	return p.Session.Shows(ctx, selector, wait)
}

// noteWrites lists the run's writes under the steps that were running or had last run.
func (p *player) noteWrites(ctx context.Context, failedAt int, failure error) {
	if len(p.begun) == 0 {
		return
	}
	writes, err := p.Session.WritesSince(context.WithoutCancel(ctx), p.begun[0].at)
	r := &p.result
	r.Writes, r.MayHaveWritten = []Write{}, err != nil || p.Session.MayHaveMissed(p.begun[0].at)
	refused := slices.Contains([]fault.Code{fault.WriteDenied, fault.WriteHeld, fault.Declined}, fault.CodeOf(failure))
	for _, w := range writes {
		number := p.stepAt(w)
		step := p.Routine.Steps[number-1]
		expected := slices.ContainsFunc(step.Expect.Writes, func(line string) bool {
			e, _ := parseWrite(line) // Parse has checked it
			return e.is(w, p.Site)
		})
		listed := writeOf(number, w, expected)
		r.Writes = append(r.Writes, listed)
		isMeant := (p.mayWrite(step) || w.Method == write.Message && presses(step)) && !isBackground(w)
		r.MayHaveWritten = r.MayHaveWritten || w.Sent() && (expected || !loads(traitsOf(step.Helper)) && (isOwn(w, p.Site) || isMeant))
		if refused && !w.Sent() && number == failedAt && (r.StoppedAt == nil || expected && !r.StoppedAt.Expected) {
			listed.Fields = w.Fields
			r.StoppedAt = &listed
		}
	}
	// After a page has been seen to finish without its write, nothing is unaccounted for.
	_, compared := errors.AsType[*mismatch](failure)
	if failedAt > 0 && p.sentInput && r.StoppedAt == nil && (!compared || p.wasBusy) {
		r.MayHaveWritten = r.MayHaveWritten || p.mayWrite(p.Routine.Steps[failedAt-1])
	}
}

func (p *player) stepAt(w activity.Write) int {
	number := p.begun[0].number
	for _, step := range p.begun {
		if step.at.UnixMilli() <= w.Time.UnixMilli() {
			number = step.number
		}
	}
	return number
}

// askToSignIn reports whether the person could be asked, and has said that they are done.
func (p *player) askToSignIn(ctx context.Context) bool {
	message := fmt.Sprintf("Sign in, so that the routine %s can go on.", p.Routine.Name)
	_, err := p.Session.Call(ctx, "request_human", map[string]any{"message": message})
	return err == nil
}

func (p *player) fail(ctx context.Context, number int, err error) {
	failure := &Failure{Error: fault.From(err), Step: number}
	p.result.Failure = failure
	if number == 0 {
		return
	}
	failure.Error = atStep(number, p.Routine.Steps[number-1], err)
	if differs, ok := errors.AsType[*mismatch](err); ok {
		failure.Expected, failure.Came = differs.expected, differs.came
	}
	switch code := failure.Code; {
	case session.PersonStopped(err), code == fault.Cancelled, code == fault.Declined, code == fault.WriteDenied:
	case code == fault.LoginExpired && !p.result.MayHaveWritten:
		failure.Next += ", and run it again"
	case p.TabStays && number < len(p.Routine.Steps):
		failure.Next = fmt.Sprintf("the tab stays: finish that step by hand, go on from step %d, and save the routine again to keep the repair", number+1)
	case p.TabStays:
		failure.Next = "the tab stays: finish that step by hand, and save the routine again to keep the repair"
	case !p.result.MayHaveWritten:
		failure.Next = "no write was sent; check the arguments, or run it with --session to mend it there"
	}
	if failure.Code == fault.Cancelled {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	_ = p.observe(ctx, 0) // a page that cannot be seen has no address, look or picture to report
	ask := func(helper string, args map[string]any) (text string) {
		value, _ := p.Session.Call(ctx, helper, args)
		_ = json.Unmarshal(value, &text)
		return text
	}
	failure.Look = ask("look", map[string]any{"all": true, "max_chars": 3000, "timeout": 1})
	failure.Picture = ask("capture_screenshot", nil)
}
