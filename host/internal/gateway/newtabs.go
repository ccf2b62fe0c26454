package gateway

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
)

// createTarget never reaches Chrome. Where the endpoint allows it, new_tab() opens the tab.
func (c *client) createTarget(cmd command, url string) {
	if !c.newTabs {
		c.refuse(cmd, fault.New(fault.UseNewTab, "Target.createTarget would open a tab that nobody owns").
			Then("use the existing page, open one with new_tab(), or ask for the endpoint with `webhelm session endpoint ID --new-tabs`"))
		return
	}
	c.background(func(ctx context.Context) {
		id, err := c.driver.NewTab(ctx, url)
		c.post(0, func() {
			if err != nil {
				c.refuse(cmd, err)
				return
			}
			// Playwright looks the page up as soon as it has the reply.
			c.afterAttaching(id, func() { c.answer(cmd, object{"targetId": id}) })
		})
	})
}

// attaching counts the CDP sessions that are being opened on one target, and holds what waits for them.
type attaching struct {
	count   int
	waiting []func()
}

// beginAttaching is paired with a call of end, in a later task.
func (t *targets) beginAttaching(targetID string) (end func()) {
	if t.pending[targetID] == nil {
		t.pending[targetID] = &attaching{}
	}
	under := t.pending[targetID]
	under.count++
	return func() {
		if under.count--; under.count > 0 {
			return
		}
		delete(t.pending, targetID)
		for _, then := range under.waiting {
			then()
		}
	}
}

func (t *targets) afterAttaching(targetID string, then func()) {
	if under := t.pending[targetID]; under != nil {
		under.waiting = append(under.waiting, then)
	} else {
		then()
	}
}
