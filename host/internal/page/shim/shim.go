// Package shim runs small scripts in the page's own world while an agent acts there, for what CDP cannot do:
// Chrome's own prompts, the clipboard, new tabs and timers. At other times the tab may be the person's,
// and every call reaches Chrome as usual. The scripts are in js/.
package shim

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mafredri/cdp/protocol/fetch"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/tab"
	"github.com/webhelm/webhelm/host/internal/page/world"
	"github.com/webhelm/webhelm/internal/plainjson"
)

//go:embed shims.bundle.js
var bundle string

const (
	// armedFor outlasts the five seconds for which a press lets a page open a picker.
	armedFor = 8 * time.Second
	// renewAfter keeps actions in quick succession from each paying for a renewal.
	renewAfter = 2 * time.Second
	// binding is the function through which the scripts report.
	binding = "webhelmReport"
)

// Config is what a tab's shims share with its session.
type Config struct {
	Clipboard *Clipboard
	// OnNewTab, if set, opens the tabs that links and forms ask for, in Chrome's place. It must not block.
	OnNewTab func(*NewTab)
}

// settings is Settings in js/shims.js.
type settings struct {
	Milliseconds int64  `json:"milliseconds"`
	Binding      string `json:"binding"`
	Passkeys     bool   `json:"passkeys"`
	Links        bool   `json:"links"`
}

// Set is one tab's shims. They are armed and released together, as one script.
type Set struct {
	Prompts   *Prompts
	Clipboard *Clipboard

	tab   *tab.Tab
	docs  *world.Documents
	links *links

	// The lock of the tab's frames is taken under this one.
	mu    sync.Mutex
	armed time.Time
	// stale is true if a document has come since then. It lacks the shim for links.
	stale bool
	// callerHasPasskeys is true once raw CDP has an authenticator of its own.
	callerHasPasskeys bool
	// inTop is the script's latest run in the top document.
	inTop *browser.Pending
	// round counts the scripts that were sent, and remove takes the present ones off new documents.
	round  int
	remove []func()
	expiry *time.Timer
}

// NewSet returns shims that are not armed.
func NewSet(t *tab.Tab, docs *world.Documents, config Config) *Set {
	s := &Set{Prompts: &Prompts{tab: t}, Clipboard: cmp.Or(config.Clipboard, &Clipboard{}), tab: t, docs: docs}
	if config.OnNewTab != nil {
		s.links = &links{tab: t, onNewTab: config.OnNewTab, policies: map[string][]fetch.HeaderEntry{}}
	}
	return s
}

// sender is the document that a report comes from, as Chrome describes it.
type sender struct {
	channel         *browser.Channel
	context         runtime.ExecutionContextID
	frameID, origin string
}

// Listen follows one renderer, and gives it what is left of the present time.
func (s *Set) Listen(channel *browser.Channel) {
	senders := map[runtime.ExecutionContextID]sender{} // only the connection's reader uses it
	browser.On(channel, func(event *runtime.ExecutionContextCreatedReply) {
		var about struct{ FrameID string }
		if json.Unmarshal(event.Context.AuxData, &about) == nil {
			senders[event.Context.ID] = sender{channel, event.Context.ID, about.FrameID, event.Context.Origin}
		}
	})
	browser.On(channel, func(event *runtime.ExecutionContextDestroyedReply) {
		delete(senders, event.ExecutionContextID) //nolint:staticcheck // a binding's call names its context by no other id
	})
	browser.On(channel, func(*runtime.ExecutionContextsClearedReply) { clear(senders) })
	browser.On(channel, func(event *runtime.BindingCalledReply) {
		if from, known := senders[event.ExecutionContextID]; known && event.Name == binding {
			s.onReport(from, event.Payload)
		}
	})
	s.Prompts.listen(channel)
	if s.links != nil {
		s.links.listen(channel)
		browser.On(channel, func(*cdppage.FrameNavigatedReply) { s.markStale() })
		browser.On(channel, func(*cdppage.FrameAttachedReply) { s.markStale() })
		s.markStale()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if left := armedFor - time.Since(s.armed); left > 0 {
		s.run(channel, left)
	}
}

// onReport must not trust the payload, which the page can forge.
func (s *Set) onReport(from sender, payload string) {
	switch shim, message, _ := strings.Cut(payload, " "); {
	case shim == "prompts":
		s.Prompts.onReport(message)
	case shim == "clipboard":
		s.onClipboardReport(from, message)
	case shim == "links" && s.links != nil && s.isArmed():
		s.links.onReport(from, message)
	}
}

func (s *Set) markStale() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = true
}

func (s *Set) isArmed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.armed) < armedFor
}

// Arm is called before an input, a script or a navigation. It goes out ahead of any later script.
func (s *Set) Arm() {
	if s.links != nil {
		s.links.opened.Store(0)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stale && time.Since(s.armed) < renewAfter {
		return
	}
	s.stale, s.armed = false, time.Now()
	s.runEverywhere(armedFor - time.Second) // the script must give up before its reports are refused
	s.expiry = time.AfterFunc(armedFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if time.Since(s.armed) >= armedFor {
			s.withdraw()
		}
	})
}

// AwaitArmed keeps input, which travels apart from scripts, from overtaking the shim for links.
func (s *Set) AwaitArmed(ctx context.Context) {
	s.mu.Lock()
	inTop := s.inTop
	s.mu.Unlock()
	if s.links != nil && inTop != nil {
		_ = inTop.Wait(ctx, nil) // without the shim, Chrome opens the tab
	}
}

// Release gives the page Chrome's own behaviour back at once.
func (s *Set) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.armed) < armedFor {
		s.runEverywhere(0)
		s.withdraw()
	}
	s.armed = time.Time{}
}

// LeavePasskeys stops declining them, for a caller that has its own authenticator.
func (s *Set) LeavePasskeys() {
	s.mu.Lock()
	s.callerHasPasskeys = true
	s.mu.Unlock()
	s.Release()
}

func (s *Set) runEverywhere(duration time.Duration) {
	s.withdraw()
	for _, channel := range s.tab.Frames.Renderers() {
		if sent := s.run(channel, duration); channel == s.tab.Channel() {
			s.inTop = sent
		}
	}
}

func (s *Set) withdraw() {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	for _, remove := range s.remove {
		remove()
	}
	s.round, s.remove = s.round+1, nil
}

// run has the script run in each of a renderer's documents, and in new ones until it is withdrawn.
func (s *Set) run(channel *browser.Channel, duration time.Duration) *browser.Pending {
	round := s.round
	given := plainjson.Must(settings{duration.Milliseconds(), binding, !s.callerHasPasskeys, s.links != nil})
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(fmt.Sprintf("try{(%s)()(%s)}catch{}", bundle, given))
	channel.Send(runtime.NewAddBindingArgs(binding))
	return browser.Then(channel, script.SetRunImmediately(true), func(added *cdppage.AddScriptToEvaluateOnNewDocumentReply, err error) {
		if err != nil {
			return // the frame has gone
		}
		remove := func() { channel.Send(cdppage.NewRemoveScriptToEvaluateOnNewDocumentArgs(added.Identifier)) }
		s.mu.Lock()
		defer s.mu.Unlock()
		if round == s.round {
			s.remove = append(s.remove, remove)
		} else {
			remove()
		}
	})
}
