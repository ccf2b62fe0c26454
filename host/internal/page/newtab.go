package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mafredri/cdp/protocol/dom"
	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed replay.bundle.js
var replayBundle string

// NewTab is a tab that a link or a form asked for, and that Chrome was kept from opening.
//
// A load that webhelm began would count as typed by the person, and carry cookies that a link from another site
// does not get. So the tab first gets an empty document at the asker's address, and the request is made from there.
type NewTab struct {
	opener   *Tab
	frameID  string
	policies []fetch.HeaderEntry
	// asked is NewTab in shims/newtab.js.
	asked struct {
		URL            string          `json:"url"`
		From           string          `json:"from"`
		Name           string          `json:"name"`
		ReferrerPolicy string          `json:"referrerPolicy"`
		Pressed        bool            `json:"pressed"`
		Form           json.RawMessage `json:"form,omitempty"`
	}
}

// URL is where the tab is to go.
func (n *NewTab) URL() string { return n.asked.URL }

// Name is the window's, or "".
func (n *NewTab) Name() string { return n.asked.Name }

// Opener is the tab that asked.
func (n *NewTab) Opener() *Tab { return n.opener }

// Policies are the headers that the empty document must have.
func (n *NewTab) Policies() []fetch.HeaderEntry { return n.policies }

// Done lets the action that led to the request end. It may be called again.
func (n *NewTab) Done() {
	n.opener.effects.update(func(e *effects) {
		e.opening = slices.DeleteFunc(slices.Clone(e.opening), func(other *NewTab) bool { return other == n })
	})
}

// Sandboxed reports whether the asker is inside a frame that may open no tabs.
func (n *NewTab) Sandboxed(ctx context.Context) (bool, error) {
	frames := n.opener.frames
	for id := n.frameID; id != frames.topID; id = frames.frame(id).parent {
		outer := frames.document(frames.frame(id).parent)
		if outer == nil {
			return false, errDocumentGone
		}
		client := outer.channel.Typed()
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

// Prepare takes a tab to the asker's address, where the caller has arranged for the empty document.
func (n *NewTab) Prepare(ctx context.Context, tab *Tab, timeout time.Duration) error {
	// The site's service worker would answer with the real page.
	if err := tab.root.Send(network.NewSetBypassServiceWorkerArgs(true)).Wait(ctx, nil); err != nil {
		return err
	}
	defer tab.root.Send(network.NewSetBypassServiceWorkerArgs(false))
	address, _, _ := strings.Cut(n.asked.From, "#")
	if _, err := tab.Goto(ctx, address, timeout); err != nil {
		return err
	}
	// A page may close its own tab only if that has no history.
	return tab.root.Typed().Page.ResetNavigationHistory(ctx)
}

// Send makes the request from a prepared tab, once, and reports whether a page came of it. A download is none.
// It calls slow if the answer takes a while, and waits on.
func (n *NewTab) Send(ctx context.Context, tab *Tab, slow func()) (shown bool, err error) {
	before := tab.newAction(0).before
	script := fmt.Sprintf("(%s)()(%s)", replayBundle, plainjson.Must(n.asked))
	var reply runtime.EvaluateReply
	// With a gesture, a form would leave the empty document in the history.
	err = tab.root.Send(runtime.NewEvaluateArgs(script).SetUserGesture(n.asked.Form == nil)).Wait(ctx, &reply)
	if err != nil && browser.AsCDPError(err) == nil { // Chrome may refuse to answer for a document that has just gone
		return false, err
	}
	if err := scriptFailure(reply.ExceptionDetails); err != nil {
		return false, err
	}
	committed := func() bool { return tab.loads.get().commits != before.commits }
	ended := func() bool {
		seen := tab.effects.get()
		return committed() || seen.download != nil || seen.blockedError(inTab) != nil
	}
	if tab.awaitFor(ctx, announceTimeout, ended) == nil {
		return committed(), nil
	}
	if tab.loads.get().started {
		slow()
	}
	if err := tab.changes.await(ctx, func() bool { return ended() || !tab.loads.get().started }); err != nil {
		return false, err
	}
	_ = tab.awaitFor(ctx, announceTimeout, ended) // a download is announced after its load has stopped
	return committed(), nil
}
