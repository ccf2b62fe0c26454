package extension

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/home"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/roster"
	"github.com/webhelm/webhelm/host/internal/settings"
	"github.com/webhelm/webhelm/host/internal/showing"
)

// twinWait is how long a connection has to show that it lives, when another claims its name.
const twinWait = 2 * time.Second

// connection is one browser's extension, from its welcome until its link ends.
type connection struct {
	key, run string
	pid      int
	link     *link
	relay    *relay
	// newWrites is set if its hello changed the setting for writes.
	newWrites bool
	// The hub's lock guards these.
	allowed, watching bool
	// label is the person's own name for the browser, or "".
	label string
	// published is the state last sent. Only the publisher uses it.
	published []byte
}

// Serve talks to one extension until conn or ctx ends.
func (h *Hub) Serve(ctx context.Context, peer Peer, conn io.ReadWriteCloser) {
	l := newLink(conn)
	defer l.close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	c, err := h.greet(ctx, peer, l)
	if err == nil {
		slog.Info("extension connected", "browser", c.key)
		err = h.listen(ctx, c)
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) {
		slog.Warn("extension connection ended", "error", err)
	}
}

// greet reads hellos until one has a name that no other browser uses.
func (h *Hub) greet(ctx context.Context, peer Peer, l *link) (*connection, error) {
	for {
		hello, err := l.receive()
		if err != nil {
			return nil, err
		}
		if hello.Type != "hello" {
			continue
		}
		if hello.Protocol != protocolVersion {
			refusal := h.mismatch(hello)
			h.update(func() { h.refusal = refusal })
			l.send(object{"type": "refused", "reason": refusal.Cause + "; " + refusal.Next + "."})
			l.finish()
			return nil, refusal
		}
		key := personalPrefix + hello.Name
		managed := peer.Managed && h.isFirstProfile(peer.Identity, hello.Name)
		if managed {
			key = provider.KeyOf(peer.Identity)
		} else if !isName(hello.Name) || h.isTwin(ctx, key, hello.Run) {
			l.send(object{"type": "rename"})
			continue
		}
		c := &connection{key: key, run: hello.Run, pid: peer.PID, link: l, relay: newRelay(l, hello), allowed: hello.Allowed, label: hello.Label}
		l.send(object{"type": "welcome", "managed": managed, "version": h.version, "holdsWrites": true})
		c.newWrites = h.setWrites(key, hello.Writes) // before any session can start there
		h.update(func() {
			if replaced := h.connected[key]; replaced != nil {
				replaced.link.conn.Close()
			}
			h.connected[key], h.refusal = c, nil
			delete(h.departed, key)
		})
		return c, nil
	}
}

// firstProfileFile holds the name of the extension that connected first since a managed Chrome was launched.
const firstProfileFile = "webhelm-extension"

// isFirstProfile tells the profile that a managed Chrome started in from those that the person opens there later.
// Each of them has the extension too, and counts as a personal browser.
func (h *Hub) isFirstProfile(identity, name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	path := filepath.Join(home.ProfileOf(h.installation.Home, identity), firstProfileFile)
	if first, _ := os.ReadFile(path); len(first) > 0 {
		return string(first) == name
	}
	_ = os.WriteFile(path, []byte(name), 0o600) // on a full disk, the next to connect takes its place
	return true
}

func (h *Hub) mismatch(hello incoming) *fault.Error {
	mismatch := fault.New(fault.VersionMismatch, "the extension is version %q (protocol %d) and webhelm %s (protocol %d)",
		hello.Version, hello.Protocol, h.version, protocolVersion)
	if hello.Protocol > protocolVersion {
		return mismatch.Then("update webhelm, then run `webhelm daemon stop` and `webhelm install`")
	}
	return mismatch.Then("update the extension, or load %s on chrome://extensions", h.installation.Root())
}

