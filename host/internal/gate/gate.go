// Package gate decides what becomes of one session's writes: each is sent, refused, or held for the person's yes.
package gate

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/notify"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/workspace"
)

// maxRemembered bounds the lists of what has passed.
const maxRemembered = 64

// Config is the session as its gate sees it. Its functions must not block or call the gate.
type Config struct {
	// Asker is what each request in the inbox says of the session.
	Asker inbox.Request
	// Writes is the session's own setting, and Unruled the person's for the sites of its browser that have no rule.
	Writes  workspace.Writes
	Unruled func() workspace.Writes
	Book    *consent.Book
	Inbox   *inbox.Inbox
	// CanAsk reports whether anyone would see a request in the inbox. It is never called under the gate's lock.
	CanAsk   func() bool
	Handover *page.Handover
	Typed    *redact.Typed
	Log      func(activity.Decision)
}

// Control answers for a request that is paused. Its functions do not block.
type Control interface {
	// Continue sends it, and calls failed if its page has given it up.
	Continue(failed func())
	// Hold says that the answer will take a while.
	Hold()
	Abort()
}

// Request is one that a tab of the session is about to send.
type Request struct {
	write.Request
	Control
	// ID names one hop, and RedirectOf the hop before it, if any. NetworkID is its id in the Network domain, if it has one.
	ID, RedirectOf, NetworkID string
	TabID, PageURL            string
	// Page is nil if the tab is not attached yet.
	Page *page.Tab
	// Top is true if it asks for the tab's next document.
	Top bool
	// Worker is the address of the service worker that made it, or "".
	Worker string
}

// Gate is safe for concurrent use. Only Run and Ask block.
type Gate struct {
	config  Config
	changed notify.Signal

	mu sync.Mutex
	// held is oldest first. Count numbers them.
	held  []*held
	count int
	// sent has the ids of the hops that had a yes, which their redirects share.
	sent []string
	// inputs has each tab's latest, and latest is that of any tab.
	inputs map[string]*input
	latest *input
	// typed are the texts that the agent has typed or chosen.
	typed []string
	// personAt is when the person last gave a tab input while they had the session.
	personAt time.Time
	prompts  []*prompt
	outcomes []*outcome
}

// New returns a gate that holds nothing.
func New(config Config) *Gate { return &Gate{config: config, inputs: map[string]*input{}} }

// Active reports whether any write may be held or refused, so that the session's tabs need intercepting.
func (g *Gate) Active() bool {
	return g.config.Writes.Limits() || g.config.Unruled().Limits() || g.config.Book.Limits()
}

func (g *Gate) update(change func()) {
	defer g.changed.Notify()
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
}

// await blocks until condition, which runs under the lock, is true.
func (g *Gate) await(ctx context.Context, condition func() bool) error {
	return g.changed.Await(ctx, func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		return condition()
	})
}

// Check answers a request, now or when the person has.
func (g *Gate) Check(r Request) {
	isWrite := r.IsWrite()
	g.update(func() {
		// A redirect that repeats the body on another site is a new write.
		followsYes := r.RedirectOf != "" && slices.Contains(g.sent, r.RedirectOf) && (r.Method == "GET" || consent.SameDomain(r.URL, r.PageURL))
		if r.Top {
			g.noteDocumentLocked(r)
		}
		switch {
		case followsYes:
			g.sent = bounded.Append(g.sent, maxRemembered, r.ID)
			r.pass()
		case !isWrite || g.isOthersLocked(r):
			r.pass()
		default:
			g.checkWriteLocked(r, false)
		}
	})
}

func (r Request) pass() {
	r.Continue(nil)
	r.noteGated(false)
}

func (r Request) noteGated(held bool) {
	if r.Page != nil && r.NetworkID != "" {
		r.Page.Network.NoteGated(r.NetworkID, held)
	}
}

// isOthersLocked reports whether a service worker only passes on the request of a tab that is not the session's.
// That request names its page as its referrer, or across sites only the origin.
func (g *Gate) isOthersLocked(r Request) bool {
	referrer := r.Headers.Get("Referer")
	if r.Worker == "" || referrer == r.Worker {
		return false
	}
	namesPage := strings.Count(strings.TrimSuffix(referrer, "/"), "/") > 2
	return namesPage || !g.latest.isRecent()
}

// settings returns what the person's rules say of a write, and what holds once the session's own setting is counted.
func (g *Gate) settings(r Request) (ruled, all workspace.Writes) {
	from := r.PageURL
	if r.Top && r.Method == "GET" && r.Headers.Get("Referer") == "" { // an address that the agent gave owes nothing to the page
		from = ""
	}
	ruled = g.config.Book.Writes(r.URL, from, g.config.Unruled())
	return ruled, workspace.Strictest(ruled, g.config.Writes)
}

// checkWriteLocked may put its decision off once, to learn whether the person has just given input.
func (g *Gate) checkWriteLocked(r Request, putOff bool) {
	_, setting := g.settings(r)
	if !setting.Limits() {
		r.pass()
		return
	}
	cause := g.causeLocked(r)
	inControl, acted := g.personLocked()
	if r.Method == write.Message && (cause == nil || acted) {
		r.pass()
		return
	}
	w := g.describeLocked(r)
	if g.keepsRhythmLocked(w) {
		cause = nil
	}
	switch {
	case acted || inControl && r.Top && cause == nil:
		w.description.Fields, w.description.More = nil, 0 // what they typed is theirs
		g.sendLocked(w, activity.ByPerson)
	case g.isGranted(w):
		g.sendLocked(w, activity.Granted)
	case inControl && cause == nil && !putOff:
		time.AfterFunc(personLag, func() { g.update(func() { g.checkWriteLocked(r, true) }) })
	case setting == workspace.DenyWrites && (cause != nil || r.Top):
		g.denyLocked(w, cause)
	default:
		g.holdLocked(w, cause, setting)
	}
}

// isGranted lets no grant of a whole site loosen the person's own "read only".
func (g *Gate) isGranted(w *held) bool {
	book := g.config.Book
	return w.shape.Grantable && book.Has(w.shape.Key) || g.mayGrantSite(w) && book.Has(consent.SiteGrantID(g.config.Asker.Session, w.Host()))
}

func (g *Gate) mayGrantSite(w *held) bool {
	ruled, _ := g.settings(w.Request)
	return ruled != workspace.DenyWrites
}

// CheckGet refuses an address that webhelm itself would fetch for the agent, past the tabs, if that may be a write.
func (g *Gate) CheckGet(url string) error {
	r := Request{Request: write.Request{Method: "GET", URL: url, Type: "Document"}}
	if _, setting := g.settings(r); !setting.Limits() || !r.IsWrite() {
		return nil
	}
	return fault.New(fault.WriteDenied, "%s may change something, and was not sent", r.Describe(g.passwords(), nil)).
		Then("open it with goto_url(), where the person's rules for writes apply")
}

// passwords are what the person, and the log, are not shown.
func (g *Gate) passwords() redact.Passwords {
	return g.config.Typed.From(redact.Secret, redact.Field, redact.PersonSecret)
}
