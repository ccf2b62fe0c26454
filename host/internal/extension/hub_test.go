package extension

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/consent"
	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/nativemsg"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/installer"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// These tests script the extension's side of the protocol. The real one is tested in e2e/extension.

type fakeSessions struct {
	Sessions
	changed func()
	inbox   *inbox.Inbox
	book    *consent.Book

	mu       sync.Mutex
	overview []session.WorkspaceView
	told     []string
}

func (f *fakeSessions) OnChange(hear func()) func() {
	f.changed = hear
	return func() {}
}

func (f *fakeSessions) Overview() []session.WorkspaceView {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.overview
}

func (f *fakeSessions) set(sessions ...session.SessionView) {
	f.mu.Lock()
	f.overview = []session.WorkspaceView{{Name: "W", Capacity: 3, Tabs: len(sessions), Sessions: sessions}}
	f.mu.Unlock()
	f.changed()
}

func (f *fakeSessions) note(what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.told = append(f.told, what)
}

func (f *fakeSessions) notes() string {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.told, ", ")
}

func (f *fakeSessions) Inbox() *inbox.Inbox                       { return f.inbox }
func (f *fakeSessions) Consent() *consent.Book                    { return f.book }
func (f *fakeSessions) NoteWritesChanged()                        { f.note("writes") }
func (f *fakeSessions) Pause(id string) error                     { f.note("pause " + id); return nil }
func (f *fakeSessions) StopBrowser(_ context.Context, key string) { f.note("stop " + key) }

// fakeExtension collects what the hub says, and answers only pings by itself.
type fakeExtension struct {
	conn  net.Conn
	heard chan string
}

func withHub(t *testing.T, test func(*testing.T, *Hub, *fakeSessions)) {
	synctest.Test(t, func(t *testing.T) {
		hub, sessions := New(installer.Installation{Home: "/home"}, "1.0.0"), &fakeSessions{book: &consent.Book{}}
		sessions.inbox = &inbox.Inbox{OnChange: hub.markStale}
		defer hub.Start(sessions)()
		test(t, hub, sessions)
	})
}

func dial(t *testing.T, hub *Hub, peer Peer) *fakeExtension {
	ours, theirs := net.Pipe()
	e := &fakeExtension{conn: ours, heard: make(chan string, 100)}
	go hub.Serve(t.Context(), peer, theirs)
	go func() {
		defer close(e.heard)
		for {
			frame, err := nativemsg.ReadFrame(ours, nativemsg.MaxMessage)
			var asked call
			if err != nil {
				return
			} else if json.Unmarshal(frame, &asked) == nil && asked.Op == "ping" {
				_ = nativemsg.WriteFrame(ours, plainjson.Must(object{"type": "reply", "id": asked.ID, "result": object{}}))
			} else {
				e.heard <- string(frame)
			}
		}
	}()
	return e
}

func connect(t *testing.T, hub *Hub, name string, allowed bool) *fakeExtension {
	e := dial(t, hub, Peer{})
	e.say(object{"type": "hello", "protocol": protocolVersion, "name": name, "run": name, "allowed": allowed})
	e.drain()
	return e
}

func (e *fakeExtension) say(message object) {
	_ = nativemsg.WriteFrame(e.conn, plainjson.Must(message))
	synctest.Wait()
}

func (e *fakeExtension) drain() string {
	synctest.Wait()
	var all []string
	for len(e.heard) > 0 {
		all = append(all, <-e.heard)
	}
	return strings.Join(all, "\n")
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if unwanted, negated := strings.CutPrefix(want, "!"); strings.Contains(got, unwanted) == negated {
			t.Errorf("want %s in:\n%s", want, got)
		}
	}
}

func TestBothSidesNameOneProtocol(t *testing.T) {
	source, err := os.ReadFile("../../../extension/protocol.js")
	if match := regexp.MustCompile(`PROTOCOL = (\d+)`).FindSubmatch(source); match == nil || string(match[1]) != strconv.Itoa(protocolVersion) {
		t.Errorf("protocol.js says %s (%v), Go %d", match, err, protocolVersion)
	}
}

