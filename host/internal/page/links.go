package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/fetch"
	"github.com/mafredri/cdp/protocol/network"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
)

//go:embed links.bundle.js
var linksBundle string

const (
	linksBinding = "webhelmNewTab"
	// maxPressedTabs bounds the tabs that real presses open after one input. The person may be adding their own.
	maxPressedTabs = 5
)

// links takes over, for a while after each action, the tabs that links and forms would open. See shims/links.js.
type links struct {
	tab *Tab

	// The lock of frames is taken under this one.
	mu      sync.Mutex
	renewed time.Time
	// stale is true if a document has come since the shim last ran.
	stale bool
	// running are the shim's latest runs, one for each renderer.
	running []*browser.Pending
	// opened counts the tabs since the last input. As in Chrome, a script gets one for each.
	opened int
	// policies are, by frame, the headers that govern where its document may lead and what it tells.
	policies map[string][]fetch.HeaderEntry
}

// asker is the document that a request for a tab comes from, as Chrome describes it.
type asker struct{ frameID, origin string }

func (l *links) listen(channel *browser.Channel) {
	if l.tab.config.OnNewTab == nil {
		return
	}
	askers := map[runtime.ExecutionContextID]asker{} // only the connection's reader uses it
	browser.On(channel, func(event *runtime.ExecutionContextCreatedReply) {
		var about struct{ FrameID string }
		if json.Unmarshal(event.Context.AuxData, &about) == nil {
			askers[event.Context.ID] = asker{about.FrameID, event.Context.Origin}
		}
	})
	browser.On(channel, func(event *runtime.ExecutionContextDestroyedReply) {
		delete(askers, event.ExecutionContextID) //nolint:staticcheck // a binding's call names its context by no other id
	})
	browser.On(channel, func(*runtime.ExecutionContextsClearedReply) { clear(askers) })
	browser.On(channel, func(event *runtime.BindingCalledReply) {
		if event.Name == linksBinding {
			l.onRequest(askers[event.ExecutionContextID], event.Payload)
		}
	})
	browser.On(channel, l.notePolicies)
	browser.On(channel, func(event *cdppage.FrameDetachedReply) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if event.Reason != "swap" {
			delete(l.policies, string(event.FrameID))
		}
	})
	browser.On(channel, func(*cdppage.FrameNavigatedReply) { l.markStale() })
	browser.On(channel, func(*cdppage.FrameAttachedReply) { l.markStale() })
	l.markStale()
}

func (l *links) markStale() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stale = true
}

func (l *links) notePolicies(event *network.ResponseReceivedReply) {
	if event.Type != network.ResourceTypeDocument {
		return
	}
	headers, _ := event.Response.Headers.Map() // without them, Chrome's defaults hold
	var kept []fetch.HeaderEntry
	for name, values := range headers {
		if name = http.CanonicalHeaderKey(name); name == "Referrer-Policy" || name == "Content-Security-Policy" {
			for value := range strings.SplitSeq(values, "\n") {
				kept = append(kept, fetch.HeaderEntry{Name: name, Value: value})
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.policies == nil {
		l.policies = map[string][]fetch.HeaderEntry{}
	}
	l.policies[string(orZero(event.FrameID))] = kept
}

// onRequest trusts the page for no more than a link of its own could do.
func (l *links) onRequest(from asker, payload string) {
	if payload == "" { // a form's files are being read
		l.tab.effects.update(func(e *effects) { e.popupsAsked++ })
		return
	}
	request := &NewTab{opener: l.tab, frameID: from.frameID}
	if json.Unmarshal([]byte(payload), &request.asked) != nil || !isHTTP(request.asked.URL) || !isHTTP(from.origin) {
		return
	}
	if !strings.HasPrefix(request.asked.From, from.origin+"/") {
		request.asked.From = from.origin + "/" // such as about:srcdoc
	}
	l.mu.Lock()
	request.policies = l.policies[from.frameID]
	allowed := time.Since(l.renewed) < holdPromptsFor && (l.opened == 0 || request.asked.Pressed && l.opened < maxPressedTabs)
	l.opened++
	l.mu.Unlock()
	if allowed {
		l.tab.effects.update(func(e *effects) { e.opening = append(e.opening, request) })
		l.tab.config.OnNewTab(request)
	}
}

func isHTTP(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// hold is called before anything that lets the page open a tab.
func (l *links) hold() []*browser.Pending {
	if l.tab.config.OnNewTab == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.opened = 0
	if l.stale || time.Since(l.renewed) >= renewPromptsAfter {
		l.stale, l.renewed = false, time.Now()
		l.run(holdPromptsFor - time.Second) // the shim must give up before its requests are refused
	}
	return l.running
}

// beforeInput waits for the shim in the top document, since input travels apart from scripts and could overtake it.
func (l *links) beforeInput(ctx context.Context) error {
	if running := l.hold(); len(running) > 0 {
		_ = running[0].Wait(ctx, nil) // without the shim, Chrome opens the tab
	}
	return context.Cause(ctx)
}

// release leaves new tabs to Chrome at once.
func (l *links) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.renewed) < holdPromptsFor {
		l.run(0)
	}
	l.renewed = time.Time{}
}

// run has the shim run in each present document. A later one has had no press, and so can open nothing.
func (l *links) run(duration time.Duration) {
	source := fmt.Sprintf("try{(%s)()({milliseconds:%d,binding:%q})}catch{}", linksBundle, duration.Milliseconds(), linksBinding)
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(source).SetRunImmediately(true)
	l.running = nil
	for _, channel := range l.tab.frames.renderers() {
		channel.Send(runtime.NewAddBindingArgs(linksBinding))
		l.running = append(l.running, browser.Then(channel, script, func(added *cdppage.AddScriptToEvaluateOnNewDocumentReply, err error) {
			if err == nil {
				channel.Send(cdppage.NewRemoveScriptToEvaluateOnNewDocumentArgs(added.Identifier))
			}
		}))
	}
}
