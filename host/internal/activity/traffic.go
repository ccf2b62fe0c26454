package activity

import (
	"bytes"
	"slices"
	"time"

	"github.com/mafredri/cdp/protocol/network"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
)

// maxUnanswered bounds the requests whose answers a session listens for. Chrome reports no end for some, such as those of a closed tab.
const maxUnanswered = 4096

// candidate is a request that may be a write. Only the log's flush reads and sets isWrite.
type candidate struct{ isWrite bool }

// Hear learns writes and their answers from a tab's events. It runs on the connection's reader, so it
// only searches an event's bytes, and leaves decoding to the log's next flush.
func (r *Recorder) Hear(tabID string, event browser.Event, personHasControl func() bool) {
	switch event.Method {
	case "Network.requestWillBeSent":
		if bytes.Contains(event.Params, []byte(`"redirectResponse":`)) && !write.IsResend(event.Params) {
			r.hearAnswer(event)
		}
		if mayBeWrite(event.Params) {
			r.hearRequest(tabID, event, personHasControl())
		}
	case "Network.responseReceived", "Network.loadingFailed":
		r.hearAnswer(event)
	}
}

// mayBeWrite rules out the GETs for pictures, scripts and the like. Quotes inside a JSON string are escaped, so a body cannot match.
func mayBeWrite(params []byte) bool {
	has := func(text string) bool { return bytes.Contains(params, []byte(text)) }
	return !has(`"method":"GET"`) || slices.ContainsFunc([]string{`"type":"Document"`, `"type":"XHR"`, `"type":"Fetch"`, `"type":"Prefetch"`}, has)
}

// requestIDOf decodes an event only if a header has the same name as the id.
func requestIDOf(event browser.Event) string {
	key := []byte(`"requestId":"`)
	_, rest, _ := bytes.Cut(event.Params, key)
	if bytes.Contains(rest, key) {
		return browser.Decode[struct{ RequestID string }](event).RequestID
	}
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(id)
}

func (r *Recorder) hearRequest(tabID string, event browser.Event, byPerson bool) {
	key, request, began := requestIDOf(event), &candidate{}, time.Now()
	step := r.stepAt(began, tabID)
	r.mu.Lock()
	if len(r.unanswered) >= maxUnanswered {
		clear(r.unanswered)
	}
	r.unanswered[key] = request
	r.mu.Unlock()
	r.log.addNews(func() (store.Write, bool) {
		decoded := browser.Decode[network.RequestWillBeSentReply](event)
		sent := write.Of(decoded.Request, decoded.Type)
		if request.isWrite = sent.IsWrite(); !request.isWrite {
			return store.Write{}, false
		}
		description := r.storable(sent.Describe(r.hiddenInWrites(), r.typedValues()), byPerson)
		return store.Write{SessionID: r.sessionID, Key: key, Step: step, Time: began, Description: description, ByPerson: byPerson}, true
	})
}

func (r *Recorder) hearAnswer(event browser.Event) {
	key := requestIDOf(event)
	r.mu.Lock()
	request := r.unanswered[key]
	delete(r.unanswered, key)
	r.mu.Unlock()
	if request == nil {
		return
	}
	r.log.addNews(func() (store.Write, bool) {
		if !request.isWrite {
			return store.Write{}, false
		}
		answer := browser.Decode[struct {
			Response, RedirectResponse struct{ Status int }
			ErrorText                  string
		}](event)
		return store.Write{SessionID: r.sessionID, Key: key, Status: max(answer.Response.Status, answer.RedirectResponse.Status), Error: answer.ErrorText}, true
	})
}
