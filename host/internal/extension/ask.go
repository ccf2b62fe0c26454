package extension

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
)

// ask is an agent's request for the person's help. It is part of the published
// state, so it outlasts a restart of the worker or the host.
type ask struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Target  string `json:"target"`
	Message string `json:"message"`

	browserKey string
	answered   bool
}

// AskHuman raises the tab, shows the message, and returns when the person presses Done.
func (h *Hub) AskHuman(ctx context.Context, browserKey, sessionID, targetID, message string) error {
	if !h.Connected(browserKey) {
		return fault.New(fault.Unsupported, "there is nobody to ask: the webhelm extension is not connected in this browser").
			Then("ask your user directly, or run `webhelm doctor`")
	}
	request := &ask{ID: rand.Text(), Session: sessionID, Target: targetID, Message: message, browserKey: browserKey}
	h.update(func() { h.asks = append(h.asks, request) })
	defer h.update(func() { h.asks = slices.DeleteFunc(h.asks, func(a *ask) bool { return a == request }) })
	if !h.until(ctx, func() bool { return request.answered }) {
		return ctx.Err()
	}
	return nil
}

func (h *Hub) answer(browserKey, askID string) {
	h.update(func() {
		for _, a := range h.asks {
			if a.ID == askID && a.browserKey == browserKey {
				a.answered = true
			}
		}
	})
}
