package extension

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// sharedTab is one tab, T, with two views on it.
type sharedTab struct {
	extension     *fakeExtension
	transport     browser.Transport
	received      chan string
	first, second string
}

func withSharedTab(t *testing.T, test func(*testing.T, *sharedTab)) {
	withHub(t, func(t *testing.T, hub *Hub, _ *fakeSessions) {
		s := &sharedTab{extension: connect(t, hub, "a", true), received: make(chan string, 100)}
		_, s.transport, _ = hub.Personal(t.Context(), "")
		go func() {
			defer close(s.received)
			for message, err := s.transport.Receive(); err == nil; message, err = s.transport.Receive() {
				s.received <- string(message)
			}
		}()
		for _, id := range []*string{&s.first, &s.second} {
			var asked call
			_ = json.Unmarshal([]byte(s.send("", "Target.attachToTarget", `{"targetId":"T"}`)), &asked)
			s.extension.say(object{"type": "reply", "id": asked.ID, "result": object{"targetId": "T"}})
			*id = regexp.MustCompile(`"result":{"sessionId":"(\w+)"`).FindStringSubmatch(s.drain())[1]
		}
		test(t, s)
	})
}

// send returns what reached the extension.
func (s *sharedTab) send(sessionID, method, params string) string {
	_ = s.transport.Send(plainjson.Must(command{ID: 1, SessionID: sessionID, Method: method, Params: json.RawMessage(params)}))
	return s.extension.drain()
}

// event returns what reached the client.
func (s *sharedTab) event(session, method, params string) string {
	s.drain()
	s.extension.say(object{"type": "event", "target": "T", "session": session, "method": method, "params": json.RawMessage(params)})
	return s.drain()
}

func (s *sharedTab) drain() string {
	synctest.Wait()
	var all []string
	for len(s.received) > 0 {
		all = append(all, <-s.received)
	}
	return strings.Join(all, "\n")
}

func TestViewsDoNotDisturbEachOther(t *testing.T) {
	withSharedTab(t, func(t *testing.T, s *sharedTab) {
		s.send(s.first, "Network.enable", `{}`)
		contains(t, s.event("", "Network.loadingFinished", `{}`), s.first, "!"+s.second)
		contains(t, s.send(s.second, "Network.disable", `{}`), "!disable")

		s.send(s.first, "Fetch.enable", `{}`)
		contains(t, s.send(s.second, "Fetch.enable", `{}`), "!Fetch")
		contains(t, s.drain(), "only one client at a time")

		s.send(s.second, "Network.enable", `{}`)
		s.send(s.second, "Log.enable", `{}`)
		contains(t, s.send("", "Target.detachFromTarget", `{"sessionId":"`+s.second+`"}`), "Log.disable", "!Network", `!"detach"`)
		contains(t, s.send("", "Target.detachFromTarget", `{"sessionId":"`+s.first+`"}`), `"op":"detach"`)
	})
}

func TestALaterViewLearnsOfContextsAndFrames(t *testing.T) {
	withSharedTab(t, func(t *testing.T, s *sharedTab) {
		s.send(s.first, "Runtime.enable", `{}`)
		s.send(s.first, "Target.setAutoAttach", `{"autoAttach":true,"waitForDebuggerOnStart":true,"filter":[{"type":"iframe"}]}`)
		s.event("", "Runtime.executionContextCreated", `{"context":{"id":1,"name":"gone"}}`)
		s.event("", "Runtime.executionContextCreated", `{"context":{"id":2,"name":"alive"}}`)
		s.event("", "Runtime.executionContextDestroyed", `{"executionContextId":1}`)
		s.event("", "Target.attachedToTarget", `{"sessionId":"F","targetInfo":{"targetId":"FRAME","type":"iframe"}}`)

		var enabling call
		_ = json.Unmarshal([]byte(s.send(s.second, "Runtime.enable", `{}`)), &enabling)
		contains(t, s.drain(), "!alive") // not before the replies to earlier commands
		s.extension.say(object{"type": "reply", "id": enabling.ID, "result": object{}})
		contains(t, s.send(s.second, "Target.setAutoAttach", `{"autoAttach":true}`), `"waitForDebuggerOnStart":true`, "!filter")
		contains(t, s.drain(), "alive", "FRAME", "!gone", "!"+s.first)

		// The view that waits does not want workers, and the one that wants them will not resume them.
		worker := `{"sessionId":"W","targetInfo":{"targetId":"WORKER","type":"worker"},"waitingForDebugger":true}`
		contains(t, s.event("", "Target.attachedToTarget", worker), s.second, "!"+s.first)
		contains(t, s.extension.drain(), `"session":"W","method":"Runtime.runIfWaitingForDebugger"`)
		contains(t, s.event("", "Target.detachedFromTarget", `{"sessionId":"F"}`), "FRAME", s.first, s.second)
	})
}

// As in Chrome. Otherwise one view could start a frame before another has intercepted it.
func TestANewFrameWaitsForEveryViewThatHoldsIt(t *testing.T) {
	withSharedTab(t, func(t *testing.T, s *sharedTab) {
		for _, view := range []string{s.first, s.second} {
			s.send(view, "Target.setAutoAttach", `{"autoAttach":true,"waitForDebuggerOnStart":true}`)
		}
		viewsOf := func(frame string) (first, second string) {
			told := s.event("", "Target.attachedToTarget", `{"sessionId":"`+frame+`","targetInfo":{"type":"iframe"},"waitingForDebugger":true}`)
			ids := regexp.MustCompile(`"params":{"sessionId":"(\w+)"`).FindAllStringSubmatch(told, -1)
			return ids[0][1], ids[1][1]
		}
		first, second := viewsOf("F")
		contains(t, s.send(first, resume, `{}`), "!"+resume)
		contains(t, s.send(second, resume, `{}`), `"session":"F","method":"`+resume)

		first, _ = viewsOf("G")
		contains(t, s.send(first, resume, `{}`), "!"+resume)
		contains(t, s.send("", "Target.detachFromTarget", `{"sessionId":"`+s.second+`"}`), `"session":"G","method":"`+resume)
	})
}

func TestALostExtensionEndsTheTransport(t *testing.T) {
	withSharedTab(t, func(t *testing.T, s *sharedTab) {
		s.extension.conn.Close()
		if _, open := <-s.received; open || s.transport.Send([]byte(`{"id":2,"method":"Target.getTargets"}`)) == nil {
			t.Error("the transport outlived its extension")
		}
	})
}
