// Package extension is the daemon's side of the Chrome extension: the hub that
// every connected browser talks to, and the relay that makes the person's own
// Chrome look like a DevTools endpoint holding only the agents' tabs.
package extension

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/process"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/showing"
	"github.com/webhelm/webhelm/installer"
	"github.com/webhelm/webhelm/workspace"
)

const personalPrefix = "personal:"

const (
	// arrivalWait covers a native host that has yet to notice a new daemon.
	arrivalWait = 3 * time.Second
	// returnWait covers the heartbeat that restarts a stopped worker.
	returnWait = 12 * time.Second
	// exitPoll is how often a browser that has dropped its extension is looked for. Nothing announces its exit.
	exitPoll = 100 * time.Millisecond
)

// Sessions is what the hub shows to the person, and lets them control.
type Sessions interface {
	Overview() []session.WorkspaceView
	OnChange(hear func()) (stop func())
	roster.Controls
	NoteWritesChanged()
	StopBrowser(ctx context.Context, browserKey string)
	NoteOffer(browserKey, sessionID, targetID string)
	ReleaseTab(browserKey, targetID string)
	AdoptPopup(browserKey, openerTargetID, targetID string)
}

// Hub knows every connected extension. It is safe for concurrent use.
type Hub struct {
	// Studio is set before Start.
	Studio *showing.Studio

	installation installer.Installation
	version      string
	sessions     Sessions
	// stale wakes the publisher.
	stale chan struct{}

	mu        sync.Mutex
	connected map[string]*connection
	// departed holds the process id of each browser whose extension was connected and is not now.
	departed map[string]int
	refusal  error
	// writes holds each personal browser's setting for sites with no rule, also after it has left.
	writes map[string]workspace.Writes
	// changed is closed and replaced when a browser comes, goes, or turns its switch.
	changed chan struct{}
}

// New returns a hub, which takes connections once it has been started.
func New(installation installer.Installation, version string) *Hub {
	return &Hub{
		Studio: &showing.Studio{}, installation: installation, version: version, stale: make(chan struct{}, 1),
		connected: map[string]*connection{}, departed: map[string]int{}, writes: map[string]workspace.Writes{}, changed: make(chan struct{}),
	}
}

// Start publishes the sessions' state to the extensions until stop is called.
func (h *Hub) Start(sessions Sessions) (stop func()) {
	h.sessions = sessions
	unsubscribe := sessions.OnChange(h.markStale)
	ctx, cancel := context.WithCancel(context.Background())
	var publisher sync.WaitGroup
	publisher.Go(func() { h.publish(ctx) })
	return func() {
		unsubscribe()
		cancel()
		publisher.Wait()
	}
}

// update changes the hub under its lock, and tells whoever waits.
func (h *Hub) update(change func()) {
	h.mu.Lock()
	change()
	close(h.changed)
	h.changed = make(chan struct{})
	h.mu.Unlock()
	h.markStale()
}

func (h *Hub) markStale() {
	select {
	case h.stale <- struct{}{}:
	default:
	}
}