func isName(name string) bool {
	return name != "" && len(name) <= 40 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// isTwin reports whether another running browser has this name, as a copy of a profile does.
func (h *Hub) isTwin(ctx context.Context, key, run string) bool {
	other := h.connection(key)
	if other == nil || other.run == run {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, twinWait)
	defer cancel()
	return !errors.Is(other.link.ping(ctx), errLinkLost)
}

// listen hands the extension's messages on. Whatever touches sessions runs
// beside it, because they may wait for a reply that this goroutine must read.
func (h *Hub) listen(ctx context.Context, c *connection) error {
	var tasks sync.WaitGroup
	inOrder := newMailbox[func()]()
	tasks.Go(func() {
		for task, ok := inOrder.take(); ok; task, ok = inOrder.take() {
			task()
		}
	})
	defer func() {
		h.update(func() {
			if h.connected[c.key] == c {
				delete(h.connected, c.key)
				h.departed[c.key] = c.pid
			}
		})
		c.relay.close()
		inOrder.close()
		tasks.Wait()
	}()

	stopSessions := func() { h.sessions.StopBrowser(ctx, c.key) }
	if !provider.IsManaged(c.key) && !c.allowed {
		inOrder.put(stopSessions) // the switch may have been turned off while there was no daemon
	}
	if c.newWrites {
		inOrder.put(h.sessions.NoteWritesChanged)
	}
	for {
		message, err := c.link.receive()
		if err != nil {
			return err
		}
		switch message.Type {
		case "ping":
			c.link.send(roster.NewPong())
		case "watching":
			h.update(func() { c.watching = message.On })
		case "allowed":
			h.update(func() { c.allowed = message.On })
			if !provider.IsManaged(c.key) && !message.On {
				inOrder.put(stopSessions)
			}
		case "writes":
			if h.setWrites(c.key, message.Writes) {
				inOrder.put(h.sessions.NoteWritesChanged)
			}
		case "label":
			h.update(func() { c.label = message.Label })
		case "done": // from a notification, which names no session
			inOrder.put(func() {
				h.control(ctx, c, roster.Command{Action: "done", Ask: message.Ask, PressedAt: message.PressedAt})
			})
		case "popup":
			inOrder.put(func() { h.sessions.AdoptPopup(c.key, message.Opener, message.Target) })
		case "offered":
			inOrder.put(func() { h.sessions.NoteOffer(c.key, message.Session, message.Target) })
		case "released":
			inOrder.put(func() {
				// In this order the session learns that the tab was taken, not that it closed.
				h.sessions.ReleaseTab(c.key, message.Target)
				c.relay.handle(incoming{Type: "destroyed", Command: message.Command})
			})
		case "control":
			command := message.Command
			if command.Waits() {
				tasks.Go(func() { h.control(ctx, c, command) })
			} else {
				inOrder.put(func() { h.control(ctx, c, command) })
			}
		case "recording":
			tasks.Go(func() {
				err := roster.CheckOnTime(message.PressedAt)
				if err == nil {
					err = h.Studio.Do(settings.With(ctx, settings.Current()), c.key, message.Recording)
				}
				if err != nil {
					c.link.send(object{"type": "failure", "text": showing.InWords(err)})
				}
			})
		default:
			c.relay.handle(message)
		}
	}
}

// control carries out a popup's button, unless it is about another browser, and tells the popup of a failure.
func (h *Hub) control(ctx context.Context, c *connection, command roster.Command) {
	if !command.IsFor(c.key, h.sessions, h.sessions.Overview()) {
		return
	}
	if command.Action == "details" {
		if details, found := roster.DetailsOf(h.sessions, command.Ask); found {
			c.link.send(details)
		}
	} else if failure := fault.From(command.Run(ctx, h.sessions)); failure != nil {
		slog.Warn("a popup's command failed", "action", command.Action, "session", command.Session, "error", failure)
		c.link.send(object{"type": "failure", "text": failure.Cause})
	}
}