func TestAMismatchSaysWhichSideToUpdate(t *testing.T) {
	for protocol, want := range map[int]string{protocolVersion + 1: "update webhelm", protocolVersion - 1: "update the extension"} {
		withHub(t, func(t *testing.T, hub *Hub, _ *fakeSessions) {
			e := dial(t, hub, Peer{})
			e.say(object{"type": "hello", "protocol": protocol, "version": "9.9", "name": "a"})
			contains(t, e.drain(), `"refused"`, "9.9", "1.0.0", want)
			if _, open := <-e.heard; open {
				t.Error("the connection stayed open")
			}
			if _, _, err := hub.Personal(t.Context(), ""); fault.CodeOf(err) != fault.VersionMismatch {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestChoosingAPersonalBrowser(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, sessions *fakeSessions) {
		expect := func(name, wantKey string, wantCode fault.Code) {
			t.Helper()
			if key, _, err := hub.Personal(t.Context(), name); key != wantKey || fault.CodeOf(err) != wantCode {
				t.Errorf("%q: got %q and %v, want %q and %s", name, key, err, wantKey, wantCode)
			}
		}
		expect("", "", fault.NotAllowed)
		a := connect(t, hub, "a", false)
		expect("", "", fault.NotAllowed)
		b := connect(t, hub, "b", true)
		expect("", "personal:b", "")
		expect("a", "", fault.NotAllowed)
		expect("c", "", fault.BrowserUnreachable)
		a.say(object{"type": "allowed", "on": true})
		expect("", "", fault.InvalidArgument)
		expect("a", "personal:a", "")
		b.say(object{"type": "allowed", "on": false})
		if got := sessions.notes(); got != "stop personal:a, stop personal:b" {
			t.Errorf("the sessions were told: %s", got)
		}
	})
}

func TestACopiedProfileIsRenamedAndARestartedWorkerIsNot(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, _ *fakeSessions) {
		first := connect(t, hub, "a", true)
		twin := dial(t, hub, Peer{})
		twin.say(object{"type": "hello", "protocol": protocolVersion, "name": "a", "run": "another"})
		contains(t, twin.drain(), `"rename"`, `!"welcome"`)

		connect(t, hub, "a", true)
		if _, open := <-first.heard; open || !hub.Connected("personal:a") {
			t.Error("the new connection did not replace the old")
		}
	})
}

func TestABrowserSeesAndControlsOnlyItsOwnSessions(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, sessions *fakeSessions) {
		e := connect(t, hub, "a", true)
		mine := session.SessionView{ID: "mine", Browser: "personal:a", Tabs: []session.TabView{{TargetID: "T1"}}}
		other := session.SessionView{ID: "other", Browser: provider.ManagedKey, Tabs: []session.TabView{{TargetID: "T2"}}}
		sessions.set(mine, other)
		contains(t, e.drain(), `"used":2`, "T1", "!T2", "!other")

		mine.Doing = "Clicking Save"
		sessions.set(mine, other)
		if got := e.drain(); got != "" {
			t.Errorf("an action reached an extension with no popup open: %s", got)
		}
		e.say(object{"type": "watching", "on": true})
		contains(t, e.drain(), "Clicking Save")

		e.say(object{"type": "control", "action": "pause", "session": "other"})
		e.say(object{"type": "control", "action": "pause", "session": "mine"})
		if got := sessions.notes(); got != "pause mine" {
			t.Errorf("the sessions were told: %s", got)
		}
	})
}

func TestAMalformedMessageEndsOnlyItsConnection(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, _ *fakeSessions) {
		for _, stream := range []string{"\x01\x00\x00\x00{", "\xff\xff\xff\xff"} {
			connect(t, hub, "good", true)
			_, _ = connect(t, hub, "bad", true).conn.Write([]byte(stream))
			synctest.Wait()
			if hub.Connected("personal:bad") || hub.Ping(t.Context(), "personal:good", "", "") != nil {
				t.Errorf("after %q: %v", stream, hub.PersonalBrowsers())
			}
		}
	})
}
