package sharing

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/gate"
	"github.com/webhelm/webhelm/host/internal/intercept"
	tabstate "github.com/webhelm/webhelm/host/internal/page/tab"
)

// openerGrace is how long a new tab's first request waits to learn which tab opened it.
const openerGrace = 150 * time.Millisecond

// checkSite refuses a document outside the session's hosts, or on a site that the person keeps agents out of.
func (t *Tabs) checkSite(url string) error {
	return cmp.Or(t.allow.Check(url), t.browser.pool.config.Consent.Check(url))
}

func (f *fence) onBrowserRequest(request intercept.Request) {
	b := f.browser
	b.mu.Lock()
	fresh := b.targets[request.FrameID]
	ownerUnknown := fresh != nil && b.ownedLocked(request.FrameID) == nil && time.Since(fresh.seen) < openerGrace
	mayBeWorker := fresh == nil && request.Type != "Document" && f.tabOfLocked(request.FrameID) == nil
	root := b.connection.Conn.Browser()
	b.mu.Unlock()
	switch {
	case ownerUnknown:
		time.AfterFunc(openerGrace, func() { f.checkAtBrowser(request) })
	case mayBeWorker && request.IsWrite():
		browser.Then(root, target.NewGetTargetInfoArgs().SetTargetID(target.ID(request.FrameID)), func(found *target.GetTargetInfoReply, err error) {
			if err == nil && found.TargetInfo.Type == "shared_worker" {
				f.noteSharedWorker(found.TargetInfo)
			}
			f.checkAtBrowser(request)
		})
	default:
		f.checkAtBrowser(request)
	}
}

// noteSharedWorker counts a worker among the frames of the tab whose id the shim has put at the end of its name.
func (f *fence) noteSharedWorker(worker target.Info) {
	f.browser.mu.Lock()
	defer f.browser.mu.Unlock()
	if tab := f.tabOfLocked(worker.Title[strings.LastIndex(worker.Title, " ")+1:]); tab != nil {
		tab.frames[string(worker.TargetID)] = true
	}
}

func (f *fence) checkAtBrowser(request intercept.Request) {
	b, isWrite := f.browser, request.IsWrite()
	passed := isWrite && f.passes.Use(request)
	b.mu.Lock()
	defer b.mu.Unlock()
	tab := f.tabOfLocked(request.FrameID)
	_, closing := b.closer.findLocked(request.FrameID)
	// The last connection's writes were never approved. Only a tab's own frame is known to be somebody else's.
	orphaned := isWrite && f.recovering && (b.targets[request.FrameID] == nil || tab != nil && tab.set.reach() == intercept.Writes)
	switch {
	case passed:
		request.Continue(nil)
	case orphaned || closing && (isWrite || request.Type == "Document"):
		request.Abort()
	case tab == nil || !isWrite && request.FrameID != tab.TargetID: // a frame's documents are left to its tab's fence
		request.Continue(nil)
	case !isWrite && tab.isFencedLocked() && (request.Type != "Document" || tab.set.checkSite(request.URL) == nil):
		request.Continue(nil)
	default:
		f.checkLocked(tab, request, isWrite)
	}
}

// tabOfLocked finds a session's tab by one of its frames, also just after it has closed.
func (f *fence) tabOfLocked(frameID string) *ownedTab {
	for _, set := range f.browser.sessions {
		for _, tab := range set.owned {
			if tab.TargetID == frameID || tab.frames[frameID] || tab.fence != nil && tab.page != nil && tab.page.HasTarget(frameID) {
				return tab
			}
		}
	}
	if at := slices.IndexFunc(f.closed, func(tab *ownedTab) bool { return tab.TargetID == frameID || tab.frames[frameID] }); at >= 0 {
		return f.closed[at]
	}
	return nil
}

// check decides on a request that a tab's own fence has paused.
func (f *fence) check(tab *ownedTab, request intercept.Request) {
	isWrite := request.IsWrite()
	if isWrite && f.passes.Use(request) {
		request.Continue(nil)
		return
	}
	f.browser.mu.Lock()
	defer f.browser.mu.Unlock()
	if request.FrameID != tab.TargetID && request.Worker == "" && request.FrameID != "" {
		tab.frames[request.FrameID] = true
	}
	f.checkLocked(tab, request, isWrite)
}

