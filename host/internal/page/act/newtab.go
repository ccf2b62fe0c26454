package act

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page"
	"github.com/webhelm/webhelm/host/internal/page/shim"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// A link's tab cannot simply be loaded: that would count as typed by the person, and carry cookies that a link from
// another site does not get. So the tab first gets an empty document at the asker's address, and the request is made from there.

//go:embed replay.bundle.js
var replayBundle string

// IsSandboxed reports whether a frame lies inside one that may open no tabs.
func IsSandboxed(ctx context.Context, t *page.Tab, frameID string) (bool, error) {
	for id := frameID; id != t.ID(); id = t.Frames.Frame(id).Parent {
		outer := t.Frames.Frame(t.Frames.Frame(id).Parent).Channel
		if outer == nil {
			return false, tab.ErrDocumentGone
		}
		client := outer.Typed()
		owner, err := client.DOM.GetFrameOwner(ctx, dom.NewGetFrameOwnerArgs(cdppage.FrameID(id)))
		if err != nil {
			return false, err
		}
		described, err := client.DOM.DescribeNode(ctx, dom.NewDescribeNodeArgs().SetBackendNodeID(owner.BackendNodeID))
		if err != nil {
			return false, err
		}
		for attribute := range slices.Chunk(described.Node.Attributes, 2) {
			if attribute[0] == "sandbox" && !slices.Contains(strings.Fields(strings.ToLower(attribute[1])), "allow-popups") {
				return true, nil
			}
		}
	}
	return false, nil
}

// PrepareNewTab takes a tab to the asker's address, where the caller has arranged for the empty document.
func PrepareNewTab(ctx context.Context, t *page.Tab, request *shim.NewTab, timeout time.Duration) error {
	// The site's service worker would answer with the real page.
	if err := t.Channel().Send(network.NewSetBypassServiceWorkerArgs(true)).Wait(ctx, nil); err != nil {
		return err
	}
	defer t.Channel().Send(network.NewSetBypassServiceWorkerArgs(false))
	address, _, _ := strings.Cut(request.From, "#")
	return errorOf(Goto(ctx, t, address, timeout))
}

// SendNewTab makes the request from a prepared tab, once, and reports whether a page came of it. A download is none.
// It calls slow if the answer takes a while, and waits on.
func SendNewTab(ctx context.Context, t *page.Tab, request *shim.NewTab, slow func()) (shown bool, err error) {
	before := newAction(t, 0).before
	script := fmt.Sprintf("(%s)()(%s)", replayBundle, plainjson.Must(request.Asked))
	var reply runtime.EvaluateReply
	// With a gesture, a form would leave the empty document in the history.
	err = t.Channel().Send(runtime.NewEvaluateArgs(script).SetUserGesture(request.Form == nil)).Wait(ctx, &reply)
	if err != nil && browser.AsCDPError(err) == nil { // Chrome may refuse to answer for a document that has just gone
		return false, err
	}
	if err := world.ScriptFailure(reply.ExceptionDetails); err != nil {
		return false, err
	}
	committed := func() bool { return t.Loads.Get().Commits != before.Commits }
	ended := func() bool {
		seen := t.Effects.Get()
		return committed() || seen.Download != nil || seen.BlockedError(tab.InTab) != nil
	}
	if t.AwaitFor(ctx, tab.AnnounceTimeout, ended) == nil {
		return committed(), nil
	}
	if t.Loads.Get().Started {
		slow()
	}
	if err := t.Await(ctx, func() bool { return ended() || !t.Loads.Get().Started }); err != nil {
		return false, err
	}
	_ = t.AwaitFor(ctx, tab.AnnounceTimeout, ended) // a download is announced after its load has stopped
	return committed(), nil
}
