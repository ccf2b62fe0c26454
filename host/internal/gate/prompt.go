package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/pause"
)

const (
	// gathering is how long an input's first write waits for others to share its prompt.
	gathering = 50 * time.Millisecond
	// maxPromptWrites is the most that one prompt shows.
	maxPromptWrites = 20
	pictureSide     = 640
	pictureTimeout  = time.Second
)

// prompt is one request to the person, about the writes of one input. The gate's lock guards it.
type prompt struct {
	writes []*held
	// cause is nil if the page, or the agent by Ask, is behind it.
	cause *input
	tabID string
	// name tells the agent what it is about.
	name string
	// inboxID is set once it is listed. After that it takes no more writes.
	inboxID string
	expiry  *time.Timer
	closed  bool
	// waiter is the step that waits for the answer, if one does. Told is set once a step has said that it is held.
	waiter *step
	told   bool
	// failure is why its writes were not sent.
	failure error
}

func (p *prompt) takesMore() bool {
	return !p.closed && p.inboxID == "" && len(p.writes) < maxPromptWrites
}

func (g *Gate) promptForLocked(w *held, cause *input) {
	if cause != nil && cause.prompt != nil && cause.prompt.takesMore() {
		w.prompt, cause.prompt.writes = cause.prompt, append(cause.prompt.writes, w)
		return
	}
	p := &prompt{writes: []*held{w}, cause: cause, tabID: w.TabID, name: fmt.Sprintf("write %d, %s,", w.number, w.description)}
	w.prompt, g.prompts = p, append(g.prompts, p)
	shown := w.Page
	if cause != nil {
		cause.prompt = p
	}
	go func() {
		time.Sleep(gathering)
		picture := pictureOf(shown, cause)
		g.update(func() { g.postLocked(p, picture) })
	}()
}

// pictureOf prefers the tab that had the input, since its popup shows nothing yet.
func pictureOf(shown *page.Tab, cause *input) []byte {
	ctx, cancel := context.WithTimeout(context.Background(), pictureTimeout)
	defer cancel()
	switch {
	case cause != nil:
		return cause.tab.Screencast.Take(ctx, pictureSide)
	case shown != nil:
		return shown.Screencast.Take(ctx, pictureSide)
	}
	return nil
}

func (g *Gate) postLocked(p *prompt, picture []byte) {
	if p.closed {
		return
	}
	if len(p.writes) > 1 {
		p.name += fmt.Sprintf(" with %d more,", len(p.writes)-1)
	}
	writes := slices.Clone(p.writes)
	request := g.requestFor(writes, p.cause)
	request.Approval.Picture, request.Approval.Expires = picture, time.Now().Add(pause.Max)
	p.inboxID = g.config.Inbox.Post(request, func(ctx context.Context, answer inbox.Answer) error {
		if err := g.give(ctx, writes, answer.Choice); err != nil {
			return err
		}
		return g.answer(p, answer)
	})
	p.expiry = time.AfterFunc(pause.Max, func() {
		g.update(func() {
			g.refuseLocked(p, activity.Expired, "", fault.New(fault.WriteDenied, "%s was not sent: nobody answered within %s", p.name, pause.Max).
				Then("tell the user, and repeat the step when they can answer"))
		})
	})
}

func (g *Gate) requestFor(writes []*held, cause *input) inbox.Request {
	first, request := writes[0], g.config.Asker
	approval := &inbox.Approval{MayGrantReads: true, MayGrantSite: true}
	if cause != nil {
		approval.Step, approval.Row = cause.words.Step, cause.words.Row
		approval.Confirmation = bounded.Text(g.passwords().Scrub(cause.confirmation), 500)
	}
	for _, w := range writes {
		approval.Writes = append(approval.Writes, w.description)
		approval.MayGrantReads = approval.MayGrantReads && w.shape.Grantable
		approval.MayGrantSite = approval.MayGrantSite && g.mayGrantSite(w)
	}
	request.Target, request.Approval = first.TabID, approval
	request.Site = cmp.Or(consent.HostOf(first.PageURL), first.Host())
	if first.Top {
		request.Site = first.Host()
	}
	request.Message = strings.TrimPrefix(approval.Step+": "+first.description.String(), ": ")
	return request
}

