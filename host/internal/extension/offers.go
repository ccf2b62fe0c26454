package extension

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/provider"
	"github.com/webhelm/webhelm/host/internal/sharing"
)

// Offers lists the tabs that the person has offered in one browser, or with "" in all, newest first.
func (h *Hub) Offers(ctx context.Context, browserKey string) (offers []sharing.Offer, err error) {
	if browserKey == "" { // the daemon may have been started by this very call
		arriving, cancel := context.WithTimeout(ctx, arrivalWait)
		defer cancel()
		h.until(arriving, func() bool { return len(h.connected) > 0 })
	}
	h.mu.Lock()
	connected := maps.Clone(h.connected)
	h.mu.Unlock()
	for key, c := range connected {
		// A tab in an identity's browser has that identity's logins, and is only for its sessions.
		if key != browserKey && (browserKey != "" || key != provider.ManagedKey && provider.IsManaged(key)) {
			continue
		}
		var listed []sharing.Offer
		if err := c.request(ctx, call{Op: "offers"}, &listed); err != nil && browserKey != "" {
			return nil, fault.New(fault.BrowserUnreachable, "the extension did not list its offers: %v", err).
				Then("try again, or reload it on chrome://extensions")
		}
		for _, offer := range listed {
			offer.Browser = key
			offers = append(offers, offer)
		}
	}
	slices.SortFunc(offers, func(a, b sharing.Offer) int { return cmp.Compare(b.At, a.At) })
	return offers, nil
}

// Claim takes an offer for a session. The extension refuses a tab that the person has not offered to it.
func (h *Hub) Claim(ctx context.Context, browserKey, sessionID, targetID string) error {
	return h.connection(browserKey).request(ctx, call{Op: "claim", Target: targetID, Session: sessionID}, &struct{}{})
}

// Release has the extension take a tab out of its group, and put a lent one back where it was.
func (h *Hub) Release(ctx context.Context, browserKey, targetID string) error {
	return h.connection(browserKey).request(ctx, call{Op: "release", Target: targetID}, &struct{}{})
}

// AwaitBehind returns once the extension has given back the keyboard that a popup took.
func (h *Hub) AwaitBehind(ctx context.Context, browserKey, targetID string) error {
	return h.connection(browserKey).request(ctx, call{Op: "behind", Target: targetID}, &struct{}{})
}

// OpenTab has a managed Chrome's extension open a blank tab in the background, in its own profile.
func (h *Hub) OpenTab(ctx context.Context, browserKey, url string) (targetID string, err error) {
	err = h.connection(browserKey).request(ctx, call{Op: "open", URL: url}, &targetID)
	return targetID, err
}

// Taken lists the tabs that the person has taken, and that the last state still listed.
func (h *Hub) Taken(ctx context.Context, browserKey string) (targetIDs []string, err error) {
	err = h.connection(browserKey).request(ctx, call{Op: "taken"}, &targetIDs)
	return targetIDs, err
}

// request waits for the extension's reply. A nil connection is one that was lost.
func (c *connection) request(ctx context.Context, request call, result any) error {
	if c == nil {
		return errLinkLost
	}
	ctx, cancel := context.WithTimeoutCause(ctx, returnWait, errors.New("the extension did not answer"))
	defer cancel()
	reply, err := c.link.await(ctx, request)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply, result)
}
