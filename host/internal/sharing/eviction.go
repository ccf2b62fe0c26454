package sharing

import (
	"context"
	"strings"
	"time"

	cdppage "github.com/mafredri/cdp/protocol/page"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/page/act"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/host/internal/page/wait"
)

// In a personal browser Chrome ends the attachment to a tab whenever another extension, such as a password
// manager, starts to load a frame in it. The extension removes the frame; this file lets the call go on.
const (
	// evictionNotice is how long after such a frame's request a lost attachment is blamed on it.
	evictionNotice = 3 * time.Second
	maxEvictions   = 4
	evictedNote    = "another extension's frame interrupted webhelm, so the input may be incomplete; look before you repeat it"
)

// watchForeignFrames follows the CDP session of a tab or of one of its frames.
func (t *ownedTab) watchForeignFrames(channel *browser.Channel) {
	browser.On(channel, func(asked *cdppage.FrameRequestedNavigationReply) {
		if strings.HasPrefix(asked.URL, "chrome-extension:") {
			t.set.browser.update(func() { t.foreignFrame = time.Now() })
		}
	})
}

// wasEvicted reports whether a call's outcome says that its tab has gone, when only the attachment was ended by such a frame.
func (t *Tabs) wasEvicted(tabID string, result any, err error) bool {
	if change, _ := result.(act.Change); !change.TabClosed && fault.CodeOf(err) != fault.TabGone {
		return false
	}
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	tab := t.findLocked(tabID)
	return tab != nil && time.Since(tab.foreignFrame) < evictionNotice
}

// OutlastEvictions runs a call, and goes on after an eviction from the tab in *tabID, which the call may change.
// The call starts over only if it reads, or if its trace shows that it had sent nothing.
func (t *Tabs) OutlastEvictions(ctx context.Context, tabID *string, traced *trace.Trace, reads bool, run func() (any, error)) (any, error) {
	result, err := run()
	for attempt := 0; t.wasEvicted(*tabID, result, err); attempt++ {
		switch {
		case attempt == maxEvictions:
			return nil, fault.New(fault.Unsupported, "another extension keeps putting its frame into this page, which shuts webhelm out").
				Then("ask the person to turn it off for this site, or use the managed browser")
		case traced.Progress == trace.Loading:
			result, err = t.finishLoad(ctx, *tabID)
		case reads || traced.Progress == trace.Preparing:
			result, err = run()
		case err == nil:
			return act.Change{Note: evictedNote}, nil
		default:
			return nil, fault.New(fault.OutcomeUnknown, "another extension's frame interrupted the call").Then("look before you repeat it")
		}
	}
	return result, err
}

func (t *Tabs) finishLoad(ctx context.Context, tabID string) (any, error) {
	tab, err := t.Page(ctx, tabID)
	if err == nil {
		err = wait.Load(ctx, tab, loadTimeout)
	}
	if err != nil {
		return nil, err
	}
	return act.Change{URL: tab.URL()}, nil
}

// loadFirstPage is the navigation of a new tab.
func (t *Tabs) loadFirstPage(ctx context.Context, tab *ownedTab, url string) error {
	traced := trace.New(ctx)
	_, err := t.OutlastEvictions(ctx, &tab.TargetID, traced, false, func() (any, error) {
		attached, err := t.attach(ctx, tab)
		if err != nil {
			return nil, err
		}
		return act.Goto(trace.With(ctx, traced), attached, url, loadTimeout)
	})
	return err
}
