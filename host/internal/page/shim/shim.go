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
	"sync/atomic"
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
	// Relays must be set with OnNewTab.
	Relays *Relays
}

// settings is Settings in js/shims.js.
type settings struct {
	Milliseconds struct {
		Acting    int64 `json:"acting"`
		Clipboard int64 `json:"clipboard"`
	} `json:"milliseconds"`
	Expires  int64  `json:"expires,omitempty"`
	Binding  string `json:"binding"`
	Passkeys bool   `json:"passkeys"`
	Links    bool   `json:"links"`
}

// Set is one tab's shims. They are armed and released together, as one script.
type Set struct {
	Prompts   *Prompts
	Clipboard *Clipboard

	tab   *tab.Tab
	docs  *world.Documents
	links *links
	// top is the page's own world in the top document.
	top atomic.Pointer[sender]

	// The lock of the tab's frames is taken under this one.
	mu sync.Mutex
	// armed is when all shims were last armed, and clipboardArmed when that one was, which is never earlier.
	armed, clipboardArmed time.Time
	// paused is true while the person has paused the session. Nothing is armed then.
	paused bool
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
		s.links = &links{tab: t, onNewTab: config.OnNewTab, relays: config.Relays}
		s.links.policies = &policies{topID: t.ID(), onIsolated: config.Relays.LeaveOpener, byFrame: map[string][]fetch.HeaderEntry{}}
	}
	return s
}

// sender is the document that a report comes from, as Chrome describes it.
type sender struct {
	channel                 *browser.Channel
	context                 runtime.ExecutionContextID
	frameID, origin, unique string
}

// Listen follows one renderer, and gives it what is left of the present time.
func (s *Set) Listen(channel *browser.Channel) {
	senders := map[runtime.ExecutionContextID]sender{} // only the connection's reader uses it
	browser.On(channel, func(event *runtime.ExecutionContextCreatedReply) {
		var about struct {
			FrameID   string
			IsDefault bool
		}
		if json.Unmarshal(event.Context.AuxData, &about) != nil {
			return
		}
		created := sender{channel, event.Context.ID, about.FrameID, event.Context.Origin, event.Context.UniqueID}
		senders[event.Context.ID] = created
		if about.IsDefault && about.FrameID == s.tab.ID() {
			s.top.Store(&created)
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
		s.links.policies.listen(channel)
		browser.On(channel, func(*cdppage.FrameNavigatedReply) { s.markStale() })
		browser.On(channel, func(*cdppage.FrameAttachedReply) { s.markStale() })
		s.markStale()
		if channel == s.tab.Channel() {
			s.links.relays.attach(s)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.clipboardArmed) < armedFor {
		s.run(channel)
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
	case shim == "popup" && s.links != nil:
		s.links.relays.onReport(from, message, s.links.policies)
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
	return time.Since(s.clipboardArmed) < armedFor
}

// Arm is called before an input, a script or a navigation. It goes out ahead of any later script.
func (s *Set) Arm() {
	if s.links != nil {
		s.links.opened.Store(0)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.paused && (s.stale || time.Since(s.armed) >= renewAfter) {
		s.stale, s.armed = false, time.Now()
		s.renewLocked()
	}
}

// ArmClipboard comes before raw input, whose sender handles Chrome's prompts and new tabs itself.
// It waits a little for the page, since input travels apart from scripts.
func (s *Set) ArmClipboard(ctx context.Context) {
	s.mu.Lock()
	renews := s.links != nil && !s.paused && time.Since(s.clipboardArmed) >= renewAfter
	if renews {
		s.renewLocked()
	}
	s.mu.Unlock()
	if renews {
		ctx, cancel := context.WithTimeout(ctx, renewAfter)
		defer cancel()
		s.AwaitArmed(ctx)
	}
}

func (s *Set) renewLocked() {
	s.clipboardArmed = time.Now()
	s.runEverywhere()
	s.expiry = time.AfterFunc(armedFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if time.Since(s.clipboardArmed) >= armedFor {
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
	s.releaseLocked()
}

func (s *Set) releaseLocked() {
	wasArmed := time.Since(s.clipboardArmed) < armedFor
	s.armed, s.clipboardArmed = time.Time{}, time.Time{}
	if wasArmed {
		s.runEverywhere()
		s.withdraw()
	}
}

// SetPaused releases the shims for as long as the person has paused the session, whatever a call that is under way still does.
func (s *Set) SetPaused(paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused = paused; paused {
		s.releaseLocked()
	}
}

// HasWindow reports whether a person may be sitting at the tab's browser.
func (s *Set) HasWindow() bool { return s.links != nil }

// LeavePasskeys stops declining them, for a caller that has its own authenticator.
func (s *Set) LeavePasskeys() {
	s.mu.Lock()
	s.callerHasPasskeys = true
	s.mu.Unlock()
	s.Release()
}

func (s *Set) runEverywhere() {
	s.withdraw()
	for _, channel := range s.tab.Frames.Renderers() {
		if sent := s.run(channel); channel == s.tab.Channel() {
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
func (s *Set) run(channel *browser.Channel) *browser.Pending {
	round := s.round
	// The script must give up before its reports are refused.
	left := func(since time.Time) int64 { return max(time.Until(since.Add(armedFor-time.Second)), 0).Milliseconds() }
	given := settings{Binding: binding, Passkeys: !s.callerHasPasskeys, Links: s.links != nil}
	given.Milliseconds.Acting, given.Milliseconds.Clipboard = left(s.armed), left(s.clipboardArmed)
	if s.links != nil { // a browser with no window may be on another machine, whose clock differs
		given.Expires = s.clipboardArmed.Add(armedFor).UnixMilli()
	}
	script := cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(fmt.Sprintf("try{(%s)()(%s)}catch{}", bundle, plainjson.Must(given)))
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