// until waits for a condition, which it checks under the lock.
func (h *Hub) until(ctx context.Context, holds func() bool) bool {
	for {
		h.mu.Lock()
		done, changed := holds(), h.changed
		h.mu.Unlock()
		if done {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (h *Hub) connection(browserKey string) *connection {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.connected[browserKey]
}

// Prepare readies a profile for a managed Chrome, and returns the extension to load in it.
func (h *Hub) Prepare(userDataDir, program string) (extensionDir string, err error) {
	if err := h.installation.Unpack(); err != nil {
		return "", err
	}
	_ = os.Remove(filepath.Join(userDataDir, firstProfileFile))
	err = h.installation.RegisterManaged(userDataDir)
	if err == nil && browser.IsBrave(program) {
		err = h.installation.RegisterManagedBrave()
	}
	return h.installation.ManagedExtension(), err
}

// Connected reports whether that browser's extension is connected now.
func (h *Hub) Connected(browserKey string) bool { return h.connection(browserKey) != nil }

// Await reports whether that browser's extension connected before ctx ended.
func (h *Hub) Await(ctx context.Context, browserKey string) bool {
	return h.until(ctx, func() bool { return h.connected[browserKey] != nil })
}

// Ping sends a message to that browser's extension and waits for the answer.
// The managed browser's program and product decide the advice if it has none.
func (h *Hub) Ping(ctx context.Context, browserKey, program, product string) error {
	h.mu.Lock()
	c, refusal := h.connected[browserKey], h.refusal
	h.mu.Unlock()
	switch {
	case c == nil && refusal != nil:
		return refusal
	case c == nil && !provider.IsManaged(browserKey):
		return fault.New(fault.Unsupported, "a remote browser has no tab groups or popup").Then("for those, use the managed or a personal browser")
	case c == nil:
		return fault.New(fault.BrowserUnreachable, "the extension is not connected").
			Then("%s", browser.ExtensionAdvice(runtime.GOOS, program, product, h.installation.Root()))
	}
	if err := c.link.ping(ctx); err != nil {
		return fault.New(fault.BrowserUnreachable, "the extension does not answer: %v", err).Then("reload it on chrome://extensions")
	}
	return nil
}

// PersonalBrowser is one of the person's browsers whose extension is connected.
type PersonalBrowser struct {
	// Name is the person's, if they gave one. Key never changes.
	Name, Key string
	Allowed   bool
}

// Choice is the browser's value for --browser.
func (b PersonalBrowser) Choice() string { return personalPrefix + b.Name }

// PersonalBrowsers lists them by name.
func (h *Hub) PersonalBrowsers() []PersonalBrowser {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.personalBrowsers()
}

func (h *Hub) personalBrowsers() []PersonalBrowser {
	var all []PersonalBrowser
	for key, c := range h.connected {
		if name, ok := strings.CutPrefix(key, personalPrefix); ok {
			if isName(c.label) && !h.isTaken(c) {
				name = c.label
			}
			all = append(all, PersonalBrowser{Name: name, Key: key, Allowed: c.allowed})
		}
	}
	slices.SortFunc(all, func(a, b PersonalBrowser) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// isTaken reports whether another browser goes by a connection's label.
func (h *Hub) isTaken(labelled *connection) bool {
	for key, c := range h.connected {
		if c != labelled && (c.label == labelled.label || key == personalPrefix+labelled.label) {
			return true
		}
	}
	return false
}

// Personal opens a DevTools connection to the named personal browser, or to the
// only one that allows agents. Any number may be open at once.
func (h *Hub) Personal(ctx context.Context, name string) (browserKey string, transport browser.Transport, err error) {
	deadline := time.Now().Add(h.connectTimeout(name))
	for {
		h.mu.Lock()
		c, settled, err := h.choose(name)
		changed := h.changed
		h.mu.Unlock()
		if c != nil {
			return c.key, c.relay.open(), nil
		}
		if settled || time.Now().After(deadline) {
			return "", nil, err
		}
		select {
		case <-changed:
		case <-time.After(exitPoll):
		case <-ctx.Done():
			return "", nil, context.Cause(ctx)
		}
	}
}

// connectTimeout is longer when a browser that still runs is expected back.
func (h *Hub) connectTimeout(name string) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	for key, pid := range h.departed {
		if !provider.IsManaged(key) && (name == "" || key == personalPrefix+name) && !hasQuit(pid) {
			return returnWait
		}
	}
	return arrivalWait
}

func hasQuit(pid int) bool { return pid != 0 && !process.Alive(pid) }

// choose is not settled while a browser that connects could change the answer.
func (h *Hub) choose(name string) (c *connection, settled bool, err error) {
	const turnOn = `turn on "Allow agents in this browser" in the webhelm extension's popup`
	var all, wanted, allowed []string
	for _, b := range h.personalBrowsers() {
		all = append(all, b.Choice())
		if name == "" || name == b.Name || personalPrefix+name == b.Key {
			wanted = append(wanted, b.Choice())
			if b.Allowed {
				allowed, c = append(allowed, b.Choice()), h.connected[b.Key]
			}
		}
	}
	pid, departed := h.departed[personalPrefix+name]
	switch {
	case len(allowed) == 1:
		return c, true, nil
	case len(allowed) > 1:
		return nil, true, fault.New(fault.InvalidArgument, "%d personal browsers allow agents", len(allowed)).
			Then("choose one with --browser %s", strings.Join(allowed, " or "))
	case len(wanted) > 0:
		return nil, true, fault.New(fault.NotAllowed, "agents are not allowed in %s", strings.Join(wanted, " or ")).
			Then("ask the person to %s", turnOn)
	case departed && hasQuit(pid):
		return nil, true, fault.New(fault.BrowserGone, "the personal browser %s has quit", name).
			Then("open it again, and start a new session")
	case h.refusal != nil:
		return nil, false, h.refusal
	case name == "":
		return nil, false, fault.New(fault.NotAllowed, "no personal browser is connected, so none allows agents").
			Then("run `webhelm install`, load the extension in a browser that is open, and %s", turnOn)
	}
	return nil, false, fault.New(fault.BrowserUnreachable, "the personal browser %s is not connected (connected: %s)",
		name, cmp.Or(strings.Join(all, ", "), "none")).Then("open that browser, or see `webhelm status`")
}

// Writes returns a personal browser's last known setting for sites with no rule, and "" for any other browser.
func (h *Hub) Writes(browserKey string) workspace.Writes {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.writes[browserKey]
}

// setWrites reports whether the setting has changed. One that this daemon does not know counts as the strictest.
func (h *Hub) setWrites(browserKey, setting string) (changed bool) {
	if provider.IsManaged(browserKey) {
		return false
	}
	writes, err := workspace.ParseWrites(setting)
	if err != nil {
		writes = workspace.DenyWrites
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	changed, h.writes[browserKey] = h.writes[browserKey] != writes, writes
	return changed
}
