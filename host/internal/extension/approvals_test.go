package extension

import (
	"context"
	"testing"

	"github.com/webhelm/webhelm/host/internal/inbox"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/session"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/workspace"
)

// post lists a write of a session that is named after its browser.
func (f *fakeSessions) post(browserKey string, refused bool) (id string) {
	approval := &inbox.Approval{Step: "Clicked in " + browserKey, Refused: refused, Picture: []byte("picture"), Writes: []write.Description{{Path: "/orders"}}}
	return f.inbox.Post(inbox.Request{Session: browserKey, Browser: browserKey, Approval: approval}, func(_ context.Context, answer inbox.Answer) error {
		f.note(string(answer.Choice) + " in " + browserKey)
		return nil
	})
}

func TestAPromptIsNoAskAndItsDetailsComeOnlyWhenAskedFor(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, sessions *fakeSessions) {
		e := connect(t, hub, "a", true)
		id := sessions.post("personal:a", false)
		sessions.set(session.SessionView{ID: "personal:a", Browser: "personal:a", Requests: sessions.inbox.Of("personal:a")})
		e.say(object{"type": "watching", "on": true})
		contains(t, e.drain(), id, `"asks":[]`, `"requests":[]`, `"state":"asking"`, "!jpeg", "!/orders")

		e.say(object{"type": "control", "action": "details", "ask": id})
		contains(t, e.drain(), "jpeg", "/orders")

		e.say(object{"type": "done", "ask": id})
		contains(t, e.drain(), `"failure"`)
		e.say(object{"type": "control", "action": "approve", "ask": id})
		e.say(object{"type": "control", "action": "approve", "ask": id})
		contains(t, e.drain(), "no longer waiting")
		if got := sessions.notes(); got != "approve in personal:a" {
			t.Errorf("the gate heard: %s", got)
		}
	})
}

func TestAPopupSeesAndAnswersOnlyItsOwnBrowsersWrites(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, sessions *fakeSessions) {
		e := connect(t, hub, "a", true)
		own, foreign := sessions.post("personal:a", true), []string{sessions.post("personal:b", true), sessions.post("personal:b", false)}
		sessions.set(session.SessionView{ID: "personal:b", Browser: "personal:b", Requests: sessions.inbox.Of("personal:b")})
		e.say(object{"type": "watching", "on": true})
		for _, id := range append(foreign, own) {
			e.say(object{"type": "control", "action": "details", "ask": id})
			e.say(object{"type": "control", "action": "decline", "ask": id})
		}
		contains(t, e.drain(), own, "!"+foreign[0], "!"+foreign[1])
		if got := sessions.notes(); got != "decline in personal:a" {
			t.Errorf("the gate heard: %s", got)
		}
	})
}

func TestAPersonalBrowsersSettingForWrites(t *testing.T) {
	withHub(t, func(t *testing.T, hub *Hub, sessions *fakeSessions) {
		hub.installation.Home = t.TempDir()
		expect := func(key string, want workspace.Writes, told string) {
			t.Helper()
			if notes, got := sessions.notes(), hub.Writes(key); got != want || notes != told {
				t.Errorf("%s has %q, and the sessions were told %q; want %q and %q", key, got, notes, want, told)
			}
		}
		hello := object{"type": "hello", "protocol": protocolVersion, "name": "a", "allowed": true, "writes": "ask"}
		dial(t, hub, Peer{Managed: true}).say(hello)
		expect(provider.ManagedKey, "", "")

		e := dial(t, hub, Peer{})
		e.say(hello)
		expect("personal:a", workspace.AskWrites, "writes")
		e.say(object{"type": "writes", "writes": "ask"})
		e.say(object{"type": "writes", "writes": "of a later release"})
		expect("personal:a", workspace.DenyWrites, "writes, writes")
		e.conn.Close()
		expect("personal:a", workspace.DenyWrites, "writes, writes")
	})
}
