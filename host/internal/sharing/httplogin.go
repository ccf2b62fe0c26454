package sharing

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/intercept"
	"github.com/webhelm/webhelm/host/internal/page"
)

// WithLogin answers the HTTP authentication that a tab meets while load runs.
func (t *Tabs) WithLogin(ctx context.Context, attached *page.Tab, login intercept.Login, load func() error) error {
	tab, err := t.find(attached.ID())
	if err != nil {
		return err
	}
	intercepted, release, err := t.interceptor(ctx, tab, attached)
	if err != nil {
		return err
	}
	defer release()
	return intercepted.WithLogin(ctx, login, load)
}

// interceptor returns a tab's fence, or for a tab without one something that stands in its place until release is called.
func (t *Tabs) interceptor(ctx context.Context, tab *ownedTab, attached *page.Tab) (_ *intercept.Tab, release func(), err error) {
	t.browser.mu.Lock()
	fence := tab.fence
	t.browser.mu.Unlock()
	if fence != nil && fence.Context().Err() == nil {
		return fence, func() {}, nil
	}
	channel, err := attached.Channel().Conn().Attach(ctx, tab.TargetID)
	if err != nil {
		return nil, nil, err
	}
	unfenced := intercept.ForStandIn(channel)
	return unfenced, unfenced.Detach, nil
}
