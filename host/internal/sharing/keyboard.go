package sharing

import (
	"context"
	"log/slog"

	"github.com/mafredri/cdp"
	cdpbrowser "github.com/mafredri/cdp/protocol/browser"
	"github.com/mafredri/cdp/protocol/input"
	"github.com/mafredri/cdp/protocol/runtime"
	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/browser"
)

// keysBack ends what page/shim/js/keyboard.js does.
const keysBack = `dispatchEvent(new Event('webhelm-keys-back'))`

// withholdKeysLocked keeps all input from a tab that Chrome has just opened in front of the person, until it is
// behind again. Chrome would drop an agent's input too, so calls on the tab wait for that.
func (t *Tabs) withholdKeysLocked(popup *ownedTab) {
	b := t.browser
	if b.connection.Headless || b.can.Disposable {
		return
	}
	conn, behind := b.connection.Conn, make(chan struct{})
	popup.behind = behind
	b.pool.config.Go(func(ctx context.Context) {
		defer close(behind)
		ctx, cancel := context.WithTimeout(ctx, browserTimeout)
		defer cancel()
		channel, err := conn.Attach(ctx, popup.TargetID)
		if err != nil {
			return // it has closed
		}
		defer channel.Detach()
		if t.owner.PageConfig(popup.TargetID).Handover.Since().IsZero() { // or else the person opened it
			channel.Send(input.NewSetIgnoreInputEventsArgs(true))
			if err := t.sendBehind(ctx, conn, popup); err != nil {
				slog.Debug("cannot put a popup behind", "session", t.sessionID, "error", err)
			}
		}
		if attached, err := t.attach(ctx, popup); err == nil { // on this channel, it is ahead of an agent's keys
			attached.Channel().Send(runtime.NewEvaluateArgs(keysBack))
		}
		_ = channel.Send(input.NewSetIgnoreInputEventsArgs(false)).Wait(ctx, nil) // detaching does the same
	})
}

// sendBehind returns once the person has their keyboard back.
func (t *Tabs) sendBehind(ctx context.Context, conn *browser.Conn, popup *ownedTab) error {
	b := t.browser
	if t.jar.BrowserContextID == "" {
		return b.pool.config.Extension.AwaitBehind(ctx, b.key, popup.TargetID)
	}
	// The extension cannot see this jar's window. It holds nothing of the person's, so it is put away.
	_, err := ask(ctx, conn, func(ctx context.Context, c *cdp.Client) (struct{}, error) {
		window, err := c.Browser.GetWindowForTarget(ctx, cdpbrowser.NewGetWindowForTargetArgs().SetTargetID(target.ID(popup.TargetID)))
		if err != nil {
			return struct{}{}, err
		}
		if cover := b.coverOf(t.jar.BrowserContextID); cover != "" {
			conn.Browser().Send(target.NewActivateTargetArgs(target.ID(cover)))
		}
		minimised := cdpbrowser.Bounds{WindowState: cdpbrowser.WindowStateMinimized}
		return struct{}{}, c.Browser.SetWindowBounds(ctx, cdpbrowser.NewSetWindowBoundsArgs(window.WindowID, minimised))
	})
	return err
}

func (b *Browser) coverOf(contextID string) (targetID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, known := range b.targets {
		if known.browserContextID == contextID && known.url == coverURL {
			return id
		}
	}
	return ""
}

// awaitBehind waits until a popup takes input.
func (t *ownedTab) awaitBehind(ctx context.Context) error {
	t.set.browser.mu.Lock()
	behind := t.behind
	t.set.browser.mu.Unlock()
	if behind == nil {
		return nil
	}
	select {
	case <-behind:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