func (f *fence) checkLocked(tab *ownedTab, request intercept.Request, isWrite bool) {
	b, isDocument := f.browser, request.Type == "Document"
	var blocked error
	switch {
	case isDocument && request.Worker == "":
		blocked = tab.set.checkSite(request.URL)
	case request.Worker == "":
		blocked = b.pool.config.Consent.Check(request.URL)
	}
	switch {
	case tab.closing && request.Worker == "" && (isDocument || isWrite && tab.set.reach() == intercept.Writes):
		request.Abort()
	case blocked != nil:
		request.Abort()
		if isDocument {
			f.noteBlockedLocked(tab, request, blocked)
		}
	case tab.set.reach() != intercept.Writes || tab.closing:
		request.Continue(nil)
	default:
		tab.set.gate.Check(gate.Request{
			Request: request.Request, Control: passing{request, &f.passes, isWrite}, ID: request.ID, RedirectOf: request.RedirectOf, NetworkID: request.NetworkID,
			TabID: tab.TargetID, PageURL: tab.pageURLLocked(), Page: tab.page, Top: isDocument && request.FrameID == tab.TargetID, Worker: request.Worker,
		})
	}
}

// pageURLLocked is the address of the tab's document, or for a popup that has none yet its opener's.
func (t *ownedTab) pageURLLocked() string {
	switch {
	case t.page != nil && strings.Contains(t.page.URL(), "://"):
		return t.page.URL()
	case t.opener != nil:
		return t.opener.URL()
	}
	return ""
}

// passing gives a write its pass as it is continued.
type passing struct {
	intercept.Request
	passes  *intercept.Passes
	isWrite bool
}

func (p passing) Continue(failed func()) {
	if p.isWrite {
		p.passes.Give(p.Request)
	}
	p.Request.Continue(failed)
}

func (f *fence) noteBlockedLocked(tab *ownedTab, request intercept.Request, blocked error) {
	inFrame := request.FrameID != tab.TargetID
	if tab.page != nil {
		tab.page.NoteBlocked(tabstate.BlockedLoad{Err: blocked, LoaderID: request.NetworkID, InFrame: inFrame})
	}
	hasLoaded := tab.page != nil && !tab.standingIn && strings.Contains(tab.page.URL(), "://")
	if tab.opener != nil && !inFrame && !hasLoaded { // a popup with nothing to show
		tab.opener.NoteBlocked(tabstate.BlockedLoad{Err: blocked})
		f.browser.connection.Conn.Browser().Send(target.NewCloseTargetArgs(target.ID(tab.TargetID)))
	}
}

// Review applies a change in the person's rules to the session's tabs. One that shows a site which
// agents may no longer use goes back to the person if it is theirs, and is emptied otherwise.
func (t *Tabs) Review(ctx context.Context) {
	b := t.browser
	t.gate.Review()
	b.update(b.fence.lowerSoonLocked)
	if t.reach() != intercept.Writes {
		return
	}
	for _, id := range t.IDs() {
		if err := t.review(ctx, id); err != nil {
			slog.Debug("cannot apply the person's rules to a tab yet", "session", t.sessionID, "error", err)
		}
	}
}

func (t *Tabs) review(ctx context.Context, tabID string) error {
	ctx, cancel := context.WithTimeout(ctx, browserTimeout)
	defer cancel()
	attached, err := t.Page(ctx, tabID)
	if err != nil {
		return err
	}
	rules := t.browser.pool.config.Consent
	switch {
	case len(attached.Frames.Matching(func(frame *tabstate.Frame) bool { return rules.Check(frame.URL) != nil })) == 0:
	case t.CheckClose(tabID) != nil:
		t.GiveBack(ctx, tabID)
	default:
		attached.Notices.Add("the person now lets no agent use a site that this tab showed")
		attached.Channel().Send(cdppage.NewNavigateArgs("about:blank"))
	}
	return nil
}
