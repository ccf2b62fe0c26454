package activity

import (
	"bytes"
	"crypto/rand"
	"time"

	"github.com/gorilla/websocket"
	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
)

// HearUngated learns of the messages that steps send over WebSockets. A gate sees to those itself.
func (r *Recorder) HearUngated(tabID string, event browser.Event, isGated, personHasControl func() bool) {
	switch event.Method {
	case "Network.webSocketCreated":
		created := browser.Decode[network.WebSocketCreatedReply](event)
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(r.sockets) >= maxUnanswered {
			clear(r.sockets)
		}
		r.sockets[string(created.RequestID)] = created.URL
	case "Network.webSocketClosed":
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.sockets, requestIDOf(event))
	case "Page.frameNavigated": // what the next page says as it loads is no step's message
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.lastInput.tab == tabID && !bytes.Contains(event.Params, []byte(`"parentId":`)) {
			r.lastInput = span{}
		}
	case "Network.webSocketFrameSent":
		if url, step := r.stepBehind(tabID, requestIDOf(event)); step != 0 && !isGated() && !personHasControl() {
			r.hearMessage(url, step, event)
		}
	}
}

// NoteUnheard comes when a page's new tab has begun to load before anyone listened to it.
func (r *Recorder) NoteUnheard() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastUnheard = time.Now()
}

// MayHaveMissed reports whether NoteUnheard has come since a moment.
func (r *Recorder) MayHaveMissed(since time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lastUnheard.After(since)
}

// stepBehind returns a socket's address, and the step whose input its message follows, or 0.
func (r *Recorder) stepBehind(tabID, socketID string) (url string, step int64) {
	r.mu.Lock()
	url, last := r.sockets[socketID], r.lastInput
	r.mu.Unlock()
	if last.tab != tabID || time.Since(last.began) > write.InputWindow {
		return "", 0
	}
	return url, r.stepAt(last.began, tabID)
}

// NoteInput comes just before a step's input, or its script, leaves for a tab.
func (r *Recorder) NoteInput(tabID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastInput = span{began: time.Now(), tab: tabID}
}

func (r *Recorder) hearMessage(url string, step int64, event browser.Event) {
	began := time.Now()
	r.log.addNews(func() (store.Write, bool) {
		frame := browser.Decode[network.WebSocketFrameSentReply](event).Response
		sent := write.Request{Method: write.Message, URL: url, Type: "WebSocket", Partial: true}
		if frame.Opcode == websocket.TextMessage {
			sent.Body, sent.Partial = frame.PayloadData[:min(len(frame.PayloadData), write.MaxBody)], len(frame.PayloadData) > write.MaxBody
		}
		if !sent.IsWrite() {
			return store.Write{}, false
		}
		description := r.storable(sent.Describe(r.hiddenInWrites(), r.typedValues()), false)
		return store.Write{SessionID: r.sessionID, Key: rand.Text(), Step: step, Time: began, Description: description}, true
	})
}
