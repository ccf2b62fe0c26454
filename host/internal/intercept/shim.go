package intercept

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mafredri/cdp/protocol/fetch"
	cdppage "github.com/mafredri/cdp/protocol/page"
	"github.com/mafredri/cdp/protocol/runtime"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/internal/bounded"
	"github.com/webhelm/webhelm/internal/plainjson"
)

// The shim in js/ covers what Fetch cannot see: WebSocket messages, shared workers, and popups in the person's own browser.
//
//go:embed shim.bundle.js
var shimBundle string

const (
	// Binding is the function through which the shim reports.
	Binding = "webhelmGate"
	// popupWait ends the address that the shim asks for while a popup is not intercepted yet.
	popupWait = "/.webhelm-awaits-popup"
)

// shimSettings is Settings in js/gate.js.
type shimSettings struct {
	On        bool   `json:"on"`
	Binding   string `json:"binding"`
	Tab       string `json:"tab"`
	Writes    bool   `json:"writes"`
	Relayed   bool   `json:"relayed"`
	Parks     bool   `json:"parks"`
	PopupWait string `json:"popupWait"`
	Direct    string `json:"direct"`
}

func (t *Tab) hasShimLocked() bool { return t.reach == Writes || t.relayed && t.reach != Nothing }

func (t *Tab) shimScriptLocked(on bool) string {
	settings := shimSettings{on, Binding, t.id, t.reach == Writes, t.relayed, needsParking(t.root.Conn()), popupWait, directHeader}
	return fmt.Sprintf("try{(%s)()(%s)}catch{}", shimBundle, plainjson.Must(settings))
}

// run has a script run in a worker, or in each present and later document of a renderer.
func (m *member) run(script string) {
	m.channel.Send(browser.RuntimeEnable)
	m.channel.Send(runtime.NewAddBindingArgs(Binding))
	if m.isWorker() {
		m.channel.Send(runtime.NewEvaluateArgs(script))
		return
	}
	m.channel.Send(browser.PageEnable)
	m.channel.Send(cdppage.NewAddScriptToEvaluateOnNewDocumentArgs(script).SetRunImmediately(true))
}

// listenToShim must not trust a report, which the page can forge.
func (t *Tab) listenToShim(m *member) {
	browser.On(m.channel, func(called *runtime.BindingCalledReply) {
		var report struct {
			Input     bool
			ID        int
			URL, Text string
			Partial   bool
			// NoRedirect is the address of a fetch that follows none.
			NoRedirect string
		}
		if called.Name != Binding || json.Unmarshal([]byte(called.Payload), &report) != nil {
			return
		}
		if report.Input {
			t.hooks.OnInput()
			return
		}
		if report.NoRedirect != "" {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.unparkable = bounded.Append(t.unparkable, maxResent, report.NoRedirect)
			return
		}
		sent := write.Request{Method: write.Message, URL: report.URL, Type: "WebSocket", Body: report.Text[:min(len(report.Text), write.MaxBody)]}
		sent.Partial = report.Partial || len(report.Text) > write.MaxBody
		t.hooks.Decide(Request{Request: sent, ID: rand.Text(), channel: m.channel, control: message{m.channel, called.ExecutionContextID, report.ID}})
	})
}

// message is the control of a WebSocket's message, which waits in the shim.
type message struct {
	channel *browser.Channel
	context runtime.ExecutionContextID
	id      int
}

func (m message) Continue(failed func()) { m.answer("send", failed) }
func (m message) Hold()                  { m.answer("hold", nil) }
func (m message) Abort()                 { m.answer("drop", nil) }

func (m message) answer(verdict string, failed func()) {
	script := fmt.Sprintf("globalThis[Symbol.for('webhelm.gate')].answer(%d,%q)", m.id, verdict)
	browser.Then(m.channel, runtime.NewEvaluateArgs(script).SetContextID(m.context), func(reply *runtime.EvaluateReply, err error) {
		if failed != nil && (err != nil || string(reply.Result.Value) != "true") {
			failed()
		}
	})
}

// answerPopupWait keeps the page's script standing until its new popup is intercepted.
func (t *Tab) answerPopupWait(channel *browser.Channel, event *fetch.RequestPausedReply) (answered bool) {
	if !strings.HasSuffix(event.Request.URL, popupWait) {
		return false
	}
	t.hooks.AwaitPopup(func(ready bool) {
		if !ready {
			paused{channel, event.RequestID}.Abort()
			return
		}
		anyone := []fetch.HeaderEntry{{Name: "Access-Control-Allow-Origin", Value: "*"}}
		channel.Send(fetch.NewFulfillRequestArgs(event.RequestID, http.StatusOK).SetResponseHeaders(anyone).SetBody([]byte(" ")))
	})
	return true
}

func (t *Tab) canPark(url string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return needsParking(t.root.Conn()) && !slices.Contains(t.unparkable, url)
}