// listRefusal lets the person grant what was refused.
func (g *Gate) listRefusal(w *held, cause *input) {
	request := g.requestFor([]*held{w}, cause)
	request.Approval.Refused, request.Approval.Subject = true, w.shape.Key
	g.config.Inbox.Post(request, func(ctx context.Context, answer inbox.Answer) error { return g.give(ctx, []*held{w}, answer.Choice) })
}

// give puts the grants in force that a choice stands for. It waits for the store, so it is never called under the lock.
func (g *Gate) give(ctx context.Context, writes []*held, choice inbox.Choice) error {
	asker := g.config.Asker
	for _, w := range writes {
		var err error
		switch choice {
		case inbox.GrantReads:
			err = g.config.Book.Give(ctx, consent.Grant{ID: w.shape.Key, Kind: consent.OnlyReads, Site: w.Host(), What: w.description.String()})
		case inbox.GrantSite:
			err = g.config.Book.Give(ctx, consent.Grant{
				ID: consent.SiteGrantID(asker.Session, w.Host()), Kind: consent.WholeSite, Site: w.Host(), Session: asker.Session, Agent: asker.Agent,
			})
		default:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *Gate) answer(p *prompt, answer inbox.Answer) (err error) {
	g.update(func() {
		switch {
		case p.closed:
			err = fault.New(fault.NotFound, "the write is no longer held, and was not sent by this answer").Then("list the requests again")
		case answer.Choice == inbox.Decline:
			g.refuseLocked(p, activity.Declined, answer.Reason, answer.Declined(p.name+" was not sent: the person declined"))
		default:
			g.approveLocked(p, answer.Choice)
		}
	})
	return err
}

func (g *Gate) approveLocked(p *prompt, choice inbox.Choice) {
	if p.told {
		g.noteLocked(p.tabID, p.name+" was approved and sent")
	}
	for _, w := range slices.Clone(p.writes) {
		g.sendLocked(w, activity.Approved)
	}
	// What the page sends next is still the input's. A read has not used up its prompt, and a script may write again.
	if in := p.cause; in != nil && in.prompt == p {
		in.at = time.Now()
		if choice == inbox.GrantReads || in.step != nil && in.step.scriptRuns() {
			in.prompt = nil
		}
	}
}

func (g *Gate) refuseLocked(p *prompt, verdict activity.Verdict, reason string, failure error) {
	if p.closed {
		return
	}
	g.reportLocked(p, failure)
	for _, w := range slices.Clone(p.writes) {
		g.dropLocked(w, verdict, reason)
	}
}

// reportLocked has the step that waits for a prompt fail, or else a look tell of the failure.
func (g *Gate) reportLocked(p *prompt, failure error) {
	switch {
	case p.failure != nil:
	case p.waiter != nil:
		p.failure = failure
	case p.told:
		p.failure = failure
		g.noteLocked(p.tabID, noteOf(failure))
	default:
		p.failure = failure
		g.failLocked(p.cause, p.tabID, failure)
	}
}

// closeLocked ends a prompt whose last write has gone.
func (g *Gate) closeLocked(p *prompt) {
	p.closed = true
	g.prompts = slices.DeleteFunc(g.prompts, func(other *prompt) bool { return other == p })
	if p.expiry != nil {
		p.expiry.Stop()
		g.config.Inbox.Withdraw(p.inboxID)
	}
}

func (p *prompt) heldError(why string) error {
	return fault.New(fault.WriteHeld, "%s is held, and has not been sent: %s", p.name, why).
		Then("tell the user to answer it within ten minutes, in the webhelm popup or `webhelm dashboard --open`; request_write() waits for that")
}
